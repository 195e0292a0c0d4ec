//! A job that is resumed deletes the trials that it runs again, and their successors do not name them.

use foldhash::HashSet;
use scorestone::Offer;

use super::board::{Board, Findings};
use crate::base::resumable_job;

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let held: HashSet<_> = board.offered_again.iter().map(|held| held.origin()).collect();
    let new = board.new_attempts().filter(|(offer, _)| !held.contains(&offer.origin()));
    let pair = |offer: &Offer| (offer.candidate().digest, offer.environment().name.clone());
    let successors: HashSet<_> =
        new.filter_map(|(offer, arrival)| Some((arrival.basis.job?, pair(offer)))).collect();
    if successors.is_empty() {
        return;
    }
    // What is kept is no longer in its job's folder, or it would have been offered again.
    let was_run_again = |kept: &&Offer| {
        resumable_job(kept.rules()).is_some_and(|job| successors.contains(&(job, pair(kept))))
    };
    let deleted = board.kept_attempts().filter(was_run_again).filter_map(Offer::origin);
    findings.withdrawn.entry(board.name.clone()).or_default().extend(deleted);
}
