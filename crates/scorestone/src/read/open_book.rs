//! Going through a board: its list, and then its tiles in order.

use std::cell::Cell;
use std::sync::Arc;

use super::payload::{ByteCap, check_reference};
use super::reader::{agree, complete};
use super::tile::{Board, FetchedTile, Kept, TileEntries};
use super::{RecordReader, Verified};
use crate::record::{Review, Scorecard, Tile, Tiling};
use crate::store::{Class, IdKind, Keyed, MatrixHeader, MatrixKind, ScorecardRows};
use crate::summary::{EnvironmentCheck, Reviewed};
use crate::{ContentId, Damage, Error, Field, Limit, Name, Reference, Result, Room, parallel, projection};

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
                (Tiling::of_one(id, &card), Some(card.into()), 0)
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
    lone: Option<TileEntries>,
    next: usize,
    budget: u64,
    pub(super) environments: EnvironmentCheck,
}

enum Arrived {
    Kept(Arc<TileEntries>),
    Fetched(FetchedTile),
}

impl OpenBook {
    fn board(&self) -> Board {
        if self.reviewed.is_some() { Board::Reviewed } else { Board::Certified }
    }

    pub(crate) fn next<R: ScorecardRows + ?Sized>(
        &mut self,
        reader: &RecordReader<'_, R>,
    ) -> Result<Option<TileEntries>> {
        let Some(tile) = self.list.tiles.get(self.next) else { return Ok(None) };
        let entries = match self.lone.take() {
            Some(entries) => entries,
            None => reader.fetch_tile(tile, self.board(), self.budget)?.check(reader.caps)?,
        };
        self.pass(&entries).map(|()| Some(entries))
    }

    /// Counts these as the entries of the next tile.
    fn pass(&mut self, entries: &TileEntries) -> Result<()> {
        let tile = self.list.tiles.get(self.next).ok_or(Damage::Invalid(Field::Tiles))?;
        self.next += 1;
        self.budget = self.budget.checked_sub(entries.size).ok_or(Error::Over(Limit::TotalBytes))?;
        self.environments.fit(&self.list, tile, entries)
    }

    /// Visits the entries of all its tiles.
    pub(crate) fn each<R: ScorecardRows + ?Sized>(
        &mut self,
        reader: &RecordReader<'_, R>,
        visit: impl FnMut(&Tile, &Scorecard) -> Result<()>,
    ) -> Result<()> {
        self.each_keeping(reader, None, visit)
    }

    pub(super) fn each_keeping<R: ScorecardRows + ?Sized>(
        &mut self,
        reader: &RecordReader<'_, R>,
        kept: Option<&mut Kept>,
        visit: impl FnMut(&Tile, &Scorecard) -> Result<()>,
    ) -> Result<()> {
        let is_unread = |tile: &&Tile| kept.as_ref().is_none_or(|kept| !kept.contains_key(&tile.layers));
        let unread: Vec<ContentId> =
            self.list.tiles.iter().filter(is_unread).flat_map(Tile::scorecards).collect();
        reader.reading_scorecards_ahead(&unread, |reader| self.visit_tiles(reader, kept, visit))
    }

    /// This thread reads the store while others check what it has read. A tile that is among the `kept` ones is not
    /// read again, and any other joins them.
    fn visit_tiles(
        &mut self,
        reader: &RecordReader<'_, dyn ScorecardRows + '_>,
        mut kept: Option<&mut Kept>,
        mut visit: impl FnMut(&Tile, &Scorecard) -> Result<()>,
    ) -> Result<()> {
        let (board, caps, tiles) = (self.board(), reader.caps, self.list.tiles.clone());
        let at_hand: Vec<_> = (tiles.iter())
            .map(|tile| self.lone.take().map(Arc::new).or_else(|| kept.as_ref()?.get(&tile.layers).cloned()))
            .collect();
        let is_worth_threads = at_hand.iter().filter(|entries| entries.is_none()).count() > 1;
        let budget = Cell::new(self.budget);
        let mut arrivals = tiles.iter().zip(at_hand).map(|(tile, at_hand)| match at_hand {
            Some(entries) => Ok(Arrived::Kept(entries)),
            None => reader.fetch_tile(tile, board, budget.get()).map(Arrived::Fetched),
        });
        let check = |arrived| match arrived {
            Arrived::Kept(entries) => Ok(entries),
            Arrived::Fetched(fetched) => fetched.check(caps).map(Arc::new),
        };
        let mut take = |mut entries: Arc<TileEntries>| {
            self.pass(&entries)?;
            budget.set(self.budget);
            let tile = &tiles[self.next - 1];
            visit(tile, &entries)?;
            if let Some(kept) = &mut kept {
                // An allocator keeps freed memory for the thread that had it, so what stays must be this thread's.
                Arc::get_mut(&mut entries).into_iter().for_each(|new| new.card.move_to_fit());
                kept.insert(tile.layers.clone(), entries);
            }
            Ok(())
        };
        // Tiles are fetched before the sizes of earlier ones are known, so the last of the budget is spent one by one.
        let most_in_hand = (parallel::FEW + 1) as u64 * caps.get(Limit::Bytes);
        let is_far_from_end = || is_worth_threads && budget.get() >= most_in_hand;
        let ahead = std::iter::from_fn(|| is_far_from_end().then(|| arrivals.next())?);
        parallel::few_in_order(ahead.fuse(), check, &mut take)?;
        arrivals.try_for_each(|arrived| take(check(arrived?)?))
    }
}
