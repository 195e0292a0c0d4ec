//! What another ledger's results may replace when they are merged into an experiment.
//!
//! Another tool's log gives each execution an id, so a higher revision of that origin is an edit or a retry of it.
//! The origin of a run's cell, a table's row or a recorded result is made of names, and anyone's work can have it.
//! There a revision proves nothing, and the two ledgers' logs have to show that one result followed the other.

use super::history::FirstSeen;
use super::receipts::Receipts;
use super::sides::Sides;
use crate::record::{Attempt, Candidate, Grader, MessagePart, OriginScope};
use crate::store::Version;
use crate::write::Ruling;
use crate::{AttemptId, Merging, Offer, Result};

/// One ledger's log, newest first, and where the disputed Attempts first appear in it.
pub(super) struct Witness<'a> {
    pub(super) log: &'a [Version],
    pub(super) first_seen: &'a FirstSeen,
    /// Those of the versions in `first_seen`.
    pub(super) receipts: &'a Receipts,
}

/// One side of a [`Dispute`].
struct Claim {
    id: AttemptId,
    candidate: Candidate,
    revision: i64,
}

/// Two Attempts of one origin that need not report one execution.
pub(super) struct Dispute {
    offered: Claim,
    held: Claim,
}

/// What is compared of two Attempts besides their entries.
struct Report {
    /// The tool that gave its execution an id, if one did.
    tool: Option<String>,
    messages: Vec<MessagePart>,
}

impl Dispute {
    /// Finds them all.
    pub(super) fn all(sides: Sides<'_>, merging: &Merging<'_>, offers: &[Offer]) -> Result<Vec<Self>> {
        let mut rivals = Vec::new();
        for offer in offers {
            for held in merging.rivals(offer) {
                if let Some((new, old)) = offer.scored().zip(held.scored())
                    && new.content_id != old.content_id
                {
                    rivals.extend(Claim::of(offer).zip(Claim::of(held)).map(|claims| (claims, offer, held)));
                }
            }
        }
        let mut disputes = Vec::new();
        for ((offered, held), new, old) in rivals {
            let [new_report, old_report] = [sides.offered(offered.id)?, sides.held(held.id)?].map(Report::of);
            let is_one_execution = new_report.tool.is_some() && new_report.tool == old_report.tool;
            let reward = |offer: &Offer| offer.scored().map(|scored| scored.outcome.reward());
            // One row as two releases read it, which the merge settles as it does for an import.
            let is_reread = new.rules().version != old.rules().version
                && offered.revision == held.revision
                && offered.candidate.name == held.candidate.name
                && reward(new) == reward(old)
                && new_report.messages == old_report.messages;
            if !is_one_execution && !is_reread {
                disputes.push(Self { offered, held });
            }
        }
        Ok(disputes)
    }

    /// The offered Attempt and the held one.
    pub(super) fn ids(&self) -> (AttemptId, AttemptId) {
        (self.offered.id, self.held.id)
    }

    /// Both Attempts, with their candidates.
    pub(super) fn attempts(&self) -> [(AttemptId, &Candidate); 2] {
        [&self.offered, &self.held].map(|claim| (claim.id, &claim.candidate))
    }

    /// A ledger revises only its own work: what it had before the target did, and has since replaced. One that
    /// started from a copy of the target's results has no say over them.
    pub(super) fn ruling(&self, source: &Witness<'_>, target: &Witness<'_>) -> Ruling {
        let Self { offered, held } = self;
        if offered.revision >= held.revision && came_from(held.id, source, target) {
            Ruling::Replaces
        } else if offered.revision < held.revision && target.first_seen.contains_key(&offered.id) {
            Ruling::Outdated
        } else {
            Ruling::Unrelated
        }
    }
}

fn came_from(attempt: AttemptId, source: &Witness<'_>, target: &Witness<'_>) -> bool {
    let Some((made, arrived)) = source.first_seen.get(&attempt).zip(target.first_seen.get(&attempt)) else {
        return false;
    };
    let senders = target.receipts.get(&arrived.id).map_or(&[][..], Vec::as_slice);
    let is_from_source =
        source.log.iter().any(|version| version.id == arrived.id || senders.contains(&version.id));
    // In a log that was pruned, the Attempt is older than it looks.
    let has_version_before =
        || target.log.binary_search_by(|version| arrived.number.cmp(&(version.number + 1))).is_ok();
    let is_arrival = is_from_source && (arrived.number == 1 || has_version_before());
    is_arrival && made.time_ms < arrived.time_ms
}

impl Claim {
    fn of(offer: &Offer) -> Option<Self> {
        let revision = offer.provenance()?.revision;
        Some(Self { id: offer.scored()?.id, candidate: offer.candidate().clone(), revision })
    }
}

impl Report {
    fn of(attempt: Attempt) -> Self {
        let has_id = attempt.facts.origin_scope() == OriginScope::Execution;
        let tool = match attempt.facts.grader {
            Grader::Tool { name, .. } if has_id => Some(name),
            _ => None,
        };
        Self { tool, messages: attempt.evidence.messages }
    }
}
