//! What a submission may do to a board, and under which name.

use crate::conformance::assessments::*;
use crate::conformance::samples::*;
use crate::record::{Action, Candidate, Environment, Subject};
use crate::review::{Act, Proposal, Request};
use crate::{
    Copied, CopyOptions, Digest, Draft, Error, Filter, Ledger, Offer, OnConflict, Room, SubmitError, Terms,
};

const LEADER: &str = "agent-0000";

fn room(drafts: Vec<Draft>) -> Room {
    let room = Ledger::in_memory().unwrap().room("default").unwrap();
    import(&room, "board", drafts);
    room
}

/// One more repetition on each of two environments, by executions that no other seed has.
fn entry(candidate: Candidate, seed: usize) -> Vec<Draft> {
    let mut drafts = vec![with_evidence(seed, 0), with_evidence(seed, 1)];
    drafts.iter_mut().for_each(|draft| draft.facts.candidate = candidate.clone());
    drafts
}

fn plan(room: &Room, candidate: &str, environment: &str, repetitions: u32) {
    let plan = Offer::at_least(Candidate::named(candidate), Environment::named(environment), repetitions);
    room.writing(|batch| batch.merge(&"board".parse()?, vec![plan], Default::default())).unwrap();
}

fn under(name: &str) -> Terms {
    Terms { candidate: Some(name.into()), author: Some("keeper".into()), ..Terms::default() }
}

/// Submits, and checks that the preview tells the truth and that a refusal leaves nothing.
#[track_caller]
fn submit(from: &Room, to: &Room, terms: &Terms) -> Result<Copied, SubmitError> {
    let options = CopyOptions::default();
    let state = || (summary(to, "board"), to.verify_all().unwrap().attempts, to.gc(true).unwrap().payloads);
    let before = state();
    let preview = from.preview_submission(named("board"), to, &options, terms);
    assert_eq!(state(), before);
    let copied = from.submit_to(named("board"), to, &options, terms);
    match preview {
        Ok(preview) => assert_eq!(preview.board.candidates, summary(to, "board").unwrap().candidates),
        Err(refusal) => assert_eq!((&copied, state()), (&Err(refusal), before)),
    }
    assert!(to.verify_all().unwrap().is_sound());
    copied
}

/// The rows and then the environments that the default terms refuse.
#[track_caller]
fn refused(from: &Room, to: &Room) -> Vec<String> {
    match submit(from, to, &Terms::default()) {
        Err(SubmitError::NotAllowed(overreach)) => [overreach.candidates, overreach.environments].concat(),
        other => other.map(|_| Vec::new()).unwrap(),
    }
}

fn rows(room: &Room) -> Vec<(String, u64)> {
    let rows = summary(room, "board").unwrap().candidates.into_iter();
    let mut rows: Vec<_> = rows.map(|row| (row.name.to_string(), row.verdicts + row.faults)).collect();
    rows.sort();
    rows
}

#[test]
fn a_row_takes_nothing_more_by_any_of_its_names() {
    let board = room(grid(1, 2, 1));
    let namesake = Candidate { digest: Digest::of(["other"]), ..Candidate::named(LEADER) };
    for candidate in [Candidate::named(LEADER), namesake] {
        assert_eq!(refused(&room(entry(candidate, 7)), &board), [LEADER]);
    }
    import(&board, "board", entry(Candidate::named("alias"), 8));
    assess(&board, [said(candidate(LEADER), rename("best")), said(candidate("alias"), rename("best"))]);
    for name in [LEADER, "best", "alias"] {
        assert_eq!(refused(&room(entry(Candidate::named(name), 7)), &board), ["best"]);
    }
    assess(
        &board,
        [said(
            Subject::Candidate { name: "best".into(), digest: Some(Candidate::named("alias").digest) },
            Action::Exclude,
        )],
    );
    let stranger = room(entry(Candidate::named("alias"), 7));
    assert_eq!(refused(&stranger, &board), ["best"], "a retraction would bring it back");
    let merge = CopyOptions { merge: Some(OnConflict::Replace), ..Default::default() };
    assert_eq!(stranger.copy_to(named("board"), &board, &merge), Err(Error::NotAllowed));

    submit(&stranger, &board, &Terms { allow_repetitions: true, ..Terms::default() }).unwrap();
    assert_eq!(rows(&board), [("best".into(), 2)], "the keeper's exclusion covers what arrives");
    assert!(refused(&stranger, &board).is_empty(), "a repeated merge adds nothing");
}

