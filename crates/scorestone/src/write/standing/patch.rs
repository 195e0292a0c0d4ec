//! The next Scorebook, from the merged entries and the tiles that stayed closed. It is the very one that all the
//! entries would give.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Block, Standing};
use crate::read::RecordReader;
use crate::record::{Tile, Tiling, mixes_directions};
use crate::write::cuts;
use crate::write::layout::{Layout, column_name};
use crate::write::merge::Merge;
use crate::write::tiler::{Stack, fits};
use crate::{Error, Offer, Result};

impl Standing {
    /// Opens all that the merged entries change the cuts or the names of.
    pub(in crate::write) fn open_changed(
        &mut self,
        reader: &RecordReader<'_>,
        merge: &mut Merge,
    ) -> Result<()> {
        if self.may_become_qualified(&merge.offers) {
            self.want_all();
            return self.open(reader, merge);
        }
        self.want_pairs_of(&merge.offers);
        let names = self.names_with(&merge.offers);
        if names.len() > self.names.len() {
            let next: HashSet<&[Arc<str>]> =
                cuts::bands(&names).into_iter().map(|band| &names[band]).collect();
            for band in 0..self.bands.len() {
                if !next.contains(&self.names[self.bands[band].clone()]) {
                    self.want(Vec::from_iter(
                        (0..self.list.candidates.len()).map(|row| self.block_at(row, band)),
                    ));
                }
            }
        }
        self.open(reader, merge)?;
        // Only the closed tiles could tell whether one Scorecard now holds everything.
        if fits(self.list.candidates.len(), names.len(), self.most_repetitions(&merge.offers)) {
            self.want_all();
        }
        self.open(reader, merge)
    }

    fn may_become_qualified(&self, offers: &[Offer]) -> bool {
        let mut benchmarks = offers.iter().filter_map(|offer| offer.environment.benchmark.as_ref());
        !self.qualified && benchmarks.any(|benchmark| !self.benchmarks.contains(benchmark))
    }

    /// The names of the next version's environments, in order.
    fn names_with(&self, offers: &[Offer]) -> Vec<Arc<str>> {
        let offered = offers.iter().filter(|offer| offer.is_entry());
        let offered = offered.map(|offer| column_name(&offer.environment, self.qualified));
        let new: BTreeSet<_> = offered.filter(|name| self.names.binary_search(name).is_err()).collect();
        let mut names: Vec<_> = self.names.iter().cloned().chain(new).collect();
        names.sort();
        names
    }

    /// Some pair has at least this many entries.
    fn most_repetitions(&self, offers: &[Offer]) -> usize {
        let mut counts = HashMap::<_, usize>::default();
        for offer in offers.iter().filter(|offer| offer.slot().is_some()) {
            *counts
                .entry((&offer.candidate, column_name(&offer.environment, self.qualified)))
                .or_default() += 1;
        }
        counts.into_values().max().unwrap_or(1)
    }

    /// Gives `emit` each tile that is cut anew, and returns the list.
    pub(in crate::write) fn patch(
        &self,
        reader: &RecordReader<'_>,
        offers: Vec<Offer>,
        mut emit: impl FnMut(Stack) -> Result<()>,
    ) -> Result<Tiling> {
        self.check_direction(reader, &offers)?;
        let layout = Layout::with_sides(offers, &self.list.candidates, &self.names, self.qualified)?;
        let mut closed = HashMap::<(usize, usize), Vec<Tile>>::default();
        let bands = cuts::bands(&layout.environments);
        for tile in self.tiles_in(Block::Closed) {
            let candidate = &self.list.candidates[tile.candidates.start];
            let row = layout.candidates().partition_point(|other| other < candidate);
            let first =
                layout.environments.partition_point(|name| *name < self.names[tile.environments.start]);
            let band = bands.partition_point(|band| band.end <= first);
            let environments: Range<usize> = first..first + tile.environments.len();
            let moved = Tile { layers: tile.layers.clone(), candidates: row..row + 1, environments };
            closed.entry((row, band)).or_default().push(moved);
        }
        let mut tiles = Vec::new();
        for row in 0..layout.candidates().len() {
            for (place, band) in bands.iter().enumerate() {
                match closed.remove(&(row, place)) {
                    Some(standing) => tiles.extend(standing),
                    None => tiles.extend(layout.tile_band(row, band.clone(), &mut emit)?),
                }
            }
        }
        Ok(layout.list_of(tiles))
    }

    /// All of a Scorebook's verdicts have one direction, so the first that stays shows it.
    fn check_direction(&self, reader: &RecordReader<'_>, offers: &[Offer]) -> Result<()> {
        let outcomes = offers.iter().filter_map(|offer| Some(offer.scored()?.outcome));
        let Some(offered) = outcomes.into_iter().find(|outcome| outcome.reward().is_some()) else {
            return Ok(());
        };
        for tile in self.tiles_in(Block::Closed) {
            if let Some(staying) = reader.tile(tile)?.any_verdict() {
                return if mixes_directions([offered, staying]) {
                    Err(Error::MixedDirections)
                } else {
                    Ok(())
                };
            }
        }
        Ok(())
    }
}
