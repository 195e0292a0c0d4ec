//! `purge`

use scorestone::{Error, IdPrefix};

use crate::absent::no_attempt;
use crate::confirm::Consent;
use crate::context::Context;
use crate::failure::Result;
use crate::output::{self, text::count};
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
    let progress = Progress::start("purging");
    let purged = progress.watch(&room).purge(id);
    drop(progress);
    let purged =
        purged.map_err(|error| if error == Error::NotFound { no_attempt(&room) } else { error.into() })?;
    super::gc::warn_unless_erased(purged.erased, context);
    if context.json {
        return output::json_within(&purged, false);
    }
    let mut lines = vec![format!("Purged {} of Attempt {id}.", count(purged.payloads, "payload"))];
    lines.extend(purged.erased.then(|| "The bytes have left the ledger's files.".into()));
    if let shared @ [_, ..] = &purged.shared_with[..] {
        lines.push(format!(
            "{} shared some of them, and lost them too:",
            count(shared.len() as u64, "other Attempt")
        ));
        lines.extend(shared.iter().take(MOST_LISTED).map(|id| format!("  {id}")));
        let unlisted = shared.len().saturating_sub(MOST_LISTED);
        lines.extend((unlisted > 0).then(|| format!("  … and {unlisted} more, which --json lists")));
    }
    output::say(&lines)
}
