use scorestone::IdPrefix;
use scorestone_render::AttemptView;

use crate::context::Context;
use crate::failure::Result;
use crate::limits::AttemptFlags;
use crate::print;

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
    let room = if args.limits.unbounded { room.unbounded() } else { room };
    let view = AttemptView::new(&room, &attempt)?;
    if context.json {
        return if args.limits.unbounded { print::json_unbounded(&view) } else { print::json(&view) };
    }
    print::text(&view.text(print::screen()))
}
