use std::collections::BTreeMap;

use super::{Decisions, Step};
use crate::compare::{Change, ChangeKind, History, Matching};
use crate::conformance::assessments::*;
use crate::conformance::samples::*;
use crate::record::{Action, Candidate, Environment, Facts, Outcome, Subject};
use crate::review::Standing;
use crate::{Draft, Error, Ledger, NewAssessment, Room, Scorebook, ScorebookLimits};

fn room_of(drafts: Vec<Draft>) -> Room {
    let room = Ledger::in_memory().unwrap().room("default").unwrap();
    import(&room, "board", drafts);
    room
}

fn book(room: &Room, reference: &str) -> Scorebook {
    room.scorebook_bounded(named(reference), &ScorebookLimits::default()).unwrap().unwrap()
}

fn change(room: &Room, old: &str, new: &str) -> Change {
    Change::between(&book(room, old), &book(room, new), Matching::ByName).unwrap()
}

fn history(room: &Room) -> History {
    History::bounded(&room.experiment("board").unwrap(), &ScorebookLimits::default()).unwrap().unwrap()
}

fn result(candidate: &str, environment: &str, passed: bool) -> Draft {
    Draft::new(Facts::new(
        Candidate::named(candidate),
        Environment::named(environment),
        Outcome::passed(passed),
    ))
}

fn overrule(subject: &Subject, passed: bool) -> NewAssessment {
    said(subject.clone(), Action::Overrule(Outcome::passed(passed)))
}

fn places(book: &Scorebook) -> BTreeMap<String, Standing> {
    let rows = book.summary().candidates.iter().zip(1..);
    rows.map(|(row, rank)| Standing {
        candidate: row.name.clone(),
        rank,
        score: row.strict_reward_mean,
        pass_rate: row.pass_rate,
    })
    .map(|place| (place.candidate.clone(), place))
    .collect()
}

/// Each step starts where the one before ended, and the last ends at `new`.
#[track_caller]
fn assert_leads(old: &Scorebook, steps: &[Step], new: &Scorebook) {
    let is_close = |a: &Standing, b: &Standing| a.rank == b.rank && (a.score - b.score).abs() < 1e-9;
    let mut board = places(old);
    for step in steps {
        let leaving: Vec<&Standing> = step.moved.iter().flat_map(|shift| &shift.before).collect();
        assert!(leaving.iter().all(|place| is_close(place, &board[&place.candidate])), "{step:?}");
        board.retain(|name, _| leaving.iter().all(|place| place.candidate != *name));
        let arriving = step.moved.iter().filter_map(|shift| shift.after.clone());
        board.extend(arriving.map(|place| (place.candidate.clone(), place)));
    }
    // A row that lost a part to another and kept its own place is in a shift only as the one that it was.
    let end = places(new);
    assert!(board.iter().all(|(name, place)| is_close(place, &end[name])), "{board:?} {end:?}");
}

#[test]
fn no_sequence_of_assessments_is_a_run_and_the_steps_lead_from_board_to_board() {
    for seed in 0..25 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let room = room_of(grid(4, 5, 2));
        let subjects = attempts(&room);
        let mut made = Vec::new();
        for _ in 0..10 {
            let attempt = subjects[rng.usize(..subjects.len())].clone();
            let agent = format!("agent-{:04}", rng.usize(..6));
            let task = format!("task-{:04}", rng.usize(..7));
            let assessment = match rng.usize(..10) {
                0 => overrule(&attempt, rng.bool()),
                1 => said(attempt, Action::Exclude),
                2 => said(candidate(&agent), Action::Exclude),
                3 => said(environment(&task), Action::Exclude),
                4 => said(candidate(&format!("agent-{:04}", rng.usize(..4))), rename(&agent)),
                5 => said(environment(&format!("task-{:04}", rng.usize(..5))), rename(&task)),
                6 => judged(attempt, rng.f64()),
                7 => adopt(if rng.bool() { Subject::Board } else { candidate(&agent) }),
                _ if made.is_empty() => continue,
                _ => said(Subject::Assessment(made[rng.usize(..made.len())]), Action::Retract),
            };
            match room.experiment("board").unwrap().assess(vec![assessment]) {
                Err(Error::NotFound | Error::EmptyBoard) => {}
                assessed => made.extend(assessed.unwrap().assessments),
            }
        }
        let now = book(&room, "board");
        assert_leads(&book(&room.raw(), "board"), &now.review_steps().unwrap(), &now);
        for _ in 0..6 {
            let [old, new] = [(); 2].map(|()| format!("board~{}", rng.usize(..=made.len())));
            let change = change(&room, &old, &new);
            assert_leads(&book(&room, &old), &change.steps, &book(&room, &new));
            assert!(change.pairs.iter().all(|one| !one.is_rerun()), "seed {seed}: {old} {new}");
        }

        let history = history(&room);
        let later = history.versions[..made.len()].iter().flat_map(|version| &version.candidates);
        assert!(
            later.into_iter().all(|one| matches!(one.kind, ChangeKind::Corrected | ChangeKind::Unchanged))
        );
        assert!(history.candidates.iter().all(|trend| trend.runs.len() == 1), "seed {seed}");

        let decisions = Decisions::read(&now).unwrap();
        let mut marked = 0;
        now.for_each_cell(|cell| -> Result<(), Error> {
            let Some(scored) = cell.attempt else { return Ok(()) };
            let reviews = room.reviews_of(&room.attempt(scored.id)?.unwrap())?;
            let treatment = reviews[0].treatment.as_ref().unwrap();
            assert_eq!((&*treatment.candidate, &*treatment.environment), (cell.candidate, cell.environment));
            assert_eq!(treatment.outcome, Some(scored.outcome));
            assert_eq!(treatment.decided_by, decisions.of(&cell).map(|one| one.action));
            marked += u64::from(treatment.decided_by.is_some());
            Ok(())
        })
        .unwrap();
        let effects = now.summary().review.unwrap().effects;
        assert_eq!(marked, effects.overruled + effects.adopted);
    }
}

