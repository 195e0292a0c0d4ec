use scorestone::{IdPrefix, PurgeReach, PurgeTarget, Purged, Shared};
use scorestone_render::numbers::count;
use scorestone_render::{shared_evidence, sharers};

use crate::absent::lacks;
use crate::confirm::Consent;
use crate::context::Context;
use crate::failure::Result;
use crate::limits::Ceilings;
use crate::progress::Progress;
use crate::{output, print};

const MOST_LISTED: usize = 50;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The id of an Attempt or an Assessment, or at least four of its first digits
    id: IdPrefix,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    ceilings: Ceilings,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.ceilings.apply(context.existing_room()?);
    let explain = |error| args.ceilings.explain(error);
    let target = room.find_purge_target(args.id).map_err(explain)?.ok_or_else(|| {
        lacks(&room, "Attempt with that id, and no Assessment")
            .hint("`scorestone cells REF` lists the ids of Attempts, and `scorestone review log NAME` those of Assessments")
    })?;
    let takes_shared = args.consent.may_be_given()
        && consent(&args.consent, target, &room.shared_by(target).map_err(explain)?)?;
    let reach = if takes_shared { PurgeReach::SharedToo } else { PurgeReach::Own };
    let purged =
        Progress::during("purging", &room, |room| room.purge_target(target, reach)).map_err(explain)?;
    super::gc::warn_unless_erased(purged.erased, context);
    if context.json { print::json_unbounded(&purged) } else { print::sentences(&account(&purged, target)) }
}

fn kind_and_id(target: PurgeTarget) -> (&'static str, String) {
    match target {
        PurgeTarget::Attempt(id) => ("Attempt", id.to_string()),
        PurgeTarget::Assessment(id) => ("Assessment", id.to_string()),
    }
}

/// Says what is shared and asks. Returns whether that is to go too.
fn consent(consent: &Consent, target: PurgeTarget, shared: &Shared) -> Result<bool> {
    let (kind, id) = kind_and_id(target);
    if shared.is_empty() {
        consent.ask_if_attended(&match target {
            PurgeTarget::Attempt(_) => format!(
                "erase the Messages and Attachments of Attempt {id}, and the reasons of any Assessments about it, for good"
            ),
            PurgeTarget::Assessment(_) => format!("erase the reason of Assessment {id} for good"),
        })?;
        return Ok(false);
    }
    output::note(format!("this {kind} shares {}", shared_evidence(shared)));
    consent.ask_if_attended(&format!("erase the evidence that only {kind} {id} has, for good"))?;
    let losers = sharers(shared.attempts.len(), shared.assessments.len());
    consent.agrees(&format!("Also erase what it shares, which {losers} would lose?"))
}

fn account(purged: &Purged, target: PurgeTarget) -> Vec<String> {
    let (kind, id) = kind_and_id(target);
    let payloads = count(purged.payloads, "payload");
    let mut lines = vec![match (target, purged.reasons) {
        (PurgeTarget::Attempt(_), 0) => format!("Purged {payloads} of Attempt {id}."),
        (PurgeTarget::Attempt(_), reasons) => {
            format!(
                "Purged {payloads} of Attempt {id}, with {} of Assessments about it.",
                count(reasons, "reason")
            )
        }
        (_, 0) if purged.kept.is_none() => format!("Assessment {id} has no reason to purge."),
        (_, 0) => format!("Purged nothing of Assessment {id}."),
        _ => format!("Purged the reason of Assessment {id}."),
    }];
    if purged.erased && purged.payloads > 0 {
        lines.push("The bytes have left the ledger's files.".into());
    }
    if let Some(kept) = &purged.kept {
        lines.push(format!("Not everything was erased: it shares {}.", shared_evidence(kept)));
        lines.push(format!("That stays. To erase it from all of them: scorestone purge {id} --yes"));
    }
    let (attempts, assessments) = (&purged.shared_with, &purged.shared_with_assessments);
    let losers = attempts.len() + assessments.len();
    if losers > 0 {
        let lost = if kind == "Attempt" { "some of them, and lost them too" } else { "it, and lost it too" };
        lines.push(format!("{} shared {lost}:", sharers(attempts.len(), assessments.len())));
        let attempts = attempts.iter().map(|id| format!("  {id}"));
        let assessments = assessments.iter().map(|id| format!("  Assessment {id}"));
        lines.extend(attempts.chain(assessments).take(MOST_LISTED));
    }
    if losers > MOST_LISTED {
        lines.push(format!("  … and {} more, which --json lists", losers - MOST_LISTED));
    }
    lines
}
