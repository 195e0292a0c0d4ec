//! What one board says: ranks, plans and details.

use super::tests::{add, facts, publish, room};
use super::*;
use crate::Digest;
use crate::record::{Candidate, Ending, Facts, Fault, Outcome};

fn details(rows: &[(&str, &str)]) -> Details {
    Matrix::read(&add(&room(), "board", rows)).unwrap().details(AttemptReads::Skipped).unwrap()
}

fn power(rows: &[(&str, &str)], detect: f64) -> Result<Power> {
    Matrix::read(&add(&room(), "board", rows))?.power(detect, &[])
}

#[test]
fn large_wins_outweigh_many_small_losses() {
    let [a, b] = [["+", "0"], ["-", "1"]].map(|[first, last]| first.repeat(12) + &last.repeat(14));
    let book = add(&room(), "board", &[("a", &a), ("b", &b)]);
    let pair = Matrix::read(&book).unwrap().compare(Pairs::All).unwrap().pairs.remove(0);
    assert_eq!((pair.verdict, pair.a_better, pair.b_better), (Verdict::ABetter, 12, 14));
    assert!(pair.p < 0.002 && pair.sign_p > 0.8);
}

#[test]
fn a_rank_ranges_between_those_that_are_detectably_better_and_worse() {
    let rows = [("a", "++++++++++"), ("b", "+++++++++-"), ("c", "+++++-----"), ("d", "----------")];
    let book = add(&room(), "board", &rows);
    for listed in [Pairs::All, Pairs::Against("c")] {
        let ranks = Matrix::read(&book).unwrap().compare(listed).unwrap().ranks;
        let ranges: Vec<_> = ranks.iter().map(|rank| (rank.rank, rank.rank_range)).collect();
        assert_eq!(ranges, [(1, [1, 3]), (2, [1, 3]), (3, [1, 4]), (4, [3, 4])]);
    }
}

#[test]
fn pairs_say_where_they_were_graded_on_different_content() {
    let graded_on = |name, editions: [&str; 3]| {
        let mut all = facts(&Candidate::named(name), "+++");
        for (facts, edition) in all.iter_mut().zip(editions).filter(|(_, edition)| !edition.is_empty()) {
            facts.environment.digest = Some(Digest::of([edition]));
        }
        all
    };
    let all =
        [graded_on("a", ["1", "1", "1"]), graded_on("b", ["1", "1", ""]), graded_on("c", ["1", "2", "2"])];
    let book = publish(&room(), "board", all.concat());
    let comparison = Matrix::read(&book).unwrap().compare(Pairs::All).unwrap();
    let counts: Vec<_> = comparison.pairs.iter().map(|pair| pair.different_content.unwrap()).collect();
    assert_eq!(counts, [0, 2, 1]);
    assert_eq!(comparison.changed_environments.examples, ["task 001", "task 002"]);
}

#[test]
fn faults_do_not_win_a_tie_with_the_verdicts_whose_reward_they_borrow() {
    for (reward, lower_is_better) in [(-0.1, false), (3.0, true)] {
        let mut graded = facts(&Candidate::named("steady"), "++");
        graded.iter_mut().for_each(|facts| facts.outcome = Outcome::graded(reward, None, lower_is_better));
        let book = publish(&room(), "board", [graded, facts(&Candidate::named("crasher"), "!!")].concat());
        assert_eq!(book.summary().candidates[0].name, "steady");
    }
}

#[test]
fn strict_pass_k_counts_a_fault_as_a_failed_try() {
    let details = details(&[("a", "++."), ("a", "+!."), ("b", "..-")]);
    let [one, two] = details.candidates[0].pass_k[..] else { panic!("two repetitions") };
    assert_eq!((one.pass_at_k, one.strict_pass_at_k), (Some(1.0), Some(0.5)));
    assert_eq!(
        (two.pass_at_k, two.strict_pass_at_k, two.strict_pass_hat_k),
        (None, Some(2.0 / 3.0), Some(1.0 / 3.0))
    );
}

#[test]
fn unsolved_and_inverted_environments_are_listed() {
    let rows = [("a", "+++-+-+!"), ("b", "+++---+!"), ("c", "+--+!-+!"), ("d", "---++!-!")];
    let Details { unsolved, inverted, .. } = details(&rows);
    assert_eq!(unsolved, [Unsolved { environment: "task 005".into(), verdicts: 3, faults: 1 }]);
    assert_eq!(
        inverted,
        [Inverted { environment: "task 003".into(), stronger: 0.0, weaker: 1.0, candidates: 2 }]
    );
    assert_eq!(details(&[("a", "+-"), ("b", "-+")]).inverted, []);
}

