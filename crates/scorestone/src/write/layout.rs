//! From merged offers to Scorecards: a pure function of the entries, whatever order they came in.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::Offer;
use super::offer::Kind;
use crate::codec::Encoded;
use crate::limits::Caps;
use crate::record::{
    Candidate, Column, Definition, Entry, Environment, Filling, Scorecard, Tally, Tile, Tiling,
    mixes_directions,
};
use crate::summary::{EnvironmentCheck, Summary, Summing};
use crate::{ContentId, Error, Field, Limit, Result};

/// The most repetitions that a plan may declare for one pair.
const MOST_PLANNED: u32 = 1 << 20;

/// A whole matrix, in canonical order.
pub(crate) struct Layout {
    candidates: Vec<Candidate>,
    environments: Vec<Arc<str>>,
    qualified: bool,
    offers: Vec<Offer>,
    cells: Vec<Placed>,
}

#[derive(Clone, Copy)]
struct Placed {
    candidate: u32,
    environment: u32,
    repetition: u32,
    offer: u32,
}

impl Placed {
    fn pair(&self) -> (usize, usize) {
        (self.candidate as usize, self.environment as usize)
    }
}

/// The distinct values in order, and the place of each given value among them.
fn ranked<T: Ord + Hash + Clone>(values: impl Iterator<Item = T>) -> (Vec<T>, Vec<u32>) {
    let mut first_seen: HashMap<T, u32> = HashMap::default();
    let mut number = |value| {
        let next = first_seen.len() as u32;
        *first_seen.entry(value).or_insert(next)
    };
    let numbers: Vec<u32> = values.map(&mut number).collect();
    let mut distinct: Vec<(T, u32)> = first_seen.into_iter().collect();
    distinct.sort_unstable();
    let mut ranks = vec![0; distinct.len()];
    (0..).zip(&distinct).for_each(|(rank, (_, number))| ranks[*number as usize] = rank);
    (
        distinct.into_iter().map(|(value, _)| value).collect(),
        numbers.into_iter().map(|n| ranks[n as usize]).collect(),
    )
}

