use std::ops::ControlFlow;
use std::time::Duration;

use serde_json::{Value, json};

use super::*;
use crate::compare::{Matrix, Pairs};
use crate::conformance::assessments::*;
use crate::conformance::samples::*;
use crate::record::{Action, Candidate, Ending, Environment, Facts, Grader, Outcome};
use crate::summary::Summary;
use crate::{
    ContentId, Draft, Error, Ledger, MergeOptions, NewAttachment, Offer, Room, Scorebook, ScorebookLimits,
    Withheld,
};

const REPOS: [&str; 4] = ["django/django", "djängo \"x\"\\", "a[1]", "a1"];

#[derive(Clone)]
struct Row {
    facts: Facts,
    repo: Option<&'static str>,
    level: u8,
}

impl Row {
    fn draft(&self) -> Draft {
        described(
            self.facts.clone(),
            "metadata.json",
            &json!({"repo": self.repo, "task": {"level": self.level}}).to_string(),
        )
    }
}

fn described(facts: Facts, name: &str, json: &str) -> Draft {
    Draft { attachments: vec![NewAttachment::bytes(name, json)], ..Draft::new(facts) }
}

fn facts(candidate: &str, environment: &str) -> Facts {
    Facts::new(Candidate::named(candidate), Environment::named(environment), Outcome::passed(true))
}

fn room_of(drafts: impl IntoIterator<Item = Draft>) -> Room {
    let room = Ledger::in_memory().unwrap().room("any").unwrap();
    import(&room, "board", drafts.into_iter().collect());
    room
}

fn book(room: &Room) -> Scorebook {
    room.scorebook_bounded(named("board"), &ScorebookLimits::default()).unwrap().unwrap()
}

fn filter(conditions: &[&str]) -> Filter {
    Filter { conditions: conditions.iter().map(|text| text.parse().unwrap()).collect(), ..Filter::default() }
}

fn environments(room: &Room, conditions: &[&str]) -> Result<Vec<String>, SelectError> {
    let mut names = Vec::new();
    Selection::new(&book(room), &filter(conditions))?.for_each_cell(|cell| {
        names.push(cell.environment.to_owned());
        Ok::<_, Error>(())
    })?;
    Ok(names)
}

fn figures(summary: &Summary) -> Summary {
    Summary { id: ContentId::of(b""), scorecards: Vec::new(), slice: None, review: None, ..summary.clone() }
}

fn any_table(
    rng: &mut fastrand::Rng,
    (candidates, environments, repetitions): (usize, usize, usize),
) -> Vec<Row> {
    let row = |Draft { mut facts, .. }| {
        facts.ending = rng.choice([None, Some(Ending::Finished), Some(Ending::Timeout)]).unwrap();
        facts.checks.insert(format!("test[{}]", rng.u8(..2)), rng.bool());
        facts.scores.insert("style".into(), f64::from(rng.u8(..4)) / 4.0);
        Row { facts, repo: REPOS.get(rng.usize(..=REPOS.len())).copied(), level: rng.u8(8..12) }
    };
    grid(candidates, environments, repetitions).into_iter().map(row).collect()
}

type Scan = fn(&Row) -> bool;

const CONDITIONS: [(&[&str], Scan); 14] = [
    (&["repo=django/django"], |row| row.repo == Some(REPOS[0])),
    (&["metadata.repo=djängo \"x\"\\"], |row| row.repo == Some(REPOS[1])),
    (&["repo=a[1]", "repo=dj*"], |row| row.repo.is_some_and(|repo| repo != "a1")),
    (&["repo!=a1", "repo!="], |row| row.repo.is_some_and(|repo| repo != "a1")),
    (&["task.level>8", "task.level<=10"], |row| (9..=10).contains(&row.level)),
    (&["ending=timeout"], |row| row.facts.ending == Some(Ending::Timeout)),
    (&["outcome!=fault"], |row| row.facts.outcome.fault().is_none()),
    (&["reward>=0.25"], |row| row.facts.outcome.reward() >= Some(0.25)),
    (&["failed_check=test[*]"], |row| row.facts.checks.values().any(|passed| !passed)),
    (&["check.test[1]=passed"], |row| row.facts.checks.get("test[1]") == Some(&true)),
    (&["style<0.5"], |row| row.facts.scores["style"] < 0.5),
    (&["model=large"], |row| &*row.facts.spend.by_model()[0].0 == "large"),
    (&["environment=*1", "environment=*0"], |row| row.facts.environment.name.ends_with(['0', '1'])),
    (&["candidate!=agent-0001"], |row| &*row.facts.candidate.name != "agent-0001"),
];

