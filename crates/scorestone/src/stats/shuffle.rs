//! The test that shuffles each environment's entries between two runs.
//!
//! The sign-flip test takes a difference to be as likely as its opposite. That fails where one side has more
//! repetitions: on hard tasks, one try is usually a little below the mean of nine, and now and then far above it.
//! A drop or a lead must then pass this test too, which needs no such symmetry.

use statrs::distribution::{ContinuousCDF, Normal};

use super::Moments;

#[derive(Default)]
pub(crate) struct Shuffle {
    /// Of the sum of the environments' differences, over all shuffles.
    variance: f64,
    is_uneven: bool,
}

impl Shuffle {
    /// Adds an environment, with the rewards of each side.
    pub(crate) fn add(&mut self, old: Moments, new: Moments) {
        if old.count == 0 || new.count == 0 {
            return;
        }
        let weight = 1.0 / old.count as f64 + 1.0 / new.count as f64;
        let squares = old.squares + new.squares + (old.centre - new.centre).powi(2) / weight;
        self.variance += weight * squares / (old.count + new.count - 1) as f64;
        self.is_uneven |= old.count != new.count;
    }

    /// The one-sided p, by the normal approximation, of differences whose sum is as low as `gain`. `None` where
    /// the sides are even, as flipping signs is then exact.
    pub(crate) fn drop_test(&self, gain: f64) -> Option<f64> {
        (self.is_uneven && self.variance > 0.0).then(|| Normal::standard().cdf(gain / self.variance.sqrt()))
    }
}
