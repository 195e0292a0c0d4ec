use super::*;
use crate::record::{Candidate, Environment, Facts, Fault, Outcome};
use crate::{AttemptLimits, Digest, Draft, Ledger, MergeOptions, Offer, OnConflict, Room, ScorebookLimits};
use crate::{Error, Scorebook};

pub(super) fn room() -> Room {
    Ledger::in_memory().unwrap().room("default").unwrap()
}

/// One character an environment: `+` passes, `-` fails, `!` faults, a digit rewards tenths, `.` is skipped.
pub(super) fn facts(candidate: &Candidate, marks: &str) -> Vec<Facts> {
    let outcome = |mark: char| match mark {
        '.' => None,
        '!' => Some(Outcome::Fault(Fault::Api)),
        '+' | '-' => Some(Outcome::passed(mark == '+')),
        digit => Some(Outcome::from_scores(None, Some(f64::from(digit.to_digit(10).unwrap()) / 10.0))),
    };
    let task = |index| Environment::named(&format!("task {index:03}"));
    let marks = marks.chars().enumerate();
    marks
        .filter_map(|(index, mark)| Some(Facts::new(candidate.clone(), task(index), outcome(mark)?)))
        .collect()
}

fn current(room: &Room, name: &str) -> Scorebook {
    let reference = room.experiment(name).unwrap().current();
    room.scorebook_bounded(reference, &ScorebookLimits::default()).unwrap().unwrap()
}

pub(super) fn publish(room: &Room, name: &str, facts: Vec<Facts>) -> Scorebook {
    let experiment = room.experiment(name).unwrap();
    experiment.record(facts.into_iter().map(Draft::new)).unwrap();
    experiment.publish(OnConflict::Refuse).unwrap();
    current(room, name)
}

pub(super) fn add(room: &Room, name: &str, rows: &[(&str, &str)]) -> Scorebook {
    publish(room, name, rows.iter().flat_map(|(name, marks)| facts(&Candidate::named(name), marks)).collect())
}

fn compare(rows: &[(&str, &str)], pairs: Pairs<'_>) -> Result<Comparison> {
    Matrix::read(&add(&room(), "board", rows))?.compare(pairs)
}

fn objections(old: &Scorebook, new: &Scorebook, max_drop: f64) -> Vec<GateReason> {
    let gate = Change::between(old, new, Matching::ByName).unwrap().gated(max_drop).unwrap().gate.unwrap();
    assert_eq!(gate.passed, gate.failures.is_empty());
    gate.failures.iter().map(|failure| failure.reason).collect()
}

#[test]
fn a_pair_is_compared_where_both_have_a_verdict() {
    let pair = compare(&[("b", "--+-!.-"), ("a", "++-++++")], Pairs::All).unwrap().pairs.remove(0);
    assert_eq!((&*pair.a, &*pair.b, pair.environments, pair.left_out), ("a", "b", 5, 2));
    assert_eq!((pair.a_better, pair.b_better, pair.difference, pair.p), (4, 1, Some(0.6), 0.375));
    let [low, high] = pair.interval.unwrap();
    assert!((low - (0.6 - 0.4 * 2.776_445_105_197_8)).abs() < 1e-9 && high == 1.0);
}

#[test]
fn each_verdict_is_reached() {
    for (a, b, verdict) in [
        ("++++++", "------", Verdict::ABetter),
        ("+++++", "-----", Verdict::TooFewDisagreements),
        ("++++", "++++", Verdict::TooFewDisagreements),
        ("+++++--", "-----++", Verdict::NoDetectableDifference),
        ("888888+++", "999999...", Verdict::BBetter),
        ("++0000000000000", "--1111111111111", Verdict::NoDetectableDifference),
        ("++..", "..-!", Verdict::NothingInCommon),
    ] {
        let pair = compare(&[("a", a), ("b", b)], Pairs::All).unwrap().pairs.remove(0);
        assert_eq!((&*pair.a, pair.verdict), ("a", verdict), "{a} against {b}");
    }
}

#[test]
fn a_baseline_changes_the_listing_and_no_figure() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut row = |skill: usize| -> String {
        let mut mark = || if random.usize(..40) < skill { '+' } else { b"----!.5"[random.usize(..7)].into() };
        (0..30).map(|_| mark()).collect()
    };
    let rows: Vec<(String, String)> = (0..40).map(|skill| (format!("c{skill}"), row(skill))).collect();
    let rows: Vec<(&str, &str)> = rows.iter().map(|(name, marks)| (&**name, &**marks)).collect();
    let book = add(&room(), "board", &rows);
    let matrix = Matrix::read(&book).unwrap();
    let all = matrix.compare(Pairs::All).unwrap().pairs;
    let holm = crate::stats::Holm::new(all.iter().map(|pair| (pair.p, 1)));
    assert_eq!(all.len(), 780);
    assert!(all.iter().all(|pair| pair.p_holm == holm.adjust(pair.p)));
    assert!(all.iter().any(|pair| pair.verdict == Verdict::ABetter));

    let with_base = all.iter().filter(|pair| &*pair.a == "c7" || &*pair.b == "c7");
    assert!(matrix.compare(Pairs::Against("c7")).unwrap().pairs.iter().eq(with_base));
    assert_eq!(matrix.compare(Pairs::AgainstLeader).unwrap().pairs, all[..39]);
    assert_eq!(matrix.compare(Pairs::Against("c")), Err(CompareError::UnknownCandidate("c".into())));
}

