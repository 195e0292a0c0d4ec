//! The outcome that an overrule means on a board's scale. Nothing is guessed.

use super::ReviewError;
use crate::record::{Fault, MAX_REWARD, Outcome};
use crate::{Result, Scorebook};

/// What a person says of an Attempt: a fault, or else a pass or failure, a reward, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grade {
    /// Whether it passes. Alone it rewards 1 or 0, where rewards are 0 to 1 and higher is better.
    pub passed: Option<bool>,
    /// Its reward. Alone it does where the verdicts show whether that passes, or have no pass mark.
    pub reward: Option<f64>,
    /// Why it says nothing about its candidate.
    pub fault: Option<Fault>,
}

/// A board's scale, as far as its verdicts show it.
#[derive(Clone, Copy, Debug)]
pub(super) struct ShownScale {
    lower_is_better: bool,
    has_pass_mark: bool,
    leaves_unit_range: bool,
    /// Both are rewards times the board's sign, so higher is better.
    worst_pass: f64,
    best_failure: f64,
}

impl ShownScale {
    pub(super) fn of(book: &Scorebook) -> Result<Self> {
        let summary = book.summary();
        let mut scale = Self {
            has_pass_mark: summary.has_pass_mark,
            leaves_unit_range: false,
            ..Self::unknown(summary.lower_is_better)
        };
        book.for_each_cell(|cell| -> Result<()> {
            if let Some(scored) = cell.attempt {
                scale.add(scored.outcome);
            }
            Ok(())
        })?;
        Ok(scale)
    }

    /// A scale of which no verdict has shown anything yet, as that of a score that is being adopted.
    pub(super) fn unknown(lower_is_better: bool) -> Self {
        Self {
            lower_is_better,
            has_pass_mark: true,
            leaves_unit_range: true,
            worst_pass: f64::INFINITY,
            best_failure: f64::NEG_INFINITY,
        }
    }

    fn add(&mut self, outcome: Outcome) {
        let Some(reward) = outcome.reward() else { return };
        self.leaves_unit_range |= outcome.leaves_unit_range();
        match outcome.has_passed() {
            Some(true) => self.worst_pass = self.worst_pass.min(self.merit(reward)),
            Some(false) => self.best_failure = self.best_failure.max(self.merit(reward)),
            None => {}
        }
    }

    fn merit(&self, reward: f64) -> f64 {
        if self.lower_is_better { -reward } else { reward }
    }

    fn is_of_shares(&self) -> bool {
        !self.lower_is_better && !self.leaves_unit_range
    }

    /// Whether the verdicts pass and fail as they do where a source states no scale.
    fn passes_at_one(&self) -> bool {
        self.has_pass_mark && self.is_of_shares() && self.worst_pass >= 1.0 && self.best_failure < 1.0
    }

    /// Whether `reward` passes, if the verdicts leave no doubt.
    fn passes(&self, reward: f64) -> Option<bool> {
        if self.passes_at_one() {
            return (0.0..=1.0).contains(&reward).then_some(reward == 1.0);
        }
        let merit = self.merit(reward);
        let rewards_decide = self.best_failure < self.worst_pass;
        let is_evident = merit >= self.worst_pass || merit <= self.best_failure;
        (rewards_decide && is_evident).then_some(merit >= self.worst_pass)
    }

    pub(super) fn outcome(&self, grade: Grade) -> Result<Outcome, ReviewError> {
        let Grade { passed, reward, fault } = grade;
        if let Some(fault) = fault {
            return match (passed, reward) {
                (None, None) => Ok(Outcome::Fault(fault)),
                _ => Err(ReviewError::invalid("a fault neither passes nor fails, and has no reward")),
            };
        }
        match (passed, reward.map(|reward| figure("a reward", reward)).transpose()?) {
            (None, None) => {
                Err(ReviewError::invalid("an overrule needs a pass, a failure, a reward or a fault"))
            }
            (Some(passed), None) if self.is_of_shares() => Ok(Outcome::passed(passed)),
            (Some(_), None) if self.lower_is_better => Err(ReviewError::NeedsReward("lower is better")),
            (Some(_), None) => {
                Err(ReviewError::NeedsReward("the board's rewards are not all known to be within 0 to 1"))
            }
            (None, Some(reward)) if !self.has_pass_mark => {
                Ok(Outcome::graded(reward, None, self.lower_is_better))
            }
            (None, Some(reward)) => {
                let passed = self.passes(reward).ok_or(ReviewError::NeedsPass(reward))?;
                Ok(Outcome::graded(reward, Some(passed), self.lower_is_better))
            }
            // Rewards rank a board, so this would leave the rank as it was. It is a row that was half edited.
            (Some(passed), Some(reward)) if self.passes_at_one() && reward == f64::from(!passed) => {
                let verdict = if passed { "pass" } else { "failure" };
                Err(ReviewError::invalid(format!(
                    "on this board a {verdict} cannot have a reward of {reward}"
                )))
            }
            (Some(passed), Some(reward)) => Ok(Outcome::graded(reward, Some(passed), self.lower_is_better)),
        }
    }
}

/// A number that can be recorded, without the sign of a zero.
pub(super) fn figure(what: &str, value: f64) -> Result<f64, ReviewError> {
    if value.abs() <= MAX_REWARD {
        return Ok(value + 0.0);
    }
    Err(ReviewError::invalid(format!("{what} must be a finite number of at most {MAX_REWARD:e}")))
}
