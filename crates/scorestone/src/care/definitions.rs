//! Telling the shards of one experiment from those of another definition of it.
//!
//! A cell's origin covers its task and verifier, and every shard declares the whole matrix. So two definitions give
//! some cell two origins, whichever shard ran it, and a merge would keep both as repetitions.

use foldhash::{HashMap, HashSet};

use crate::record::{Candidate, Grader};
use crate::{AttemptId, Digest, Merging, Offer, Result};

/// The held entries of each candidate that `offers` ran under another definition, but for those that both have.
pub(super) fn of_another_definition(merging: &mut Merging<'_>, offers: &[Offer]) -> Result<Vec<Offer>> {
    let run = candidates_of_runs(merging, offers)?;
    let is_run = |offer: &&Offer| run.contains(offer.candidate());
    let origins = |offers: &[Offer]| offers.iter().filter(is_run).filter_map(Offer::origin).collect();
    let offered: HashSet<Digest> = origins(offers);
    let held: HashSet<Digest> = origins(merging.held());

    let only_in =
        |others: &HashSet<Digest>, offer: &Offer| offer.origin().is_some_and(|it| !others.contains(&it));
    let only_held = || merging.held().iter().filter(is_run).filter(|held| only_in(&offered, held));
    let taken: HashSet<_> = only_held().map(cell).collect();
    let only_offered = offers.iter().filter(is_run).filter(|offer| only_in(&held, offer));
    let redefined: HashSet<&Candidate> =
        only_offered.filter(|offer| taken.contains(&cell(offer))).map(Offer::candidate).collect();
    Ok(only_held().filter(|held| redefined.contains(held.candidate())).cloned().collect())
}

fn cell(offer: &Offer) -> (&Candidate, &str, Option<(i64, i64)>) {
    let position = offer.slot().map(|slot| (slot.position.series, slot.position.ordinal));
    (offer.candidate(), &offer.environment().name, position)
}

/// The candidates on both sides that a run made. Its digest is a run's own, so one Attempt shows it.
fn candidates_of_runs(merging: &mut Merging<'_>, offers: &[Offer]) -> Result<HashSet<Candidate>> {
    let samples = |offers: &[Offer]| {
        let mut samples = HashMap::<Candidate, Option<AttemptId>>::default();
        for alike in offers.chunk_by(|left, right| left.candidate() == right.candidate()) {
            let sample = samples.entry(alike[0].candidate().clone()).or_default();
            *sample = sample.or_else(|| alike.iter().find_map(|offer| Some(offer.scored()?.id)));
        }
        samples
    };
    let held = samples(merging.held());
    let mut run = HashSet::default();
    for (candidate, offered) in samples(offers) {
        if let Some(sample) = held.get(&candidate).and_then(|held| held.or(offered))
            && matches!(merging.grader(sample)?, Some(Grader::Verifier { .. }))
        {
            run.insert(candidate);
        }
    }
    Ok(run)
}
