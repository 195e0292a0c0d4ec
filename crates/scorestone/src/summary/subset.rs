//! The summary of some of a board's entries, in the making.

use std::collections::BTreeMap;

use super::candidate::CandidateSum;
use super::grading::Grading;
use super::{Changed, Sliced, Summary, Summing};
use crate::{Cell, Digest};

/// The candidates that have an entry in each environment of a board.
pub(crate) struct Occupancy(Vec<Vec<u32>>);

impl Occupancy {
    pub(crate) fn new(board: &Summary) -> Self {
        Self(vec![Vec::new(); board.environments as usize])
    }

    pub(crate) fn add(&mut self, cell: &Cell<'_>) {
        if cell.repetition == 0 {
            self.0[cell.environment_index].push(cell.candidate_index as u32);
        }
    }
}

#[derive(Default)]
pub(crate) struct SubsetSum {
    rows: BTreeMap<usize, CandidateSum>,
    columns: BTreeMap<usize, Column>,
    grading: Grading,
    repetitions: u64,
    pairs: u64,
}

#[derive(Default)]
struct Column {
    digest: Option<Digest>,
    /// Its name, once that has stood for a second definition.
    changed: Option<Box<str>>,
}

impl SubsetSum {
    /// Adds all that the subset has of one pair.
    pub(crate) fn add(&mut self, pair: &[Cell<'_>]) {
        let Some(first) = pair.first() else { return };
        self.pairs += 1;
        self.repetitions = self.repetitions.max(pair.len() as u64);
        let attempts = pair.iter().map(|cell| cell.attempt);
        self.rows.entry(first.candidate_index).or_default().add(attempts, &mut self.grading);
        let column = self.columns.entry(first.environment_index).or_default();
        for digest in pair.iter().filter_map(|cell| cell.definition.digest) {
            if *column.digest.get_or_insert(digest) != digest {
                column.changed.get_or_insert_with(|| first.environment.into());
            }
        }
    }

    /// The places on the board of its candidates, in order.
    pub(crate) fn rows(&self) -> Vec<usize> {
        self.rows.keys().copied().collect()
    }

    /// Those of its environments.
    pub(crate) fn columns(&self) -> Vec<usize> {
        self.columns.keys().copied().collect()
    }

    pub(crate) fn finish(self, board: &Summary, occupancy: &Occupancy, conditions: Vec<String>) -> Summary {
        let Self { rows, columns, grading, repetitions, pairs } = self;
        let occupants = columns.keys().flat_map(|&column| &occupancy.0[column]);
        let pairs_outside =
            occupants.filter(|&&row| rows.contains_key(&(row as usize))).count() as u64 - pairs;
        let mut changed = Changed::default();
        columns.values().filter_map(|column| column.changed.as_deref()).for_each(|name| changed.add(name));

        let by_index: BTreeMap<usize, _> = board.candidates.iter().map(|row| (row.index, row)).collect();
        let named = |(index, sum)| ((by_index[&index].name.clone(), by_index[&index].digest), sum);
        let summing = Summing::of_rows(rows.into_iter().map(named), grading, columns.len(), repetitions);
        let summary = summing.finish(board.id, board.scorecards.clone(), changed);

        let earlier = board.slice.as_ref();
        let slice = Sliced {
            conditions: earlier
                .into_iter()
                .flat_map(|slice| slice.conditions.clone())
                .chain(conditions)
                .collect(),
            attempts: summary.attempts(),
            attempts_on_board: earlier.map_or(board.attempts(), |slice| slice.attempts_on_board),
            environments_on_board: earlier.map_or(board.environments, |slice| slice.environments_on_board),
            pairs_outside,
        };
        Summary {
            name: board.name.clone(),
            // Faults alone show no direction.
            lower_is_better: board.lower_is_better,
            pending: board.pending,
            review: board.review,
            slice: Some(slice),
            ..summary
        }
    }
}
