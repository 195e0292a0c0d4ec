//! A replay from a cache is no fresh repetition and no new cost. Where a task has only replays, one stands.

use foldhash::{HashMap, HashSet};
use scorestone::record::Fault;
use scorestone::{Digest, Offer};

use super::board::{Board, Findings};
use crate::Warning;
use crate::base::{Place, is_replay};

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let task = |offer: &Offer| (offer.candidate().digest, offer.environment().clone());
    let replayed = board.attempts().map(|(offer, _)| offer).filter(|offer| is_replay(offer.rules()));
    let mut tasks: HashMap<_, Vec<&Offer>> = replayed.map(|offer| (task(offer), Vec::new())).collect();
    if tasks.is_empty() {
        return;
    }
    let mut latest = HashMap::<Option<Digest>, &Offer>::default();
    for (offer, _) in board.attempts() {
        let known = latest.entry(offer.origin()).or_insert(offer);
        if is_later(offer, known) {
            *known = offer;
        }
    }
    // An older export of a run must not speak for a result that the experiment has in a later state.
    for &held in &board.offered_again {
        if let Some(known) = latest.get_mut(&held.origin()).filter(|known| is_later(held, known)) {
            *known = held;
        }
    }
    for offer in latest.into_values() {
        tasks.entry(task(offer)).and_modify(|offers| offers.push(offer));
    }

    let repeated: HashSet<Digest> =
        tasks.into_values().flat_map(repeated).filter_map(Offer::origin).collect();
    let is_repeated = |offer: &Offer| offer.origin().is_some_and(|origin| repeated.contains(&origin));
    let first = board.new_attempts().find(|(offer, _)| is_repeated(offer));
    if let Some((_, arrival)) = first.or(board.new_attempts().next()).filter(|_| !repeated.is_empty()) {
        findings.warnings.push(Warning {
            at: Place::Whole.within(&board.sources[arrival.source].path),
            message: "a result and its replays from a cache count once".into(),
            count: repeated.len() as u64,
        });
    }
    findings.withdrawn.entry(board.name.clone()).or_default().extend(repeated);
}

/// Whether it has the higher revision, apart from the bits that only break ties.
fn is_later(offer: &Offer, other: &Offer) -> bool {
    let bits = offer.rules().tie_break_bits.max(other.rules().tie_break_bits);
    let rank = |offer: &Offer| offer.provenance().map(|it| it.revision.unbounded_shr(bits));
    rank(offer) > rank(other)
}

fn fault(offer: &Offer) -> Option<Fault> {
    offer.scored()?.outcome.fault()
}

/// Those of one candidate's results on one task that only repeat another.
fn repeated(mut offers: Vec<&Offer>) -> Vec<&Offer> {
    offers
        .sort_by_key(|offer| (fault(offer).is_some(), offer.provenance().map(|it| (it.position, it.origin))));
    let (mut replays, fresh): (Vec<_>, Vec<_>) = offers.into_iter().partition(|it| is_replay(it.rules()));
    let Some(&first) = replays.first() else { return replays };
    if fresh.iter().any(|offer| fault(offer).is_none()) {
        return replays;
    }
    // No cache holds an error, but it does hold an answer whose grading failed, and a later run grades that.
    let is_ungraded = |offer: &&Offer| matches!(fault(offer), Some(Fault::Verifier | Fault::Unscored));
    match fresh.into_iter().find(is_ungraded) {
        Some(ungraded) if fault(first).is_none() => replays[0] = ungraded,
        Some(_) => {}
        None => _ = replays.remove(0),
    }
    replays
}
