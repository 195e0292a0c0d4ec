//! A board of only some entries.

use super::{Filter, SelectError, Selection};
use crate::read::Batch;
use crate::summary::{Occupancy, SubsetSum};
use crate::{Cell, Error, Scorebook};

impl Scorebook {
    /// The book of only the entries that `filter` admits. Its summary, and every view of it, is that of a board
    /// that has no others. A filter that admits none is refused.
    pub fn slice(&self, filter: &Filter) -> Result<Self, SelectError> {
        Selection::new(self, filter)?.slice()
    }
}

impl Selection {
    /// The book of only these entries, as [`Scorebook::slice`] makes it.
    pub fn slice(&self) -> Result<Scorebook, SelectError> {
        let (book, filter) = (self.book(), self.filter());
        if filter.is_empty() {
            return Ok(book.clone());
        }
        let mut occupancy = Occupancy::new(book.summary());
        let mut sum = SubsetSum::default();
        let mut chosen = vec![Vec::new(); book.tile_count()];
        Selection::all(book).map_scorecards(Ok::<Batch, Error>, |whole| {
            whole.cells().for_each(|cell| occupancy.add(&cell));
            let batch = self.narrow(whole);
            Vec::from_iter(batch.cells()).chunk_by(Cell::is_of_pair).for_each(|pair| sum.add(pair));
            chosen[batch.tile()] = batch.places().collect();
            Ok::<_, Error>(())
        })?;
        let rows = sum.rows();
        let columns = sum.columns();
        if rows.is_empty() {
            return Err(SelectError::Empty(filter.in_words()));
        }
        let summary = sum.finish(book.summary(), &occupancy, filter.in_words());
        Ok(book.narrowed(chosen, &rows, &columns, summary))
    }
}
