//! The rules of a Review that a table edited by hand cannot show.

use crate::conformance::assessments::*;
use crate::conformance::samples::*;
use crate::record::{Action, Author, Candidate, Effects, Outcome, Subject};
use crate::{Digest, Draft, Error, Field, Ledger, MergeOptions, NewAssessment, Offer, Room};

fn board(drafts: Vec<Draft>) -> Room {
    let room = Ledger::in_memory().unwrap().room("any").unwrap();
    import(&room, "board", drafts);
    room
}

fn effects(room: &Room) -> Effects {
    summary(room, "board").unwrap().review.unwrap().effects
}

fn reward(room: &Room) -> f64 {
    summary(room, "board").unwrap().candidates[0].reward_mean.unwrap()
}

fn overrule(subject: &Subject, reward: f64) -> NewAssessment {
    said(subject.clone(), Action::Overrule(Outcome::from_scores(None, Some(reward))))
}

#[test]
fn a_persons_overrule_beats_a_judge_and_otherwise_the_later_wins() {
    let room = board(grid(1, 1, 1));
    let attempt = &attempts(&room)[0];
    assess(&room, [adopt(Subject::Board)]);
    assert_eq!(effects(&room).unscored, 1);
    let overruled =
        assess(&room, [overrule(attempt, 0.25), judged(attempt.clone(), 0.5), adopt(Subject::Board)])[0];
    assert_eq!((reward(&room), effects(&room).overruled), (0.25, 1));
    let retraction = assess(&room, [said(Subject::Assessment(overruled), Action::Retract)])[0];
    assert_eq!((reward(&room), effects(&room).adopted), (0.5, 1));
    assess(&room, [said(Subject::Assessment(retraction), Action::Retract)]);
    assert_eq!(reward(&room), 0.25);
    assess(
        &room,
        [NewAssessment { author: Author::Person("other".into()), ..judged(attempt.clone(), 0.75) }],
    );
    assert_eq!(reward(&room), 0.75);
}

#[test]
fn assessments_cover_what_arrives_later_and_follow_a_revised_attempt() {
    let room = board(grid(1, 2, 1));
    let exclude = said(environment("task-0001"), Action::Exclude);
    assess(
        &room,
        [overrule(&attempts(&room)[0], 0.25), exclude, said(candidate("agent-0000"), rename("mine"))],
    );
    let mut revised = plain(0, 0, 0);
    revised.facts.provenance.revision = 1;
    let merged = import(&room, "board", vec![revised, plain(0, 1, 1)]);
    let after = summary(&room, "board").unwrap();
    assert_eq!((after.id, after.environments, &*after.candidates[0].name), (merged.id, 1, "mine"));
    assert_eq!((reward(&room), effects(&room).revised), (0.25, 1));
    assert_eq!(import(&room, "board", vec![plain(0, 1, 1)]).id, merged.id);

    let fresh = MergeOptions { fresh: true, ..Default::default() };
    import_with(&room, "board", vec![plain(1, 0, 0), plain(1, 1, 0)], fresh).unwrap();
    let Effects { excluded_environments, idle, .. } = effects(&room);
    assert_eq!((excluded_environments, idle), (1, 2));
    assert_eq!(import_with(&room, "board", vec![plain(1, 1, 0)], fresh), Err(Error::EmptyBoard));
}

#[test]
fn an_excluded_attempt_is_not_missing_from_its_plan() {
    let room = board(grid(1, 1, 3));
    let facts = plain(0, 0, 0).facts;
    let plan = vec![Offer::at_least(facts.candidate, facts.environment, 4)];
    room.writing(|batch| batch.merge(&"board".parse()?, plan, Default::default())).unwrap();
    assess(&room, [said(attempts(&room)[0].clone(), Action::Exclude)]);
    let row = &summary(&room, "board").unwrap().candidates[0];
    assert_eq!((row.verdicts + row.faults, row.missing), (2, 1));
}

