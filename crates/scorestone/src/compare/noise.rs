//! Whether a candidate's drop is more than noise, and how large a drop would have been.

use serde::Serialize;

use super::yardstick::Yardstick;
use super::{SIGNIFICANCE, Square};
use crate::stats::{Difference, Holm, Moments, Scatter, common_step, drop_test, fewest_environments};

/// The gate's test of one candidate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DropTest {
    /// Its label in OLD.
    pub candidate: String,
    /// How much worse its strict reward mean got.
    pub drop: f64,
    /// The one-sided sign-flip test for a drop, on the environments' strict means.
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
    /// The mean distance from OLD to the worst reward, where there is any: what an environment loses if it breaks.
    breakage: Option<f64>,
    largest_possible: f64,
}

impl StrictChanges {
    /// OLD's environments are those numbered below `environments`.
    pub(super) fn new(old: &[Square], new: &[Square], environments: usize, yardstick: Yardstick) -> Self {
        let Yardstick { sign, worst, .. } = yardstick;
        let mut means = std::collections::BTreeMap::<u32, [f64; 2]>::new();
        for (side, squares) in [old, new].into_iter().enumerate() {
            for square in squares.iter().filter(|square| (square.environment as usize) < environments) {
                means.entry(square.environment).or_insert([sign * worst; 2])[side] =
                    sign * (square.tally.earned() + worst * square.tally.gap_share());
            }
        }
        let differences = means.values().map(|&[old, new]| Difference::between(new, old));
        let distances = means.values().map(|&[old, _]| Difference::between(old, sign * worst).value);
        let is_unbounded = old.iter().chain(new).any(|square| square.leaves_unit_range);
        Self {
            differences: differences.filter(|difference| difference.value != 0.0).collect(),
            environments: environments as u64,
            breakage: distances.filter(|&distance| distance > 0.0).collect::<Moments>().mean(),
            largest_possible: if is_unbounded { f64::INFINITY } else { 1.0 },
        }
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
        let ps: Vec<f64> = candidates.iter().map(|(_, _, changes)| drop_test(&changes.differences)).collect();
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
