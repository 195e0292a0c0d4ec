//! Cutting a matrix into Scorecards that the bounded readers take.

use std::ops::Range;

use super::cuts::{self, Stackable};
use super::layout::{Layout, repetitions};
use crate::codec::Encoded;
use crate::limits::Caps;
use crate::record::{Scorecard, Tile, Tiling};
use crate::{Limit, Result};

/// A reader has a whole tile in memory. One with more entries is cut between environments, if it has several.
const MOST_TILE_CELLS: usize = 16_384;

/// The Scorecards of one tile.
pub(crate) type Stack = Vec<Encoded<Scorecard>>;

impl Layout {
    /// Gives `emit` each tile of the book, and returns its list. If one Scorecard cannot hold everything, each
    /// candidate gets its own, so that a new candidate leaves those of the others as they are.
    pub(crate) fn tile(&self, mut emit: impl FnMut(Stack) -> Result<()>) -> Result<Tiling> {
        let (candidates, environments) = (self.candidates().len(), self.environments.len());
        let whole = fits(candidates, environments, self.repetitions()).then(|| self.whole()).transpose()?;
        if let Some(whole) = whole.filter(|whole| is_small(std::slice::from_ref(whole))) {
            let list = Tiling::of_one(whole.id, &whole.record);
            return emit(vec![whole]).map(|()| list);
        }
        let bands = cuts::bands(&self.environments);
        let mut tiles = Vec::new();
        for candidate in 0..candidates {
            for band in &bands {
                tiles.extend(self.tile_band(candidate, band.clone(), &mut emit)?);
            }
        }
        Ok(self.list_of(tiles))
    }

    /// Whether `list` has just these entries, however it is cut.
    pub(super) fn equals(&self, list: &Tiling) -> Result<bool> {
        if list.candidates != self.candidates() || list.environments != self.environments.len() {
            return Ok(false);
        }
        for tile in &list.tiles {
            if tile.is_stacked()
                || self.card(tile.candidates.clone(), tile.environments.clone())?.id != tile.layers[0]
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn list_of(&self, mut tiles: Vec<Tile>) -> Tiling {
        tiles.sort_by_key(Tile::order);
        Tiling { candidates: self.candidates().to_vec(), environments: self.environments.len(), tiles }
    }

    /// The tiles of one candidate in one band. They depend on nothing outside it.
    pub(super) fn tile_band(
        &self,
        candidate: usize,
        band: Range<usize>,
        emit: &mut impl FnMut(Stack) -> Result<()>,
    ) -> Result<Vec<Tile>> {
        let mut tiles = Vec::new();
        let mut parts = vec![band];
        while let Some(part) = parts.pop() {
            let can_split = part.len() > 1;
            let has_too_many = can_split && self.row(candidate, &part).len() > MOST_TILE_CELLS;
            let stack = (!has_too_many).then(|| self.stack(candidate, &part)).transpose()?;
            if let Some(stack) = stack.filter(|stack| is_small(stack) || !can_split) {
                let layers = stack.iter().map(|layer| layer.id).collect();
                tiles.push(Tile { layers, candidates: candidate..candidate + 1, environments: part });
                emit(stack)?;
            } else {
                let middle = part.start.midpoint(part.end);
                parts.extend([middle..part.end, part.start..middle]);
            }
        }
        Ok(tiles)
    }

    fn stack(&self, candidate: usize, environments: &Range<usize>) -> Result<Stack> {
        let candidates = candidate..candidate + 1;
        let cells = self.row(candidate, environments);
        if fits(1, environments.len(), repetitions(cells)) {
            return Ok(vec![self.card(candidates, environments.clone())?]);
        }
        let entries: Vec<Stackable> = (cells.iter())
            .map(|cell| Stackable {
                environment: cell.environment,
                repetition: cell.repetition,
                slot: self.offer_of(cell).slot(),
            })
            .collect();
        let layer = |places: &Vec<usize>| {
            let own = places.iter().map(|&place| &cells[place]);
            Encoded::new(self.card_of(candidates.clone(), environments.clone(), own))
        };
        cuts::layers(&entries, environments.len()).iter().map(layer).collect()
    }
}

/// Whether one Scorecard may have that many of each.
pub(super) fn fits(candidates: usize, environments: usize, repetitions: usize) -> bool {
    let cells = candidates.saturating_mul(environments).saturating_mul(repetitions);
    let counts = [
        (Limit::Candidates, candidates),
        (Limit::Environments, environments),
        (Limit::Repetitions, repetitions),
        (Limit::Cells, cells),
    ];
    counts.into_iter().all(|(limit, count)| Caps::CEILINGS.check(limit, count).is_ok())
}

fn is_small(stack: &[Encoded<Scorecard>]) -> bool {
    Caps::CEILINGS.check(Limit::Bytes, stack.iter().map(|layer| layer.bytes.len()).sum::<usize>()).is_ok()
}