/// The result of a read whose every stretch is one batch, and how many pauses it made.
fn in_stretches<T, U>(
    start: impl FnOnce(&mut Stretch) -> Result<ControlFlow<T, U>, SelectError>,
    advance: impl Fn(U, &mut Stretch) -> Result<ControlFlow<T, U>, SelectError>,
) -> (Result<T, SelectError>, usize) {
    let shortest = || Stretch::new(Duration::ZERO, 0);
    let (mut step, mut pauses) = (start(&mut shortest()), 0);
    loop {
        match step.map(|step| step.map_continue(|rest| advance(rest, &mut shortest()))) {
            Ok(ControlFlow::Continue(next)) => (step, pauses) = (next, pauses + 1),
            Ok(ControlFlow::Break(whole)) => return (Ok(whole), pauses),
            Err(error) => return (Err(error), pauses),
        }
    }
}

#[test]
fn stretches_come_to_what_one_pass_does() {
    let table = any_table(&mut fastrand::Rng::with_seed(5), (2, 131, 3));
    let room = room_of(table.iter().map(Row::draft));
    let whole = room.scorebook_kept(&"board".parse().unwrap(), &Default::default()).unwrap().unwrap();
    let typo: &[&str] = &["rpeo=a1"];
    for conditions in CONDITIONS.map(|(conditions, _)| conditions).into_iter().chain([typo]) {
        let filter = filter(conditions);
        let (found, pauses) =
            in_stretches(|stretch| Sifting::start(&whole, &filter, stretch), Sifting::advance);
        let summary = |book: Scorebook| book.summary().clone();
        let slice = found.and_then(|found| found.kept()?.slice());
        assert_eq!(slice.map(summary), whole.slice(&filter).map(summary), "{conditions:?}");

        let key = &filter.conditions[0].key;
        let (groups, more) = in_stretches(|stretch| Grouping::start(&whole, key, stretch), Grouping::advance);
        assert_eq!(groups, whole.groups(key), "{key}");
        assert_eq!([pauses > 0, more > 0], [!key.is_in_scorecards(whole.summary()); 2], "{key}");
    }
}

#[test]
fn a_slice_is_the_board_of_the_rows_that_a_plain_scan_keeps() {
    // One Scorecard, and then several for too many candidates and for too many environments.
    for (seed, shape) in (0..).zip([(3, 5, 4), (4, 4, 3), (34, 2, 2), (2, 131, 1)]) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let table = any_table(rng, shape);
        let whole = book(&room_of(table.iter().map(Row::draft)));
        for _ in 0..10 {
            // Two on one key could be alternatives.
            let first = rng.usize(..CONDITIONS.len());
            let second =
                rng.choice((4..CONDITIONS.len()).filter(|&other| other != first).collect::<Vec<_>>());
            let [(first, scan), (second, other_scan)] = [CONDITIONS[first], CONDITIONS[second.unwrap()]];
            let kept: Vec<&Row> = table.iter().filter(|row| scan(row) && other_scan(row)).collect();
            let slice = whole.slice(&filter(&[first, second].concat()));
            if kept.is_empty() {
                assert!(matches!(slice, Err(SelectError::Empty(_))), "{first:?} {second:?}");
                continue;
            }
            let slice = slice.unwrap();
            let by_hand = book(&room_of(kept.iter().map(|row| row.draft())));
            assert_eq!(
                figures(slice.summary()),
                figures(by_hand.summary()),
                "seed {seed}: {first:?} {second:?}"
            );
            let views = |book: &Scorebook| {
                let matrix = Matrix::read(book).unwrap();
                let pairs = Pairs::Against(&book.labels()[0]);
                (
                    Selection::all(book).attempts().unwrap(),
                    matrix.compare(pairs).unwrap().pairs,
                    matrix.hardest().rows,
                )
            };
            assert_eq!(views(&slice), views(&by_hand));
            if let Ok(in_turn) = whole.slice(&filter(first)).unwrap().slice(&filter(second)) {
                assert_eq!(views(&in_turn), views(&by_hand));
            }
        }
    }
}

