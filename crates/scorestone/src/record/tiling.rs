//! A Scorebook's list: the Scorecards that tile its matrix.

use std::ops::Range;
use std::sync::Arc;

use super::validity::{Validity, require};
use super::{Candidate, Scorecard};
use crate::{ContentId, Field};

/// The Scorecards of one tile. Most tiles have one. Each further one continues the pairs' repetitions.
pub(crate) type Layers = Arc<[ContentId]>;

/// A rectangle of the matrix, with the Scorecards that hold its entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tile {
    pub(crate) layers: Layers,
    pub(crate) candidates: Range<usize>,
    pub(crate) environments: Range<usize>,
}

impl Tile {
    /// Tiles are listed in this order, so that each candidate meets its environments in theirs.
    pub(crate) fn order(&self) -> (usize, usize) {
        (self.environments.start, self.candidates.start)
    }

    pub(crate) fn scorecards(&self) -> impl DoubleEndedIterator<Item = ContentId> {
        self.layers.iter().copied()
    }

    pub(crate) fn is_stacked(&self) -> bool {
        self.layers.len() > 1
    }
}

/// A Scorebook's payload. The environments' names are in the Scorecards alone, so the list stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tiling {
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) environments: usize,
    pub(crate) tiles: Vec<Tile>,
}

impl Tiling {
    /// Those of each tile in turn.
    pub(crate) fn scorecards(&self) -> impl DoubleEndedIterator<Item = ContentId> {
        self.tiles.iter().flat_map(Tile::scorecards)
    }

    pub(crate) fn validate(&self) -> Validity {
        self.candidates.iter().try_for_each(Candidate::validate)?;
        require(self.candidates.is_sorted_by(|a, b| a < b), Field::Candidate)?;
        require(!self.tiles.is_empty() && self.tiles.is_sorted_by_key(Tile::order), Field::Tiles)?;
        // Each tile must begin, for all its candidates, just where their last one ended.
        let mut covered = vec![0; self.candidates.len()];
        for tile in &self.tiles {
            let band = covered.get_mut(tile.candidates.clone()).ok_or(Field::Tiles)?;
            require(!band.is_empty() && !tile.environments.is_empty(), Field::Tiles)?;
            require(band.iter().all(|&end| end == tile.environments.start), Field::Tiles)?;
            band.fill(tile.environments.end);
        }
        require(covered.iter().all(|&end| end == self.environments), Field::Tiles)
    }

    /// The list of a book that has just this Scorecard.
    pub(crate) fn of_one(id: ContentId, card: &Scorecard) -> Self {
        let (candidates, environments) = (card.candidates.clone(), card.environments.len());
        let tile =
            Tile { layers: [id].into(), candidates: 0..candidates.len(), environments: 0..environments };
        Self { candidates, environments, tiles: vec![tile] }
    }
}
