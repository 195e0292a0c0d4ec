//! Counting a board's entries under the names that its Review gives them, to see what a merge adds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::terms::{OtherScale, Overreach};
use crate::Offer;
use crate::record::{Candidate, Environment, Outcome};
use crate::rulings::Rulings;
use crate::write::fates::{EnvironmentKey as Key, Fates, key_of};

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
    has_verdict: bool,
    /// Those of them with a verdict that neither passes nor fails, and those with a reward outside 0 to 1.
    without_pass_mark: HashSet<Key>,
    beyond_unit_range: HashSet<Key>,
}

impl Census {
    /// Counts the entries of the rows that have the `wanted` names, and finds the environments of all.
    pub(super) fn of(offers: &[Offer], rulings: &Rulings<'_>, wanted: &HashSet<Arc<str>>) -> Self {
        let fates = Fates::new(rulings, offers);
        let mut census = Self::default();
        for offer in offers.iter().filter(|offer| offer.is_entry()) {
            let Offer { candidate, environment, .. } = offer;
            let key = key_of(environment);
            let [row, column] = fates.of(offer);
            let attempt = offer.scored().zip(offer.origin());
            let ruling = attempt.map(|(scored, origin)| rulings.attempt(scored.id, origin, [row, column]));
            let ruling = ruling.unwrap_or_default();
            if !(ruling.is_excluded || row.is_excluded || column.is_excluded) {
                census.shown.insert(key.clone());
                if let Some(scored) = offer.scored() {
                    census.note_scale(&key, ruling.decided.map_or(scored.outcome, |(outcome, _)| outcome));
                }
            }
            if !wanted.contains(&row.name) {
                continue;
            }
            let entries = census.entries.entry((row.name.clone(), candidate.clone(), key)).or_default();
            entries.slotted += u32::from(offer.slot().is_some());
            entries.at_least = entries.at_least.max(offer.at_least_of_pair());
        }
        let columns = fates.environments.into_iter();
        census.columns = columns.map(|(key, fate)| (key, (fate.benchmark, fate.name))).collect();
        census
    }

    fn note_scale(&mut self, environment: &Key, outcome: Outcome) {
        if outcome.reward().is_none() {
            return;
        }
        self.has_verdict = true;
        if outcome.has_passed().is_none() {
            self.without_pass_mark.insert(environment.clone());
        }
        if outcome.leaves_unit_range() {
            self.beyond_unit_range.insert(environment.clone());
        }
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
        let has = self.by_row(label_now);

        // A shard fills cells that the board plans, and may be the first to show how wide its scale is.
        let size = |rows: &BTreeMap<&str, HashMap<String, u32>>| -> u64 {
            rows.values().flat_map(HashMap::values).copied().map(u64::from).sum()
        };
        let may_rescale = before.has_verdict && size(&has) > size(&had);
        let is_first = |then: &HashSet<Key>, now: &HashSet<Key>| {
            may_rescale && then.is_empty() && now.iter().any(|key| known.contains(&label_now(key)))
        };
        let scale = if is_first(&before.beyond_unit_range, &self.beyond_unit_range) {
            Some(OtherScale::BeyondUnitRange)
        } else if is_first(&before.without_pass_mark, &self.without_pass_mark) {
            Some(OtherScale::WithoutPassMark)
        } else {
            None
        };
        Overreach {
            candidates: has.into_iter().filter(has_grown).map(|(row, _)| row.into()).collect(),
            scale,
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
