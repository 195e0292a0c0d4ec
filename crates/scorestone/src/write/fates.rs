//! What a log makes of the candidates and environments of some entries, each worked out once.

use std::sync::Arc;

use foldhash::HashMap;

use super::Offer;
use super::layout::is_qualified;
use crate::Digest;
use crate::record::{Candidate, Environment};
use crate::rulings::{Fate, Rulings};

/// An environment's benchmark and name.
pub(crate) type EnvironmentKey = (Option<Arc<str>>, Arc<str>);

pub(crate) fn key_of(environment: &Environment) -> EnvironmentKey {
    (environment.benchmark.clone(), environment.name.clone())
}

pub(crate) struct Fates {
    /// Whether the entries tell environments apart by benchmark.
    pub(crate) qualified: bool,
    pub(crate) candidates: HashMap<Candidate, Fate>,
    /// By origin, the rows of the Attempts that were renamed on their own.
    pub(crate) moved: HashMap<Digest, Fate>,
    pub(crate) environments: HashMap<EnvironmentKey, Fate>,
}

impl Fates {
    pub(crate) fn new(rulings: &Rulings<'_>, offers: &[Offer]) -> Self {
        let entries = || offers.iter().filter(|offer| offer.is_entry());
        let qualified = is_qualified(entries());
        let mut candidates = HashMap::default();
        let mut moved = HashMap::default();
        let mut environments = HashMap::default();
        for offer @ Offer { candidate, environment, .. } in entries() {
            if let Some(provenance) = offer.provenance()
                && let Some(fate) = rulings.moved(provenance.origin)
            {
                moved.insert(provenance.origin, fate);
            } else if !candidates.contains_key(candidate) {
                candidates.insert(candidate.clone(), rulings.candidate(candidate));
            }
            environments
                .entry(key_of(environment))
                .or_insert_with(|| rulings.environment(environment, qualified));
        }
        Self { qualified, candidates, moved, environments }
    }

    /// The fate of the row that one of the entries was renamed into on its own, if it was.
    pub(crate) fn moved(&self, entry: &Offer) -> Option<&Fate> {
        self.moved.get(&entry.provenance()?.origin)
    }

    /// Those of its row and of its column.
    pub(crate) fn of(&self, entry: &Offer) -> [&Fate; 2] {
        let row = self.moved(entry).unwrap_or_else(|| &self.candidates[&entry.candidate]);
        [row, &self.environments[&key_of(&entry.environment)]]
    }

    /// The places in the log of the Assessments that are about any of them.
    pub(crate) fn places(&self) -> impl Iterator<Item = usize> {
        let fates = self.candidates.values().chain(self.moved.values()).chain(self.environments.values());
        fates.flat_map(|fate| fate.places.iter().copied())
    }

    /// An environment as the entries tell it from others.
    pub(crate) fn column(&self, (benchmark, name): EnvironmentKey) -> EnvironmentKey {
        (benchmark.filter(|_| self.qualified), name)
    }
}
