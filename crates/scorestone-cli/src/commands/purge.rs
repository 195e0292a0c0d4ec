use scorestone::{Error, IdPrefix};
use scorestone_render::numbers::count;

use crate::absent::no_attempt;
use crate::confirm::Consent;
use crate::context::Context;
use crate::failure::Result;
use crate::print;
use crate::progress::Progress;

const MOST_LISTED: usize = 50;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Attempt's id, or at least four of its first digits
    id: IdPrefix,
    #[command(flatten)]
    consent: Consent,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = context.existing_room()?;
    let id = room.find_attempt(args.id)?.ok_or_else(|| no_attempt(&room))?;
    args.consent.ask_if_attended(&format!("erase the Messages and Attachments of Attempt {id} for good"))?;
    let purged = Progress::during("purging", &room, |room| room.purge(id))
        .map_err(|error| if error == Error::NotFound { no_attempt(&room) } else { error.into() })?;
    super::gc::warn_unless_erased(purged.erased, context);
    if context.json {
        return print::json_unbounded(&purged);
    }
    let mut lines = vec![format!("Purged {} of Attempt {id}.", count(purged.payloads, "payload"))];
    if purged.erased {
        lines.push("The bytes have left the ledger's files.".into());
    }
    let shared = &purged.shared_with;
    if !shared.is_empty() {
        let others = count(shared.len() as u64, "other Attempt");
        lines.push(format!("{others} shared some of them, and lost them too:"));
        lines.extend(shared.iter().take(MOST_LISTED).map(|id| format!("  {id}")));
    }
    if shared.len() > MOST_LISTED {
        lines.push(format!("  … and {} more, which --json lists", shared.len() - MOST_LISTED));
    }
    print::sentences(&lines)
}
