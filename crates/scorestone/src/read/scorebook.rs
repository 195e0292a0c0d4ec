//! A Scorebook that has been read.

use std::ops::Range;
use std::sync::Arc;

use super::open_book::OpenBook;
use super::reader::Access;
use super::slice::{Chosen, Slice};
use super::tile::Kept;
use crate::record::{Candidate, Logged, Tiling, called, labels};
use crate::store::Prefix;
use crate::summary::{Summary, Summing};
use crate::{ContentId, Damage, Reference, Result, Room};

/// Pending Attempts are counted no further than this.
const MOST_PENDING: u64 = 1 << 22;

/// An experiment's matrix, all of which has been read and verified. It keeps the summary and not the cells.
#[derive(Clone, Debug)]
pub struct Scorebook {
    pub(super) room: Room,
    pub(super) access: Access,
    /// What an experiment's log would have for it: its own id, or that of its Review if it was read raw.
    pub(super) version: ContentId,
    pub(super) list: Tiling,
    /// The payloads of its Review's log.
    pages: Vec<ContentId>,
    pub(super) labels: Arc<[String]>,
    pub(super) slice: Option<Arc<Slice>>,
    qualified: bool,
    summary: Summary,
    /// Its Scorecards and perhaps others, if they are kept.
    pub(super) cards: Option<Kept>,
}

impl Scorebook {
    /// The id, which pins everything beneath it.
    pub fn id(&self) -> ContentId {
        self.summary.id
    }

    /// The leaderboard. It equals that of one Scorecard of all the entries, whatever the tiling.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The candidates, by name and then digest.
    pub fn candidates(&self) -> &[Candidate] {
        self.slice.as_ref().map_or(&self.list.candidates, |slice| &slice.candidates)
    }

    /// What views call each of the [`candidates`](Self::candidates). Namesakes are told apart by digest.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Where among them is the one that has `text` as its label, or else all that have it as their name.
    pub fn candidates_called(&self, text: &str) -> Range<usize> {
        // A slice keeps the labels of the whole board.
        let rows = called(&self.list.candidates, text);
        self.slice.as_ref().map_or(rows.clone(), |slice| slice.rows_within(&rows))
    }

    /// Its Review's Assessments in order, retracted ones included. They are read and verified under the same
    /// limits. There are none for a board as it was certified.
    pub fn assessments(&self) -> Result<Vec<Logged>> {
        let log = self.room.with_scorecards(&self.access, |reader| reader.log(&self.pages).map(Some))?;
        log.ok_or(Damage::RecordMissing.into())
    }

    /// Whether its environments' names start with their benchmark's.
    pub(crate) fn is_qualified(&self) -> bool {
        self.qualified
    }

    /// Whether `other` has the same log, which takes no read to tell.
    pub(crate) fn has_log_of(&self, other: &Self) -> bool {
        self.pages == other.pages
    }

    /// The Room that it was read from.
    pub fn room(&self) -> &Room {
        &self.room
    }

    /// The same book, whose Room reports to `watcher`.
    pub fn watched(&self, watcher: Arc<dyn crate::Watcher>) -> Self {
        Self { room: self.room.watched(watcher), ..self.clone() }
    }

    /// How many tiles its list has.
    pub(crate) fn tile_count(&self) -> usize {
        self.list.tiles.len()
    }

    /// The book of only the `chosen` entries, which have these of its candidates and environments.
    pub(crate) fn narrowed(
        &self,
        chosen: Chosen,
        rows: &[usize],
        columns: &[usize],
        summary: Summary,
    ) -> Self {
        let on_board = |places: &[usize], own: fn(&Slice) -> &[usize]| match &self.slice {
            Some(slice) => places.iter().map(|&place| own(slice)[place]).collect(),
            None => places.to_vec(),
        };
        let slice = Slice {
            chosen,
            rows: on_board(rows, |slice| &slice.rows),
            columns: on_board(columns, |slice| &slice.columns),
            candidates: rows.iter().map(|&row| self.candidates()[row].clone()).collect(),
        };
        let labels = rows.iter().map(|&row| self.labels[row].clone()).collect();
        Self { slice: Some(slice.into()), labels, summary, ..self.clone() }
    }

    pub(super) fn read(room: &Room, reference: &Reference, access: Access) -> Result<Option<Self>> {
        Self::read_keeping(room, reference, access, None)
    }

    /// With `cards`, it reads only the Scorecards that are not among them, and keeps them all.
    pub(super) fn read_keeping(
        room: &Room,
        reference: &Reference,
        access: Access,
        mut cards: Option<Kept>,
    ) -> Result<Option<Self>> {
        room.with_scorecards(&access, |reader| {
            let Some((version, name)) = reader.resolve(reference)? else { return Ok(None) };
            let Some(mut book) = reader.open_as_shown(room, version)? else {
                return if name.is_some() { Err(Damage::RecordMissing.into()) } else { Ok(None) };
            };
            let mut summing = Summing::new(&book.list.candidates, book.list.environments);
            let mut qualified = false;
            book.each_keeping(&reader, cards.as_mut(), |tile, card| {
                qualified = card.qualified;
                summing.add(card, tile.candidates.start, reader.caps)
            })?;
            let mut summary = summing.finish(book.id, book.scorecards, book.environments.finish());
            summary.review = book.reviewed;
            if let Some(name) = &name {
                summary.pending = reader.rows.count_pending(name, Prefix::one_past(MOST_PENDING))?;
            }
            summary.name = name;
            let OpenBook { list, pages, .. } = book;
            let labels = labels(&list.candidates).into();
            Ok(Some(Self {
                room: room.clone(),
                access,
                version,
                list,
                pages,
                labels,
                slice: None,
                qualified,
                summary,
                cards,
            }))
        })
    }
}
