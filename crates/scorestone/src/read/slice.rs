//! Which entries of a board a Scorebook stands for, where it is not all of them.

use crate::record::Candidate;

/// For each Scorecard of a board's list, the places of some of its entries, in order.
pub(crate) type Chosen = Vec<Vec<u32>>;

#[derive(Debug)]
pub(super) struct Slice {
    pub(super) chosen: Chosen,
    /// The places on the whole board of the candidates and the environments that have a chosen entry, in order.
    pub(super) rows: Vec<usize>,
    pub(super) columns: Vec<usize>,
    pub(super) candidates: Vec<Candidate>,
}

impl Slice {
    /// Where a chosen entry's candidate and environment are in the slice.
    pub(super) fn place(&self, row: usize, column: usize) -> (usize, usize) {
        (self.rows.partition_point(|&one| one < row), self.columns.partition_point(|&one| one < column))
    }

    /// The slice's own places of those of `rows` that it has.
    pub(super) fn rows_within(&self, rows: &std::ops::Range<usize>) -> std::ops::Range<usize> {
        self.place(rows.start, 0).0..self.place(rows.end, 0).0
    }
}
