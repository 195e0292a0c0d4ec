//! The one scale on which OLD and NEW are both measured.

use super::{CompareError, Result, Square};
use crate::summary::Summary;

/// A strict mean, before it is known what a gap counts as.
#[derive(Clone, Copy, Default)]
pub(super) struct StrictMean {
    earned: f64,
    gaps: f64,
    environments: usize,
}

impl StrictMean {
    /// Over this many `environments`, which include those of `squares`.
    pub(super) fn of<'a>(squares: impl IntoIterator<Item = &'a Square>, environments: usize) -> Self {
        let mut this = Self { environments, ..Self::default() };
        let mut absent = environments;
        for square in squares {
            this.earned += square.tally.earned();
            this.gaps += square.tally.gap_share();
            absent -= 1;
        }
        Self { gaps: this.gaps + absent as f64, ..this }
    }

    pub(super) fn with(self, worst: f64) -> f64 {
        (self.earned + worst * self.gaps) / self.environments.max(1) as f64 + 0.0
    }
}

/// The worst reward of several versions, in either direction.
#[derive(Default)]
pub(super) struct Worst {
    lowest: f64,
    highest: f64,
}

impl Worst {
    pub(super) fn add(&mut self, summary: &Summary) {
        self.lowest = self.lowest.min(summary.worst_reward);
        self.highest = self.highest.max(summary.worst_reward);
    }

    /// `sign` is as [`Summary::sign`].
    pub(super) fn towards(&self, sign: f64) -> f64 {
        if sign < 0.0 { self.highest } else { self.lowest }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Yardstick {
    /// As [`Summary::sign`].
    pub(super) sign: f64,
    /// What a gap counts as on both sides. With each side's own, a fault on the hardest task could be a gain.
    pub(super) worst: f64,
}

impl Yardstick {
    pub(super) fn of(old: &Summary, new: &Summary) -> Result<Self> {
        let is_graded = |summary: &Summary| summary.candidates.iter().any(|row| row.verdicts > 0);
        if old.lower_is_better != new.lower_is_better && is_graded(old) && is_graded(new) {
            return Err(CompareError::OppositeDirections);
        }
        Ok(if old.lower_is_better || new.lower_is_better {
            Self { sign: -1.0, worst: old.worst_reward.max(new.worst_reward) }
        } else {
            Self { sign: 1.0, worst: old.worst_reward.min(new.worst_reward) }
        })
    }

    /// The strict mean over the environments numbered below `environments`.
    pub(super) fn strict_mean(self, squares: &[Square], environments: usize) -> f64 {
        let within = squares.iter().filter(|square| (square.environment as usize) < environments);
        StrictMean::of(within, environments).with(self.worst)
    }
}