#[test]
fn only_the_boards_own_plan_makes_room() {
    let board = room(grid(1, 2, 1));
    let planner = room(grid(1, 2, 1));
    plan(&planner, LEADER, "task-0000", 9);
    plan(&planner, "new", "unheard of", 1);
    assert_eq!(refused(&planner, &board), [LEADER, "unheard of"]);

    plan(&board, LEADER, "task-0000", 2);
    assert_eq!(refused(&room(vec![plain(0, 0, 1), plain(0, 0, 2)]), &board), [LEADER]);
    assert!(refused(&room(vec![plain(0, 0, 1)]), &board).is_empty());
}

#[test]
fn an_environment_is_new_unless_the_review_knows_it() {
    let board = room(grid(1, 4, 1));
    let of_benchmark = |benchmark: &str, seed| {
        let mut draft = plain(seed, 0, 0);
        draft.facts.environment.benchmark = Some(benchmark.into());
        room(vec![draft])
    };
    assess(
        &board,
        [
            said(environment("task-0002"), rename("task-0001")),
            said(environment("task-0003"), Action::Exclude),
        ],
    );
    assert!(refused(&room((0..4).map(|task| plain(1, task, 0)).collect()), &board).is_empty());
    let wider = room(vec![plain(2, 4, 0)]);
    assert_eq!(refused(&wider, &board), ["task-0004"]);
    assert!(refused(&of_benchmark("one", 3), &board).is_empty());
    assert_eq!(refused(&of_benchmark("another", 4), &board), ["another/task-0000"]);
    submit(&wider, &board, &Terms { allow_environments: true, ..Terms::default() }).unwrap();
}

#[test]
fn a_submitters_assessments_stay_behind() {
    let (board, entrant) = (room(grid(1, 2, 1)), room(entry(Candidate::named(LEADER), 7)));
    assess(&entrant, [said(candidate(LEADER), rename("harmless"))]);
    assert_eq!(refused(&entrant, &board), [LEADER]);
    assert_eq!(submit(&entrant, &board, &under("new")).unwrap().ignored_assessments, 1);
}

#[test]
fn other_content_under_a_name_of_the_board_is_counted() {
    let of_contents = |candidate, contents: [Option<&str>; 3]| {
        let mut drafts = Vec::from_iter((0..3).map(|task| plain(candidate, task, 0)));
        for (draft, content) in drafts.iter_mut().zip(contents) {
            draft.facts.environment.digest = content.map(|content| Digest::of([content]));
        }
        room(drafts)
    };
    let board = of_contents(0, [Some("a"), Some("b"), None]);
    let redefined = |entrant: Room| submit(&entrant, &board, &Terms::default()).unwrap().redefined;
    assert_eq!(redefined(of_contents(1, [Some("a"), None, Some("c")])), 0);
    assert_eq!(redefined(of_contents(2, [Some("a"), Some("other"), Some("c")])), 1);
}

#[test]
fn a_new_name_catches_nothing_of_the_board() {
    let board = room(grid(1, 2, 3));
    let leader = || {
        summary(&board, "board").unwrap().candidates.into_iter().find(|row| row.verdicts + row.faults == 6)
    };
    let figures = leader().map(|row| row.reward_mean);
    let namesake = Candidate { digest: Digest::of(["other"]), ..Candidate::named(LEADER) };
    for (seed, candidate) in
        [Candidate::named("agent"), namesake, Candidate::named(LEADER)].into_iter().enumerate()
    {
        let (entrant, name) = (room(entry(candidate, 7 + seed)), format!("team-{seed}"));
        assert!(matches!(submit(&entrant, &board, &under(LEADER)), Err(SubmitError::NotAllowed(_))));
        let merged = submit(&entrant, &board, &under(&name)).unwrap().merged.unwrap();
        assert_eq!(board.experiment("board").unwrap().versions().unwrap().len(), 2 + seed);
        assert_eq!(submit(&entrant, &board, &under(&name)).unwrap().current, Some(merged.id));
        assert_eq!(submit(&entrant, &board, &under("thief")), Err(SubmitError::SameExecutions(name)));
    }
    let teams = [0, 1, 2].map(|seed| (format!("team-{seed}"), 2));
    assert_eq!(rows(&board), [&[(LEADER.into(), 6)], &teams[..]].concat());
    assert_eq!(leader().map(|row| row.reward_mean), figures);

    assess(&board, [said(candidate(LEADER), Action::Exclude), said(candidate("team-2"), rename("team-1"))]);
    submit(&room(entry(Candidate::named(LEADER), 20)), &board, &under("z")).unwrap();
    assert_eq!(rows(&board), [("team-0".into(), 2), ("team-1".into(), 4), ("z".into(), 2)]);
}

