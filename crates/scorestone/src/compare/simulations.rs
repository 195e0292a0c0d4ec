//! Seeded simulations of how often the test and the gate raise an alarm, with and without cause.

use fastrand::Rng;

use super::noise::StrictChanges;
use super::pair::Rewards;
use super::yardstick::Yardstick;
use super::*;
use crate::record::{Fault, Outcome};

/// Draws an Attempt in an environment whose level is from 0 to 1.
type Draw = fn(&mut Rng, f64) -> Outcome;

fn coin(random: &mut Rng, level: f64) -> Outcome {
    Outcome::passed(random.f64() < level)
}

fn faulty_coin(random: &mut Rng, level: f64) -> Outcome {
    if random.f64() < 0.1 { Outcome::Fault(Fault::Api) } else { coin(random, level) }
}

fn blurred(random: &mut Rng, level: f64) -> Outcome {
    Outcome::graded(level + random.f64() - random.f64(), None, false)
}

fn heavy_tailed(random: &mut Rng, level: f64) -> Outcome {
    Outcome::graded(level / (1.0 - random.f64()), None, false)
}

#[derive(Clone, Copy)]
struct Design {
    draw: Draw,
    environments: u64,
    repetitions: u64,
    /// How far each candidate's level strays from the environment's.
    stray: f64,
}

impl Design {
    fn new(draw: Draw, environments: u64, repetitions: u64) -> Self {
        Self { draw, environments, repetitions, stray: 0.0 }
    }

    /// Two candidates on new environments, the first of which is better by `lead`.
    fn run(self, random: &mut Rng, lead: f64) -> [Vec<Square>; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        for environment in 0..self.environments as u32 {
            let shared = random.f64() * (1.0 - lead - self.stray);
            for (squares, lead) in sides.iter_mut().zip([lead, 0.0]) {
                let level = shared + lead + if random.bool() { self.stray } else { 0.0 };
                let mut square = Square::of(environment);
                (0..self.repetitions).for_each(|_| square.add(Some((self.draw)(random, level))));
                squares.push(square);
            }
        }
        sides
    }

    fn is_detected(self, random: &mut Rng, lead: f64) -> bool {
        let [a, b] = self.run(random, lead).map(|squares| Rewards::new("", &squares, 1.0));
        Pair::test(&a, &b, self.environments).p < SIGNIFICANCE
    }

    /// The gate's tests of this many candidates, which each fell by `drop`.
    fn gate(self, random: &mut Rng, candidates: usize, drop: f64) -> Vec<DropTest> {
        let change = |_| {
            let [old, new] = self.run(random, drop);
            StrictChanges::new(&old, &new, old.len(), Yardstick { sign: 1.0, worst: 0.0 })
        };
        let changes: Vec<StrictChanges> = (0..candidates).map(change).collect();
        DropTest::all(&changes.iter().map(|changes| ("", drop, changes)).collect::<Vec<_>>())
    }
}

fn share(trials: u32, mut happens: impl FnMut() -> bool) -> f64 {
    (0..trials).filter(|_| happens()).count() as f64 / f64::from(trials)
}

/// No design may be three standard errors above 5%, nor all together two.
fn assert_few_false_alarms(mut alarm: impl FnMut(Design) -> bool) {
    const TRIALS: u32 = 400;
    let designs = [
        Design::new(coin, 8, 1),
        Design::new(coin, 90, 1),
        Design::new(coin, 40, 5),
        Design::new(faulty_coin, 30, 3),
        Design { stray: 0.5, ..Design::new(coin, 30, 3) },
        Design::new(blurred, 12, 2),
        Design::new(blurred, 40, 1),
        Design::new(heavy_tailed, 30, 1),
    ];
    let rates = designs.map(|design| share(TRIALS, || alarm(design)));
    let error = (0.05 * 0.95 / f64::from(TRIALS)).sqrt();
    let count = rates.len() as f64;
    assert!(rates.iter().all(|&rate| rate <= 0.05 + 3.0 * error), "{rates:?}");
    assert!(
        (0.02..0.05 + 2.0 * error / count.sqrt()).contains(&(rates.iter().sum::<f64>() / count)),
        "{rates:?}"
    );
}

#[test]
fn the_test_raises_at_most_5_percent_false_alarms() {
    let mut random = Rng::with_seed(1);
    assert_few_false_alarms(|design| design.is_detected(&mut random, 0.0));
}

#[test]
fn the_gate_raises_at_most_5_percent_false_alarms_for_one_candidate_or_several() {
    let mut random = Rng::with_seed(2);
    for candidates in [1, 3] {
        assert_few_false_alarms(|design| {
            design.gate(&mut random, candidates, 0.0).iter().any(|test| test.p_holm < SIGNIFICANCE)
        });
    }
}

