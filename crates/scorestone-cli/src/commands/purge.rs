use scorestone::{AttemptId, Error, IdPrefix, Purged, Room, Shared};
use scorestone_render::numbers::count;
use scorestone_render::shared_evidence;

use crate::absent::no_attempt;
use crate::confirm::Consent;
use crate::context::Context;
use crate::failure::Result;
use crate::limits::Ceilings;
use crate::progress::Progress;
use crate::{output, print};

const MOST_LISTED: usize = 50;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Attempt's id, or at least four of its first digits
    id: IdPrefix,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    ceilings: Ceilings,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.ceilings.apply(context.existing_room()?);
    let explain =
        |error| if error == Error::NotFound { no_attempt(&room) } else { args.ceilings.explain(error) };
    let id = room.find_attempt(args.id)?.ok_or_else(|| no_attempt(&room))?;
    let takes_shared = if args.consent.may_be_given() {
        consent(&args.consent, id, &room.shared_evidence(id).map_err(explain)?)?
    } else {
        false
    };
    let purge = if takes_shared { Room::purge_with_shared } else { Room::purge };
    let purged = Progress::during("purging", &room, |room| purge(room, id)).map_err(explain)?;
    super::gc::warn_unless_erased(purged.erased, context);
    if context.json { print::json_unbounded(&purged) } else { print::sentences(&account(&purged, id)) }
}

/// Says what is shared and asks. Returns whether that is to go too.
fn consent(consent: &Consent, id: AttemptId, shared: &Shared) -> Result<bool> {
    if shared.is_empty() {
        consent.ask_if_attended(&format!("erase the Messages and Attachments of Attempt {id} for good"))?;
        return Ok(false);
    }
    output::note(format!("this Attempt shares {}", shared_evidence(shared)));
    consent.ask_if_attended(&format!("erase the evidence that only Attempt {id} has, for good"))?;
    consent.agrees(&format!("Also erase what it shares, which {} would lose?", others(&shared.attempts)))
}

fn others(attempts: &[AttemptId]) -> String {
    count(attempts.len() as u64, "other Attempt")
}

fn account(purged: &Purged, id: AttemptId) -> Vec<String> {
    let mut lines = vec![format!("Purged {} of Attempt {id}.", count(purged.payloads, "payload"))];
    if purged.erased && purged.payloads > 0 {
        lines.push("The bytes have left the ledger's files.".into());
    }
    if let Some(kept) = &purged.kept {
        lines.push(format!("Not everything was erased: it shares {}.", shared_evidence(kept)));
        lines.push(format!("That stays. To erase it from all of them: scorestone purge {id} --yes"));
    }
    let losers = &purged.shared_with;
    if !losers.is_empty() {
        lines.push(format!("{} shared some of them, and lost them too:", others(losers)));
        lines.extend(losers.iter().take(MOST_LISTED).map(|id| format!("  {id}")));
    }
    if losers.len() > MOST_LISTED {
        lines.push(format!("  … and {} more, which --json lists", losers.len() - MOST_LISTED));
    }
    lines
}
