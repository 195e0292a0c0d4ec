use fastrand::Rng;
use statrs::distribution::{Binomial, Discrete};

use super::*;

fn differences(steps: &[i64], unit: f64) -> Vec<Difference> {
    // From a base, so that rounding blurs the ties.
    steps.iter().map(|&step| Difference::between(0.7 + step as f64 / unit, 0.7)).collect()
}

/// The share of the subsets of whole sizes with a sum of at most `limit`, by the plainest count.
fn counted(steps: &[i64], limit: i64) -> f64 {
    let mut shares = vec![0.0; limit as usize + 1];
    shares[0] = 1.0;
    for size in steps.iter().map(|step| step.unsigned_abs() as usize) {
        for sum in (0..shares.len()).rev() {
            shares[sum] = (shares[sum] + if sum >= size { shares[sum - size] } else { 0.0 }) / 2.0;
        }
    }
    shares.iter().sum()
}

fn gains(steps: &[i64]) -> i64 {
    steps.iter().filter(|&&step| step > 0).sum()
}

fn signed(random: &mut Rng, count: usize, size: impl Fn(&mut Rng) -> i64) -> Vec<i64> {
    let lean = 0.5 - 2.4 * random.f64() / (count as f64).sqrt();
    (0..count).map(|_| size(random) * if random.f64() < lean { 1 } else { -1 }).collect()
}

#[test]
fn few_or_coarse_differences_are_exact() {
    let mut random = Rng::with_seed(1);
    for (count, largest) in [(1, 5), (2, 5), (5, 1), (9, 3), (14, 900), (24, 900), (60, 5), (200, 5)] {
        for round in 0..20 {
            let mut steps = signed(&mut random, count, |random| random.i64(0..=largest));
            steps.iter_mut().for_each(|step| *step *= if round % 2 == 0 { 1 } else { -1 });
            let losses = gains(&steps) - steps.iter().sum::<i64>();
            let two_sided = (2.0 * counted(&steps, losses.min(gains(&steps)))).min(1.0);
            for unit in [3.0, 1000.0, 1e-7] {
                let differences = differences(&steps, unit);
                assert!((sign_flip_test(&differences) / two_sided - 1.0).abs() < 1e-9, "{steps:?}");
                assert!(
                    (drop_test(&differences) / counted(&steps, gains(&steps)) - 1.0).abs() < 1e-9,
                    "{steps:?}"
                );
            }
        }
    }
}

#[test]
fn awkward_differences_are_within_a_tenth() {
    let shapes: [fn(&mut Rng) -> i64; 6] = [
        |random| random.i64(1..2000),
        |random| 2000 + random.i64(0..2),
        |random| 700 * random.i64(0..3) + random.i64(0..4),
        |random| (3.0 / random.f64().powi(2)).min(9000.0) as i64,
        |random| if random.f64() < 0.15 { 5000 } else { random.i64(1..9) },
        |random| if random.f64() < 0.9 { 1000 } else { random.i64(1..1000) },
    ];
    let mut random = Rng::with_seed(2);
    for shape in shapes {
        for count in [26, 30, 40, 70] {
            let steps = signed(&mut random, count, shape);
            let exact = counted(&steps, gains(&steps));
            let found = drop_test(&differences(&steps, 997.0));
            assert!((found - exact).abs() <= (0.1 * exact).max(5e-7), "{found} is not {exact}: {steps:?}");
        }
    }
}

#[test]
fn an_outlier_does_not_hide_a_lead_of_the_others() {
    let mut steps: Vec<i64> = (1..=200).map(|size| if size % 7 == 0 { -size } else { size }).collect();
    steps.push(-1_000_000);
    assert!((drop_test(&differences(&steps, 997.0)) - 0.5).abs() < 1e-6);
}

#[test]
fn many_narrow_lumps_are_within_a_tenth() {
    // Sizes of 1 and of 1 and a hair: two binomial counts give the exact share.
    let chance = |of: u64, count: u64| Binomial::new(0.5, of).unwrap().pmf(count);
    for (each, plain_gains, longer_gains) in [(40, 10, 18), (250, 100, 105), (250, 125, 100), (900, 400, 425)]
    {
        let side = |size: f64, gains| (0..each).map(move |place| if place < gains { size } else { -size });
        let values = side(1.0, plain_gains).chain(side(1.000_01, longer_gains));
        let differences: Vec<_> = values.map(|value| Difference::between(value, 0.0)).collect();
        let chances: Vec<f64> = (0..=each).map(|count| chance(each, count)).collect();
        let within = |longer: u64| {
            let plain =
                (plain_gains + longer_gains + u64::from(longer <= longer_gains)).saturating_sub(longer);
            chances[longer as usize] * chances.iter().take(plain as usize).sum::<f64>()
        };
        let exact: f64 = (0..=each).map(within).sum();
        assert!((drop_test(&differences) / exact - 1.0).abs() < 0.1, "{each} of each: {exact}");
    }
}

#[test]
fn a_trace_of_noise_decides_the_ties_of_a_lump() {
    // Each loss is a hair larger than each gain, so of the subsets of 12 only the gains themselves are as low.
    let sizes = (0..40).map(|place| 1.0 + 1e-8 * f64::from(place).sqrt());
    let signed = sizes.enumerate().map(|(place, size)| if place < 12 { size } else { -size });
    let differences: Vec<_> = signed.map(|value| Difference::between(value, 0.0)).collect();
    assert!((sign_flip_test(&differences) / sign_test(11, 29) - 1.0).abs() < 0.05);
}

#[test]
fn very_many_differences_of_one_size_give_the_sign_test() {
    for (wins, losses) in [(49_700, 50_300), (900, 1100), (400, 1600), (3, 5000)] {
        let steps = [vec![1; wins], vec![-1; losses]].concat();
        let exact = sign_test(wins as u32, losses as u32) / 2.0;
        assert!((drop_test(&differences(&steps, 1.0)) - exact).abs() <= 1e-3 * exact, "{wins} to {losses}");
    }
}

#[test]
fn rounding_of_large_rewards_is_no_difference() {
    assert_eq!(Difference::between(1e9 + 0.1 + 0.2, 1e9 + 0.3).value, 0.0);
    let shifted =
        |base: f64| [0.1, 0.2, -0.3, 0.4, 0.5, 0.7].map(|gain| Difference::between(base + gain, base));
    assert_eq!(sign_flip_test(&shifted(1e7)), sign_flip_test(&shifted(0.0)));
}
