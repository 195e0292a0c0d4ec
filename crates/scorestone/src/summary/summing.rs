//! A summary in the making. Its memory grows with the candidates and models, never with the cells.

use std::sync::Arc;

use super::spend::SpendSum;
use super::{Changed, EnvironmentCheck, RetrySummary, Row, Summary};
use crate::limits::Caps;
use crate::record::{Candidate, Entry, Scorecard, Tally, Tiling, labels};
use crate::stats::{Moments, pass_interval};
use crate::{ContentId, Digest, Error, Limit, Result};

/// A book may pair its candidates with this many times `max_models` models, which keeps a summary to about
/// 32 MiB where 4,096 candidates with 4,096 models each would take gigabytes.
const PAIRINGS_PER_MODEL: u64 = 32;

pub(crate) struct Summing {
    names: Vec<(String, Digest)>,
    sums: Vec<CandidateSum>,
    environments: u64,
    repetitions: u64,
    models: foldhash::HashSet<Arc<str>>,
    pairings: u64,
}

#[derive(Clone, Default)]
struct CandidateSum {
    pairs: u64,
    faults: u64,
    missing: u64,
    passed: u64,
    /// Each environment's share of passes, and its mean reward.
    shares: Moments,
    means: Moments,
    rewards: Moments,
    strict: f64,
    has_partial_reward: bool,
    leaves_unit_range: bool,
    spend: SpendSum,
    retries: RetrySummary,
}

impl Summing {
    pub(crate) fn new(candidates: &[Candidate], environments: usize) -> Self {
        Self {
            names: labels(candidates).into_iter().zip(candidates.iter().map(|one| one.digest)).collect(),
            sums: vec![CandidateSum::default(); candidates.len()],
            environments: environments as u64,
            repetitions: 0,
            models: Default::default(),
            pairings: 0,
        }
    }

    /// Adds a Scorecard whose candidates start at `first`. Each must meet its environments in their order.
    pub(crate) fn add(&mut self, card: &Scorecard, first: usize, caps: &Caps) -> Result<()> {
        let most_models = caps.get(Limit::Models);
        for pair in card.entries.chunk_by(|left, right| left.pair() == right.pair()) {
            self.repetitions = self.repetitions.max(pair.len() as u64);
            let sum = &mut self.sums[first + pair[0].candidate as usize];
            let known = sum.spend.models().len();
            sum.add(pair);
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
        Ok(())
    }

    pub(crate) fn finish(self, id: ContentId, scorecards: Vec<ContentId>, changed: Changed) -> Summary {
        let Self { names, sums, environments, repetitions, .. } = self;
        let rows = names.into_iter().zip(sums).enumerate();
        let mut candidates: Vec<Row> =
            rows.map(|(index, (name, sum))| sum.row(index, name, environments)).collect();
        let standing = |row: &Row| (row.strict_reward_mean * 1e12).round() + 0.0;
        let price = |row: &Row| row.usd_per_pass.unwrap_or(f64::INFINITY);
        candidates.sort_by(|a, b| {
            standing(b)
                .total_cmp(&standing(a))
                .then(price(a).total_cmp(&price(b)))
                .then_with(|| a.name.cmp(&b.name))
        });
        Summary {
            id,
            name: None,
            scorecards,
            environments,
            repetitions,
            candidates,
            changed_environments: changed,
            pending: 0,
        }
    }
}

impl CandidateSum {
    fn add(&mut self, pair: &[Entry]) {
        let mut tally = Tally::default();
        for entry in pair {
            tally.add(entry.scored().map(|scored| scored.outcome));
            let Some(scored) = entry.scored() else { continue };
            self.spend.add(&scored.spend);
            scored.retries.into_iter().for_each(|retries| self.retries.add(retries));
            if let Some(reward) = scored.outcome.reward() {
                self.rewards.add(reward);
                self.has_partial_reward |= Some(reward) != scored.outcome.has_passed().map(f64::from);
                self.leaves_unit_range |= scored.outcome.leaves_unit_range();
            }
        }
        self.pairs += 1;
        self.faults += u64::from(tally.faults);
        self.missing += u64::from(tally.missing);
        self.passed += u64::from(tally.passed);
        self.strict += tally.strict_reward();
        if let Some(mean) = tally.mean_reward() {
            self.shares.add(f64::from(tally.passed) / f64::from(tally.verdicts));
            self.means.add(mean);
        }
    }

    fn row(self, index: usize, (name, digest): (String, Digest), environments: u64) -> Row {
        let verdicts = self.rewards.count();
        let spend = self.spend.finish();
        let pass_interval = pass_interval(&self.shares, verdicts);
        let reward_interval = if self.has_partial_reward {
            let interval = if self.means.count() == 1 { self.rewards } else { self.means }.t_interval();
            interval
                .map(|ends| ends.map(|end| if self.leaves_unit_range { end } else { end.clamp(0.0, 1.0) }))
        } else {
            pass_interval
        };
        let usd_per =
            |count: u64| spend.totals.usd.total().filter(|_| count > 0).map(|usd| usd / count as f64);
        Row {
            name,
            digest,
            index,
            verdicts,
            faults: self.faults,
            missing: self.missing + (environments - self.pairs),
            passed: self.passed,
            pass_rate: self.shares.mean(),
            pass_interval,
            reward_mean: self.means.mean(),
            reward_interval,
            strict_reward_mean: self.strict / environments as f64,
            usd_per_attempt: usd_per(verdicts + self.faults),
            usd_per_pass: usd_per(self.passed),
            spend,
            retries: self.retries,
        }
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
