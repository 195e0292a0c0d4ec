//! How likely the sign-flip test is to detect a difference.

use statrs::distribution::{ContinuousCDF, Normal};

/// The chance of detection that plans aim for.
pub(crate) const POWER: f64 = 0.8;

/// No plan has more environments or repetitions than this.
const MOST: u64 = 1 << 40;

/// How the environments' differences scatter around their mean.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scatter {
    pub(crate) variance: f64,
    /// What each difference is a multiple of, or 0.
    pub(crate) step: f64,
}

impl Scatter {
    /// The chance that a one-sided test at `level` detects a mean `difference` on this many `environments`.
    ///
    /// The test rejects about when the differences' sum, less a step, is a normal quantile times the root of the
    /// sum of their squares. The delta method gives the mean and spread of that ratio.
    pub(crate) fn power(self, difference: f64, environments: u64, level: f64) -> f64 {
        if environments < fewest_environments(level) {
            return 0.0;
        }
        let count = environments as f64;
        // In units of the difference. Whole steps cannot have a mean between two of them without scattering.
        let step = self.step / difference;
        let variance = (self.variance / difference.powi(2)).max(step - 1.0);
        // The moments are a normal distribution's, or those of single steps where these are rare.
        let second = 1.0 + variance;
        let third = (1.0 + 3.0 * variance).max(step.powi(2));
        let fourth = (1.0 + 6.0 * variance + 3.0 * variance.powi(2)).max(second * step.powi(2));

        let ratio = (count - step) / (count * second).sqrt();
        let spread =
            variance - (third - second) / second + (fourth - second.powi(2)) / (4.0 * second.powi(2));
        let normal = Normal::standard();
        let needed = -normal.inverse_cdf(level);
        let power = normal.cdf((ratio - needed) / (spread / second).max(1e-12).sqrt());
        // With so few that only one pattern of signs will do, every environment must go the right way.
        if environments == fewest_environments(level) {
            return power.min(normal.cdf(1.0 / variance.sqrt()).powf(count));
        }
        power
    }

    /// The fewest environments on which `difference` is detected with [`POWER`].
    pub(crate) fn environments(self, difference: f64, level: f64) -> Option<u64> {
        least(|environments| self.power(difference, environments, level) >= POWER)
    }

    /// The smallest difference that is detected with [`POWER`] on this many `environments`.
    pub(crate) fn detectable(self, environments: u64, level: f64) -> Option<f64> {
        let unit = self.variance.sqrt().max(self.step) / 1e9;
        if unit == 0.0 {
            return (environments >= fewest_environments(level)).then_some(0.0);
        }
        let units = least(|units| self.power(units as f64 * unit, environments, level) >= POWER)?;
        Some(units as f64 * unit)
    }
}

/// How many environments must differ for a one-sided p below `level`, however large their differences are.
pub(crate) fn fewest_environments(level: f64) -> u64 {
    (-level.log2()).floor() as u64 + 1
}

/// The least number from 1 up that `is_enough`, given that all larger ones are too.
pub(crate) fn least(is_enough: impl Fn(u64) -> bool) -> Option<u64> {
    let mut enough = (0..=MOST.ilog2()).map(|doublings| 1 << doublings).find(|&number| is_enough(number))?;
    let mut too_few = enough / 2;
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        if is_enough(middle) {
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    Some(enough)
}
