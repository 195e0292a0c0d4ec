//! The entries of one board that a filter admits.

use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;

use super::ids::sorted_attempts;
use super::key::Attribute;
use super::{Filter, Names, SelectError, Sought, absent_attempt, find_id};
use crate::read::{Batch, Chosen};
use crate::{AttemptId, Cell, Error, IdPrefix, Scorebook, parallel};

/// The entries of a board that a [`Filter`] admits.
#[derive(Clone, Debug)]
pub struct Selection {
    book: Scorebook,
    filter: Filter,
    /// Each is `None` where the filter names none, and so admits all.
    candidates: Option<HashSet<usize>>,
    environments: Option<HashSet<usize>>,
    attempts: Option<HashSet<AttemptId>>,
    /// Those that also meet the conditions, if there are any.
    chosen: Option<Arc<Chosen>>,
}

impl Selection {
    /// The entries that the filter's names, ids and outcomes admit, whatever its other conditions.
    pub(super) fn named(book: &Scorebook, filter: &Filter) -> Result<Self, SelectError> {
        let named = |listed: &[String], attribute| -> Vec<String> {
            let stated = filter.conditions.iter().filter_map(|condition| condition.name_of(attribute));
            listed.iter().cloned().chain(stated.map(String::from)).collect()
        };
        let places = |names: Names, texts: &[String]| -> Result<HashSet<usize>, SelectError> {
            let found = names.select(book, texts)?;
            Ok(found.iter().flat_map(|named| named.places.iter().copied()).collect())
        };
        let mut selection = Self::all(book);
        selection.filter = filter.clone();
        let candidates = named(&filter.candidates, Attribute::Candidate);
        if !candidates.is_empty() {
            selection.candidates = Some(places(Names::of_candidates(book), &candidates)?);
        }
        let environments = named(&filter.environments, Attribute::Environment);
        if !environments.is_empty() {
            selection.environments = Some(places(Names::of_environments(book)?, &environments)?);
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

    /// Those of them that also meet the conditions.
    pub(super) fn only(self, chosen: Chosen) -> Self {
        Self { chosen: Some(chosen.into()), ..self }
    }

    /// Every entry of the board.
    pub fn all(book: &Scorebook) -> Self {
        Self {
            book: book.clone(),
            filter: Filter::default(),
            candidates: None,
            environments: None,
            attempts: None,
            chosen: None,
        }
    }

    /// The board.
    pub fn book(&self) -> &Scorebook {
        &self.book
    }

    /// The same entries of a board that keeps its Scorecards, as [`Room::scorebook_kept`] does. It reads them.
    ///
    /// [`Room::scorebook_kept`]: crate::Room::scorebook_kept
    pub fn kept(mut self) -> Result<Self, Error> {
        self.book.keep()?;
        Ok(self)
    }

    /// Frees the Scorecards that its board keeps. They are then read again as they are needed.
    pub(crate) fn let_go(&mut self) {
        self.book.let_go();
    }

    pub(super) fn filter(&self) -> &Filter {
        &self.filter
    }

    /// Visits the entries, as [`Scorebook::for_each_cell`] does.
    pub fn for_each_cell<E: From<Error>>(
        &self,
        mut visit: impl FnMut(Cell<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.for_each_scorecard(|batch| batch.cells().try_for_each(&mut visit))
    }

    /// The same with one batch for each Scorecard. All come from one snapshot, however slow the visitor is.
    pub fn for_each_scorecard<E: From<Error>>(
        &self,
        mut visit: impl FnMut(Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        self.book.each_batch(self.tiles(), |batch| visit(self.narrow(batch)))
    }

    /// The entries in the same order, in batches of about `size`. Each Scorecard is read as its turn comes.
    pub fn batches(&self, size: usize) -> impl Iterator<Item = Result<Batch, Error>> + Send + Sync + use<> {
        let this = self.clone();
        let whole = self.tiles().into_iter().map(move |tile| this.batch(tile));
        whole.map_ok(move |batch: Batch| batch.split(size)).flatten_ok()
    }

    /// Works on such batches on all cores, and visits the results in order. It suits work that reads Attempts.
    pub fn map_batches<T: Send, W: Send, E: From<Error> + From<W>>(
        &self,
        size: usize,
        work: impl Fn(Batch) -> Result<T, W> + Sync,
        visit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        parallel::in_order(self.batches(size), work, visit)
    }

    /// The same with one batch for each Scorecard, which are read on all cores too. It suits work on cells alone.
    pub fn map_scorecards<T: Send, W: Send + From<Error>, E: From<Error> + From<W>>(
        &self,
        work: impl Fn(Batch) -> Result<T, W> + Sync,
        visit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        parallel::in_order(self.tiles().into_iter().map(Ok), |tile| work(self.batch(tile)?), visit)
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

    /// Reads the entries that one Scorecard has of it.
    pub(super) fn batch(&self, tile: usize) -> Result<Batch, Error> {
        Ok(self.narrow(self.book.batch(tile)?))
    }

    pub(super) fn tiles(&self) -> Vec<usize> {
        let mut tiles =
            self.book.tiles_of(|row| self.candidates.as_ref().is_none_or(|rows| rows.contains(&row)));
        tiles.retain(|&tile| self.chosen.as_ref().is_none_or(|chosen| !chosen[tile].is_empty()));
        tiles
    }

    /// Leaves the entries of a batch of the board that are admitted.
    pub(super) fn narrow(&self, mut batch: Batch) -> Batch {
        match &self.chosen {
            Some(chosen) => {
                let places = &chosen[batch.tile()];
                batch.retain(|place, _| places.binary_search(&place).is_ok());
            }
            None if self.filter.is_empty() => {}
            None => batch.retain(|_, cell| self.admits(&cell)),
        }
        batch
    }

    fn admits(&self, cell: &Cell<'_>) -> bool {
        let is_named = |ids: &HashSet<AttemptId>| cell.attempt.is_some_and(|scored| ids.contains(&scored.id));
        self.candidates.as_ref().is_none_or(|places| places.contains(&cell.candidate_index))
            && self.environments.as_ref().is_none_or(|places| places.contains(&cell.environment_index))
            && self.attempts.as_ref().is_none_or(is_named)
            && self.filter.admits_outcome(cell)
    }
}