#[test]
fn thousands_of_reasons_make_one_step_beside_a_rename() {
    let room = room_of(grid(4, 250, 2));
    let reasoned =
        |subject: &Subject| NewAssessment { reason: subject.to_string(), ..overrule(subject, true) };
    assess(&room, attempts(&room).iter().map(reasoned).collect::<Vec<_>>());
    assess(&room, [said(candidate("agent-0001"), rename("other"))]);
    let steps = change(&room, "board~2", "board").steps;
    let shapes: Vec<_> = steps.iter().map(|step| (step.action, step.count, step.reasons)).collect();
    assert_eq!(shapes, [(Some("overrule"), 2000, 2000), (Some("rename"), 1, 1)]);
    assert_eq!(steps[0].assessments.len(), 5);
}

#[test]
fn a_new_run_is_set_against_its_earlier_self_without_the_excluded_environment() {
    let room = room_of(vec![result("a", "x", true), result("a", "y", true), result("a", "broken", true)]);
    let renames = [said(candidate("a"), rename("b")), said(environment("x"), rename("z"))];
    assess(&room, renames);
    assess(&room, [said(environment("broken"), Action::Exclude)]);
    import(
        &room,
        "board",
        vec![result("a", "x", false), result("a", "y", true), result("a", "broken", true)],
    );

    let change = change(&room, "board~3", "board");
    let [one] = &change.pairs[..] else { panic!("{change:?}") };
    assert_eq!((&*one.pair.b, &*one.pair.a, one.kind), ("a", "b", ChangeKind::NewRun));
    assert_eq!((one.old_strict_reward_mean, one.new_strict_reward_mean, one.not_rerun), (1.0, 0.5, 0));
    assert_eq!(&*one.flips[0].environment, "z");

    let history = history(&room);
    let [trend] = &history.candidates[..] else { panic!("{history:?}") };
    assert_eq!(trend.runs.iter().map(|run| run.score).collect::<Vec<_>>(), [1.0, 0.5]);
    assert_eq!((&*trend.name, &*trend.environments[0].environment), ("b", "z"));
}

#[test]
fn an_attempt_is_found_in_whichever_tile_has_it() {
    let room = room_of(grid(2, 700, 1));
    import(&room, "plain", grid(1, 1, 1));
    let subjects: Vec<Subject> = attempts(&room).into_iter().step_by(127).collect();
    assess(&room, subjects.iter().map(|subject| said(subject.clone(), Action::Exclude)).collect::<Vec<_>>());
    for subject in subjects {
        let Subject::Attempt { id, .. } = subject else { unreachable!() };
        let reviews = room.reviews_of(&room.attempt(id).unwrap().unwrap()).unwrap();
        let [review] = &reviews[..] else { panic!("{reviews:?}") };
        let treatment = review.treatment.as_ref().unwrap();
        assert_eq!((treatment.excluded, treatment.assessments[0].reason.as_deref()), (true, Some("why")));
    }
}