impl Layout {
    pub(crate) fn new(mut offers: Vec<Offer>) -> Result<Self> {
        offers.retain(|offer| offer.kind != Kind::AtLeast(0));
        if offers.is_empty() {
            return Err(Error::Invalid(Field::Entries));
        }
        if mixes_directions(offers.iter().filter_map(|offer| Some(offer.scored()?.outcome))) {
            return Err(Error::MixedDirections);
        }
        let qualified = is_qualified(&offers);
        let (candidates, rows) = ranked(offers.iter().map(|offer| &offer.candidate));
        let (environments, columns) = ranked(offers.iter().map(|offer| match &offer.environment {
            Environment { benchmark: Some(benchmark), name, .. } if qualified => {
                format!("{benchmark}/{name}").into()
            }
            Environment { name, .. } => name.clone(),
        }));

        let mut order: Vec<usize> = (0..offers.len()).collect();
        let pair = |index: usize| (rows[index], columns[index]);
        order.sort_by(|&a, &b| {
            let within_pair = |offer: &'_ Offer| {
                (offer.slot().is_none(), offer.slot(), offer.environment.benchmark.clone())
            };
            pair(a).cmp(&pair(b)).then_with(|| within_pair(&offers[a]).cmp(&within_pair(&offers[b])))
        });
        let mut cells = Vec::with_capacity(order.len());
        for indices in order.chunk_by(|&a, &b| pair(a) == pair(b)) {
            let (start, (candidate, environment)) = (cells.len(), pair(indices[0]));
            for &index in indices {
                let filled = (cells.len() - start) as u32;
                let until = match offers[index].kind {
                    Kind::AtLeast(planned) if planned > MOST_PLANNED => {
                        return Err(Error::Invalid(Field::Repetitions));
                    }
                    Kind::AtLeast(planned) => planned,
                    _ => filled + 1,
                };
                let offer = index as u32;
                cells.extend((filled..until).map(|repetition| Placed {
                    candidate,
                    environment,
                    repetition,
                    offer,
                }));
            }
        }
        let candidates = candidates.into_iter().cloned().collect();
        Ok(Self { candidates, environments, qualified, offers, cells })
    }

    pub(crate) fn offers(&self) -> &[Offer] {
        &self.offers
    }

    pub(crate) fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// Each entry, with the place of its candidate and the name that views give its environment.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, &str, &Offer)> {
        self.cells.iter().map(|cell| {
            let (candidate, environment) = cell.pair();
            (candidate, &*self.environments[environment], &self.offers[cell.offer as usize])
        })
    }

    /// The leaderboard that a read would give, were this stored.
    pub(super) fn summary(&self) -> Result<Summary> {
        let mut cards = HashMap::default();
        let list = Encoded::new(self.tile(|card| {
            cards.insert(card.id, card.record);
            Ok(())
        })?)?;
        let mut environments = EnvironmentCheck::default();
        let mut summing = Summing::new(&list.record.candidates, list.record.environments);
        for tile in &list.record.tiles {
            environments.fit(&list.record, tile, &cards[&tile.scorecard])?;
            summing.add(&cards[&tile.scorecard], tile.candidates.start, &Caps::ORDINARY)?;
        }
        let scorecards = list.record.tiles.iter().map(|tile| tile.scorecard).collect();
        Ok(summing.finish(list.id, scorecards, environments.finish()))
    }

    /// The same ranking, without the cost of encoding a tile. It goes by `id`.
    pub(crate) fn ranking(&self, id: ContentId) -> Result<Summary> {
        let mut summing = Summing::new(&self.candidates, self.environments.len());
        for row in 0..self.candidates.len() {
            summing.add(&self.unencoded(row..row + 1, 0..self.environments.len()), row, &Caps::ORDINARY)?;
        }
        Ok(summing.finish(id, Vec::new(), Default::default()))
    }

    /// One Scorecard of everything, however large.
    pub(crate) fn whole(&self) -> Result<Encoded<Scorecard>> {
        self.card(0..self.candidates.len(), 0..self.environments.len())
    }

    /// Gives `emit` each Scorecard of the book, and returns its list. If one Scorecard cannot hold everything,
    /// each candidate gets its own, so that a new candidate leaves those of the others as they are.
    pub(crate) fn tile(&self, mut emit: impl FnMut(Encoded<Scorecard>) -> Result<()>) -> Result<Tiling> {
        let (candidates, environments) = (self.candidates.len(), self.environments.len());
        let mut tiles = Vec::new();
        let mut keep = |encoded: Encoded<Scorecard>, candidates, environments| {
            tiles.push(Tile { scorecard: encoded.id, candidates, environments });
            emit(encoded)
        };
        let repetitions = self.cells.iter().map(|cell| cell.repetition as usize + 1).max().unwrap_or(0);
        let whole = fits(candidates, environments, repetitions).then(|| self.whole()).transpose()?;
        match whole.filter(is_small) {
            Some(whole) => keep(whole, 0..candidates, 0..environments)?,
            None => {
                for candidate in 0..candidates {
                    let mut bands = self.bands(candidate);
                    while let Some(band) = bands.pop() {
                        let encoded = self.card(candidate..candidate + 1, band.clone())?;
                        if is_small(&encoded) || band.len() == 1 {
                            keep(encoded, candidate..candidate + 1, band)?;
                        } else {
                            let middle = band.start.midpoint(band.end);
                            bands.extend([middle..band.end, band.start..middle]);
                        }
                    }
                }
            }
        }
        tiles.sort_by_key(Tile::order);
        Ok(Tiling { candidates: self.candidates.clone(), environments, tiles })
    }

    /// Cuts one candidate's environments into the longest runs that fit the ceilings, last run first.
    fn bands(&self, candidate: usize) -> Vec<Range<usize>> {
        let mut cells = self.cells_within((candidate, 0)..(candidate + 1, 0));
        let (mut bands, mut start, mut most) = (Vec::new(), 0, 0);
        for environment in 0..self.environments.len() {
            let repetitions =
                cells.iter().take_while(|cell| cell.environment as usize == environment).count();
            cells = &cells[repetitions..];
            most = repetitions.max(most);
            if environment > start && !fits(1, environment + 1 - start, most) {
                bands.push(start..environment);
                (start, most) = (environment, repetitions);
            }
        }
        bands.push(start..self.environments.len());
        bands.reverse();
        bands
    }

    fn cells_within(&self, pairs: Range<(usize, usize)>) -> &[Placed] {
        let place = |pair| self.cells.partition_point(|cell| cell.pair() < pair);
        &self.cells[place(pairs.start)..place(pairs.end)]
    }

    pub(crate) fn card(
        &self,
        candidates: Range<usize>,
        environments: Range<usize>,
    ) -> Result<Encoded<Scorecard>> {
        Encoded::new(self.unencoded(candidates, environments))
    }

    fn unencoded(&self, candidates: Range<usize>, environments: Range<usize>) -> Scorecard {
        let row =
            |candidate| self.cells_within((candidate, environments.start)..(candidate, environments.end));
        let cells = || candidates.clone().flat_map(row).map(|cell| (cell, &self.offers[cell.offer as usize]));
        let definition = |offer: &Offer| {
            let Environment { benchmark, digest, .. } = &offer.environment;
            Definition { benchmark: benchmark.clone(), digest: *digest }
        };
        let column = |cell: &Placed| cell.environment as usize - environments.start;

        let mut definitions = vec![BTreeSet::new(); environments.len()];
        for (cell, offer) in cells() {
            definitions[column(cell)].insert(definition(offer));
        }
        let columns: Vec<Column> = (self.environments[environments.clone()].iter().zip(definitions))
            .map(|(name, definitions)| Column {
                name: name.clone(),
                definitions: definitions.into_iter().collect(),
            })
            .collect();
        let entry = |(cell, offer): (&Placed, &Offer)| {
            let own = definition(offer);
            Entry {
                candidate: cell.candidate - candidates.start as u32,
                environment: column(cell) as u32,
                repetition: cell.repetition,
                definition: columns[column(cell)].definitions.partition_point(|other| *other < own) as u32,
                filling: offer
                    .scored()
                    .cloned()
                    .map_or_else(|| Filling::Missing(offer.slot()), Filling::Attempt),
            }
        };
        let entries: Vec<Entry> = cells().map(entry).collect();
        Scorecard {
            tallies: Tally::all(candidates.len(), &entries),
            candidates: self.candidates[candidates.clone()].to_vec(),
            environments: columns,
            qualified: self.qualified,
            entries,
        }
    }
}

/// Whether there are several benchmarks, so that environments' names start with theirs.
pub(crate) fn is_qualified<'a>(offers: impl IntoIterator<Item = &'a Offer>) -> bool {
    let mut benchmarks = offers.into_iter().filter_map(|offer| offer.environment.benchmark.as_ref());
    benchmarks.next().is_some_and(|first| benchmarks.any(|other| other != first))
}

fn fits(candidates: usize, environments: usize, repetitions: usize) -> bool {
    let cells = candidates.saturating_mul(environments).saturating_mul(repetitions);
    let counts = [
        (Limit::Candidates, candidates),
        (Limit::Environments, environments),
        (Limit::Repetitions, repetitions),
        (Limit::Cells, cells),
    ];
    counts.into_iter().all(|(limit, count)| Caps::CEILINGS.check(limit, count).is_ok())
}

fn is_small(encoded: &Encoded<Scorecard>) -> bool {
    Caps::CEILINGS.check(Limit::Bytes, encoded.bytes.len()).is_ok()
}
