//! The 95% intervals.

use statrs::function::beta::inv_beta_reg;

/// A central 95% interval, as `[low, high]`.
pub type Interval = [f64; 2];

/// The 97.5% quantile of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// The count, mean and spread of values that are seen one at a time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub(super) count: u64,
    pub(super) sum: f64,
    /// Welford's running mean, which keeps the spread of equal values at exactly 0.
    pub(super) centre: f64,
    pub(super) squares: f64,
}

impl Moments {
    /// Of `count` values with this `sum`, whose squared distances from their mean add up to `squares`.
    pub(crate) fn of(count: u64, sum: f64, squares: f64) -> Self {
        Self { count, sum, centre: sum / count.max(1) as f64, squares }
    }

    pub(crate) fn add(&mut self, value: f64) {
        self.count += 1;
        self.sum += value;
        let step = value - self.centre;
        self.centre += step / self.count as f64;
        self.squares += step * (value - self.centre);
    }

    /// These values, and `copies` more of `value`.
    pub(crate) fn with_copies(self, value: f64, copies: u64) -> Self {
        if copies == 0 {
            return self;
        }
        let count = self.count + copies;
        let step = value - self.centre;
        let weight = copies as f64 / count as f64;
        Self {
            count,
            sum: self.sum + value * copies as f64,
            centre: self.centre + step * weight,
            squares: self.squares + step * step * weight * self.count as f64,
        }
    }

    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }

    /// The sample variance, if there are two values.
    pub(crate) fn variance(&self) -> Option<f64> {
        (self.count > 1).then(|| self.squares / (self.count - 1) as f64)
    }

    /// The sample variance divided by the count. A spread that is only rounding counts as none.
    fn variance_of_mean(&self) -> Option<f64> {
        let variance = self.variance()?;
        (variance.sqrt() > 1e-14 * self.centre.abs()).then_some(variance / self.count as f64)
    }

    /// Student's interval for the mean; `None` for fewer than two values or no spread.
    pub(crate) fn t_interval(&self) -> Option<Interval> {
        let (mean, margin) = (self.mean()?, self.variance_of_mean()?.sqrt() * t_quantile(self.count - 1));
        Some([mean - margin, mean + margin])
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value));
        moments
    }
}

/// The 97.5% quantile of Student's t.
fn t_quantile(degrees: u64) -> f64 {
    let degrees = degrees as f64;
    if degrees > 200.0 {
        // Fisher's expansion is good to 1e-9 from here on, where inverting the beta function starts to drift.
        let terms = [
            (Z.powi(3) + Z) / 4.0,
            (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / 96.0,
            (3.0 * Z.powi(7) + 19.0 * Z.powi(5) + 17.0 * Z.powi(3) - 15.0 * Z) / 384.0,
        ];
        return Z + terms.iter().rfold(0.0, |sum, term| (sum + term) / degrees);
    }
    let share = inv_beta_reg(0.5, degrees / 2.0, 0.95);
    (degrees * share / (1.0 - share)).sqrt()
}

/// The interval of the mean of `shares`, each environment's share of passes, from `verdicts` in all: Jeffreys'
/// interval at the effective sample size.
pub(crate) fn pass_interval(shares: &Moments, verdicts: u64) -> Option<Interval> {
    let (rate, environments, verdicts) = (shares.mean()?, shares.count as f64, verdicts as f64);
    let size = match shares.variance_of_mean() {
        _ if shares.count == 1 || environments == verdicts => verdicts,
        _ if rate == 0.0 || rate == 1.0 => environments,
        None => verdicts,
        Some(variance) => {
            let size = rate * (1.0 - rate) / variance * (Z / t_quantile(shares.count - 1)).powi(2);
            size.clamp(environments, verdicts)
        }
    };
    let quantile = |level| inv_beta_reg(rate * size + 0.5, (1.0 - rate) * size + 0.5, level);
    Some([if rate == 0.0 { 0.0 } else { quantile(0.025) }, if rate == 1.0 { 1.0 } else { quantile(0.975) }])
}
