//! `attempt`

use scorestone::IdPrefix;

use crate::AttemptView;
use crate::context::Context;
use crate::failure::Result;
use crate::limits::AttemptFlags;
use crate::output::{self, Screen};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Attempt's id, or at least four of its first digits
    id: IdPrefix,
    #[command(flatten)]
    limits: AttemptFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = context.existing_room()?;
    let attempt = args.limits.read(&room, args.id)?;
    let view = AttemptView::new(&room, &attempt)?;
    if context.json {
        return output::json_within(&view, !args.limits.unbounded);
    }
    output::print(&view.terminal(Screen::stdout()))
}
