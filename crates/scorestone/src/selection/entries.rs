//! The entries of one board that a filter admits.

use foldhash::HashSet;

use super::ids::sorted_attempts;
use super::{Filter, Names, SelectError, Sought, absent_attempt, find_id};
use crate::{AttemptId, Cell, Error, IdPrefix, Scorebook};

/// The entries of a board that a [`Filter`] admits.
#[derive(Debug)]
pub struct Selection<'a> {
    book: &'a Scorebook,
    filter: &'a Filter,
    /// Each is `None` where the filter names none, and so admits all.
    candidates: Option<HashSet<usize>>,
    environments: Option<HashSet<usize>>,
    attempts: Option<HashSet<AttemptId>>,
}

impl<'a> Selection<'a> {
    /// Refuses a name or an id that the board lacks, since no entries would look like an answer.
    pub fn new(book: &'a Scorebook, filter: &'a Filter) -> Result<Self, SelectError> {
        let places = |names: Names, texts: &[String]| -> Result<HashSet<usize>, SelectError> {
            let found = names.select(book, texts)?;
            Ok(found.iter().flat_map(|named| named.places.iter().copied()).collect())
        };
        let mut selection = Self { book, filter, candidates: None, environments: None, attempts: None };
        if !filter.candidates.is_empty() {
            selection.candidates = Some(places(Names::of_candidates(book), &filter.candidates)?);
        }
        if !filter.environments.is_empty() {
            selection.environments = Some(places(Names::of_environments(book)?, &filter.environments)?);
        }
        if !filter.attempts.is_empty() {
            let ids = sorted_attempts(book)?;
            let find = |&prefix: &IdPrefix| match find_id(&ids, |id| id.0, prefix, Sought::Attempt)? {
                Some(id) => Ok(*id),
                None => Err(absent_attempt(book, prefix)),
            };
            selection.attempts = Some(filter.attempts.iter().map(find).collect::<Result<_, _>>()?);
        }
        Ok(selection)
    }

    /// Visits the entries, as [`Scorebook::for_each_cell`] does.
    pub fn for_each_cell<E: From<Error>>(
        &self,
        mut visit: impl FnMut(Cell<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.book.for_each_cell(|cell| if self.admits(&cell) { visit(cell) } else { Ok(()) })
    }

    /// The Attempts among them, in the board's order.
    pub fn attempts(&self) -> Result<Vec<AttemptId>, Error> {
        let mut ids = Vec::new();
        self.for_each_cell(|cell| -> Result<(), Error> {
            if let Some(scored) = cell.attempt {
                ids.push(scored.id);
            }
            Ok(())
        })?;
        Ok(ids)
    }

    fn admits(&self, cell: &Cell<'_>) -> bool {
        let is_named = |ids: &HashSet<AttemptId>| cell.attempt.is_some_and(|scored| ids.contains(&scored.id));
        self.candidates.as_ref().is_none_or(|places| places.contains(&cell.candidate_index))
            && self.environments.as_ref().is_none_or(|places| places.contains(&cell.environment_index))
            && self.attempts.as_ref().is_none_or(is_named)
            && self.filter.admits_outcome(cell)
    }
}
