//! `details`

use std::num::NonZeroUsize;

use scorestone::Reference;
use scorestone::compare::Matrix;
use scorestone_render::{DEFAULT_CHECKS, DEFAULT_ROWS};

use crate::context::Context;
use crate::failure::Result;
use crate::filter::FilterFlags;
use crate::limits::BookFlags;
use crate::print::{self, Format};
use crate::progress::Progress;
use crate::raw::RawFlag;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// The values of k that the table shows, as in 1,5,10
    #[arg(short, long, value_name = "K", value_delimiter = ',', conflicts_with = "json")]
    k: Vec<NonZeroUsize>,
    /// How many failing checks to list for each candidate, and environments of each kind
    #[arg(long, value_name = "N", default_value_t = DEFAULT_CHECKS, conflicts_with = "json")]
    checks: usize,
    /// How to write the tables
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    /// How many candidates the tables list
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ROWS, conflicts_with = "json")]
    top: usize,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let progress = Progress::start("reading");
    let book =
        args.limits.read(&progress.watch(&args.raw.apply(context.existing_room()?)), &args.reference)?;
    let details = Matrix::read(&book.slice(&args.filter.into())?)?.details(args.limits.attempt_reads())?;
    drop(progress);
    if context.json {
        return print::json_unbounded(&details);
    }
    let ks: Vec<usize> = args.k.iter().map(|k| k.get()).collect();
    print::text(&scorestone_render::details(&details, args.format.medium(), Some(args.top), &ks, args.checks))
}
