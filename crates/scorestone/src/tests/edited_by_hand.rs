//! Any sequence of Assessments gives the board of the same table edited by hand.

use std::sync::Arc;

use crate::conformance::assessments::*;
use crate::conformance::samples::*;
use crate::record::{Action, Candidate, Facts, Fault, Outcome, Subject};
use crate::summary::Summary;
use crate::{ContentId, Digest, Draft, Error, Ledger, NewAssessment, Room};

/// A row of the table, with what a person would note beside it.
#[derive(Clone)]
struct Row {
    facts: Facts,
    score: Option<f64>,
    is_overruled: bool,
    is_adopted: bool,
}

impl Row {
    fn is(&self, subject: &Subject) -> bool {
        match subject {
            Subject::Attempt { origin, .. } => self.facts.provenance.origin == *origin,
            Subject::Candidate { name, .. } => self.facts.candidate.name == *name,
            Subject::Environment { name, .. } => self.facts.environment.name == *name,
            _ => true,
        }
    }
}

fn edit(table: &mut Vec<Row>, NewAssessment { subject, action, .. }: &NewAssessment) {
    table.retain(|row| !(row.is(subject) && *action == Action::Exclude));
    for row in table.iter_mut().filter(|row| row.is(subject)) {
        match (action, subject) {
            (Action::Overrule(outcome), _) => (row.facts.outcome, row.is_overruled) = (*outcome, true),
            (Action::Rename { name, .. }, Subject::Candidate { .. }) => {
                row.facts.candidate = Candidate::named(name)
            }
            (Action::Rename { name, .. }, _) => row.facts.environment.name = name.clone(),
            (Action::Score(score), _) => row.score = score.value,
            (Action::Adopt { .. }, _) => row.is_adopted = true,
            _ => {}
        }
        if let Some(score) = row.score.filter(|_| row.is_adopted && !row.is_overruled) {
            row.facts.outcome = Outcome::from_scores(None, Some(score));
        }
    }
}

fn any_assessment(rng: &mut fastrand::Rng, table: &[Row], attempts: &[Subject]) -> NewAssessment {
    let [row, other] = [(); 2].map(|()| &table[rng.usize(..table.len())].facts);
    let is_of = |origin: Digest| move |it: &&Subject| matches!(it, Subject::Attempt { origin: own, .. } if *own == origin);
    let attempt = attempts.iter().find(is_of(row.provenance.origin)).unwrap().clone();
    let [its_candidate, its_environment] =
        [candidate(&row.candidate.name), environment(&row.environment.name)];
    let mut any_name =
        |known: &Arc<str>| if rng.bool() { rename(known) } else { rename(&format!("new-{}", rng.u8(..3))) };
    let renames = [any_name(&other.candidate.name), any_name(&other.environment.name)];
    let outcomes = [Outcome::passed(true), Outcome::passed(false), Outcome::Fault(Fault::Setup)];
    let [of_candidate, of_environment] = renames;
    match rng.u8(..14) {
        0..3 => said(attempt, Action::Overrule(rng.choice(outcomes).unwrap())),
        3..6 => judged(attempt, f64::from(rng.u8(..=4)) / 4.0),
        6 | 7 => said(attempt, Action::Exclude),
        8 => said(rng.choice([its_candidate, its_environment]).unwrap(), Action::Exclude),
        9 => said(its_candidate, of_candidate),
        10 => said(its_environment, of_environment),
        11 => said(attempt, Action::Tag { key: "note".into(), value: "seen".into() }),
        _ => adopt(rng.choice([attempt, its_candidate, its_environment, Subject::Board]).unwrap()),
    }
}

/// The figures of a board, without what names its records.
fn figures(room: &Room) -> Summary {
    let summary = summary(room, "board").unwrap();
    Summary { id: ContentId::of(b""), scorecards: Vec::new(), review: None, ..summary }
}

fn room_of(table: &[Row]) -> Room {
    let room = Ledger::in_memory().unwrap().room("any").unwrap();
    import(&room, "board", table.iter().map(|row| Draft::new(row.facts.clone())).collect());
    room
}

fn certified_bytes(room: &Room) -> Vec<Vec<u8>> {
    let cards = summary(&room.raw(), "board").unwrap().scorecards;
    let members = |card: &ContentId| {
        room.scorecard(*card).unwrap().unwrap().members().map(|it| it.content_id).collect::<Vec<_>>()
    };
    cards.iter().flat_map(members).chain(cards.clone()).map(|id| bytes_of(room, id).unwrap()).collect()
}

#[test]
fn assessments_give_the_board_of_the_edited_table_whatever_the_tiling() {
    // One Scorecard, and then several for too many candidates and for too many environments.
    let shapes = [(3, 4, 3); 8].into_iter().chain([(34, 2, 2), (33, 3, 1), (2, 130, 1), (3, 129, 1)]);
    for (seed, (candidates, environments, repetitions)) in (0..).zip(shapes) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let row =
            |draft: Draft| Row { facts: draft.facts, score: None, is_overruled: false, is_adopted: false };
        let original: Vec<Row> = grid(candidates, environments, repetitions).into_iter().map(row).collect();
        let room = room_of(&original);
        let (attempts, bytes) = (attempts(&room), certified_bytes(&room));
        let mut table = original.clone();
        let mut in_force: Vec<(ContentId, NewAssessment)> = Vec::new();
        for _ in 0..16 {
            let mut next = in_force.clone();
            let assessment = match rng.u8(..6) {
                0 if !next.is_empty() => {
                    said(Subject::Assessment(next.remove(rng.usize(..next.len())).0), Action::Retract)
                }
                _ => any_assessment(rng, &table, &attempts),
            };
            let mut edited = original.clone();
            next.iter()
                .map(|(_, it)| it)
                .chain([&assessment])
                .filter(|it| it.action != Action::Retract)
                .for_each(|it| edit(&mut edited, it));
            let assessed = room.experiment("board").unwrap().assess(vec![assessment.clone()]);
            if edited.is_empty() {
                assert_eq!(assessed, Err(Error::EmptyBoard));
                continue;
            }
            let id = assessed.unwrap().assessments[0];
            if assessment.action != Action::Retract {
                next.push((id, assessment));
            }
            (table, in_force) = (edited, next);
            assert_eq!(figures(&room), figures(&room_of(&table)), "seed {seed}: {in_force:?}");
        }
        assert!(room.verify(named("board")).unwrap().is_sound());
        let retract = |(id, _): &(ContentId, _)| said(Subject::Assessment(*id), Action::Retract);
        assess(&room, in_force.iter().map(retract).collect::<Vec<_>>());
        assert_eq!(figures(&room), figures(&room.raw()), "seed {seed}");
        assert_eq!(certified_bytes(&room), bytes);
    }
}
