//! Boards without a pass mark, and those where lower is better.

use crate::compare::{AttemptReads, Change, CompareError, Direction, Matching, Matrix, Pairs, Verdict};
use crate::conformance::samples::*;
use crate::record::{Fault, Outcome, Scale};
use crate::stats::Moments;
use crate::{Ledger, Room, Scorebook};

/// Rewards by candidate, environment and repetition. NaN is a fault.
type Rewards = Vec<Vec<Vec<f64>>>;

const FAULT: f64 = f64::NAN;
const GAIN: Scale = Scale { pass_at: None, lower_is_better: false };
const LOSS: Scale = Scale { pass_at: None, lower_is_better: true };

fn room() -> Room {
    Ledger::in_memory().unwrap().room("any").unwrap()
}

fn book(room: &Room, name: &str, scale: Scale, rewards: &Rewards) -> Scorebook {
    let mut drafts = Vec::new();
    for (candidate, row) in rewards.iter().enumerate() {
        for (environment, pair) in row.iter().enumerate() {
            for (repetition, &reward) in pair.iter().enumerate() {
                let mut draft = plain(candidate, environment, repetition);
                draft.facts.outcome = scale.outcome(None, Some(reward));
                drafts.push(draft);
            }
        }
    }
    import(room, name, drafts);
    room.scorebook(room.experiment(name).unwrap().current()).unwrap().unwrap()
}

fn once(rows: &[&[f64]]) -> Rewards {
    rows.iter().map(|row| row.iter().map(|&reward| vec![reward]).collect()).collect()
}

/// Whole rewards of either sign and above 1 in size, with faults and skipped environments.
fn random_rewards(random: &mut fastrand::Rng) -> Rewards {
    let offset = [-30.0, -9.5, 2.0][random.usize(..3)];
    let environments = random.usize(1..12);
    let mut pair = |is_whole: bool| {
        let repetitions = random.usize(usize::from(is_whole)..4);
        let mut reward =
            || if random.u8(..6) == 0 { FAULT } else { offset + 3.0 * f64::from(random.u8(..8)) };
        (0..repetitions).map(|_| reward()).collect()
    };
    (0..4)
        .map(|candidate| (0..environments).map(|task| pair(candidate == 0 || task == 0)).collect())
        .collect()
}

fn map(rewards: &Rewards, change: impl Fn(f64) -> f64) -> Rewards {
    let pair = |pair: &Vec<f64>| pair.iter().copied().map(&change).collect();
    rewards.iter().map(|row| row.iter().map(pair).collect()).collect()
}

#[test]
fn a_scale_says_what_passes() {
    let marked = |scale| Scale { pass_at: Some(5.0), ..scale };
    for (scale, passed, reward, expected) in [
        (GAIN, None, 1.0, Some(true)),
        (GAIN, None, 0.5, Some(false)),
        (GAIN, None, 7.0, None),
        (GAIN, None, -1.0, None),
        (GAIN, Some(true), 7.0, Some(true)),
        (LOSS, None, 1.0, None),
        (marked(GAIN), None, 5.0, Some(true)),
        (marked(GAIN), None, 1.0, Some(false)),
        (marked(GAIN), Some(false), 7.0, Some(false)),
        (marked(LOSS), None, 5.0, Some(true)),
        (marked(LOSS), None, 7.0, Some(false)),
    ] {
        let outcome = scale.outcome(passed, Some(reward));
        assert_eq!((outcome.has_passed(), outcome.reward()), (expected, Some(reward)), "{scale:?}");
        assert_eq!(outcome.is_lower_better(), scale.lower_is_better);
    }
    assert_eq!(LOSS.outcome(Some(false), None), Outcome::Fault(Fault::Unscored));
}

#[test]
fn one_result_without_a_pass_mark_takes_every_figure_about_passes() {
    let book = book(&room(), "board", GAIN, &once(&[&[12.0, 1.0, 95.0, 0.0], &[1.0, 1.0, 0.0, 1.0]]));
    assert_eq!(book.summary().candidates[0].reward_mean, Some(27.0));
    for row in &book.summary().candidates {
        assert_eq!(
            (row.passes, row.pass_rate, row.pass_interval, row.usd_per_pass),
            (None, None, None, None)
        );
    }
    // On this scale nothing stops the second's interval at 1.
    assert!(book.summary().candidates[1].strict_interval.unwrap()[1] > 1.5);
    let details = Matrix::read(&book).unwrap().details(AttemptReads::Skipped).unwrap();
    assert!(details.candidates.iter().flat_map(|one| &one.pass_k).all(|k| k.pass_at_k.is_none()));
}

