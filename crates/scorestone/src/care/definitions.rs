//! Telling the shards of one experiment from those of another definition of it.
//!
//! A cell's origin covers its task and verifier, and every shard declares the whole matrix. So two definitions give
//! some cell two origins, whichever shard ran it, and a merge would keep both as repetitions. A cell
//! that only the target has may be another benchmark's, unless the source's log shows that it was taken out.

use foldhash::{HashMap, HashSet};

use super::sides::Sides;
use crate::record::{Candidate, Environment, Grader};
use crate::write::fates::key_of;
use crate::{AttemptId, Digest, Offer, Result};

/// The cells of runs that the target has and the source lacks, of the candidates that both have.
pub(super) struct Unmatched {
    /// Those of candidates for which the source has another cell in the place of one.
    pub(super) redefined: Vec<Offer>,
    pub(super) others: Vec<Offer>,
}

impl Unmatched {
    pub(super) fn find(sides: Sides<'_>, held: &[Offer], offers: &[Offer]) -> Result<Self> {
        let run = candidates_of_runs(sides, held, offers)?;
        let only_held = only_in(held, offers, &run);
        let taken: HashSet<_> = only_held.iter().copied().map(cell).collect();
        let clashing = only_in(offers, held, &run).into_iter().filter(|offer| taken.contains(&cell(offer)));
        let clashing: HashSet<&Candidate> = clashing.map(Offer::candidate).collect();
        let (redefined, others) =
            only_held.into_iter().cloned().partition(|held| clashing.contains(held.candidate()));
        Ok(Self { redefined, others })
    }

    /// Those of another definition, given the origins that the source's earlier versions had.
    pub(super) fn outdated(mut self, taken_out: &HashSet<Digest>) -> Vec<Offer> {
        self.others.retain(|held| held.origin().is_some_and(|origin| taken_out.contains(&origin)));
        self.redefined.append(&mut self.others);
        self.redefined
    }
}

/// How many environments the `offers` have with other content than any that is `held` under their names.
pub(super) fn count_redefined(held: &[Offer], offers: &[Offer]) -> u64 {
    fn defined(offers: &[Offer]) -> HashSet<&Environment> {
        offers.iter().map(Offer::environment).filter(|one| one.digest.is_some()).collect()
    }
    let held = defined(held);
    let names: HashSet<_> = held.iter().copied().map(key_of).collect();
    let other: HashSet<_> = defined(offers).difference(&held).copied().map(key_of).collect();
    other.intersection(&names).count() as u64
}

/// The `entries` of these candidates whose origins `others` lack.
fn only_in<'a>(entries: &'a [Offer], others: &[Offer], candidates: &HashSet<Candidate>) -> Vec<&'a Offer> {
    let is_wanted = |offer: &&Offer| candidates.contains(offer.candidate());
    let origins: HashSet<Digest> = others.iter().filter(is_wanted).filter_map(Offer::origin).collect();
    let is_new = |offer: &&Offer| offer.origin().is_some_and(|origin| !origins.contains(&origin));
    entries.iter().filter(is_wanted).filter(is_new).collect()
}

fn cell(offer: &Offer) -> (&Candidate, &str, Option<(i64, i64)>) {
    let position = offer.slot().map(|slot| (slot.position.series, slot.position.ordinal));
    (offer.candidate(), &offer.environment().name, position)
}

/// The candidates on both sides that a run made. Its digest is a run's own, so one Attempt shows it.
fn candidates_of_runs(sides: Sides<'_>, held: &[Offer], offers: &[Offer]) -> Result<HashSet<Candidate>> {
    let samples = |offers: &[Offer]| {
        let mut samples = HashMap::<Candidate, Option<AttemptId>>::default();
        for alike in offers.chunk_by(|left, right| left.candidate() == right.candidate()) {
            let sample = samples.entry(alike[0].candidate().clone()).or_default();
            *sample = sample.or_else(|| alike.iter().find_map(|offer| Some(offer.scored()?.id)));
        }
        samples
    };
    let held = samples(held);
    let mut run = HashSet::default();
    for (candidate, offered) in samples(offers) {
        let sample = match (held.get(&candidate), offered) {
            (Some(&Some(held)), _) => sides.held(held)?,
            (Some(None), Some(offered)) => sides.offered(offered)?,
            _ => continue,
        };
        if matches!(sample.facts.grader, Grader::Verifier { .. }) {
            run.insert(candidate);
        }
    }
    Ok(run)
}
