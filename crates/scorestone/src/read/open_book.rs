//! Opening a board at its list, and reading its tiles one at a time.

use std::sync::Arc;

use super::payload::{ByteCap, check_reference};
use super::reader::{agree, complete};
use super::tile::{Board, TileEntries};
use super::{RecordReader, Verified};
use crate::record::{Review, Tiling};
use crate::store::{Class, IdKind, Keyed, MatrixHeader, MatrixKind, ScorecardRows};
use crate::summary::{EnvironmentCheck, Reviewed};
use crate::{ContentId, Damage, Error, Field, Limit, Name, Reference, Result, Room, projection};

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
                (Tiling::of_one(id, &card), Some(Arc::new(card.into())), 0)
            }
            MatrixKind::Review | MatrixKind::ReviewedTile => return Ok(None),
        };
        Ok(Some(OpenBook {
            id,
            scorecards: list.scorecards().collect(),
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
        agree(list.scorecards().eq(tiles), Field::Tiles)?;
        Ok(list)
    }
}

/// A read of a board's tiles, in the order of its list.
pub(crate) struct OpenBook {
    pub(crate) id: ContentId,
    pub(crate) list: Tiling,
    /// The Scorecards that were certified, which are those of the tiles unless the board is reviewed.
    pub(crate) scorecards: Vec<ContentId>,
    pub(crate) reviewed: Option<Reviewed>,
    pub(super) pages: Vec<ContentId>,
    /// The Scorecard that stands in for a book, until it is visited.
    pub(super) lone: Option<Arc<TileEntries>>,
    pub(super) next: usize,
    pub(super) budget: u64,
    pub(super) environments: EnvironmentCheck,
}

impl OpenBook {
    pub(super) fn board(&self) -> Board {
        if self.reviewed.is_some() { Board::Reviewed } else { Board::Certified }
    }

    pub(crate) fn next<R: ScorecardRows + ?Sized>(
        &mut self,
        reader: &RecordReader<'_, R>,
    ) -> Result<Option<Arc<TileEntries>>> {
        let Some(tile) = self.list.tiles.get(self.next) else { return Ok(None) };
        let entries = match self.lone.take() {
            Some(entries) => entries,
            None => reader.tile_within(tile, self.board(), self.budget)?,
        };
        self.pass(&entries).map(|()| Some(entries))
    }

    /// Counts these as the entries of the next tile.
    pub(super) fn pass(&mut self, entries: &TileEntries) -> Result<()> {
        let tile = self.list.tiles.get(self.next).ok_or(Damage::Invalid(Field::Tiles))?;
        self.next += 1;
        self.budget = self.budget.checked_sub(entries.size).ok_or(Error::Over(Limit::TotalBytes))?;
        self.environments.fit(&self.list, tile, entries)
    }
}
