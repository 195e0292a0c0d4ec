//! Exponential tilting. Each subset is weighted by `exp(-rate * sum)`, so that sums near a bound far out in the
//! tail become the typical ones, and an approximation is as good there as in the middle.

/// The least rate, in units of one over the sums' deviation. Inversion divides by the rate.
const LEAST_RATE: f64 = 1.5;

const MOST_ROUNDS: usize = 50;

pub(super) struct Tilt<'a> {
    /// From the largest.
    pub(super) sizes: &'a [f64],
    /// The weighted chance that a subset has each size.
    pub(super) chances: Vec<f64>,
    pub(super) rate: f64,
    /// The weighted sums' standard deviation.
    pub(super) deviation: f64,
}

impl<'a> Tilt<'a> {
    /// A tilt whose mean sum is about `bound`, or below it.
    pub(super) fn towards(sizes: &'a [f64], bound: f64) -> Self {
        let deviation = sizes.iter().map(|size| size * size).sum::<f64>().sqrt() / 2.0;
        let mut tilt = Self::at(sizes, LEAST_RATE / deviation);
        // Newton's method never overshoots, as the mean is convex in the rate.
        for _ in 0..MOST_ROUNDS {
            let excess = tilt.each().map(|(size, chance)| size * chance).sum::<f64>() - bound;
            if excess <= 0.2 * tilt.deviation {
                break;
            }
            tilt = Self::at(sizes, tilt.rate + excess / tilt.deviation.powi(2));
        }
        tilt
    }

    fn at(sizes: &'a [f64], rate: f64) -> Self {
        let chances: Vec<f64> = sizes.iter().map(|size| 1.0 / (1.0 + (rate * size).exp())).collect();
        let variances =
            sizes.iter().zip(&chances).map(|(size, chance)| size * size * chance * (1.0 - chance));
        let deviation = variances.sum::<f64>().sqrt();
        Self { sizes, chances, rate, deviation }
    }

    /// Each size with its chance.
    pub(super) fn each(&self) -> impl Iterator<Item = (f64, f64)> {
        self.sizes.iter().copied().zip(self.chances.iter().copied())
    }

    /// The logarithm of Chernoff's ceiling on the share of the subsets within `bound`.
    pub(super) fn log_ceiling(&self, bound: f64) -> f64 {
        // Each factor is from 1 to 2, so 512 of them do not overflow.
        let product = |chances: &[f64]| chances.iter().map(|chance| 2.0 * (1.0 - chance)).product::<f64>();
        self.rate * bound - self.chances.chunks(512).map(|chances| product(chances).ln()).sum::<f64>()
    }
}
