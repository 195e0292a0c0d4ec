//! The scale of a whole board, as its verdicts show it.

use crate::record::Outcome;

#[derive(Clone, Copy, Default)]
pub(super) struct Grading {
    /// The range of the rewards, widened to hold 0.
    lowest: f64,
    highest: f64,
    has_higher_better: bool,
    pub(super) lower_is_better: bool,
    pub(super) lacks_pass_mark: bool,
}

impl Grading {
    #[inline]
    pub(super) fn add(&mut self, outcome: Outcome) {
        let Some(reward) = outcome.reward() else { return };
        self.lowest = self.lowest.min(reward);
        self.highest = self.highest.max(reward);
        self.has_higher_better |= !outcome.is_lower_better();
        self.lower_is_better |= outcome.is_lower_better();
        self.lacks_pass_mark |= outcome.has_passed().is_none();
    }

    pub(super) fn mixes_directions(&self) -> bool {
        self.has_higher_better && self.lower_is_better
    }

    pub(super) fn leaves_unit_range(&self) -> bool {
        self.lowest < 0.0 || self.highest > 1.0
    }

    /// What a fault or a missing cell counts as.
    pub(super) fn worst(&self) -> f64 {
        if self.lower_is_better { self.highest } else { self.lowest }
    }
}
