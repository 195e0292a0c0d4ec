//! Whether a candidate's drop is more than noise, and how large a drop would have been.

use std::collections::BTreeMap;

use serde::Serialize;

use super::yardstick::Yardstick;
use super::{SIGNIFICANCE, Square};
use crate::stats::{
    Difference, Holm, Moments, Scatter, Shuffle, common_step, drop_test, fewest_environments,
};

/// The gate's test of one candidate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DropTest {
    /// Its label in OLD.
    pub candidate: String,
    /// How much worse its strict reward mean got.
    pub drop: f64,
    /// The one-sided sign-flip test for a drop, on the environments' strict means. Where OLD and NEW differ in
    /// repetitions, it is no less than the p of shuffling each environment's entries between the two.
    pub p: f64,
    /// `p` after Holm's adjustment over the tested candidates.
    pub p_holm: f64,
    /// The smallest drop that this test detects four times in five, given the noise that it saw. `None` if no
    /// possible drop is that large.
    pub detectable_drop: Option<f64>,
    /// No drop is detected unless this many environments got worse.
    pub fewest_environments: u64,
}

/// How one candidate's strict mean changed in each of OLD's environments.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct StrictChanges {
    /// NEW minus OLD, so that above 0 is better, for the environments that changed.
    differences: Vec<Difference>,
    environments: u64,
    /// The p of shuffling, if the two sides differ in repetitions.
    shuffled_p: Option<f64>,
    /// The mean distance from OLD to the worst reward, where there is any: what an environment loses if it breaks.
    breakage: Option<f64>,
    largest_possible: f64,
}

impl StrictChanges {
    /// OLD's environments are those numbered below `environments`.
    pub(super) fn new(old: &[Square], new: &[Square], environments: usize, yardstick: Yardstick) -> Self {
        let Yardstick { sign, worst, .. } = yardstick;
        let mut squares = BTreeMap::<u32, [Option<&Square>; 2]>::new();
        for (side, all) in [old, new].into_iter().enumerate() {
            for square in all.iter().filter(|square| (square.environment as usize) < environments) {
                squares.entry(square.environment).or_default()[side] = Some(square);
            }
        }
        let mut differences = Vec::new();
        let mut breakage = Moments::default();
        let mut shuffle = Shuffle::default();
        for sides in squares.into_values() {
            // A side without entries has a gap for each of the other's.
            let entries = sides.iter().flatten().map(|square| square.strict_rewards(worst).count()).sum();
            let gaps = Moments::default().with_copies(worst, entries);
            let [old, new] = sides.map(|side| side.map_or(gaps, |square| square.strict_rewards(worst)));
            shuffle.add(old, new);
            let [old, new] = [old, new].map(|rewards| sign * rewards.mean().unwrap_or(worst));
            differences.push(Difference::between(new, old));
            if Difference::between(old, sign * worst).value > 0.0 {
                breakage.add(old - sign * worst);
            }
        }
        differences.retain(|difference| difference.value != 0.0);
        let gain = differences.iter().map(|difference| difference.value).sum();
        let is_unbounded = old.iter().chain(new).any(|square| square.leaves_unit_range);
        Self {
            differences,
            environments: environments as u64,
            shuffled_p: shuffle.drop_test(gain),
            breakage: breakage.mean(),
            largest_possible: if is_unbounded { f64::INFINITY } else { 1.0 },
        }
    }

    fn p(&self) -> f64 {
        drop_test(&self.differences).max(self.shuffled_p.unwrap_or(0.0))
    }

    fn detectable_drop(&self, level: f64) -> Option<f64> {
        let changed: Moments = self.differences.iter().map(|difference| difference.value).collect();
        let all = changed.with_copies(0.0, self.environments - changed.count());
        // Where nothing changed there is no noise to go by, and a drop would be environments that break.
        let step =
            if changed.count() == 0 { self.breakage? } else { common_step(&self.differences).unwrap_or(0.0) };
        let drop = Scatter { variance: all.variance()?, step }.detectable(self.environments, level)?;
        (drop <= self.largest_possible).then_some(drop)
    }
}

impl DropTest {
    /// Tests a family of candidates, each with its label and its drop.
    pub(super) fn all(candidates: &[(&str, f64, &StrictChanges)]) -> Vec<Self> {
        let ps: Vec<f64> = candidates.iter().map(|(_, _, changes)| changes.p()).collect();
        let family = Holm::new(ps.iter().map(|&p| (p, 1)));
        // Holm's level for a candidate that is the only one to drop.
        let level = SIGNIFICANCE / candidates.len() as f64;
        let test = |(&(candidate, drop, changes), p): (&(&str, f64, &StrictChanges), f64)| Self {
            candidate: candidate.into(),
            drop,
            p,
            p_holm: family.adjust(p),
            detectable_drop: changes.detectable_drop(level),
            fewest_environments: fewest_environments(level),
        };
        candidates.iter().zip(ps).map(test).collect()
    }
}
