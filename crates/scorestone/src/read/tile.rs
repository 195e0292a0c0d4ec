//! Reading a tile: each of its Scorecards, and then all of them as one.

use std::ops::Deref;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::payload::ByteCap;
use super::scorecard::Fetched;
use super::{RecordReader, Verified};
use crate::limits::Caps;
use crate::record::{Layers, ReviewedTile, Scorecard, Tile};
use crate::store::{MatrixKind, ScorecardRows};
use crate::{ContentId, Damage, Field, Limit, Result};

/// The verified entries of a tile, in the form of a Scorecard. It must not leave the crate as one.
#[derive(Debug)]
pub(crate) struct TileEntries {
    /// The bytes of its payloads.
    pub(super) size: u64,
    pub(super) card: Scorecard,
    /// The kind of board that may have it. A reviewed one may have any.
    pub(super) board: Board,
}

/// Tiles that have been read.
#[derive(Clone, Debug, Default)]
pub(super) struct Kept {
    pub(super) tiles: HashMap<Layers, Arc<TileEntries>>,
    /// Those of their layers that are `restacked`.
    pub(super) layers: HashMap<ContentId, Arc<TileEntries>>,
    /// The layers that another board has in another stack.
    pub(super) restacked: HashSet<ContentId>,
}

impl Kept {
    /// Takes note of the layer at this `height` of a tile that is to be kept.
    pub(super) fn admit(&mut self, tile: &Tile, height: usize, mut layer: TileEntries) -> Arc<TileEntries> {
        let id = tile.layers[height];
        let is_restacked = self.restacked.contains(&id);
        // An allocator keeps freed memory for the thread that had it, so what stays must be this thread's.
        if is_restacked || !tile.is_stacked() {
            layer.card.move_to_fit();
        }
        let layer = Arc::new(layer);
        self.layers.extend(is_restacked.then(|| (id, layer.clone())));
        layer
    }
}

impl From<Verified<Scorecard>> for TileEntries {
    fn from(card: Verified<Scorecard>) -> Self {
        Self { size: card.size, card: card.record, board: Board::Certified }
    }
}

impl Deref for TileEntries {
    type Target = Scorecard;

    fn deref(&self) -> &Scorecard {
        &self.card
    }
}

/// Which kinds of record a board's tiles may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Board {
    Certified,
    Reviewed,
}

/// All that the store has of one of a tile's Scorecards. Any thread can check it.
pub(super) struct FetchedLayer {
    board: Board,
    fetched: Fetched,
}

impl FetchedLayer {
    pub(super) fn check(self, caps: &Caps) -> Result<TileEntries> {
        match (self.board, self.fetched.kind()) {
            (Board::Reviewed, kind @ MatrixKind::ReviewedTile) => {
                let tile = self.fetched.check(caps, kind, |tile: &ReviewedTile| &tile.0)?;
                Ok(TileEntries { size: tile.size, card: tile.record.0, board: Board::Reviewed })
            }
            _ => self.fetched.check(caps, MatrixKind::Scorecard, |card| card).map(TileEntries::from),
        }
    }
}

/// The layers of a tile so far. They share one cap of bytes, since they are in memory together.
#[derive(Default)]
pub(super) struct Stacking {
    size: u64,
    layers: Vec<Arc<TileEntries>>,
}

impl Stacking {
    pub(super) fn height(&self) -> usize {
        self.layers.len()
    }

    /// What the next layer may have of the tile's `cap`.
    pub(super) fn left_of(&self, cap: ByteCap) -> ByteCap {
        ByteCap { bytes: cap.bytes.saturating_sub(self.size), ..cap }
    }

    pub(super) fn add(&mut self, layer: Arc<TileEntries>, caps: &Caps) -> Result<()> {
        self.size += layer.size;
        self.layers.push(layer);
        caps.check(Limit::Bytes, self.size)
    }

    pub(super) fn finish(self) -> Result<Arc<TileEntries>> {
        if let [only] = &self.layers[..] {
            return Ok(only.clone());
        }
        let layers = Vec::from_iter(self.layers.iter().map(|layer| &layer.card));
        let card = Scorecard::stacked(&layers).map_err(Damage::Invalid)?;
        let board = self.layers.iter().map(|layer| layer.board).fold(Board::Certified, Board::max);
        Ok(TileEntries { size: self.size, card, board }.into())
    }
}

impl<R: ScorecardRows + ?Sized> RecordReader<'_, R> {
    /// Reads a tile of a Scorebook.
    pub(crate) fn tile(&self, tile: &Tile) -> Result<Arc<TileEntries>> {
        self.tile_within(tile, Board::Certified, u64::MAX)
    }

    /// Reads a tile of a Scorebook or of a reviewed board.
    pub(super) fn board_tile(&self, tile: &Tile) -> Result<Arc<TileEntries>> {
        self.tile_within(tile, Board::Reviewed, u64::MAX)
    }

    /// `budget` is what is left of the book's bytes.
    pub(super) fn tile_within(&self, tile: &Tile, board: Board, budget: u64) -> Result<Arc<TileEntries>> {
        let cap = self.cap_within(Limit::Bytes, budget);
        let mut stack = Stacking::default();
        for id in tile.scorecards() {
            let layer = self.fetch_layer(id, board, stack.left_of(cap))?.check(self.caps)?;
            stack.add(layer.into(), self.caps)?;
        }
        stack.finish()
    }

    pub(super) fn fetch_layer(&self, id: ContentId, board: Board, cap: ByteCap) -> Result<FetchedLayer> {
        let header = self.rows.matrix_header(id)?.ok_or(Damage::ForeignChild(Field::Tiles))?;
        Ok(FetchedLayer { board, fetched: self.fetch_entries(header, cap)? })
    }
}
