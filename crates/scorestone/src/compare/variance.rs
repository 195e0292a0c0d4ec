//! How much the difference between two candidates varies, between environments and within one.

use serde::Serialize;

use super::Square;
use super::pair::Rewards;
use crate::stats::{Difference, Moments, Scatter, common_step};

/// What an experiment has to tell how far a difference varies between environments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// The differences of candidates that are neighbours in rank.
    Pairs,
    /// Repetitions, and no pair. Two candidates are taken to differ by the same amount in every environment.
    Repetitions,
    /// Neither. Two candidates are taken to be unrelated, which asks for more environments than most need.
    Environments,
}

/// The variance of the difference between two candidates' mean rewards in an environment. With r repetitions it
/// is `between + within / r`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Variance {
    /// Where `between` comes from.
    pub basis: Basis,
    /// The part that repetitions do not average away. It is the whole if `within` is unknown.
    pub between: f64,
    /// The part that they do; `None` if no environment has two verdicts of one candidate.
    pub within: Option<f64>,
    /// `between` for two candidates that do not find the same environments hard.
    #[serde(skip)]
    between_unrelated: f64,
    /// What rewards are multiples of, or 0.
    #[serde(skip)]
    step: f64,
}

impl Variance {
    /// From each candidate's squares that have a verdict, by rank. `None` unless one has two environments.
    pub(super) fn of(ranked: &[Vec<Square>]) -> Option<Self> {
        let own: Vec<Option<f64>> = ranked.iter().map(|squares| variance_within(squares)).collect();
        let common = own.iter().flatten().copied().collect::<Moments>().mean();
        let within = |place: usize| own[place].or(common).unwrap_or(0.0);
        // What repetitions leave of it in a mean reward.
        let noise = |place: usize| {
            let shares = ranked[place].iter().map(|square| 1.0 / f64::from(square.tally.verdicts));
            within(place) * shares.collect::<Moments>().mean().unwrap_or(0.0)
        };

        let mut alone = Pool::default();
        for (place, squares) in ranked.iter().enumerate() {
            alone.add(squares.iter().filter_map(|square| square.tally.mean_reward()).collect(), noise(place));
        }
        let mut paired = Pool::default();
        let mut differences = Vec::new();
        for place in 1..ranked.len() {
            let [ours, theirs] = [place - 1, place].map(|place| Rewards::new("", &ranked[place], 1.0));
            ours.subtract(&theirs, &mut differences);
            let values = differences.iter().map(|difference| difference.value);
            paired.add(values.collect(), noise(place - 1) + noise(place));
        }

        let between_unrelated = 2.0 * alone.beyond_noise()?;
        let (basis, between) = match (paired.beyond_noise(), common) {
            (Some(between), _) => (Basis::Pairs, between),
            (None, Some(_)) => (Basis::Repetitions, 0.0),
            (None, None) => (Basis::Environments, between_unrelated),
        };
        let step = reward_step(ranked);
        Some(Self { basis, between, within: common.map(|within| 2.0 * within), between_unrelated, step })
    }

    pub(super) fn unrelated(self) -> Self {
        Self { between: self.between_unrelated, ..self }
    }

    /// Whether repetitions are known to average anything away.
    pub(super) fn falls_with_repetitions(self) -> bool {
        self.within.is_some_and(|within| within > 0.0)
    }

    pub(super) fn scatter(self, repetitions: f64) -> Scatter {
        let step = if self.falls_with_repetitions() { self.step / repetitions } else { self.step };
        Scatter { variance: self.between + self.within.unwrap_or(0.0) / repetitions, step }
    }
}

/// The mean, over the environments with repetitions, of the rewards' variance.
fn variance_within(squares: &[Square]) -> Option<f64> {
    squares.iter().filter_map(|square| square.rewards().variance()).collect::<Moments>().mean()
}

/// The step of single rewards, from two of each square's and their sum.
fn reward_step(ranked: &[Vec<Square>]) -> f64 {
    let squares = ranked.iter().flatten();
    let rewards = squares.flat_map(|square| square.neighbours.into_iter().chain([square.tally.reward]));
    let values: Vec<_> = rewards.map(|reward| Difference::between(reward, 0.0)).collect();
    // Where nothing was ever earned, a gain would be a pass.
    if values.iter().all(|reward| reward.value == 0.0) { 1.0 } else { common_step(&values).unwrap_or(0.0) }
}

/// Variances less their noise, each weighted by its degrees of freedom.
#[derive(Default)]
struct Pool {
    sum: f64,
    degrees: f64,
}

impl Pool {
    fn add(&mut self, values: Moments, noise: f64) {
        if let Some(variance) = values.variance() {
            let degrees = (values.count() - 1) as f64;
            self.sum += degrees * (variance - noise);
            self.degrees += degrees;
        }
    }

    fn beyond_noise(&self) -> Option<f64> {
        (self.degrees > 0.0).then(|| (self.sum / self.degrees).max(0.0))
    }
}
