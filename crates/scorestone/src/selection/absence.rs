//! Working out what became of something that a board lacks.

use super::ids::{find_id, sorted_attempts};
use super::{Absence, SelectError, Sought};
use crate::record::{Action, Logged, Subject};
use crate::rulings::Rulings;
use crate::{IdPrefix, Scorebook};

/// Names that are less alike than this, from 0 to 1, are no help as a suggestion.
const LEAST_LIKENESS: f64 = 0.3;

/// The one of `names` that is most like `text`.
pub(crate) fn nearest<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> Absence {
    let text = text.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let holds_it = f64::from(u8::from(name.contains(&text)));
        holds_it + strsim::normalized_damerau_levenshtein(&text, &name)
    };
    let alike = names.into_iter().map(|name| (likeness(name), name)).filter(|(by, _)| *by >= LEAST_LIKENESS);
    let best = alike.min_by(|left, right| right.0.total_cmp(&left.0).then(left.1.cmp(right.1)));
    best.map_or(Absence::Unknown, |(_, name)| Absence::Nearest(name.into()))
}

/// What the log last did to the candidate or environment that went by `text`.
pub(super) fn departure(log: &[Logged], sought: Sought, text: &str) -> Option<Absence> {
    let rulings = Rulings::new(log);
    let is_meant = |subject: &Subject| match (subject, sought) {
        (Subject::Candidate { name, .. }, Sought::Candidate)
        | (Subject::Environment { name, .. }, Sought::Environment) => {
            **name == *text || subject.to_string() == text
        }
        _ => false,
    };
    let about_it =
        log.iter().filter(|logged| is_meant(&logged.subject) && !rulings.is_retracted(logged.id()));
    about_it.rev().find_map(|logged| match &logged.action {
        Action::Exclude => Some(Absence::Excluded(Some(logged.id()))),
        Action::Rename { name, .. } => Some(Absence::Renamed(name.to_string())),
        _ => None,
    })
}

/// Says why no Attempt of the board starts with `prefix`.
pub(crate) fn absent_attempt(book: &Scorebook, prefix: IdPrefix) -> SelectError {
    match attempt_absence(book, prefix) {
        Ok(absence) => SelectError::Absent { sought: Sought::Attempt, text: prefix.to_string(), absence },
        Err(error) => error,
    }
}

fn attempt_absence(book: &Scorebook, prefix: IdPrefix) -> Result<Absence, SelectError> {
    let room = book.room();
    if let Some(review) = book.summary().review
        && let Some(certified) = room.scorebook(review.scorebook)?
        && find_id(&sorted_attempts(&certified)?, |id| id.0, prefix, Sought::Attempt)?.is_some()
    {
        return Ok(Absence::Excluded(None));
    }
    let is_in_room = room.find_attempt(prefix)?.is_some_and(|id| room.attempt_subjects(&[id]).is_ok());
    Ok(if is_in_room { Absence::Elsewhere } else { Absence::Unknown })
}
