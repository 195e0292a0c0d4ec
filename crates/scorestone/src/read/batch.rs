//! A Scorebook's entries, one Scorecard in memory at a time.

use std::ops::Range;
use std::sync::Arc;

use super::slice::Slice;
use super::tile::TileEntries;
use super::{RecordReader, Scorebook};
use crate::record::{Entry, Scorecard};
use crate::store::ScorecardRows;
use crate::{AttemptId, Cell, Damage, Error, Result};

/// Some entries of one verified Scorecard, in its order.
#[derive(Clone, Debug)]
pub struct Batch {
    card: Arc<TileEntries>,
    /// The Scorecard's place in the board's list.
    tile: usize,
    first_row: usize,
    first_column: usize,
    labels: Arc<[String]>,
    slice: Option<Arc<Slice>>,
    members: Vec<Member>,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    place: u32,
    /// A slice counts its own entries of a pair.
    repetition: u32,
}

impl Batch {
    /// The entries.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell<'_>> + Clone {
        self.members.iter().map(|&member| self.cell(member))
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Batches of about `size` entries each. A pair's repetitions stay together.
    pub fn split(mut self, size: usize) -> Vec<Self> {
        let members = std::mem::take(&mut self.members);
        let mut parts: Vec<Self> = Vec::new();
        for pair in members.chunk_by(|&left, &right| self.entry(left).pair() == self.entry(right).pair()) {
            match parts.last_mut().filter(|part| part.len() + pair.len() <= size) {
                Some(part) => part.members.extend(pair),
                None => parts.push(Self { members: pair.into(), ..self.clone() }),
            }
        }
        parts
    }

    /// The entries' Attempts, in order.
    pub(crate) fn attempts(&self) -> Vec<AttemptId> {
        self.members.iter().filter_map(|&member| Some(self.entry(member).scored()?.id)).collect()
    }

    pub(crate) fn tile(&self) -> usize {
        self.tile
    }

    /// Where each entry is in its Scorecard.
    pub(crate) fn places(&self) -> impl Iterator<Item = u32> {
        self.members.iter().map(|member| member.place)
    }

    /// Keeps the entries that `is_kept` says so of, given each one's place in its Scorecard.
    pub(crate) fn retain(&mut self, mut is_kept: impl FnMut(u32, Cell<'_>) -> bool) {
        let mut members = std::mem::take(&mut self.members);
        members.retain(|&member| is_kept(member.place, self.cell(member)));
        self.members = members;
    }

    fn entry(&self, member: Member) -> &Entry {
        &self.card.entries[member.place as usize]
    }

    #[inline]
    fn cell(&self, member: Member) -> Cell<'_> {
        let entry = self.entry(member);
        let row = self.first_row + entry.candidate as usize;
        let column = self.first_column + entry.environment as usize;
        let (candidate_index, environment_index) =
            self.slice.as_ref().map_or((row, column), |slice| slice.place(row, column));
        let column = &self.card.environments[entry.environment as usize];
        Cell {
            candidate: &self.labels[candidate_index],
            candidate_index,
            environment: &column.name,
            qualified: self.card.qualified,
            definition: &column.definitions[entry.definition as usize],
            environment_index,
            repetition: member.repetition,
            attempt: entry.scored(),
        }
    }
}

impl Scorebook {
    /// Visits every entry. The Scorecards are read and verified again, under the same limits and on one
    /// snapshot. A pair's repetitions come together and in order; with this library's tiling, so do a
    /// candidate's environments.
    pub fn for_each_cell<E: From<Error>>(
        &self,
        visit: impl FnMut(Cell<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.cells_of(|_| true, visit)
    }

    /// The same, for the Scorecards that hold a `wanted` candidate.
    pub(crate) fn cells_of<E: From<Error>>(
        &self,
        wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(Cell<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.each_batch(self.tiles_of(wanted), |batch| batch.cells().try_for_each(&mut visit))
    }

    /// The places in the list of the Scorecards that hold a `wanted` candidate, in the order of the entries.
    pub(crate) fn tiles_of(&self, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let all = &self.list.tiles;
        let has_entries =
            |tile: &usize| self.slice.as_ref().is_none_or(|slice| !slice.chosen[*tile].is_empty());
        let mut tiles: Vec<usize> =
            (0..all.len()).filter(has_entries).filter(|&tile| self.rows_of(tile).any(&wanted)).collect();
        tiles.sort_by_key(|&tile| (all[tile].candidates.start, all[tile].environments.start));
        tiles
    }

    /// Which of the [`candidates`](Self::candidates) the Scorecard at this place in the list holds.
    pub(super) fn rows_of(&self, tile: usize) -> Range<usize> {
        let rows = &self.list.tiles[tile].candidates;
        self.slice.as_ref().map_or(rows.clone(), |slice| slice.rows_within(rows))
    }

    /// Visits these Scorecards on one snapshot.
    pub(crate) fn each_batch<E: From<Error>>(
        &self,
        tiles: Vec<usize>,
        mut visit: impl FnMut(Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        let ids: Vec<_> = tiles.iter().flat_map(|&tile| self.list.tiles[tile].scorecards()).collect();
        let visited = self.room.with_scorecards(&self.access, |reader| {
            let visited = reader.reading_scorecards_ahead(&ids, |reader| {
                for tile in tiles {
                    let visited = visit(self.batch_from(reader, tile)?);
                    if visited.is_err() {
                        return Ok(visited);
                    }
                }
                Ok(Ok(()))
            });
            visited.map(Some)
        })?;
        visited.ok_or(Error::from(Damage::RecordMissing))?
    }

    /// Reads one Scorecard, on a snapshot of its own.
    pub(crate) fn batch(&self, tile: usize) -> Result<Batch> {
        self.room.check_interrupt()?;
        let batch =
            self.room.with_scorecards(&self.access, |reader| self.batch_from(&reader, tile).map(Some));
        batch?.ok_or(Damage::RecordMissing.into())
    }

    fn batch_from(&self, reader: &RecordReader<'_, dyn ScorecardRows + '_>, tile: usize) -> Result<Batch> {
        let listed = &self.list.tiles[tile];
        let card = match self.cards.as_ref().and_then(|cards| cards.tiles.get(&listed.layers)) {
            Some(kept) => kept.clone(),
            None => reader.board_tile(listed)?,
        };
        let members = match &self.slice {
            Some(slice) => renumbered(&card, &slice.chosen[tile]),
            None => {
                let entries = (0..).zip(&card.entries);
                entries.map(|(place, entry)| Member { place, repetition: entry.repetition }).collect()
            }
        };
        Ok(Batch {
            card,
            tile,
            first_row: listed.candidates.start,
            first_column: listed.environments.start,
            labels: self.labels.clone(),
            slice: self.slice.clone(),
            members,
        })
    }
}

fn renumbered(card: &Scorecard, places: &[u32]) -> Vec<Member> {
    let pair = |place: &u32| card.entries[*place as usize].pair();
    let pairs = places.chunk_by(|left, right| pair(left) == pair(right));
    pairs.flat_map(|pair| (0..).zip(pair).map(|(repetition, &place)| Member { place, repetition })).collect()
}