#[test]
fn the_gate_raises_no_more_false_alarms_for_one_night_against_many() {
    let mut random = Rng::with_seed(5);
    // Flipping signs alone raises 13% on the first two.
    for (repetitions, lowest, width) in
        [([9, 1], 0.0, 0.2), ([1, 5], 0.8, 0.2), ([9, 1], 0.8, 0.2), ([6, 2], 0.0, 1.0)]
    {
        let rate = share(1000, || {
            let levels: Vec<f64> = (0..20).map(|_| lowest + width * random.f64()).collect();
            let [old, new] = repetitions.map(|repetitions| {
                let square = |(environment, &level)| {
                    let mut square = Square::of(environment);
                    (0..repetitions).for_each(|_| square.add(Some(coin(&mut random, level))));
                    square
                };
                (0..).zip(&levels).map(square).collect::<Vec<_>>()
            });
            let changes = StrictChanges::new(&old, &new, levels.len(), Yardstick { sign: 1.0, worst: 0.0 });
            DropTest::all(&[("", 0.0, &changes)])[0].p < SIGNIFICANCE
        });
        assert!(rate < 0.06, "{repetitions:?} from {lowest}: {rate}");
    }
}

#[test]
fn the_gate_catches_the_drop_that_it_says_it_could() {
    let mut random = Rng::with_seed(3);
    for design in [Design::new(coin, 150, 1), Design::new(coin, 50, 5), Design::new(blurred, 40, 2)] {
        let stated = (0..20).map(|_| design.gate(&mut random, 1, 0.0)[0].detectable_drop.unwrap());
        let drop = stated.sum::<f64>() / 20.0;
        let caught = share(400, || design.gate(&mut random, 1, drop)[0].p_holm < SIGNIFICANCE);
        assert!((0.7..0.9).contains(&caught), "{drop} is caught {caught} of the time");
    }
}

#[test]
fn a_plan_has_the_power_that_it_is_for() {
    let mut random = Rng::with_seed(4);
    // How rewards are drawn, how far candidates stray, the pilot's repetitions, the plan's, and the difference.
    let cases: [(Draw, f64, u64, u64, f64); 8] = [
        (coin, 0.0, 1, 1, 0.2),
        (coin, 0.0, 3, 1, 0.15),
        (coin, 0.0, 3, 10, 0.1),
        (coin, 0.5, 2, 5, 0.15),
        (coin, 0.6, 5, 2, 0.3),
        (faulty_coin, 0.3, 4, 10, 0.12),
        (blurred, 0.0, 2, 3, 0.2),
        (blurred, 0.4, 3, 1, 0.25),
    ];
    for (case, (draw, stray, piloted, repetitions, lead)) in cases.into_iter().enumerate() {
        let pilot = Design { draw, stray, environments: 4000, repetitions: piloted };
        let mut ranked = pilot.run(&mut random, lead);
        ranked.iter_mut().for_each(|squares| squares.retain(|square| square.tally.verdicts > 0));
        let scatter = Variance::of(&ranked).unwrap().scatter(repetitions as f64);
        let level = SIGNIFICANCE / 2.0;
        let environments = scatter.environments(lead, level).unwrap();
        for environments in [environments, environments * 2 / 3] {
            let planned = Design { environments, repetitions, ..pilot };
            let simulated = share(500, || planned.is_detected(&mut random, lead));
            let stated = scatter.power(lead, environments, level);
            assert!(
                (stated - simulated).abs() < 0.08,
                "case {case}, {environments}: {stated} and {simulated}"
            );
        }
    }
}

#[test]
fn a_verdict_is_no_more_often_false_for_one_repetition_against_nine() {
    let mut random = Rng::with_seed(16);
    let alarms = share(3000, || {
        let levels: Vec<f64> = (0..20).map(|_| 0.2 * random.f64()).collect();
        let [a, b] = [1, 9].map(|repetitions| {
            let mut squares: Vec<Square> = (0..20).map(Square::of).collect();
            for (square, &level) in squares.iter_mut().zip(&levels) {
                (0..repetitions).for_each(|_| square.add(Some(coin(&mut random, level))));
            }
            Rewards::new("", &squares, 1.0)
        });
        let pair = Pair::test(&a, &b, 20);
        let family = pair::Family::of([&pair].into_iter());
        matches!(pair.among(&family).verdict, Verdict::ABetter | Verdict::BBetter)
    });
    assert!(alarms <= 0.05, "{alarms}");
}

#[test]
fn the_step_of_rewards_is_not_that_of_their_sums() {
    for rewards in [&[1.0, 1.0, 0.0, 1.0][..], &[0.0, 1.0, 0.5, 0.5], &[0.9, 1.0, 1.0]] {
        let mut squares: Vec<Square> = (0..10).map(Square::of).collect();
        for square in &mut squares {
            rewards.iter().for_each(|&reward| square.add(Some(Outcome::graded(reward, None, false))));
        }
        let step = Variance::of(&[squares]).unwrap().scatter(1.0).step;
        assert!((step - (rewards[0] - rewards[2]).abs()).abs() < 1e-9, "{rewards:?}: {step}");
    }
}