#[test]
fn each_group_is_the_slice_of_its_value() {
    let table = any_table(&mut fastrand::Rng::with_seed(7), (3, 130, 2));
    let whole = book(&room_of(table.iter().map(Row::draft)));
    for (key, count) in [("repo", 5), ("ending", 3), ("task.level", 4), ("failed_check", 3), ("passed", 3)] {
        let groups = whole.groups(&key.into()).unwrap().groups;
        assert_eq!(groups.len(), count, "{key}");
        for Group { value, summary } in groups {
            let condition = Condition::equal(key, &value.unwrap_or_default()).unwrap();
            let slice = whole.slice(&Filter { conditions: vec![condition], ..Filter::default() }).unwrap();
            assert_eq!(slice.summary(), &summary);
        }
    }
    let levels =
        whole.groups(&"task.level".into()).unwrap().groups.into_iter().map(|group| group.value.unwrap());
    assert_eq!(Vec::from_iter(levels), ["8", "9", "10", "11"]);
}

#[test]
fn withheld_evidence_is_refused_unless_it_cannot_matter() {
    let kept = described(facts("a", "kept"), "metadata.json", r#"{"repo": "x"}"#);
    let omitted =
        Draft { scores_only: true, ..described(facts("a", "omitted"), "columns.json", r#"{"repo": "y"}"#) };
    let room = room_of([kept, omitted, Draft::new(facts("a", "bare"))]);
    let withheld = |key: &str| SelectError::Withheld { key: key.into(), how: Withheld::Omitted, attempts: 1 };
    for condition in ["repo=x", "repo!=x", "repo="] {
        assert_eq!(environments(&room, &[condition]), Err(withheld("repo")));
    }
    assert_eq!(environments(&room, &["other=1"]), Err(withheld("other")));
    assert_eq!(book(&room).groups(&"repo".into()), Err(withheld("repo")));
    assert_eq!(environments(&room, &["repo=x", "evidence=present"]).unwrap(), ["kept"]);
    assert_eq!(environments(&room, &["repo=", "environment!=omitted"]).unwrap(), ["bare"]);
    assert_eq!(environments(&room, &["evidence=omitted"]).unwrap(), ["omitted"]);
}

#[test]
fn an_unknown_key_is_refused_with_the_known_ones() {
    let room = room_of([
        described(facts("a", "x"), "columns.json", r#"{"repo": "r"}"#),
        Draft::new(facts("a", "y")),
    ]);
    let unknown = environments(&room, &["rpeo=r"]).unwrap_err();
    assert!(unknown.to_string().ends_with("failed_check, evidence, metadata.repo"), "{unknown}");
    assert_eq!(book(&room).groups(&"rpeo".into()), Err(unknown));
    // The board has it, though the entries that are left do not.
    assert_eq!(environments(&room, &["repo=r", "environment=y"]), Ok(Vec::new()));
}

#[test]
fn conditions_that_could_only_mislead_are_refused() {
    for text in ["ending", "=x", "ending=timeot", "reward=high", "level>high", "repo==x", "check.a=maybe"] {
        assert!(matches!(text.parse::<Condition>(), Err(SelectError::Condition { .. })), "{text}");
    }
    let room = room_of([described(facts("a", "x"), "columns.json", r#"{"level": "hard"}"#)]);
    assert!(
        environments(&room, &["level>3"])
            .unwrap_err()
            .to_string()
            .contains("\"hard\" there, which is no number")
    );
}

#[test]
fn values_are_equal_as_a_user_would_type_them() {
    let cases: [(Value, &str, bool); 12] = [
        (json!(3), "3.0", true),
        (json!(3.0), "3", true),
        (json!(9_007_199_254_740_993_u64), "9007199254740992", false),
        (json!("1.10"), "1.1", false),
        (json!("007"), "7", false),
        (json!(true), "True", true),
        (json!(" a "), "a", true),
        (json!(["a", "b"]), "b", true),
        (json!([]), "", true),
        (json!("a=b<c"), "a=b<c", true),
        (json!("a/b/c"), "a/**", true),
        (json!("ab"), "a?", false),
    ];
    for (value, text, is_equal) in cases {
        assert_eq!(
            format!("key={text}").parse::<Condition>().unwrap().admits(&value),
            Ok(is_equal),
            "{value} {text}"
        );
    }
}

#[test]
fn a_gap_stays_in_the_slice_of_its_task() {
    let room = Ledger::in_memory().unwrap().room("any").unwrap();
    let drafts = ["x", "y"]
        .map(|task| described(facts("a", task), "columns.json", &json!({"repo": task}).to_string()));
    room.writing(|batch| {
        let mut offers = batch.certify(seal_all(drafts)?)?;
        offers.push(Offer::at_least(Candidate::named("a"), Environment::named("x"), 4));
        batch.merge(&"board".parse()?, offers, MergeOptions::default())
    })
    .unwrap();
    for conditions in [&["repo=x"][..], &["repo!=y"], &["model=a", "repo=x"]] {
        let slice = book(&room).slice(&filter(conditions)).unwrap();
        let row = &slice.summary().candidates[0];
        assert_eq!((row.missing, row.strict_reward_mean), (3, 0.25), "{conditions:?}");
    }
    assert_eq!(environments(&room, &["repo!=x"]).unwrap(), ["y"]);
    assert_eq!(environments(&room, &["outcome=missing", "repo=x"]).unwrap().len(), 3);
}

#[test]
fn tags_and_scores_of_the_review_count_and_follow_renames() {
    let noted = |task| described(facts("a", task), "columns.json", r#"{"area": "own"}"#);
    let room = room_of([noted("x"), noted("y"), noted("z")]);
    let tag =
        |subject, key: &str, value: &str| said(subject, Action::Tag { key: key.into(), value: value.into() });
    let ids = attempts(&room);
    assess(
        &room,
        [
            tag(candidate("a"), "org", "lab"),
            tag(environment("x"), "area", "sql"),
            said(environment("x"), rename("w")),
            tag(environment("y"), "area", "sql"),
            tag(ids[1].clone(), "area", "css"),
            judged(ids[2].clone(), 0.75),
        ],
    );
    let Action::Score(score) = judged(ids[2].clone(), 0.0).action else { unreachable!() };
    assert_eq!(environments(&room, &["org=lab"]).unwrap(), ["w", "y", "z"]);
    assert_eq!(environments(&room, &["area=sql"]).unwrap(), ["w"]);
    assert_eq!(environments(&room, &["area=css"]).unwrap(), ["y"]);
    assert_eq!(environments(&room, &["area=own"]).unwrap(), ["z"]);
    assert_eq!(environments(&room, &["metadata.area=own"]).unwrap().len(), 3);
    assert_eq!(environments(&room, &[&format!("score.{}>0.5", score.name)]).unwrap(), ["z"]);
    assert!(matches!(environments(&room.raw(), &["org=lab"]), Err(SelectError::UnknownKey { .. })));
}

#[test]
fn checks_that_did_not_fit_are_found_in_their_attachment() {
    let mut many = facts("a", "many");
    many.checks.extend((0..2000).map(|number| (format!("test {number}"), number != 1999)));
    let room = room_of([Draft::new(many).fit(), Draft::new(facts("a", "none"))]);
    assert_eq!(environments(&room, &["failed_check=test 1999"]).unwrap(), ["many"]);
}

#[test]
fn logs_of_the_first_release_offer_what_their_source_has() {
    let logged = |tool: &str, json| {
        let grader = Grader::Tool { name: tool.into(), version: None, scorer: None };
        described(Facts { grader, ..facts("a", tool) }, "source.json", json)
    };
    let room = room_of([
        logged("inspect", r#"{"score": NaN, "metadata": {"topic": "a \"NaN\"", "limit": -Infinity}}"#),
        logged("promptfoo", r#"{"testCase": {"metadata": {"topic": "b"}}}"#),
        logged("harbor", r#"{"exception_info": {"exception_type": "AgentTimeoutError"}}"#),
    ]);
    assert_eq!(environments(&room, &["topic=a \"NaN\""]).unwrap(), ["inspect"]);
    assert_eq!(environments(&room, &["topic=b"]).unwrap(), ["promptfoo"]);
    assert_eq!(environments(&room, &["exception_type=Agent*"]).unwrap(), ["harbor"]);
}
