//! From merged offers to a matrix: a pure function of the entries, whatever order they came in.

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
    Candidate, Column, Definition, Entry, Environment, Filling, Scorecard, Tally, mixes_directions,
};
use crate::summary::{EnvironmentCheck, Summary, Summing};
use crate::{ContentId, Error, Field, Result};

/// The most repetitions that a plan may declare for one pair.
const MOST_PLANNED: u32 = 1 << 20;

/// A whole matrix, in canonical order.
pub(crate) struct Layout {
    candidates: Vec<Candidate>,
    pub(super) environments: Vec<Arc<str>>,
    qualified: bool,
    offers: Vec<Offer>,
    cells: Vec<Placed>,
}

#[derive(Clone, Copy)]
pub(super) struct Placed {
    candidate: u32,
    pub(super) environment: u32,
    pub(super) repetition: u32,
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
        offers.retain(Offer::is_entry);
        let qualified = is_qualified(&offers);
        Self::with_sides(offers, &[], &[], qualified)
    }

    /// The matrix has these candidates and environments too, whether or not an offer names them.
    pub(super) fn with_sides(
        mut offers: Vec<Offer>,
        candidates: &[Candidate],
        environments: &[Arc<str>],
        qualified: bool,
    ) -> Result<Self> {
        offers.retain(Offer::is_entry);
        if offers.is_empty() && candidates.is_empty() {
            return Err(Error::Invalid(Field::Entries));
        }
        if mixes_directions(offers.iter().filter_map(|offer| Some(offer.scored()?.outcome))) {
            return Err(Error::MixedDirections);
        }
        let (candidates, rows) = ranked(offers.iter().map(|offer| &offer.candidate).chain(candidates));
        let names = offers.iter().map(|offer| column_name(&offer.environment, qualified));
        let (environments, columns) = ranked(names.chain(environments.iter().cloned()));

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
        let list = Encoded::new(self.tile(|_| Ok(()))?)?;
        let mut environments = EnvironmentCheck::default();
        let mut summing = Summing::new(&list.record.candidates, list.record.environments);
        for tile in &list.record.tiles {
            let card = self.unencoded(tile.candidates.clone(), tile.environments.clone());
            environments.fit(&list.record, tile, &card)?;
            summing.add(&card, tile.candidates.start, &Caps::ORDINARY)?;
        }
        Ok(summing.finish(list.id, list.record.scorecards().collect(), environments.finish()))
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

    /// The most entries that any pair has.
    pub(super) fn repetitions(&self) -> usize {
        repetitions(&self.cells)
    }

    /// One candidate's entries in these environments.
    pub(super) fn row(&self, candidate: usize, environments: &Range<usize>) -> &[Placed] {
        let place = |environment| self.cells.partition_point(|cell| cell.pair() < (candidate, environment));
        &self.cells[place(environments.start)..place(environments.end)]
    }

    pub(super) fn offer_of(&self, cell: &Placed) -> &Offer {
        &self.offers[cell.offer as usize]
    }

    pub(crate) fn card(
        &self,
        candidates: Range<usize>,
        environments: Range<usize>,
    ) -> Result<Encoded<Scorecard>> {
        Encoded::new(self.unencoded(candidates, environments))
    }

    fn unencoded(&self, candidates: Range<usize>, environments: Range<usize>) -> Scorecard {
        let cells = candidates.clone().flat_map(|candidate| self.row(candidate, &environments));
        self.card_of(candidates, environments.clone(), cells)
    }

    /// A Scorecard of just these `cells` of a rectangle. It counts each pair's repetitions from 0.
    pub(super) fn card_of<'a>(
        &self,
        candidates: Range<usize>,
        environments: Range<usize>,
        cells: impl Iterator<Item = &'a Placed> + Clone,
    ) -> Scorecard {
        let cells = || cells.clone().map(|cell| (cell, self.offer_of(cell)));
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
        let mut first_of_pair: Option<Placed> = None;
        let entry = |(cell, offer): (&Placed, &Offer)| {
            let own = definition(offer);
            let first = first_of_pair.filter(|first| first.pair() == cell.pair()).unwrap_or(*cell);
            first_of_pair = Some(first);
            Entry {
                candidate: cell.candidate - candidates.start as u32,
                environment: column(cell) as u32,
                repetition: cell.repetition - first.repetition,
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

/// What a Scorecard calls an environment.
pub(crate) fn column_name(environment: &Environment, qualified: bool) -> Arc<str> {
    match environment {
        Environment { benchmark: Some(benchmark), name, .. } if qualified => {
            format!("{benchmark}/{name}").into()
        }
        Environment { name, .. } => name.clone(),
    }
}

/// Whether there are several benchmarks, so that environments' names start with theirs.
pub(crate) fn is_qualified<'a>(offers: impl IntoIterator<Item = &'a Offer>) -> bool {
    let mut benchmarks = offers.into_iter().filter_map(|offer| offer.environment.benchmark.as_ref());
    benchmarks.next().is_some_and(|first| benchmarks.any(|other| other != first))
}

/// The most of these that any pair has.
pub(super) fn repetitions(cells: &[Placed]) -> usize {
    cells.iter().map(|cell| cell.repetition as usize + 1).max().unwrap_or(0)
}
