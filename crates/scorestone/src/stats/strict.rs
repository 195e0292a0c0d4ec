//! The environments' strict means, gathered before it is known what a fault counts as.

use super::Moments;

/// An environment's strict mean is `earned + worst * gaps`. The moments of that follow from those of the two
/// parts and their covariance, so one pass serves for any `worst`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StrictMeans {
    earned: Moments,
    gaps: Moments,
    products: f64,
}

impl StrictMeans {
    /// `earned` is the mean reward with gaps as 0, and `gaps` their share of the entries.
    pub(crate) fn add(&mut self, earned: f64, gaps: f64) {
        let step = earned - self.earned.centre;
        self.earned.add(earned);
        self.gaps.add(gaps);
        self.products += step * (gaps - self.gaps.centre);
    }

    pub(crate) fn with_gaps_as(&self, worst: f64) -> Moments {
        let Self { earned, gaps, products } = self;
        let apart = earned.squares + worst * worst * gaps.squares;
        let squares = apart + 2.0 * worst * products;
        Moments {
            count: earned.count,
            sum: earned.sum + worst * gaps.sum,
            centre: earned.centre + worst * gaps.centre,
            // Where the parts cancel, what is left is rounding.
            squares: if squares > 1e-12 * apart { squares } else { 0.0 },
        }
    }
}
