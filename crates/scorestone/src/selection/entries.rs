//! The entries of one board that a filter admits.

use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;

use super::ids::sorted_attempts;
use super::key::Attribute;
use super::sieve::{Sieve, Sifted};
use super::values::{ATTEMPTS_AT_ONCE, Unanswered, check_known};
use super::{Condition, Describer, Filter, Key, Names, SelectError, Sought, absent_attempt, find_id};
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
    /// Refuses a name, an id or a key that the board lacks, since no entries would look like an answer. It also
    /// refuses where withheld evidence leaves open whether an entry belongs.
    pub fn new(book: &Scorebook, filter: &Filter) -> Result<Self, SelectError> {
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
        let is_a_name = |condition: &Condition| {
            condition.name_of(Attribute::Candidate).or(condition.name_of(Attribute::Environment)).is_some()
        };
        let sieve = Sieve::new(filter.conditions.iter().filter(|condition| !is_a_name(condition)));
        if sieve.keys().len() > 0 {
            selection.chosen = Some(selection.sift(&sieve)?.into());
        }
        Ok(selection)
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
        let whole = self.tiles().into_iter().map(move |tile| Ok(this.narrow(this.book.batch(tile)?)));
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
        parallel::in_order(
            self.tiles().into_iter().map(Ok),
            |tile| work(self.narrow(self.book.batch(tile)?)),
            visit,
        )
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

    fn tiles(&self) -> Vec<usize> {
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

    /// Works on batches in the way that suits these keys.
    pub(super) fn map_for<'k, T: Send>(
        &self,
        mut keys: impl Iterator<Item = &'k Key>,
        work: impl Fn(Batch) -> Result<T, SelectError> + Sync,
        visit: impl FnMut(T) -> Result<(), SelectError>,
    ) -> Result<(), SelectError> {
        if keys.all(Key::is_in_scorecards) {
            self.map_scorecards(work, visit)
        } else {
            self.map_batches(ATTEMPTS_AT_ONCE, work, visit)
        }
    }

    fn sift(&self, sieve: &Sieve<'_>) -> Result<Chosen, SelectError> {
        let describer = Describer::new(&self.book)?;
        let mut chosen = vec![Vec::new(); self.book.tile_count()];
        let mut is_seen = vec![false; sieve.keys().len()];
        let mut unanswered = Unanswered::default();
        let add = |sifted: Sifted| {
            chosen[sifted.tile].extend(sifted.places);
            is_seen.iter_mut().zip(sifted.is_seen).for_each(|(all, here)| *all |= here);
            unanswered.merge(sifted.unanswered);
            Ok(())
        };
        self.map_for(sieve.keys(), |batch| sieve.sift(&batch, &describer), add)?;
        unanswered.check()?;
        for (key, _) in sieve.keys().zip(is_seen).filter(|(_, is_seen)| !is_seen) {
            check_known(&self.book, &describer, key)?;
        }
        Ok(chosen)
    }
}