#[test]
fn too_many_pairs_are_refused_unless_there_is_a_baseline() {
    let names: Vec<String> = (0..1415).map(|index| index.to_string()).collect();
    let book = add(&room(), "board", &names.iter().map(|name| (&**name, "+")).collect::<Vec<_>>());
    let matrix = Matrix::read(&book).unwrap();
    assert_eq!(matrix.compare(Pairs::All), Err(CompareError::TooManyPairs(1_000_405)));
    assert_eq!(matrix.compare(Pairs::AgainstLeader).unwrap().pairs.len(), 1414);
}

#[test]
fn a_later_version_is_judged_by_its_own_attempts() {
    let room = room();
    let old = add(&room, "weekly", &[("agent", "++++-")]);
    let new = add(&room, "weekly", &[("agent", "+--!+")]);
    let changed = Change::between(&old, &new, Matching::ByName).unwrap().pairs.remove(0);
    assert_eq!((changed.shared, changed.pair.a_better, changed.pair.b_better), (5, 1, 2));
    assert_eq!((changed.old_strict_reward_mean, changed.new_strict_reward_mean), (0.8, 0.4));
    let flips: Vec<_> = changed.flips.iter().map(|flip| (&flip.environment[7..], flip.direction)).collect();
    use Direction::*;
    assert_eq!(flips, [("1", Worse), ("2", Worse), ("3", Faulted), ("4", Better)]);
    for (side, passed) in [(&changed.flips[0].old, true), (&changed.flips[0].new, false)] {
        let attempt = room.attempt(side.attempts[0].attempt).unwrap().unwrap();
        assert_eq!((&*attempt.facts.environment.name, side.attempts.len()), ("task 001", 1));
        assert_eq!(attempt.facts.outcome, Outcome::passed(passed));
    }
    assert_eq!(objections(&old, &new, 0.4), []);
    assert_eq!(objections(&old, &new, 0.39), [GateReason::Dropped { drop: 0.4 }]);
}

#[test]
fn the_gate_passes_only_on_evidence() {
    use GateReason::*;
    let room = room();
    let old = add(&room, "old", &[("agent", "+---")]);
    assert_eq!(objections(&old, &old, 1.0), [NothingNew]);
    for (index, (row, reason)) in [
        (("other", "++++"), Absent),
        (("agent", "+!!!"), MostlyUngraded { ungraded: 3, cells: 4 }),
        (("agent", "+..."), MostlyUngraded { ungraded: 3, cells: 4 }),
        (("agent", "....+++++"), NothingInCommon),
        (("agent", "!---+++++"), Dropped { drop: 0.25 }),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(objections(&old, &add(&room, &format!("new {index}"), &[row]), 0.1), [reason]);
    }
    for invalid in [-0.1, f64::NAN, f64::INFINITY] {
        let change = Change::between(&old, &old, Matching::ByName).unwrap();
        assert_eq!(change.gated(invalid), Err(CompareError::InvalidDrop));
    }
}

#[test]
fn last_weeks_missing_cells_are_not_held_against_this_week() {
    let room = room();
    add(&room, "weekly", &[("agent", "++")]);
    let slot = crate::record::Slot { position: Default::default(), origin: Digest::of(["never ran"]) };
    let planned = vec![Offer::planned(Candidate::named("agent"), Environment::named("task 000"), slot)];
    room.writing(|batch| batch.merge(&"weekly".parse()?, planned, MergeOptions::default())).unwrap();
    let old = current(&room, "weekly");
    let new = add(&room, "weekly", &[("agent", "++")]);
    let changed = Change::between(&old, &new, Matching::ByName).unwrap().pairs.remove(0);
    assert_eq!((changed.old_strict_reward_mean, changed.new_strict_reward_mean), (0.75, 1.0));
}

#[test]
fn a_new_set_up_is_matched_with_its_namesake() {
    let room = room();
    let old = add(&room, "weekly", &[("agent", "++"), ("idle", "+-")]);
    let edited = Candidate { name: "agent".into(), digest: Digest::of(["another prompt"]) };
    let new = publish(&room, "weekly", facts(&edited, "--"));
    let change = Change::between(&old, &new, Matching::Only(&["agent".into()])).unwrap();
    assert_eq!((change.pairs.len(), change.pairs[0].drop, change.only_new.len()), (1, 1.0, 0));
    assert_eq!(objections(&old, &new, 1.0), [GateReason::NothingNew]);

    let chosen = |new_label| Change::between(&old, &new, Matching::Chosen { old: "agent", new: new_label });
    assert_eq!(chosen("idle").unwrap().pairs[0].drop, 0.5);
    assert_eq!(chosen("agent"), Err(CompareError::AmbiguousCandidate("agent".into())));
}

