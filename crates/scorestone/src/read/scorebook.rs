//! Reading a Scorebook: its list, and then each Scorecard in turn.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::payload::{ByteCap, check_reference};
use super::reader::{Access, agree, complete};
use super::slice::{Chosen, Slice};
use super::{RecordReader, Verified};
use crate::record::{Candidate, Logged, Review, Scorecard, Tile, Tiling, called, labels};
use crate::store::{Class, IdKind, Keyed, MatrixHeader, MatrixKind, Prefix, ScorecardRows};
use crate::summary::{EnvironmentCheck, Reviewed, Summary, Summing};
use crate::{ContentId, Damage, Error, Field, Limit, Name, Reference, Result, Room, projection};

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
    pub(super) cards: Option<Cards>,
}

pub(super) type Cards = HashMap<ContentId, Arc<Verified<Scorecard>>>;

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

    /// How many Scorecards its list has.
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
        mut cards: Option<Cards>,
    ) -> Result<Option<Self>> {
        room.with_scorecards(&access, |reader| {
            let Some((version, name)) = reader.resolve(reference)? else { return Ok(None) };
            let Some(mut book) = reader.open_as_shown(room, version)? else {
                return if name.is_some() { Err(Damage::RecordMissing.into()) } else { Ok(None) };
            };
            let mut summing = Summing::new(&book.list.candidates, book.list.environments);
            let mut qualified = false;
            while let Some((tile, card)) = book.next_among(&reader, cards.as_mut())? {
                qualified = card.qualified;
                summing.add(&card, tile.candidates.start, reader.caps)?;
            }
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

impl<R: ScorecardRows + ?Sized> RecordReader<'_, R> {
    /// The id that `reference` stands for, with the experiment's name if it went by one.
    pub(crate) fn resolve(&self, reference: &Reference) -> Result<Option<(ContentId, Option<Name>)>> {
        let prefix = match reference {
            Reference::Id(prefix) => Some(*prefix),
            Reference::Version { name, back } => match self.rows.version(name, *back)? {
                Some(version) => return Ok(Some((version.id, Some(name.clone())))),
                None => name.as_str().parse().ok().filter(|_| *back == 0),
            },
        };
        let id = prefix.map(|prefix| complete(self.rows, IdKind::Matrix, prefix)).transpose()?.flatten();
        Ok(id.map(|id| (ContentId(id), None)))
    }

    /// Starts on the entries as they were certified: on a Scorebook, on that of a Review, or on a Scorecard as a
    /// book of one.
    pub(crate) fn open_book(&self, id: ContentId) -> Result<Option<OpenBook>> {
        let Some(header) = self.rows.matrix_header(id)? else { return Ok(None) };
        let budget = self.caps.get(Limit::TotalBytes);
        if header.row.kind != MatrixKind::Review {
            return self.open_certified(header, budget);
        }
        let review = self.review_under(header, self.cap_within(Limit::ListBytes, budget))?;
        self.open_beneath(&review, budget).map(Some)
    }

    /// The same, but on the reviewed board where there is one.
    pub(crate) fn open_board(&self, id: ContentId) -> Result<Option<OpenBook>> {
        let Some(header) = self.rows.matrix_header(id)? else { return Ok(None) };
        let budget = self.caps.get(Limit::TotalBytes);
        if header.row.kind != MatrixKind::Review {
            return self.open_certified(header, budget);
        }
        let review = self.review_under(header, self.cap_within(Limit::ListBytes, budget))?;
        let certified = self.open_beneath(&review, budget)?;
        let budget = certified.budget - self.check_log(&review.pages, certified.budget)?;
        let Review { scorebook, pages, board, effects, .. } = review.record;
        let reviewed = Some(Reviewed { scorebook, effects });
        Ok(Some(OpenBook { id, list: board, lone: None, budget, reviewed, pages, ..certified }))
    }

    /// The reviewed board, unless the Room is read raw.
    pub(super) fn open_as_shown(&self, room: &Room, id: ContentId) -> Result<Option<OpenBook>> {
        if room.is_raw() { self.open_book(id) } else { self.open_board(id) }
    }

    fn open_beneath(&self, review: &Verified<Review>, budget: u64) -> Result<OpenBook> {
        let foreign = Damage::ForeignChild(Field::Header);
        let header = self.rows.matrix_header(review.scorebook)?.ok_or(foreign)?;
        Ok(self.open_certified(header, budget - review.size)?.ok_or(foreign)?)
    }

    fn open_certified(&self, header: Keyed<MatrixHeader>, budget: u64) -> Result<Option<OpenBook>> {
        let id = header.row.id;
        let (list, lone, size) = match header.row.kind {
            MatrixKind::Scorebook => {
                let list = self.list_under(header, self.cap_within(Limit::ListBytes, budget))?;
                (list.record, None, list.size)
            }
            MatrixKind::Scorecard => {
                let card = self.scorecard_under(header, self.cap_within(Limit::Bytes, budget))?;
                self.caps.check(Limit::BookCandidates, card.candidates.len())?;
                (Tiling::of_one(id, &card), Some(card), 0)
            }
            MatrixKind::Review | MatrixKind::ReviewedTile => return Ok(None),
        };
        Ok(Some(OpenBook {
            id,
            scorecards: list.tiles.iter().map(|tile| tile.scorecard).collect(),
            list,
            reviewed: None,
            pages: Vec::new(),
            lone,
            next: 0,
            budget: budget - size,
            environments: EnvironmentCheck::default(),
        }))
    }

    /// The cap of `limit`, or what is left of the book's bytes if that is less.
    pub(super) fn cap_within(&self, limit: Limit, budget: u64) -> ByteCap {
        let own = self.byte_cap(limit);
        if own.bytes <= budget { own } else { ByteCap { limit: Limit::TotalBytes, bytes: budget } }
    }

    pub(crate) fn list_under(&self, header: Keyed<MatrixHeader>, cap: ByteCap) -> Result<Verified<Tiling>> {
        let Keyed { key, row: header } = header;
        let tiles = self.rows.tiles(key, self.caps.prefix(Limit::Scorecards))?;
        self.caps.check(Limit::Scorecards, tiles.len())?;
        check_reference(header.id, header.codec)?;
        let list: Verified<Tiling> = self.record(Class::Record, header.id, cap)?;
        agree(header == projection::scorebook(&list, header.id), Field::Header)?;
        let listed = list.tiles.iter().map(|tile| tile.scorecard);
        agree(listed.eq(tiles), Field::Tiles)?;
        Ok(list)
    }

    /// Reads a Scorecard that a Scorebook names.
    pub(crate) fn tile(&self, tile: &Tile, budget: u64) -> Result<Verified<Scorecard>> {
        let header = self.rows.matrix_header(tile.scorecard)?.ok_or(Damage::ForeignChild(Field::Tiles))?;
        self.scorecard_under(header, self.cap_within(Limit::Bytes, budget))
    }
}

/// A read of a Scorebook's Scorecards, in the order of its list.
pub(crate) struct OpenBook {
    pub(crate) id: ContentId,
    pub(crate) list: Tiling,
    /// The Scorecards that were certified, which are the tiles unless the board is reviewed.
    pub(crate) scorecards: Vec<ContentId>,
    pub(crate) reviewed: Option<Reviewed>,
    pages: Vec<ContentId>,
    /// The Scorecard that stands in for a book, until it is visited.
    lone: Option<Verified<Scorecard>>,
    next: usize,
    budget: u64,
    environments: EnvironmentCheck,
}

impl OpenBook {
    pub(crate) fn next<R: ScorecardRows + ?Sized>(
        &mut self,
        reader: &RecordReader<'_, R>,
    ) -> Result<Option<(Tile, Verified<Scorecard>)>> {
        let Some(tile) = self.list.tiles.get(self.next).cloned() else { return Ok(None) };
        let card = match self.lone.take() {
            Some(card) => card,
            None if self.reviewed.is_some() => reader.board_tile(&tile, self.budget)?,
            None => reader.tile(&tile, self.budget)?,
        };
        self.next += 1;
        self.budget -= card.size;
        self.environments.fit(&self.list, &tile, &card)?;
        Ok(Some((tile, card)))
    }

    /// The same, from among the `kept` ones if it is there. Otherwise it joins them.
    fn next_among<R: ScorecardRows + ?Sized>(
        &mut self,
        reader: &RecordReader<'_, R>,
        kept: Option<&mut Cards>,
    ) -> Result<Option<(Tile, Arc<Verified<Scorecard>>)>> {
        let Some(tile) = self.list.tiles.get(self.next).cloned() else { return Ok(None) };
        if let Some(card) = kept.as_ref().and_then(|kept| kept.get(&tile.scorecard)) {
            self.next += 1;
            self.budget = self.budget.checked_sub(card.size).ok_or(Error::Over(Limit::TotalBytes))?;
            self.environments.fit(&self.list, &tile, card)?;
            return Ok(Some((tile, card.clone())));
        }
        let Some((tile, mut card)) = self.next(reader)? else { return Ok(None) };
        let Some(kept) = kept else { return Ok(Some((tile, card.into()))) };
        card.record.shrink_to_fit();
        let card = kept.entry(tile.scorecard).or_insert(card.into()).clone();
        Ok(Some((tile, card)))
    }
}