#[test]
fn the_strict_interval_of_passes_is_that_of_failing_in_each_gap() {
    let room = room();
    let gaps = vec![vec![vec![1.0, FAULT], vec![1.0, 1.0], vec![], vec![0.0, 1.0]], vec![vec![1.0]; 4]];
    let mut failures = map(&gaps, |reward| if reward.is_nan() { 0.0 } else { reward });
    failures[0][2] = vec![0.0];
    let [gaps, failures] = [book(&room, "gaps", GAIN, &gaps), book(&room, "failures", GAIN, &failures)];
    let [found, expected] = [&gaps, &failures].map(|book| &book.summary().candidates[1]);
    assert_eq!(found.strict_reward_mean, 0.5);
    for (found, expected) in found.strict_interval.unwrap().into_iter().zip(expected.pass_interval.unwrap()) {
        assert!((found - expected).abs() < 1e-12);
    }
}

#[test]
fn a_gap_counts_as_the_worst_reward_and_so_never_helps() {
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..40 {
        let rewards = random_rewards(&mut random);
        let scale = [GAIN, LOSS][round % 2];
        let book = book(&room(), "board", scale, &rewards);
        let summary = book.summary();
        let worse = if scale.lower_is_better { f64::max } else { f64::min };
        let worst = rewards.iter().flatten().flatten().copied().fold(0.0, worse);
        assert_eq!(summary.worst_reward, worst);

        let filled = map(&rewards, |reward| if reward.is_nan() { worst } else { reward });
        for row in &summary.candidates {
            let mean = |pair: &Vec<f64>| pair.iter().sum::<f64>() / pair.len() as f64;
            let mut means = Moments::default();
            match &filled[row.index][..] {
                [only] => only.iter().for_each(|&reward| means.add(reward)),
                pairs => {
                    pairs.iter().for_each(|pair| means.add(if pair.is_empty() { worst } else { mean(pair) }))
                }
            }
            assert!((row.strict_reward_mean - means.mean().unwrap()).abs() < 1e-9);
            assert_eq!(row.strict_interval.is_some(), means.t_interval().is_some(), "{rewards:?}");
            let mut ends = row.strict_interval.iter().flatten().zip(means.t_interval().unwrap_or_default());
            assert!(ends.all(|(found, expected)| (found - expected).abs() < 1e-9), "{rewards:?}");
        }
    }
}

#[test]
fn a_row_of_the_worst_reward_and_faults_has_no_spread() {
    let rewards = vec![vec![vec![0.7, FAULT, 0.7], vec![FAULT], vec![0.7], vec![0.7, FAULT, FAULT]]];
    assert_eq!(book(&room(), "board", LOSS, &rewards).summary().candidates[0].strict_interval, None);
}

#[test]
fn negated_rewards_where_lower_is_better_mirror_the_board() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..20 {
        let (room, rewards) = (room(), random_rewards(&mut random));
        let gains = book(&room, "gains", GAIN, &rewards);
        let losses = book(&room, "losses", LOSS, &map(&rewards, |reward| -reward));
        for (gain, loss) in gains.summary().candidates.iter().zip(&losses.summary().candidates) {
            assert_eq!((&gain.name, gain.strict_reward_mean), (&loss.name, -loss.strict_reward_mean));
            assert_eq!(gain.strict_interval, loss.strict_interval.map(|[low, high]| [-high, -low]));
        }
        let [gains, losses] =
            [&gains, &losses].map(|book| Matrix::read(book).unwrap().compare(Pairs::All).unwrap().pairs);
        for (gain, loss) in gains.iter().zip(&losses) {
            assert_eq!(
                (gain.a_better, gain.b_better, gain.p_holm),
                (loss.a_better, loss.b_better, loss.p_holm)
            );
            assert_eq!(gain.difference, loss.difference.map(|difference| -difference));
        }
    }
}

#[test]
fn the_lower_loss_wins() {
    let book = book(&room(), "board", LOSS, &once(&[&[30.0; 8], &[12.0; 8]]));
    let pair = &Matrix::read(&book).unwrap().compare(Pairs::All).unwrap().pairs[0];
    assert_eq!((&*pair.a, pair.a_better, pair.difference), ("agent-0001", 8, Some(-18.0)));
    assert_eq!(pair.verdict, Verdict::ABetter);
}

#[test]
fn the_gate_and_the_flips_follow_the_direction() {
    let room = room();
    let old = book(&room, "old", LOSS, &once(&[&[10.0, 20.0, 90.0]]));
    let change = |name, scale, rewards: &[f64]| {
        Change::between(&old, &book(&room, name, scale, &once(&[rewards])), Matching::ByName)?.gated(0.5)
    };
    let better = change("better", LOSS, &[7.0, 23.0, 60.0]).unwrap();
    let flips: Vec<_> = better.pairs[0].flips.iter().map(|flip| flip.direction).collect();
    assert_eq!(flips, [Direction::Worse, Direction::Better, Direction::Better]);
    assert_eq!((better.pairs[0].drop, better.gate.unwrap().passed), (-10.0, true));

    // The fault counts as OLD's 90, and not as NEW's own worst.
    let faulted = change("faulted", LOSS, &[13.0, 23.0, FAULT]).unwrap();
    assert_eq!((faulted.pairs[0].drop, faulted.gate.unwrap().passed), (2.0, false));
    assert_eq!(change("gains", GAIN, &[7.0, 8.0, 9.0]), Err(CompareError::OppositeDirections));
}
