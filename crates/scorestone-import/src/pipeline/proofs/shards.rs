//! A log that merges shards takes their place, though it is a run of another id.

use foldhash::HashSet;
use scorestone::Offer;

use super::board::{Board, Findings};

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let merged = board.new_attempts().filter(|(_, arrival)| arrival.basis.merges_shards);
    let merged: Vec<&Offer> = merged.map(|(offer, _)| offer).collect();
    if merged.is_empty() {
        return;
    }
    let cell = |offer: &Offer| {
        Some((offer.candidate().digest, offer.environment().name.clone(), offer.slot()?.position.ordinal))
    };
    let run = |offer: &Offer| Some((offer.candidate().digest, offer.slot()?.position.series));
    // A revision tells to a fraction of a second when a sample ended, and a merge copies samples as they are.
    let sample = |offer: &Offer| Some((cell(offer), offer.provenance()?.revision));
    let samples: HashSet<_> = merged.iter().filter_map(|offer| sample(offer)).collect();
    let own_runs: HashSet<_> = merged.iter().map(|offer| run(offer)).collect();

    let others =
        || board.kept.iter().copied().chain(&board.group.offers).filter(|it| !own_runs.contains(&run(it)));
    let copied = others().filter(|offer| sample(offer).is_some_and(|sample| samples.contains(&sample)));
    let shards: HashSet<_> = copied.filter_map(run).collect();
    let cells: HashSet<_> =
        board.group.offers.iter().filter(|it| own_runs.contains(&run(it))).map(cell).collect();
    let is_merged =
        |offer: &&Offer| run(offer).is_some_and(|run| shards.contains(&run)) && cells.contains(&cell(offer));
    findings
        .withdrawn
        .entry(board.name.clone())
        .or_default()
        .extend(others().filter(is_merged).filter_map(Offer::origin));
}
