//! Made-up Assessments.

use crate::record::{Action, Author, Score, Subject};
use crate::{AttemptId, ContentId, Digest, NewAssessment, Room, ScorebookLimits};

use super::samples::named;

pub(crate) fn said(subject: Subject, action: Action) -> NewAssessment {
    NewAssessment {
        subject,
        action,
        author: Author::Person("keeper".into()),
        reason: "why".into(),
        cites: Vec::new(),
    }
}

pub(crate) fn judged(subject: Subject, value: f64) -> NewAssessment {
    let score = Score { name: "strict".into(), value: Some(value), passed: None, nanodollars: Some(5) };
    let author = Author::Judge { name: "strict".into(), digest: Digest::of(["judge"]) };
    NewAssessment { author, ..said(subject, Action::Score(score)) }
}

pub(crate) fn adopt(subject: Subject) -> NewAssessment {
    said(subject, Action::Adopt { score: "strict".into(), scale: Default::default() })
}

pub(crate) fn candidate(name: &str) -> Subject {
    Subject::Candidate { name: name.into(), digest: None }
}

pub(crate) fn environment(name: &str) -> Subject {
    Subject::Environment { benchmark: None, name: name.into() }
}

pub(crate) fn rename(name: &str) -> Action {
    Action::Rename { benchmark: None, name: name.into() }
}

/// The Attempts of the experiment `board`, as it was certified and in the order of its cells.
pub(crate) fn attempts(room: &Room) -> Vec<Subject> {
    let book = room.raw().scorebook_bounded(named("board"), &ScorebookLimits::default()).unwrap().unwrap();
    let mut ids: Vec<AttemptId> = Vec::new();
    book.for_each_cell(|cell| {
        ids.extend(cell.attempt.map(|scored| scored.id));
        Ok::<_, crate::Error>(())
    })
    .unwrap();
    room.attempt_subjects(&ids).unwrap()
}

/// Assesses the experiment `board`, and returns the ids of the Assessments.
pub(crate) fn assess(room: &Room, assessments: impl Into<Vec<NewAssessment>>) -> Vec<ContentId> {
    room.experiment("board").unwrap().assess(assessments.into()).unwrap().assessments
}