#[test]
fn missing_cells_do_not_change_hands() {
    for planner in 0..2 {
        let rooms = [room(grid(1, 2, 1)), room(entry(Candidate::named(LEADER), 7))];
        plan(&rooms[planner], LEADER, "task-0000", 2);
        assert_eq!(submit(&rooms[1], &rooms[0], &under("new")), Err(SubmitError::SharedPlan(LEADER.into())));
    }
}

#[test]
fn one_of_several_candidates_is_taken_alone() {
    let (board, entrant) = (room(vec![plain(9, 0, 0)]), room(grid(3, 1, 1)));
    assert!(matches!(submit(&entrant, &board, &under("new")), Err(SubmitError::SeveralCandidates(_))));
    assert_eq!(submit(&entrant, &board, &under("agent-0001")).unwrap().copied, 1);
    assert_eq!(rows(&board), [("agent-0001".into(), 1), ("agent-0009".into(), 1)]);
}

#[test]
fn rules_hold_the_submission_alone_and_on_the_reviewed_board() {
    let board = room(grid(1, 3, 1));
    assess(&board, [said(environment("task-0002"), rename("task-0001"))]);
    let rules = "environments = 2\nmin_repetitions = 2\ntranscripts = 'all'".parse().ok();
    let terms = Terms { rules, allow_environments: true, ..Terms::default() };
    let entrant = |tasks: [usize; 4]| {
        let told = |(at, task)| Draft { messages: with_evidence(0, 0).messages, ..plain(1, task, at) };
        room(tasks.into_iter().enumerate().map(told).collect())
    };
    for tasks in [[0, 0, 0, 1], [0, 0, 5, 5]] {
        assert!(matches!(submit(&entrant(tasks), &board, &terms), Err(SubmitError::BreaksRules(_))));
    }
    submit(&entrant([0, 0, 1, 2]), &board, &terms).unwrap();
}

#[test]
fn whatever_is_taken_unasked_leaves_the_other_rows_as_they_were() {
    let mut dice = fastrand::Rng::with_seed(17);
    let mut taken = 0;
    for _ in 0..60 {
        let board = room(grid(2, 3, 1));
        let name = |dice: &mut fastrand::Rng| format!("agent-{:04}", dice.usize(..5));
        assess(&board, [said(candidate(LEADER), rename(&name(&mut dice)))]);
        let submitted = dice.usize(..5);
        let cells =
            (0..dice.usize(1..4)).map(|_| plain(submitted, dice.usize(..4), dice.usize(..3))).collect();
        let terms = if dice.bool() { under(&name(&mut dice)) } else { Terms::default() };
        let before = summary(&board, "board").unwrap();
        taken += usize::from(submit(&room(cells), &board, &terms).is_ok());
        let after = summary(&board, "board").unwrap();
        assert_eq!(after.environments, before.environments);
        for row in before.candidates {
            let now = after.candidates.iter().find(|now| now.name == row.name).unwrap();
            assert_eq!(
                (now.verdicts, now.faults, now.missing, now.reward_mean),
                (row.verdicts, row.faults, row.missing, row.reward_mean)
            );
        }
    }
    assert!((10..50).contains(&taken), "{taken}");
}

#[test]
fn a_row_of_renamed_attempts_is_reviewed_as_any_other() {
    let board = room(grid(1, 2, 3));
    submit(&room(entry(Candidate::named(LEADER), 7)), &board, &under("team")).unwrap();
    let experiment = board.experiment("board").unwrap();
    let exclusion = Request::new(Act::Exclude, Filter::candidate("team"), "it cheated").by("keeper");
    let corrected = Proposal::new(&experiment, exclusion).unwrap().commit().unwrap();
    let gone = corrected.moved.iter().find(|moved| moved.after.is_none()).unwrap();
    assert_eq!(gone.before.as_ref().unwrap().candidate, "team");
    assert_eq!(rows(&board), [(LEADER.into(), 6)]);
}
