//! Checking that each Scorebook's Scorecards fit its list. The walk comes to a Scorecard once, however many versions
//! share it, so this remembers enough to check the next version without reading it all again.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::error::separate_damage;
use crate::read::{RecordReader, Verified};
use crate::record::{Layers, Scorecard, Tile, Tiling};
use crate::store::Class;
use crate::summary::EnvironmentCheck;
use crate::{ContentId, Damage, Error, Limit, Result, Room};

/// How many environments of outlines, and how many entries of layers, are remembered. Each takes some 150 bytes.
const MOST_REMEMBERED: usize = 1 << 17;

#[derive(Default)]
pub(super) struct TileChecks {
    open: Option<OpenBook>,
    outlines: Memory<Layers, Outline>,
    layers: Memory<ContentId, Verified<Scorecard>>,
}

struct OpenBook {
    list: Verified<Tiling>,
    next: usize,
    /// It ends at a Scorecard that does not fit, or that is lost, which the walk reports.
    check: Option<EnvironmentCheck>,
    found: CheckedBook,
}

#[derive(Clone, Copy)]
pub(super) struct CheckedBook {
    pub(super) id: ContentId,
    pub(super) missing: u64,
    pub(super) misfit: Option<Error>,
}

enum Outlined {
    Sound(Arc<Outline>),
    /// One of its Scorecards is.
    Lost,
    /// Its Scorecards do not go together.
    Misfit(Error),
}

/// A tile without its entries.
struct Outline {
    sides: Scorecard,
    missing: u64,
}

impl TileChecks {
    pub(super) fn start(&mut self, list: Verified<Tiling>) {
        let found = CheckedBook { id: list.content_id(), missing: 0, misfit: None };
        self.open = Some(OpenBook { list, next: 0, check: Some(EnvironmentCheck::default()), found });
    }

    /// Checks the tiles up to the one with the Scorecard that the walk has `reached`, or else all. Returns what is
    /// known of the book so far.
    pub(super) fn advance(
        &mut self,
        room: &Room,
        reader: &RecordReader<'_>,
        reached: Option<Verified<Scorecard>>,
    ) -> Result<Option<CheckedBook>> {
        let Some(mut book) = self.open.take() else { return Ok(None) };
        let reached = reached.map(Arc::new);
        while let Some(tile) = book.list.tiles.get(book.next) {
            room.check_interrupt()?;
            let at_hand = reached.as_ref().filter(|card| tile.layers.contains(&card.content_id()));
            if let Some(card) = at_hand.filter(|_| tile.is_stacked()) {
                // The walk may yet bring its other layers.
                self.layers.keep(card.content_id(), card.clone(), card.entries.len());
                break;
            }
            book.next += 1;
            let fitted = match self.outline(reader, tile, at_hand)? {
                Outlined::Sound(outline) => {
                    book.found.missing += outline.missing;
                    book.check.as_mut().map_or(Ok(()), |check| check.fit(&book.list, tile, &outline.sides))
                }
                Outlined::Lost => {
                    book.check = None;
                    Ok(())
                }
                Outlined::Misfit(error) => Err(error),
            };
            if let Err(misfit) = fitted {
                book.found.misfit.get_or_insert(misfit);
                book.check = None;
            }
            if at_hand.is_some() {
                break;
            }
        }
        Ok(Some(self.open.insert(book).found))
    }

    fn outline(
        &mut self,
        reader: &RecordReader<'_>,
        tile: &Tile,
        at_hand: Option<&Arc<Verified<Scorecard>>>,
    ) -> Result<Outlined> {
        if let Some(known) = self.outlines.get(&tile.layers) {
            return Ok(Outlined::Sound(known));
        }
        let mut layers = Vec::new();
        let mut bytes = 0;
        for &id in tile.layers.iter() {
            let layer = match at_hand.cloned().or_else(|| self.layers.get(&id)) {
                Some(layer) => layer,
                None => {
                    match separate_damage(reader.record(Class::Record, id, reader.byte_cap(Limit::Bytes)))? {
                        Ok(layer) => Arc::new(layer),
                        Err(_) => return Ok(Outlined::Lost),
                    }
                }
            };
            bytes += layer.size();
            if let Err(over) = reader.caps.check(Limit::Bytes, bytes) {
                return Ok(Outlined::Misfit(over));
            }
            if tile.is_stacked() {
                self.layers.keep(id, layer.clone(), layer.entries.len());
            }
            layers.push(layer);
        }
        let layers: Vec<&Scorecard> = layers.iter().map(|layer| &***layer).collect();
        let outline = match layers[..] {
            [only] => Outline::of(only),
            _ => match Scorecard::stacked(&layers) {
                Ok(joined) => Outline::of(&joined),
                Err(field) => return Ok(Outlined::Misfit(Damage::Invalid(field).into())),
            },
        };
        let outline = Arc::new(outline);
        // One that the walk brings may be of one version alone.
        if at_hand.is_none() {
            self.outlines.keep(
                tile.layers.clone(),
                outline.clone(),
                tile.environments.len() + tile.layers.len(),
            );
        }
        Ok(Outlined::Sound(outline))
    }
}

impl Outline {
    fn of(card: &Scorecard) -> Self {
        let sides = Scorecard {
            candidates: card.candidates.clone(),
            environments: card.environments.clone(),
            qualified: card.qualified,
            entries: Vec::new(),
            tallies: Vec::new(),
        };
        Self { sides, missing: missing_cells(&[card]) }
    }
}

/// The missing entries of a tile with these layers, and its pairs that have no entry.
pub(super) fn missing_cells(layers: &[&Scorecard]) -> u64 {
    let pairs =
        layers.iter().flat_map(|layer| layer.entries.chunk_by(|left, right| left.pair() == right.pair()));
    let pairs: HashSet<_> = pairs.map(|pair| pair[0].pair()).collect();
    let tallies = layers.iter().flat_map(|layer| &layer.tallies);
    let entries: u64 = tallies.map(|tally| u64::from(tally.missing)).sum();
    entries + (layers[0].candidates.len() * layers[0].environments.len() - pairs.len()) as u64
}

/// A map that starts afresh when it is full.
struct Memory<K, V> {
    known: HashMap<K, Arc<V>>,
    weight: usize,
}

impl<K, V> Default for Memory<K, V> {
    fn default() -> Self {
        Self { known: HashMap::default(), weight: 0 }
    }
}

impl<K: std::hash::Hash + Eq, V> Memory<K, V> {
    fn get(&self, key: &K) -> Option<Arc<V>> {
        self.known.get(key).cloned()
    }

    fn keep(&mut self, key: K, value: Arc<V>, weight: usize) {
        if self.known.contains_key(&key) {
            return;
        }
        if self.weight + weight > MOST_REMEMBERED {
            *self = Self::default();
        }
        self.weight += weight;
        self.known.insert(key, value);
    }
}
