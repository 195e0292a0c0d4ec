//! What a merge has not had to read of the current Scorebook. It opens the entries that its offers could touch, one
//! candidate in one band at a time, and the other tiles go into the next version as they are.

mod examples;
mod patch;
mod rivals;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use super::layout::column_name;
use super::merge::Merge;
use super::{Offer, cuts};
use crate::read::RecordReader;
use crate::record::{Candidate, Scorecard, Tile, Tiling};
use crate::store::Class;
use crate::{ContentId, Damage, Field, Limit, Result, codec, parallel};

/// Whether the merge has the entries of one candidate in one band.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    Closed,
    Wanted,
    Open,
}

pub(super) struct Standing {
    id: ContentId,
    list: Tiling,
    /// The names of all its environments.
    names: Vec<Arc<str>>,
    qualified: bool,
    /// The benchmarks that its entries have been seen to name.
    benchmarks: HashSet<Arc<str>>,
    bands: Vec<Range<usize>>,
    /// By candidate, and then by band.
    blocks: Vec<Block>,
}

impl Standing {
    /// `None` for a book that is best read whole: a small one, or one that is not cut as this writer would cut it.
    pub(super) fn of(reader: &RecordReader<'_>, version: ContentId) -> Result<Option<Self>> {
        let book = reader.open_book(version)?.ok_or(Damage::RecordMissing)?;
        let list = book.list;
        if list.tiles.len() == 1
            || list.environments == 1
            || list.tiles.iter().any(|tile| tile.candidates.len() > 1)
        {
            return Ok(None);
        }
        let mut names = Vec::new();
        let mut qualified = false;
        let mut benchmarks = HashSet::default();
        let first_row = list.tiles.iter().filter(|tile| tile.candidates.start == 0);
        each_payload(
            reader,
            first_row.map(|tile| ((), tile.layers[0])),
            |card| card,
            |(), card| {
                qualified = card.qualified;
                benchmarks.extend(benchmarks_of(&card));
                names.extend(card.environments.into_iter().map(|column| column.name));
            },
        )?;
        if names.len() != list.environments || !names.is_sorted_by(|left, right| left < right) {
            return Err(Damage::Invalid(Field::Tiles).into());
        }
        let bands = cuts::bands(&names);
        let mut this = Self { id: book.id, list, names, qualified, benchmarks, bands, blocks: Vec::new() };
        if !this.is_cut_as_today() {
            return Ok(None);
        }
        this.blocks = vec![Block::Closed; this.list.candidates.len() * this.bands.len()];
        Ok(Some(this))
    }

    /// A band is split further only for its size. Without a stack that is rare, and so taken for an earlier rule.
    fn is_cut_as_today(&self) -> bool {
        let mut split = HashSet::default();
        let mut stacked = HashSet::default();
        for tile in &self.list.tiles {
            let band = &self.bands[self.band_of(tile.environments.start)];
            if tile.environments.end > band.end {
                return false;
            }
            if tile.environments != *band {
                split.insert(self.block_of(tile));
            }
            if tile.is_stacked() {
                stacked.insert(self.block_of(tile));
            }
        }
        split.is_subset(&stacked)
    }

    fn band_of(&self, environment: usize) -> usize {
        self.bands.partition_point(|band| band.end <= environment)
    }

    fn block_at(&self, row: usize, band: usize) -> usize {
        row * self.bands.len() + band
    }

    fn block_of(&self, tile: &Tile) -> usize {
        self.block_at(tile.candidates.start, self.band_of(tile.environments.start))
    }

    fn tiles_in(&self, state: Block) -> impl Iterator<Item = &Tile> {
        self.list.tiles.iter().filter(move |tile| self.blocks[self.block_of(tile)] == state)
    }

    /// Whether the merge has, or is about to get, all the entries.
    pub(super) fn is_spent(&self) -> bool {
        !self.blocks.contains(&Block::Closed)
    }

    fn want(&mut self, blocks: impl IntoIterator<Item = usize>) {
        for block in blocks {
            if self.blocks[block] == Block::Closed {
                self.blocks[block] = Block::Wanted;
            }
        }
    }

    pub(super) fn want_all(&mut self) {
        self.want(0..self.blocks.len());
    }

    pub(super) fn want_candidates(&mut self, is_wanted: impl Fn(&Candidate) -> bool) {
        for row in 0..self.list.candidates.len() {
            if is_wanted(&self.list.candidates[row]) {
                self.want(self.block_at(row, 0)..self.block_at(row + 1, 0));
            }
        }
    }

    fn want_pairs_of(&mut self, offers: &[Offer]) {
        for offer in offers {
            let row = self.list.candidates.binary_search(&offer.candidate);
            let column = self.names.binary_search(&column_name(&offer.environment, self.qualified));
            if let (Ok(row), Ok(column)) = (row, column) {
                self.want([self.block_at(row, self.band_of(column))]);
            }
        }
    }

    /// Gives `merge` the entries that are wanted, in the order of the list.
    pub(super) fn open(&mut self, reader: &RecordReader<'_>, merge: &mut Merge) -> Result<()> {
        let mut benchmarks = HashSet::default();
        for tile in self.tiles_in(Block::Wanted) {
            let card = reader.tile(tile)?;
            let names = card.environments.iter().map(|column| &column.name);
            if card.candidates != self.list.candidates[tile.candidates.clone()]
                || !names.eq(&self.names[tile.environments.clone()])
            {
                return Err(Damage::Invalid(Field::Tiles).into());
            }
            benchmarks.extend(benchmarks_of(&card));
            Offer::of_tile(reader.rows, tile, &card)?.into_iter().for_each(|offer| merge.hold(offer));
        }
        self.benchmarks.extend(benchmarks);
        self.blocks
            .iter_mut()
            .filter(|block| **block == Block::Wanted)
            .for_each(|block| *block = Block::Open);
        Ok(())
    }

    /// The Scorecards that have been read and verified.
    pub(super) fn opened(&self) -> HashSet<ContentId> {
        self.tiles_in(Block::Open).flat_map(Tile::scorecards).collect()
    }

    /// The Scorecards of the closed tiles, each with its tile.
    fn closed(&self) -> impl Iterator<Item = (&Tile, ContentId)> {
        self.tiles_in(Block::Closed).flat_map(|tile| tile.layers.iter().map(move |&id| (tile, id)))
    }
}

fn benchmarks_of(card: &Scorecard) -> impl Iterator<Item = Arc<str>> {
    let definitions = card.environments.iter().flat_map(|column| &column.definitions);
    definitions.filter_map(|definition| definition.benchmark.clone())
}

/// Visits what `extract` makes of some Scorecards, in order. Their ids pin their payloads, and no row is read.
fn each_payload<K: Send, T: Send>(
    reader: &RecordReader<'_>,
    cards: impl Iterator<Item = (K, ContentId)>,
    extract: impl Fn(Scorecard) -> T + Sync,
    mut visit: impl FnMut(K, T),
) -> Result<()> {
    let (caps, cap) = (reader.caps, reader.byte_cap(Limit::Bytes));
    parallel::few_in_order(
        cards.map(|(key, id)| Ok((key, reader.packed(Class::Record, id, cap)?))),
        |(key, packed)| Ok((key, extract(codec::decode(&packed.unpack()?, caps)?))),
        |(key, extracted)| {
            visit(key, extracted);
            Ok(())
        },
    )
}