#[test]
fn scores_weigh_environments_alike_and_endings_count_faults() {
    let agent = Candidate::named("agent");
    let mut all: Vec<Facts> = ["++", "-!", "-."].iter().flat_map(|marks| facts(&agent, marks)).collect();
    for (facts, score) in all.iter_mut().zip([1.0, 10.0, 2.0, 99.0, 3.0]) {
        facts.scores.insert("style".into(), score);
        facts.ending = Some(if score > 5.0 { Ending::Timeout } else { Ending::Finished });
    }
    let book = publish(&room(), "board", all);
    let details = Matrix::read(&book).unwrap().details(AttemptReads::Ordinary).unwrap().candidates.remove(0);
    assert_eq!(details.scores, [Score { name: "style".into(), mean: 6.0, verdicts: 4 }]);
    assert_eq!((details.endings.finished, details.endings.timeout), (3, 2));
    assert_eq!(details.faults, [(Fault::Api, 1)].into());
}

#[test]
fn repetitions_cannot_average_away_what_differs_between_environments() {
    let rows = [("a", "++++--+-"), ("a", "++++---+"), ("b", "--++++--"), ("b", "--++++--")];
    let power = power(&rows, 0.1).unwrap();
    assert_eq!((power.variance.basis, power.variance.within), (Basis::Pairs, Some(0.125)));
    assert!((power.variance.between - (4.375 / 7.0 - 0.0625)).abs() < 1e-12);
    assert_eq!(power.repetitions_needed, None);
    assert!(power.plans.is_sorted_by(|fewer, more| fewer.environments > more.environments));
    assert!(power.plans.iter().all(|plan| Some(plan.environments) > power.fewest_environments));
}

#[test]
fn a_plan_says_what_it_had_to_assume() {
    let repeated = power(&[("a", "++++--+-"), ("a", "++++---+")], 0.2).unwrap();
    assert!(repeated.variance.basis == Basis::Repetitions && repeated.repetitions_needed > Some(2));
    assert!(repeated.plans[0].environments_if_unrelated > Some(repeated.plans[0].environments));

    let once = power(&[("a", "++++----")], 0.2).unwrap();
    assert_eq!(
        (once.variance.basis, once.fewest_environments, once.plans.len()),
        (Basis::Environments, None, 1)
    );

    // Even without any noise, six environments must differ.
    let steady = power(&[("a", "++"), ("a", "++"), ("b", "++")], 0.1).unwrap();
    assert!((70..85).contains(&steady.plans[0].environments), "{steady:?}");
}

#[test]
fn there_is_no_plan_without_variance_or_for_an_impossible_difference() {
    assert_eq!(power(&[("a", "+!"), ("b", "!!")], 0.1), Err(CompareError::TooFewEnvironments));
    assert_eq!(power(&[("a", "+-")], 1e-30), Err(CompareError::UndetectableDifference));
    for detect in [0.0, -0.1, 5.0, f64::NAN, f64::INFINITY] {
        assert_eq!(power(&[("a", "+-")], detect), Err(CompareError::InvalidDifference));
    }
}

#[test]
fn the_gate_fails_only_a_drop_that_noise_does_not_explain() {
    let room = room();
    let old = add(&room, "old", &[("a", "++++++++++++--")]);
    let gate = |marks: &str, max_drop| {
        let new = add(&room, &format!("new {marks} {max_drop}"), &[("a", marks)]);
        Change::between(&old, &new, Matching::ByName)
            .unwrap()
            .gated_beyond_noise(max_drop)
            .unwrap()
            .gate
            .unwrap()
    };
    for (marks, max_drop, p, passed) in [
        ("++++++++++++--", 0.0, 1.0, true),
        ("----++++++++--", 0.0, 1.0 / 16.0, true),
        ("-----+++++++--", 0.0, 1.0 / 32.0, false),
        ("--!!.+++++++--", 0.3, 1.0 / 32.0, false),
        ("-----+++++++--", 0.4, 1.0 / 32.0, true),
        ("-----++++++++-", 0.0, 7.0 / 64.0, true),
        ("!!!!!!++++++!!", 1.0, 1.0 / 64.0, false),
    ] {
        let gate = gate(marks, max_drop);
        let test = &gate.tests.unwrap()[0];
        assert_eq!((test.p, gate.passed, test.fewest_environments), (p, passed, 5), "{marks}");
        assert!(test.detectable_drop.unwrap() > 5.0 / 14.0, "{marks}: {test:?}");
    }

    let nights = add(&room, "nights", &[("a", "+++++"); 9]);
    let change = Change::between(&nights, &add(&room, "red", &[("a", "-----")]), Matching::ByName).unwrap();
    assert_eq!(change.gated_beyond_noise(0.0).unwrap().gate.unwrap().tests.unwrap()[0].p, 1.0 / 32.0);

    let [few, fallen] =
        [("few", "++++"), ("fallen", "----")].map(|(name, marks)| add(&room, name, &[("a", marks)]));
    let change = Change::between(&few, &fallen, Matching::ByName).unwrap().gated_beyond_noise(0.0).unwrap();
    assert_eq!(change.gate.unwrap().tests.unwrap()[0].detectable_drop, None);
}
