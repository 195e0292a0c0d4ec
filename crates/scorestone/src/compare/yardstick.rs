//! The one scale on which OLD and NEW are both measured.

use super::{CompareError, Result, Square};
use crate::summary::Summary;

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
        let mut earned = 0.0;
        let mut gaps = 0.0;
        let mut absent = environments;
        for square in squares.iter().filter(|square| (square.environment as usize) < environments) {
            earned += square.tally.earned();
            gaps += square.tally.gap_share();
            absent -= 1;
        }
        (earned + self.worst * (gaps + absent as f64)) / environments.max(1) as f64 + 0.0
    }
}
