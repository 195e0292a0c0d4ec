//! `summary`

use scorestone::Reference;
use scorestone_render::DEFAULT_ROWS;

use crate::context::Context;
use crate::failure::Result;
use crate::filter::FilterFlags;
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
    /// Show a column for each value of this key, which is one that --where takes
    #[arg(long, value_name = "KEY")]
    by: Option<String>,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let book = args.limits.read(&args.raw.apply(context.existing_room()?), &args.reference)?;
    let book = book.slice(&args.filter.into())?;
    if let Some(key) = args.by {
        let groups = book.groups(&key.as_str().into())?;
        if context.json {
            return print::json_unbounded(&groups);
        }
        return print::text(&scorestone_render::groups(&groups, args.format.medium(), Some(args.top)));
    }
    let summary = book.summary();
    if context.json {
        return if args.limits.unbounded { print::json_unbounded(summary) } else { print::json(summary) };
    }
    print::text(&scorestone_render::summary(summary, args.format.medium(), Some(args.top)))
}