#[test]
fn namesakes_are_told_apart_by_digest_and_joined_by_a_rename() {
    let mut namesake = plain(0, 1, 0);
    let digest = Digest::of(["other"]);
    namesake.facts.candidate = Candidate { digest, ..namesake.facts.candidate };
    let room = board(vec![plain(0, 0, 0), namesake]);
    let one = Subject::Candidate { name: "agent-0000".into(), digest: Some(digest) };
    let excluded = assess(&room, [said(one.clone(), Action::Exclude)])[0];
    assert_eq!(summary(&room, "board").unwrap().environments, 1);
    assess(&room, [said(Subject::Assessment(excluded), Action::Retract), said(one, rename("agent-0000"))]);
    let joined = summary(&room, "board").unwrap();
    assert_eq!((joined.candidates.len(), joined.environments), (1, 2));
}

#[test]
fn an_environment_is_known_by_its_benchmark_too() {
    let of = |benchmark: &str, environment| {
        let mut draft = plain(0, environment, 0);
        draft.facts.environment.benchmark = Some(benchmark.into());
        draft.facts.provenance.origin = Digest::of([benchmark, &environment.to_string()]);
        draft
    };
    let room = board(vec![of("a", 0), of("a", 1)]);
    assess(
        &room,
        [said(
            Subject::Environment { benchmark: Some("a".into()), name: "task-0000".into() },
            Action::Exclude,
        )],
    );
    import(&room, "board", vec![of("b", 0)]);
    assert_eq!(summary(&room, "board").unwrap().environments, 2);
}

#[test]
fn a_bad_assessment_changes_nothing() {
    let room = board(grid(2, 1, 1));
    let experiment = room.experiment("board").unwrap();
    let sound = said(candidate("agent-0000"), Action::Exclude);
    let loss = Action::Overrule(Outcome::graded(3.0, None, true));
    for (bad, error) in [
        (said(candidate("nobody"), Action::Exclude), Error::NotFound),
        (said(candidate("agent-0000"), rename("gone already")), Error::NotFound),
        (said(Subject::Assessment(crate::ContentId::of(b"")), Action::Retract), Error::NotFound),
        (NewAssessment { reason: " ".into(), ..sound.clone() }, Error::Invalid(Field::Reason)),
        (said(Subject::Board, Action::Exclude), Error::Invalid(Field::Subject)),
        (said(candidate("agent-0001"), Action::Exclude), Error::EmptyBoard),
    ] {
        assert_eq!(experiment.preview(vec![sound.clone(), bad.clone()]).err(), Some(error));
        assert_eq!(experiment.assess(vec![sound.clone(), bad]).err(), Some(error));
    }
    assert_eq!(
        experiment.assess(vec![said(attempts(&room)[0].clone(), loss)]).err(),
        Some(Error::MixedDirections)
    );
    assert_eq!((experiment.versions().unwrap().len(), room.gc(true).unwrap().payloads), (1, 0));
}

#[test]
fn a_preview_is_the_board_to_come_and_secrets_stay_out() {
    let room = board(grid(2, 2, 2));
    let key = format!("sk-ant-api03-{}", "Zq7f3Kp9Lm2Xv8Rt5Wn1".repeat(3));
    let tag = said(candidate("agent-0000"), Action::Tag { key: "link".into(), value: key.as_str().into() });
    let new =
        vec![overrule(&attempts(&room)[0], 0.5), NewAssessment { reason: format!("used {key}"), ..tag }];
    let preview = room.experiment("board").unwrap().preview(new.clone()).unwrap();
    assess(&room, new);
    let book = room.scorebook(named("board")).unwrap().unwrap();
    assert_eq!((&preview.candidates, preview.review), (&book.summary().candidates, book.summary().review));
    let tag = &book.assessments().unwrap()[1];
    assert!(!format!("{:?} {}", tag.action, room.reason(tag.reason.unwrap()).unwrap()).contains("Zq7f3"));
}
