//! A summary in the making. Its memory grows with the candidates and models, never with the cells.

use std::sync::Arc;

use super::candidate::CandidateSum;
use super::grading::Grading;
use super::{Changed, EnvironmentCheck, Row, Summary};
use crate::limits::Caps;
use crate::record::{Candidate, Entry, Scorecard, Tiling, labels};
use crate::{ContentId, Digest, Error, Limit, Result};

/// A book may pair its candidates with this many times `max_models` models, which keeps a summary to about
/// 32 MiB where 4,096 candidates with 4,096 models each would take gigabytes.
const PAIRINGS_PER_MODEL: u64 = 32;

pub(crate) struct Summing {
    names: Vec<(String, Digest)>,
    sums: Vec<CandidateSum>,
    grading: Grading,
    environments: u64,
    repetitions: u64,
    models: foldhash::HashSet<Arc<str>>,
    pairings: u64,
}

impl Summing {
    pub(crate) fn new(candidates: &[Candidate], environments: usize) -> Self {
        Self {
            names: labels(candidates).into_iter().zip(candidates.iter().map(|one| one.digest)).collect(),
            sums: vec![CandidateSum::default(); candidates.len()],
            grading: Grading::default(),
            environments: environments as u64,
            repetitions: 0,
            models: Default::default(),
            pairings: 0,
        }
    }

    /// Takes over rows that were summed elsewhere, each with its label and digest.
    pub(super) fn of_rows(
        rows: impl Iterator<Item = ((String, Digest), CandidateSum)>,
        grading: Grading,
        environments: usize,
        repetitions: u64,
    ) -> Self {
        let (names, sums) = rows.unzip();
        Self { names, sums, grading, repetitions, ..Self::new(&[], environments) }
    }

    /// Adds a Scorecard whose candidates start at `first`. Each must meet its environments in their order.
    pub(crate) fn add(&mut self, card: &Scorecard, first: usize, caps: &Caps) -> Result<()> {
        let most_models = caps.get(Limit::Models);
        for pair in card.entries.chunk_by(|left, right| left.pair() == right.pair()) {
            self.repetitions = self.repetitions.max(pair.len() as u64);
            let sum = &mut self.sums[first + pair[0].candidate as usize];
            let known = sum.spend.models().len();
            sum.add(pair.iter().map(Entry::scored), &mut self.grading);
            if most_models <= Limit::Models.ceiling() {
                for (model, _) in &sum.spend.models()[known..] {
                    self.models.insert(model.clone());
                    self.pairings += 1;
                    caps.check(Limit::Models, self.models.len())?;
                }
                if self.pairings > PAIRINGS_PER_MODEL * Limit::Models.ceiling() {
                    return Err(Error::Over(Limit::Models));
                }
            }
        }
        if self.grading.mixes_directions() { Err(Error::MixedDirections) } else { Ok(()) }
    }

    pub(crate) fn finish(self, id: ContentId, scorecards: Vec<ContentId>, changed: Changed) -> Summary {
        let Self { names, sums, grading, environments, repetitions, .. } = self;
        let rows = names.into_iter().zip(sums).enumerate();
        let mut summary = Summary {
            id,
            name: None,
            scorecards,
            environments,
            repetitions,
            lower_is_better: grading.lower_is_better,
            has_pass_mark: !grading.lacks_pass_mark,
            worst_reward: grading.worst(),
            candidates: rows
                .map(|(index, (name, sum))| sum.row(index, name, environments, &grading))
                .collect(),
            changed_environments: changed,
            pending: 0,
            review: None,
            slice: None,
        };
        let sign = summary.sign();
        let standing = |row: &Row| (sign * row.strict_reward_mean * 1e12).round() + 0.0;
        let price = |row: &Row| {
            let usd = if grading.lacks_pass_mark { row.usd_per_attempt } else { row.usd_per_pass };
            usd.unwrap_or(f64::INFINITY)
        };
        // A gap that counts as some verdict's reward must still not beat that verdict for being cheap.
        let gap_share = |row: &Row| {
            let gaps = if grading.worst() == 0.0 { 0 } else { row.faults + row.missing };
            gaps as f64 / (gaps + row.verdicts).max(1) as f64
        };
        summary.candidates.sort_by(|a, b| {
            standing(b)
                .total_cmp(&standing(a))
                .then(gap_share(a).total_cmp(&gap_share(b)))
                .then(price(a).total_cmp(&price(b)))
                .then_with(|| a.name.cmp(&b.name))
        });
        summary
    }
}

impl Summary {
    pub(crate) fn of_scorecard(id: ContentId, card: &Scorecard) -> Self {
        let list = Tiling::of_one(id, card);
        let mut columns = EnvironmentCheck::default();
        let mut summing = Summing::new(&card.candidates, list.environments);
        let summed =
            columns.fit(&list, &list.tiles[0], card).and_then(|()| summing.add(card, 0, &Caps::ORDINARY));
        summed.expect("a valid Scorecard fits a book of itself");
        summing.finish(id, vec![id], columns.finish())
    }
}
