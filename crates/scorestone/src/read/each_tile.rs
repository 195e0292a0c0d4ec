//! Going through all of a board's tiles: this thread reads the store, while others check what it has read.

use std::cell::RefCell;
use std::sync::Arc;

use super::RecordReader;
use super::open_book::OpenBook;
use super::payload::ByteCap;
use super::tile::{FetchedLayer, Kept, Stacking, TileEntries};
use crate::limits::Caps;
use crate::record::{Scorecard, Tile};
use crate::store::ScorecardRows;
use crate::{ContentId, Limit, Result, parallel};

/// Fewer Scorecards than this are checked before threads would have started.
const WORTH_THREADS: usize = 3;

/// The next piece of a board, where a layer is an `L` so far.
enum Piece<L> {
    KeptTile(Arc<TileEntries>),
    KeptLayer(Arc<TileEntries>),
    Layer(L),
}

impl<L> Piece<L> {
    fn advance<M>(self, step: impl FnOnce(L) -> Result<M>) -> Result<Piece<M>> {
        Ok(match self {
            Self::KeptTile(entries) => Piece::KeptTile(entries),
            Self::KeptLayer(entries) => Piece::KeptLayer(entries),
            Self::Layer(layer) => Piece::Layer(step(layer)?),
        })
    }
}

impl OpenBook {
    /// Visits the entries of all its tiles.
    pub(crate) fn each<R: ScorecardRows + ?Sized>(
        &mut self,
        reader: &RecordReader<'_, R>,
        visit: impl FnMut(&Tile, &Scorecard) -> Result<()>,
    ) -> Result<()> {
        self.each_keeping(reader, None, visit)
    }

    /// What is among the `kept` is not read again, and the rest joins them.
    pub(super) fn each_keeping<R: ScorecardRows + ?Sized>(
        &mut self,
        reader: &RecordReader<'_, R>,
        kept: Option<&mut Kept>,
        visit: impl FnMut(&Tile, &Scorecard) -> Result<()>,
    ) -> Result<()> {
        let pieces = self.pieces(kept.as_deref());
        let unread =
            pieces.iter().filter_map(|piece| if let Piece::Layer(id) = piece { Some(*id) } else { None });
        let unread: Vec<ContentId> = unread.collect();
        let (board, caps, cap) = (self.board(), reader.caps, reader.byte_cap(Limit::Bytes));
        let joining = RefCell::new(Joining { book: self, caps, kept, stack: Stacking::default(), visit });
        let mut pieces = pieces.into_iter();
        reader.reading_scorecards_ahead(&unread, |reader| {
            let fetch = |piece: Piece<ContentId>, cap| piece.advance(|id| reader.fetch_layer(id, board, cap));
            let check = |piece: Piece<FetchedLayer>| piece.advance(|layer| layer.check(caps));
            // A layer is fetched before the sizes of earlier ones are known, so the last of the budget is spent one by one.
            let may_run_ahead = || {
                unread.len() >= WORTH_THREADS
                    && joining.borrow().book.budget / cap.bytes > parallel::FEW as u64 + 1
            };
            let ahead = std::iter::from_fn(|| may_run_ahead().then(|| pieces.next())?).fuse();
            parallel::few_in_order(ahead.map(|piece| fetch(piece, cap)), check, |piece| {
                joining.borrow_mut().add(piece)
            })?;
            let mut joining = joining.borrow_mut();
            pieces.try_for_each(|piece| {
                let left: ByteCap =
                    joining.stack.left_of(reader.cap_within(Limit::Bytes, joining.book.budget));
                joining.add(check(fetch(piece, left)?)?)
            })
        })
    }

    fn pieces(&mut self, kept: Option<&Kept>) -> Vec<Piece<ContentId>> {
        // A Scorebook that lists a reviewed tile must meet the read that refuses it, and not a kept one.
        let board = self.board();
        let fitting =
            |entries: Option<&Arc<TileEntries>>| entries.filter(|entries| entries.board <= board).cloned();
        let layer = |id| {
            kept.and_then(|kept| fitting(kept.layers.get(&id))).map_or(Piece::Layer(id), Piece::KeptLayer)
        };
        let mut pieces = Vec::new();
        for tile in &self.list.tiles {
            match self.lone.take().or_else(|| fitting(kept?.tiles.get(&tile.layers))) {
                Some(entries) => pieces.push(Piece::KeptTile(entries)),
                None => pieces.extend(tile.scorecards().map(layer)),
            }
        }
        pieces
    }
}

/// Takes the checked pieces in order, and visits each tile once it is whole.
struct Joining<'a, V> {
    book: &'a mut OpenBook,
    caps: &'a Caps,
    kept: Option<&'a mut Kept>,
    stack: Stacking,
    visit: V,
}

impl<V: FnMut(&Tile, &Scorecard) -> Result<()>> Joining<'_, V> {
    fn add(&mut self, piece: Piece<TileEntries>) -> Result<()> {
        let tile = self.book.list.tiles[self.book.next].clone();
        let layer = match piece {
            Piece::KeptTile(entries) => return self.pass(&tile, entries),
            Piece::KeptLayer(layer) => layer,
            Piece::Layer(layer) => match &mut self.kept {
                Some(kept) => kept.admit(&tile, self.stack.height(), layer),
                None => layer.into(),
            },
        };
        self.stack.add(layer, self.caps)?;
        if self.stack.height() < tile.layers.len() {
            return Ok(());
        }
        let entries = std::mem::take(&mut self.stack).finish()?;
        self.pass(&tile, entries)
    }

    fn pass(&mut self, tile: &Tile, entries: Arc<TileEntries>) -> Result<()> {
        self.book.pass(&entries)?;
        (self.visit)(tile, &entries)?;
        if let Some(kept) = &mut self.kept {
            kept.tiles.insert(tile.layers.clone(), entries);
        }
        Ok(())
    }
}