#[test]
fn environments_still_match_once_a_second_benchmark_qualifies_their_names() {
    let room = room();
    let run = |benchmark: &str, edition: &str, marks| {
        let mut all = facts(&Candidate::named("agent"), marks);
        all.iter_mut().for_each(|facts| facts.environment.benchmark = Some(benchmark.into()));
        all[0].environment.digest = Some(Digest::of([edition]));
        all
    };
    let one = publish(&room, "one", run("sums", "first", "++"));
    let two = publish(&room, "two", [run("sums", "second", "+-"), run("words", "first", "--")].concat());
    for (old, new, drop) in [(&one, &two, 0.5), (&two, &one, -0.25)] {
        let change = Change::between(old, new, Matching::ByName).unwrap();
        let Changed { pair, flips, .. } = &change.pairs[0];
        assert_eq!((pair.environments, pair.left_out, flips.len(), change.pairs[0].drop), (2, 2, 1, drop));
        assert_eq!(change.changed_environments.count, 1);
    }
}

#[test]
fn details_count_verdicts_alone() {
    let agent = Candidate::named("agent");
    let mut all: Vec<Facts> = ["++", "+-", "-!"].iter().flat_map(|marks| facts(&agent, marks)).collect();
    for (seconds, facts) in (1..).zip(&mut all) {
        facts.timing.duration_us = Some(seconds * 1_000_000);
        facts.checks = [("builds".into(), true), ("tests".into(), seconds < 4)].into();
    }
    let book = publish(&room(), "board", all);
    let matrix = Matrix::read(&book).unwrap();
    let details =
        matrix.details(AttemptReads::Bounded(AttemptLimits::default())).unwrap().candidates.remove(0);
    let figures: Vec<_> = details.pass_k.iter().map(|one| one.pass_at_k.zip(one.pass_hat_k)).collect();
    assert_eq!(figures[1..], [Some((1.0, 1.0 / 6.0)), None]);
    assert_eq!(details.time, Some(Time { timed: 5, median_seconds: 3.0, p90_seconds: 4.6 }));
    let checks: Vec<_> = details.checks.iter().map(|check| (&*check.name, check.failed, check.ran)).collect();
    assert_eq!(checks, [("tests", 2, 5), ("builds", 0, 5)]);

    let tight = AttemptLimits::default().max_checks(1).unwrap();
    assert_eq!(matrix.details(AttemptReads::Bounded(tight)), Err(Error::Over(crate::Limit::Checks).into()));
    assert_eq!(matrix.details(AttemptReads::Skipped).unwrap().candidates[0].time, None);
}

#[test]
fn only_an_agents_own_version_is_left_out_of_its_name() {
    for (name, stem) in [
        (
            "terminus-2 2.0.0 + groq/kimi-k2 (timeout_multiplier=2)",
            "terminus-2 + groq/kimi-k2 (timeout_multiplier=2)",
        ),
        ("claude-code 2.1.0 (Claude Code) + opus", "claude-code + opus"),
        ("mini 3fa81c0 + gpt-5", "mini + gpt-5"),
        ("codex@0.45.0 (gpt-5)", "codex (gpt-5)"),
        ("my agent v2", "my agent"),
        ("Claude 3.5", "Claude 3.5"),
        ("agent (GPT 4.1.0)", "agent (GPT 4.1.0)"),
    ] {
        assert_eq!(versioned::without_version(name), stem);
    }
}

#[test]
fn a_new_version_is_matched_only_where_that_is_unambiguous() {
    for (before, after, matched) in [
        (&["a 1.0 + m", "a 1.0 + n"][..], &["a 1.1 + m", "a 1.1 + n"][..], 2),
        (&["a 1.0 + m"], &["a 1.1 + n"], 0),
        (&["a 1.0 + m"], &["a 1.1 + m", "a 1.2 + m"], 0),
        (&["a 1.0 + m", "a 1.1 + m"], &["a 1.2 + m"], 0),
    ] {
        let room = room();
        let book =
            |name, all: &[&str]| add(&room, name, &all.iter().map(|&one| (one, "+-")).collect::<Vec<_>>());
        let change = Change::between(&book("old", before), &book("new", after), Matching::ByName).unwrap();
        assert_eq!(change.pairs.len(), matched, "{before:?} against {after:?}");
    }
}

#[test]
fn an_overrule_or_an_exclusion_is_a_correction() {
    use crate::conformance::assessments::{assess, attempts, said};
    use crate::record::Action;
    let room = room();
    let mut old = add(&room, "board", &[("agent", "++++")]);
    let subjects = attempts(&room);
    for (subject, action, score) in
        [(0, Action::Overrule(Outcome::passed(false)), 0.75), (1, Action::Exclude, 2.0 / 3.0)]
    {
        assess(&room, [said(subjects[subject].clone(), action)]);
        let new = current(&room, "board");
        assert_eq!(objections(&old, &new, 1.0), [GateReason::OnlyCorrected]);
        let history = History::read(&room.experiment("board").unwrap()).unwrap().unwrap();
        let scores: Vec<f64> = history.candidates[0].runs.iter().map(|run| run.score).collect();
        assert_eq!(scores, [score]);
        old = new;
    }
}
