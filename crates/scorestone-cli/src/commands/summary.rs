//! `summary`

use scorestone::Reference;
use scorestone_render::DEFAULT_ROWS;

use crate::context::Context;
use crate::failure::Result;
use crate::limits::BookFlags;
use crate::print::{self, Format};
use crate::raw::RawFlag;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// How to write the table
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    /// How many candidates the table lists
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ROWS, conflicts_with = "json")]
    top: usize,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let book = args.limits.read(&args.raw.apply(context.existing_room()?), &args.reference)?;
    let summary = book.summary();
    if context.json {
        return if args.limits.unbounded { print::json_unbounded(summary) } else { print::json(summary) };
    }
    print::text(&scorestone_render::summary(summary, args.format.medium(), Some(args.top)))
}
