//! A simulation of how often the pass interval holds the true rate when environments are repeated.

use super::{Moments, pass_interval};

const REPETITIONS: u32 = 8;
const TRIALS: u32 = 400;

/// How often our interval covers the truth, and how often one that pools the Attempts does. An environment's
/// chance of a pass is a uniform draw raised to `hardness`, so the true rate is 1 / (hardness + 1).
fn coverage(random: &mut fastrand::Rng, environments: u32, hardness: f64) -> [f64; 2] {
    let mut covered = [0.0; 2];
    for _ in 0..TRIALS {
        let (mut shares, mut pooled) = (Moments::default(), Moments::default());
        for _ in 0..environments {
            let chance = random.f64().powf(hardness);
            let passes = (0..REPETITIONS).map(|_| f64::from(random.f64() < chance));
            shares.add(passes.inspect(|&pass| pooled.add(pass)).sum::<f64>() / f64::from(REPETITIONS));
        }
        for (hits, units) in covered.iter_mut().zip([shares, pooled]) {
            let [low, high] = pass_interval(&units, pooled.count()).unwrap();
            *hits += f64::from((low..=high).contains(&(1.0 / (hardness + 1.0))));
        }
    }
    covered.map(|hits| hits / f64::from(TRIALS))
}

#[test]
fn the_pass_interval_covers_95_percent_where_pooling_does_not() {
    let mut random = fastrand::Rng::with_seed(95);
    let (mut ours, mut pooled) = (Moments::default(), Moments::default());
    for environments in [5, 20, 100] {
        for hardness in [0.4, 1.0, 3.0] {
            let [clustered, naive] = coverage(&mut random, environments, hardness);
            assert!(clustered > 0.9, "{environments} environments, hardness {hardness}: {clustered}");
            ours.add(clustered);
            pooled.add(naive);
        }
    }
    assert!((0.935..0.97).contains(&ours.mean().unwrap()), "{ours:?}");
    assert!(pooled.mean().unwrap() < 0.8, "{pooled:?}");
}
