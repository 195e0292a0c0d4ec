//! `history`

use scorestone::Name;
use scorestone_render::numbers::count;

use crate::absent::{listed, no_such};
use crate::context::Context;
use crate::failure::Result;
use crate::limits::BookFlags;
use crate::output;
use crate::print::{self, Format};
use crate::progress::Progress;
use crate::raw::RawFlag;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The experiment
    name: Name,
    /// How to write the tables
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    /// How many rows each table lists
    #[arg(long, value_name = "N", conflicts_with = "json")]
    top: Option<usize>,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.raw.apply(context.existing_room()?);
    let pending = listed(&room, &args.name)?.pending;
    let history = Progress::during("reading", &room, |room| {
        args.limits.history(&room.experiment(args.name.as_str())?)
    })?;
    let history = history.ok_or_else(|| no_such(&room, &args.name.clone().into()))?;
    if pending > 0 {
        output::note(format!("in no version yet: {}", count(pending, "pending Attempt")));
    }
    if context.json {
        return print::json_unbounded(&history);
    }
    print::text(&scorestone_render::history(&history, args.format.medium(), args.top))
}
