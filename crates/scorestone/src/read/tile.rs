//! Reading a tile: each of its Scorecards, and then all of them as one.

use std::ops::Deref;
use std::sync::Arc;

use foldhash::HashMap;

use super::payload::ByteCap;
use super::scorecard::Fetched;
use super::{RecordReader, Verified};
use crate::limits::Caps;
use crate::record::{Layers, ReviewedTile, Scorecard, Tile};
use crate::store::{MatrixKind, ScorecardRows};
use crate::{Damage, Field, Limit, Result};

/// The verified entries of a tile, in the form of a Scorecard. It must not leave the crate as one.
#[derive(Debug)]
pub(crate) struct TileEntries {
    /// The bytes of its payloads.
    pub(super) size: u64,
    pub(super) card: Scorecard,
}

/// Tiles that have been read.
pub(super) type Kept = HashMap<Layers, Arc<TileEntries>>;

impl From<Verified<Scorecard>> for TileEntries {
    fn from(card: Verified<Scorecard>) -> Self {
        Self { size: card.size, card: card.record }
    }
}

impl Deref for TileEntries {
    type Target = Scorecard;

    fn deref(&self) -> &Scorecard {
        &self.card
    }
}

/// Which kinds of record a board's tiles may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Board {
    Certified,
    Reviewed,
}

/// All that the store has of a tile. Any thread can check it.
pub(super) struct FetchedTile {
    board: Board,
    layers: Vec<Fetched>,
    /// Its Scorecards share this, since they are in memory together.
    cap: ByteCap,
}

impl FetchedTile {
    pub(super) fn check(self, caps: &Caps) -> Result<TileEntries> {
        let mut size = 0;
        let check = |layer: Fetched| {
            let left = (caps, ByteCap { bytes: self.cap.bytes - size, ..self.cap });
            let (own_size, card) = match (self.board, layer.kind()) {
                (Board::Reviewed, kind @ MatrixKind::ReviewedTile) => {
                    let tile = layer.check(left, kind, |tile: &ReviewedTile| &tile.0)?;
                    (tile.size, tile.record.0)
                }
                _ => {
                    let card = layer.check(left, MatrixKind::Scorecard, |card| card)?;
                    (card.size, card.record)
                }
            };
            size += own_size;
            Ok(card)
        };
        let layers: Vec<Scorecard> = self.layers.into_iter().map(check).collect::<Result<_>>()?;
        let card = match <[Scorecard; 1]>::try_from(layers) {
            Ok([only]) => only,
            Err(layers) => Scorecard::stacked(&Vec::from_iter(&layers)).map_err(Damage::Invalid)?,
        };
        Ok(TileEntries { size, card })
    }
}

impl<R: ScorecardRows + ?Sized> RecordReader<'_, R> {
    /// Reads a tile of a Scorebook.
    pub(crate) fn tile(&self, tile: &Tile) -> Result<TileEntries> {
        self.fetch_tile(tile, Board::Certified, u64::MAX)?.check(self.caps)
    }

    /// Reads a tile of a Scorebook or of a reviewed board.
    pub(super) fn board_tile(&self, tile: &Tile) -> Result<TileEntries> {
        self.fetch_tile(tile, Board::Reviewed, u64::MAX)?.check(self.caps)
    }

    pub(super) fn fetch_tile(&self, tile: &Tile, board: Board, budget: u64) -> Result<FetchedTile> {
        let cap = self.cap_within(Limit::Bytes, budget);
        let mut left = cap;
        let mut layers = Vec::new();
        for &id in tile.layers.iter() {
            let header = self.rows.matrix_header(id)?.ok_or(Damage::ForeignChild(Field::Tiles))?;
            let layer = self.fetch_entries(header, left)?;
            left.bytes -= layer.stored_size();
            layers.push(layer);
        }
        Ok(FetchedTile { board, layers, cap })
    }
}
