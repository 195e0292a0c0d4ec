//! A trial that was run again is not missing, though an earlier reading of its job may have said so.

use foldhash::HashSet;
use scorestone::Offer;
use scorestone::record::Environment;

use super::board::{Board, Findings};

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let replanned = board.new_attempts().filter(|(_, arrival)| arrival.basis.had_other_tries);
    let origins: HashSet<_> = replanned.map(|(offer, _)| offer.origin()).collect();
    let pair = |offer: &Offer| {
        (offer.candidate().clone(), Environment { digest: None, ..offer.environment().clone() })
    };
    let held = board.offered_again.iter().filter(|held| origins.contains(&held.origin()));
    let mut pairs: HashSet<_> = held.map(|held| pair(held)).collect();
    if pairs.is_empty() {
        return;
    }
    // The plan may as well be another job's.
    board.kept_attempts().for_each(|kept| _ = pairs.remove(&pair(kept)));
    findings.unplanned.entry(board.name.clone()).or_default().extend(pairs);
}
