//! Environments whose result changed.

use std::sync::Arc;

use serde::Serialize;

use super::pair::TIE;
use super::results::{Entries, Trial};

/// An environment whose mean reward changed, or that now has only faults.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Flip {
    /// Its name.
    pub environment: Arc<str>,
    /// Which way it went.
    pub direction: Direction,
    /// What OLD has.
    pub old: Side,
    /// What NEW has.
    pub new: Side,
}

/// Which way an environment went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    /// Its mean reward got worse.
    Worse,
    /// It had a verdict, and all its new Attempts are faults.
    Faulted,
    /// Its mean reward got better.
    Better,
}

/// One side of a [`Flip`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Side {
    /// The mean reward of the verdicts.
    pub reward: Option<f64>,
    /// The Attempts, by repetition.
    pub attempts: Vec<Trial>,
}

impl Flip {
    pub(super) fn between(environment: &Arc<str>, old: &Entries, new: &Entries, sign: f64) -> Option<Self> {
        let before = old.square(0).tally.mean_reward()?;
        let after = new.square(0).tally.mean_reward();
        let direction = match after {
            Some(after) if sign * (after - before) < -TIE => Direction::Worse,
            Some(after) if sign * (after - before) > TIE => Direction::Better,
            None if !new.trials.is_empty() => Direction::Faulted,
            _ => return None,
        };
        Some(Self {
            environment: environment.clone(),
            direction,
            old: Side { reward: Some(before), attempts: old.trials.clone() },
            new: Side { reward: after, attempts: new.trials.clone() },
        })
    }

    pub(super) fn size(&self, worst: f64) -> f64 {
        (self.new.reward.unwrap_or(worst) - self.old.reward.unwrap_or(worst)).abs()
    }
}
