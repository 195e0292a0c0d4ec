//! How large an experiment must be to detect a difference.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Basis, CompareError, Matrix, Result, SIGNIFICANCE, Source, Square, Variance, candidates_called};
use crate::stats::{POWER, least};

/// The repetitions that are planned for, besides the experiment's own.
const USUAL_REPETITIONS: [u64; 6] = [1, 2, 3, 5, 10, 20];

/// The level on either side of the two-sided test.
const LEVEL: f64 = SIGNIFICANCE / 2.0;

/// What it takes for the test of one pair to detect a difference. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Power {
    /// The Scorebook.
    #[serde(flatten)]
    pub source: Source,
    /// The difference in mean reward.
    pub detect: f64,
    /// The chance of detection that the plans reach.
    pub target_power: f64,
    /// How many pairs the Scorebook has.
    pub all_pairs: u64,
    /// What the plans rest on.
    pub variance: Variance,
    /// What the experiment can do as it is.
    pub current: CurrentPower,
    /// The repetitions that it takes on the current environments. `None` if no number will do, or if the
    /// variance within environments is unknown and one is too few.
    pub repetitions_needed: Option<u64>,
    /// The environments that it takes however many repetitions there are, if the variance within them is known.
    pub fewest_environments: Option<u64>,
    /// By repetitions.
    pub plans: Vec<Plan>,
}

/// What an experiment can detect at its present size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CurrentPower {
    /// A candidate's environments with a verdict, on average.
    pub environments: u64,
    /// The verdicts in each of those, on average.
    pub repetitions: u64,
    /// The chance that the difference is detected.
    pub power: f64,
    /// The smallest difference that is detected with the target power; `None` if no possible one is.
    pub detectable: Option<f64>,
}

/// A size of experiment that reaches the target power.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// Attempts of each candidate in each environment.
    pub repetitions: u64,
    /// The fewest environments that will do.
    pub environments: u64,
    /// Attempts of each candidate in all.
    pub attempts: u64,
    /// The environments that it takes at most once p is adjusted for all the Scorebook's pairs, if it has several.
    pub environments_for_all_pairs: Option<u64>,
    /// Under [`Basis::Repetitions`], the environments that it takes against an unrelated candidate.
    pub environments_if_unrelated: Option<u64>,
}

impl Matrix<'_> {
    /// Plans for a difference of `detect` in mean reward, from the variance of these `candidates`, or of all if
    /// none is given.
    pub fn power(&self, detect: f64, candidates: &[String]) -> Result<Power> {
        let ranked = self.graded(candidates)?;
        let squares = || ranked.iter().flatten();
        let largest_possible = if squares().any(|square| square.leaves_unit_range) { f64::MAX } else { 1.0 };
        if !(detect > 0.0 && detect <= largest_possible) {
            return Err(CompareError::InvalidDifference);
        }
        let variance = Variance::of(&ranked).ok_or(CompareError::TooFewEnvironments)?;
        let count = self.book.candidates().len() as u64;
        let all_pairs = count * (count - 1) / 2;

        let verdicts: f64 = squares().map(|square| f64::from(square.tally.verdicts)).sum();
        let environments = (squares().count() as f64 / ranked.len() as f64).round() as u64;
        let repetitions = (verdicts / squares().count() as f64).round() as u64;
        let power =
            |repetitions: u64| variance.scatter(repetitions as f64).power(detect, environments, LEVEL);
        let detectable = variance.scatter(repetitions as f64).detectable(environments, LEVEL);
        let current = CurrentPower {
            environments,
            repetitions,
            power: power(repetitions),
            detectable: detectable.filter(|&difference| difference <= largest_possible),
        };

        let mut planned = BTreeSet::from([1]);
        if variance.falls_with_repetitions() {
            planned.extend(USUAL_REPETITIONS);
            planned.insert(repetitions);
        }
        let plans =
            planned.into_iter().map(|repetitions| Plan::new(variance, detect, repetitions, all_pairs));
        Ok(Power {
            source: Source::of(self.book),
            detect,
            target_power: POWER,
            all_pairs,
            variance,
            current,
            repetitions_needed: least(|repetitions| power(repetitions) >= POWER),
            fewest_environments: variance
                .within
                .and(variance.scatter(f64::INFINITY).environments(detect, LEVEL)),
            plans: plans.collect::<Option<_>>().ok_or(CompareError::UndetectableDifference)?,
        })
    }

    /// The squares with a verdict, for each of the `candidates` that has any, by rank.
    fn graded(&self, candidates: &[String]) -> Result<Vec<Vec<Square>>> {
        let mut chosen = BTreeSet::new();
        for label in candidates {
            chosen.extend(candidates_called(self.book, label)?);
        }
        let rows = self.book.summary().candidates.iter().filter(|row| row.verdicts > 0);
        let graded = |index| self.squares(index).iter().filter(|square| square.tally.verdicts > 0).copied();
        let rows = rows.filter(|row| chosen.is_empty() || chosen.contains(&row.index));
        Ok(rows.map(|row| graded(row.index).collect()).collect())
    }
}

impl Plan {
    fn new(variance: Variance, detect: f64, repetitions: u64, all_pairs: u64) -> Option<Self> {
        let needed =
            |variance: Variance, level| variance.scatter(repetitions as f64).environments(detect, level);
        let environments = needed(variance, LEVEL)?;
        Some(Self {
            repetitions,
            environments,
            attempts: environments.saturating_mul(repetitions),
            environments_for_all_pairs: match all_pairs {
                ..=1 => None,
                _ => needed(variance, LEVEL / all_pairs as f64),
            },
            environments_if_unrelated: match variance.basis {
                Basis::Repetitions => needed(variance.unrelated(), LEVEL),
                Basis::Pairs | Basis::Environments => None,
            },
        })
    }
}
