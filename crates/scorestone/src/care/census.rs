//! Counting a board's entries under the names that its Review gives them, to see what a merge adds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::terms::Overreach;
use crate::Offer;
use crate::record::{Candidate, Environment};
use crate::rulings::{Fate, Rulings};
use crate::write::layout::is_qualified;

/// An environment's benchmark and name.
type Key = (Option<Arc<str>>, Arc<str>);

/// The entries of one certified pair that have one name on the reviewed board.
#[derive(Clone, Copy, Default)]
struct Entries {
    /// Attempts, and planned executions.
    slotted: u32,
    /// How many there are at least, by a plan that names no execution.
    at_least: u32,
}

/// Exclusions do not keep a row from being counted, since a retraction would bring it back with all that it gained.
#[derive(Default)]
pub(super) struct Census {
    /// By the row's name, the certified candidate and the certified environment.
    entries: HashMap<(Arc<str>, Candidate, Key), Entries>,
    /// The reviewed name of each certified environment.
    columns: HashMap<Key, Key>,
    /// The certified environments with an entry that is not excluded.
    shown: HashSet<Key>,
}

fn key_of(environment: &Environment) -> Key {
    (environment.benchmark.clone(), environment.name.clone())
}

impl Census {
    /// Counts the entries of the rows that have the `wanted` names, and finds the environments of all.
    pub(super) fn of(offers: &[Offer], rulings: &Rulings<'_>, wanted: &HashSet<Arc<str>>) -> Self {
        let qualified = is_qualified(offers.iter().filter(|offer| offer.is_entry()));
        let mut rows: HashMap<&Candidate, Fate> = HashMap::default();
        let mut columns: HashMap<Key, Fate> = HashMap::default();
        let mut census = Self::default();
        for offer in offers.iter().filter(|offer| offer.is_entry()) {
            let Offer { candidate, environment, .. } = offer;
            let key = key_of(environment);
            let moved = offer.provenance().and_then(|provenance| rulings.moved(provenance.origin));
            let row = match &moved {
                Some(fate) => fate,
                None => rows.entry(candidate).or_insert_with(|| rulings.candidate(candidate)),
            };
            let column =
                columns.entry(key.clone()).or_insert_with(|| rulings.environment(environment, qualified));
            let is_excluded = offer.scored().zip(offer.origin()).is_some_and(|(scored, origin)| {
                rulings.attempt(scored.id, origin, [row, column]).is_excluded
            });
            if !(is_excluded || row.is_excluded || column.is_excluded) {
                census.shown.insert(key.clone());
            }
            if !wanted.contains(&row.name) {
                continue;
            }
            let entries = census.entries.entry((row.name.clone(), candidate.clone(), key)).or_default();
            entries.slotted += u32::from(offer.slot().is_some());
            entries.at_least = entries.at_least.max(offer.at_least_of_pair());
        }
        census.columns = columns.into_iter().map(|(key, fate)| (key, (fate.benchmark, fate.name))).collect();
        census
    }

    /// What `self` has beyond `before`. `successors` maps each environment that later revisions have left without
    /// an Attempt to the one that they name in its place.
    pub(super) fn beyond(&self, before: &Self, successors: &HashMap<Environment, Environment>) -> Overreach {
        let qualified = self.benchmarks().len() > 1;
        let label = |(benchmark, name): &Key| match benchmark {
            Some(benchmark) if qualified => format!("{benchmark}/{name}"),
            _ => name.to_string(),
        };
        let successors: HashMap<Key, Key> =
            successors.iter().map(|(old, new)| (key_of(old), key_of(new))).collect();
        let label_now = |key: &Key| label(&self.columns[key]);
        let label_before = |key: &Key| {
            label(successors.get(key).and_then(|new| self.columns.get(new)).unwrap_or(&before.columns[key]))
        };

        let had = before.by_row(label_before);
        let has_grown = |(row, columns): &(&str, HashMap<String, u32>)| {
            had.get(row).is_some_and(|had| columns.iter().any(|(column, now)| Some(now) > had.get(column)))
        };
        let known: HashSet<String> = before.shown.iter().map(label_before).collect();
        let new: BTreeSet<String> =
            self.shown.iter().map(label_now).filter(|label| !known.contains(label)).collect();
        Overreach {
            candidates: self
                .by_row(label_now)
                .into_iter()
                .filter(has_grown)
                .map(|(row, _)| row.into())
                .collect(),
            environments: new.into_iter().collect(),
            benchmark: match Vec::from_iter(before.benchmarks())[..] {
                [only] if qualified => Some(only.into()),
                _ => None,
            },
        }
    }

    fn benchmarks(&self) -> HashSet<&str> {
        self.shown.iter().filter_map(|key| self.columns[key].0.as_deref()).collect()
    }

    /// How many entries each row has in each column. Namesakes count as one row, and each has a plan of its own.
    fn by_row(&self, label: impl Fn(&Key) -> String) -> BTreeMap<&str, HashMap<String, u32>> {
        let mut pairs: HashMap<_, Entries> = HashMap::default();
        for ((row, candidate, key), entries) in &self.entries {
            let pair = pairs.entry((&**row, candidate, label(key))).or_default();
            pair.slotted += entries.slotted;
            pair.at_least = pair.at_least.max(entries.at_least);
        }
        let mut rows: BTreeMap<_, HashMap<_, u32>> = BTreeMap::new();
        for ((row, _, column), Entries { slotted, at_least }) in pairs {
            let count = rows.entry(row).or_default().entry(column).or_default();
            *count = count.saturating_add(slotted.max(at_least));
        }
        rows
    }
}
