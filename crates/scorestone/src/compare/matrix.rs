//! A Scorebook with each pair's repetitions folded together.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::contents::Contents;
use super::{CompareError, MAX_ATTEMPTS, Result};
use crate::record::{Fault, Outcome, Tally};
use crate::stats::{Difference, Moments};
use crate::{Cell, Scorebook};

/// What one candidate did in one environment, over all repetitions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Square {
    /// Its place among the environments, for [`Matrix::environment`].
    pub environment: u32,
    /// Its entries, counted.
    pub tally: Tally,
    pub(super) leaves_unit_range: bool,
    /// The sum of the rewards' squared distances from their mean.
    spread: f64,
    /// The first reward, and the nearest other one if there is any. Sums alone hide the step of rewards.
    pub(super) neighbours: [f64; 2],
}

impl Square {
    pub(super) fn of(environment: u32) -> Self {
        Self { environment, ..Self::default() }
    }

    pub(super) fn add(&mut self, outcome: Option<Outcome>) {
        if let Some((reward, mean)) = outcome.and_then(Outcome::reward).zip(self.tally.mean_reward()) {
            let earlier = f64::from(self.tally.verdicts);
            self.spread += Difference::between(reward, mean).value.powi(2) * earlier / (earlier + 1.0);
        }
        if let Some(reward) = outcome.and_then(Outcome::reward) {
            self.add_neighbour(reward);
        }
        self.tally.add(outcome);
        self.leaves_unit_range |= outcome.is_some_and(Outcome::leaves_unit_range);
    }

    fn add_neighbour(&mut self, reward: f64) {
        let [first, nearest] = self.neighbours;
        if self.tally.verdicts == 0 {
            self.neighbours = [reward; 2];
        } else if reward != first && (nearest == first || (reward - first).abs() < (nearest - first).abs()) {
            self.neighbours = [first, reward];
        }
    }

    /// The rewards of the verdicts.
    pub(super) fn rewards(&self) -> Moments {
        Moments::of(self.tally.verdicts.into(), self.tally.reward, self.spread)
    }

    /// Those, and `worst` for each fault and missing entry.
    pub(super) fn strict_rewards(&self, worst: f64) -> Moments {
        self.rewards().with_copies(worst, (self.tally.faults + self.tally.missing).into())
    }
}

/// Candidates by environments. Only pairs with an entry take room, so a sparse board stays small.
#[derive(Clone, Debug)]
pub struct Matrix<'a> {
    pub(super) book: &'a Scorebook,
    environments: Vec<Option<Arc<str>>>,
    rows: Vec<Vec<Square>>,
    pub(super) contents: Contents,
    /// How many faults of each kind each candidate has.
    pub(super) faults: Vec<BTreeMap<Fault, u64>>,
}

impl<'a> Matrix<'a> {
    /// Reads and verifies the cells of `book`.
    pub fn read(book: &'a Scorebook) -> Result<Self> {
        let mut environments = vec![None; book.summary().environments as usize];
        let mut rows = vec![Vec::<Square>::new(); book.candidates().len()];
        let mut contents = Contents::new(book.summary());
        let mut faults = vec![BTreeMap::new(); rows.len()];
        each_cell(book, |cell| {
            contents.add(&cell);
            if let Some(fault) = cell.attempt.and_then(|scored| scored.outcome.fault()) {
                *faults[cell.candidate_index].entry(fault).or_default() += 1;
            }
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
        contents.keep_disputed();
        Ok(Self { book, environments, rows, contents, faults })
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
    let attempts = book.summary().attempts();
    if attempts > MAX_ATTEMPTS {
        return Err(CompareError::TooManyAttempts(attempts));
    }
    Ok(book.for_each_cell(|cell| {
        visit(cell);
        book.room().check_interrupt()
    })?)
}
