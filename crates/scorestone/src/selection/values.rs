//! One key's value for each entry of a batch, and the refusal of a key whose answer is withheld.

use itertools::Itertools;
use serde_json::Value;

use super::{Described, Key, SelectError};
use crate::{Cell, Error, Withheld};

/// What an entry has under a key.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Answer {
    Is(Value),
    Withheld(Withheld),
}

impl Answer {
    pub(super) fn of(entry: &mut Described<'_, '_>, key: &Key) -> Result<Self, SelectError> {
        match entry.value(key) {
            Err(SelectError::Ledger(Error::Withheld(how))) => Ok(Self::Withheld(how)),
            value => value.map(Self::Is),
        }
    }

    pub(super) fn is_given(&self) -> bool {
        matches!(self, Self::Is(value) if !value.is_null())
    }
}

/// Gives each missing entry what its pair's Attempts agree on, so that a slice by the task's metadata does not
/// hide the gaps in it. An entry that was not asked has no answer.
pub(super) fn fill_gaps(key: &Key, cells: &[Cell<'_>], answers: &mut [Option<Answer>]) {
    if !key.is_shared_with_gaps() {
        return;
    }
    let mut rest = answers;
    for pair in cells.chunk_by(Cell::is_of_pair) {
        let (answers, later) = rest.split_at_mut(pair.len());
        rest = later;
        if pair.iter().all(|cell| cell.attempt.is_some()) {
            continue;
        }
        let mut of_attempts =
            pair.iter().zip(&*answers).filter_map(|(cell, answer)| cell.attempt.and(answer.as_ref()));
        let Ok(agreed) = of_attempts.all_equal_value().cloned() else { continue };
        for (cell, answer) in pair.iter().zip(answers) {
            if cell.attempt.is_none() && answer.as_ref().is_some_and(|answer| !answer.is_given()) {
                *answer = Some(agreed.clone());
            }
        }
    }
}

/// Counts the Attempts whose evidence a key needs and cannot have.
#[derive(Debug, Default)]
pub(super) struct Unanswered(Option<(Key, Withheld, u64)>);

impl Unanswered {
    pub(super) fn add(&mut self, key: &Key, how: Withheld, cell: &Cell<'_>) {
        if cell.attempt.is_some() {
            self.0.get_or_insert_with(|| (key.clone(), how, 0)).2 += 1;
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        if let Some((key, how, attempts)) = other.0 {
            self.0.get_or_insert((key, how, 0)).2 += attempts;
        }
    }

    pub(super) fn check(&self) -> Result<(), SelectError> {
        match self.0 {
            Some((ref key, how, attempts)) => {
                Err(SelectError::Withheld { key: key.to_string(), how, attempts })
            }
            None => Ok(()),
        }
    }
}
