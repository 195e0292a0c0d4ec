//! The exact sign test, and Holm's adjustment for making many of them.

/// The exact two-sided p of `wins` against `losses`, were both equally likely.
pub(crate) fn sign_test(wins: u32, losses: u32) -> f64 {
    const RESCALE: i32 = 512;
    if wins.abs_diff(losses) <= 1 {
        return 1.0;
    }
    // The binomial coefficients are added up directly. That is exact for small counts, and stays accurate
    // for millions, where the incomplete beta function's continued fraction converges too slowly.
    let trials = f64::from(wins) + f64::from(losses);
    let (mut term, mut sum, mut exponent) = (1.0, 1.0, 1.0 - trials);
    for taken in (0..wins.min(losses)).map(f64::from) {
        term = term * (trials - taken) / (taken + 1.0);
        sum += term;
        if sum > 2_f64.powi(RESCALE) {
            term *= 2_f64.powi(-RESCALE);
            sum *= 2_f64.powi(-RESCALE);
            exponent += f64::from(RESCALE);
        }
    }
    // In two halves, since the whole power may underflow where the product does not.
    let half = (exponent / 2.0).floor();
    (sum * half.exp2() * (exponent - half).exp2()).min(1.0)
}

/// Holm's step-down adjustment for a family of tests. It keeps no p beyond the first that is adjusted to 1.
pub(crate) struct Holm {
    tests: u64,
    steps: Vec<Step>,
}

struct Step {
    p: f64,
    adjusted: f64,
    /// How many tests have a larger p.
    above: u64,
}

impl Holm {
    /// The family of these p values, each with the number of tests that gave it.
    pub(crate) fn new(family: impl IntoIterator<Item = (f64, u64)>) -> Self {
        let mut family: Vec<(f64, u64)> = family.into_iter().collect();
        family.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        let tests = family.iter().map(|(_, count)| count).sum();
        let mut holm = Self { tests, steps: Vec::new() };
        let mut above = tests;
        for (p, count) in family {
            above -= count;
            let adjusted = holm.adjust(p);
            holm.steps.push(Step { p, adjusted, above });
            if adjusted == 1.0 {
                break;
            }
        }
        holm
    }

    /// The adjusted p of a test in the family, or what it would have been had the test given the smaller `p`.
    pub(crate) fn adjust(&self, p: f64) -> f64 {
        let below = self.steps[..self.steps.partition_point(|step| step.p < p)].last();
        let (floor, remaining) = below.map_or((0.0, self.tests), |step| (step.adjusted, step.above));
        (p * remaining.max(1) as f64).clamp(floor, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_counts_are_exact() {
        for (wins, losses, p) in
            [(0, 0, 1.0), (4, 3, 1.0), (5, 0, 0.0625), (0, 6, 0.03125), (12, 2, 212.0 / 16384.0)]
        {
            assert_eq!(sign_test(wins, losses), p);
        }
    }

    #[test]
    fn large_counts_match_scipy() {
        for (wins, losses, p) in [
            (400, 600, 2.728464156065947e-10),
            (1_000, 0, 1.8665272370064378e-301),
            (1_500, 200, 3.234085596706443e-246),
            (50_000, 50_002, 0.9974768990165606),
            (49_000, 51_000, 2.5887160383468943e-10),
            (499_000, 501_000, 0.0456082998653896),
            (4_999_990, 5_000_010, 0.9952060770915618),
            (100_000, 0, 0.0),
        ] {
            let found = sign_test(wins, losses);
            assert!((found - p).abs() <= 1e-9 * p, "{wins} to {losses}: {found} is not {p}");
        }
    }

    #[test]
    fn holm_matches_its_definition_with_ties() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..200 {
            let mut family: Vec<f64> =
                (0..random.usize(1..30)).map(|_| 0.5_f64.powi(random.i32(0..12))).collect();
            let holm = Holm::new(family.iter().map(|&p| (p, 1)));
            family.sort_by(f64::total_cmp);
            let mut highest = 0.0_f64;
            for (rank, &p) in family.iter().enumerate() {
                highest = highest.max(p * (family.len() - rank) as f64).min(1.0);
                assert_eq!(holm.adjust(p), highest);
            }
        }
    }

    #[test]
    fn holm_never_lets_a_larger_p_overtake() {
        let holm = Holm::new([(0.01, 1), (0.04, 1), (0.03, 1)]);
        assert_eq!([0.01, 0.04, 0.03].map(|p| holm.adjust(p)), [0.03, 0.06, 0.06]);
    }
}
