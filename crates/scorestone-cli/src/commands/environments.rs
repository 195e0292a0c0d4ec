//! `environments`

use scorestone::Reference;
use scorestone::compare::Matrix;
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
    /// List only those where these two candidates have different mean rewards
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    disagree: Vec<String>,
    /// How to write the table
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    /// How many environments the table lists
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
    let book = args.limits.read(&args.raw.apply(context.existing_room()?), &args.reference)?;
    let book = book.slice(&args.filter.into())?;
    let matrix = Matrix::read(&book)?;
    let table = match &args.disagree[..] {
        [first, second] => matrix.disagreements([first, second])?,
        _ => matrix.hardest(),
    };
    if context.json {
        return print::json_unbounded(&table);
    }
    print::text(&scorestone_render::environments(&table, args.format.medium(), Some(args.top)))
}
