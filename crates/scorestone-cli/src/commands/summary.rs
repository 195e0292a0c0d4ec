//! `summary`

use scorestone::Reference;

use crate::context::Context;
use crate::failure::Result;
use crate::limits::BookFlags;
use crate::output::{self, Format, Screen};
use crate::views::summary;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// How to write the table
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    /// How many candidates the table lists
    #[arg(long, value_name = "N", default_value_t = summary::DEFAULT_ROWS, conflicts_with = "json")]
    top: usize,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let book = args.limits.read(&context.existing_room()?, &args.reference)?;
    match args.format {
        _ if context.json => output::json_within(book.summary(), !args.limits.unbounded),
        Format::Text => output::print(&summary::terminal(book.summary(), args.top, Screen::stdout())),
        Format::Markdown => output::print(&summary::markdown(book.summary(), args.top)),
    }
}
