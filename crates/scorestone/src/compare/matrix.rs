//! A Scorebook with each pair's repetitions folded together.

use std::sync::Arc;

use super::{CompareError, MAX_ATTEMPTS, Result};
use crate::record::Outcome;
use crate::{Cell, Scorebook};

/// What one candidate did in one environment, over all repetitions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Square {
    /// Its place among the environments, for [`Matrix::environment`].
    pub environment: u32,
    /// Attempts that were graded.
    pub verdicts: u32,
    /// Verdicts that passed.
    pub passed: u32,
    /// Attempts that say nothing about the candidate.
    pub faults: u32,
    /// Entries without an Attempt.
    pub missing: u32,
    leaves_unit_range: bool,
    reward_sum: f64,
}

impl Square {
    /// The mean reward of the verdicts, if there are any.
    pub fn reward(&self) -> Option<f64> {
        (self.verdicts > 0).then(|| self.reward_sum / f64::from(self.verdicts))
    }

    /// The mean reward with faults and missing entries as 0.
    pub(super) fn strict_reward(&self) -> f64 {
        self.reward_sum / f64::from((self.verdicts + self.faults + self.missing).max(1))
    }

    pub(super) fn leaves_unit_range(&self) -> bool {
        self.leaves_unit_range
    }

    pub(super) fn of(environment: u32) -> Self {
        Self { environment, ..Self::default() }
    }

    pub(super) fn add(&mut self, outcome: Option<Outcome>) {
        match outcome {
            None => self.missing += 1,
            Some(Outcome::Fault(_)) => self.faults += 1,
            Some(Outcome::Verdict { passed, reward }) => {
                self.verdicts += 1;
                self.passed += u32::from(passed);
                self.reward_sum += reward;
                self.leaves_unit_range |= !(0.0..=1.0).contains(&reward);
            }
        }
    }
}

/// Candidates by environments. Only pairs with an entry take room, so a sparse board stays small.
#[derive(Clone, Debug)]
pub struct Matrix<'a> {
    pub(super) book: &'a Scorebook,
    environments: Vec<Option<Arc<str>>>,
    rows: Vec<Vec<Square>>,
}

impl<'a> Matrix<'a> {
    /// Reads and verifies the cells of `book`.
    pub fn read(book: &'a Scorebook) -> Result<Self> {
        let mut environments = vec![None; book.summary().environments as usize];
        let mut rows = vec![Vec::<Square>::new(); book.candidates().len()];
        each_cell(book, |cell| {
            let row = &mut rows[cell.candidate_index];
            if cell.repetition == 0 {
                environments[cell.environment_index].get_or_insert_with(|| cell.environment.into());
                row.push(Square::of(cell.environment_index as u32));
            }
            if let Some(square) = row.last_mut() {
                square.add(cell.attempt.map(|scored| scored.outcome));
            }
        })?;
        rows.iter_mut().for_each(|row| row.sort_unstable_by_key(|square| square.environment));
        Ok(Self { book, environments, rows })
    }

    /// The Scorebook.
    pub fn book(&self) -> &'a Scorebook {
        self.book
    }

    /// The name of an environment in which some candidate has an entry.
    pub fn environment(&self, index: u32) -> Option<&str> {
        self.environments.get(index as usize)?.as_deref()
    }

    /// A candidate's squares, in the order of the environments. `index` is [`Row::index`].
    ///
    /// [`Row::index`]: crate::summary::Row::index
    pub fn squares(&self, index: usize) -> &[Square] {
        &self.rows[index]
    }
}

/// Visits the cells of a Scorebook that is small enough for a view to keep something of each.
pub(super) fn each_cell(book: &Scorebook, mut visit: impl FnMut(Cell<'_>)) -> Result<()> {
    let attempts = book.summary().candidates.iter().map(|row| row.verdicts + row.faults).sum();
    if attempts > MAX_ATTEMPTS {
        return Err(CompareError::TooManyAttempts(attempts));
    }
    Ok(book.for_each_cell(|cell| {
        visit(cell);
        book.room().check_interrupt()
    })?)
}
