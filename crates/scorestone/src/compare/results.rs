//! One candidate's Attempts in a Scorebook, by environments that are numbered alike across Scorebooks.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Square;
use crate::record::Outcome;
use crate::{AttemptId, Cell};

/// The most room that a pair is given before its entries have come.
const MOST_EXPECTED: usize = 8;

/// An Attempt and how it ended.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// The Attempt.
    pub attempt: AttemptId,
    /// How it ended.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// One candidate's entries in one environment.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Entries {
    pub(super) trials: Vec<Trial>,
    pub(super) missing: u32,
}

/// One candidate's entries, by the number of the environment. Clones share them until one is changed.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Results(pub(super) Arc<BTreeMap<u32, Entries>>);

impl Results {
    pub(super) fn edit(&mut self) -> &mut BTreeMap<u32, Entries> {
        Arc::make_mut(&mut self.0)
    }

    pub(super) fn add(&mut self, environment: u32, cell: &Cell<'_>) {
        // Most pairs have as many repetitions as their neighbours.
        let before = (cell.repetition == 0).then(|| self.0.range(..environment).next_back());
        let expected = before.flatten().map_or(1, |(_, entries)| entries.trials.len().min(MOST_EXPECTED));
        let entries = self.edit().entry(environment);
        let entries = entries.or_insert_with(|| Entries { trials: Vec::with_capacity(expected), missing: 0 });
        match cell.attempt {
            Some(scored) => entries.trials.push(Trial { attempt: scored.id, outcome: scored.outcome }),
            None => entries.missing += 1,
        }
    }

    pub(super) fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.0.values().flat_map(|entries| &entries.trials)
    }

    pub(super) fn attempts(&self) -> impl Iterator<Item = AttemptId> {
        self.trials().map(|trial| trial.attempt)
    }

    /// What is left without the Attempts that it has `taken_over` from `old`, and without the missing entries
    /// that came with them.
    pub(super) fn since(&self, old: &Self, taken_over: &HashSet<AttemptId>) -> Self {
        let own = self.0.iter().map(|(&number, entries)| {
            let inherited = old.0.get(&number).map_or(0, |entries| entries.missing);
            let trials = entries.trials.iter().filter(|trial| !taken_over.contains(&trial.attempt));
            let missing = entries.missing.saturating_sub(inherited);
            (number, Entries { trials: trials.copied().collect(), missing })
        });
        Self(Arc::new(own.filter(|(_, entries)| entries.len() > 0).collect()))
    }

    /// Moves each Attempt to the environment where it is now `found`, and all else as the `fates` of the
    /// environments say.
    pub(super) fn regroup(&mut self, fates: &HashMap<u32, Option<u32>>, found: &HashMap<AttemptId, u32>) {
        let stays = |number: u32| fates.get(&number).is_none_or(|fate| *fate == Some(number));
        let is_in_place =
            |(number, trial): (u32, &Trial)| found.get(&trial.attempt).is_none_or(|now| *now == number);
        // Editing would copy results that are shared.
        if self.0.keys().all(|&number| stays(number)) && self.placed().all(is_in_place) {
            return;
        }
        let regrouped = self.edit();
        for (number, entries) in std::mem::take(regrouped) {
            let fate = fates.get(&number).copied().unwrap_or(Some(number));
            if let Some(heir) = fate.filter(|_| entries.missing > 0) {
                regrouped.entry(heir).or_default().missing += entries.missing;
            }
            for trial in entries.trials {
                let heir = found.get(&trial.attempt).copied().or(fate).unwrap_or(number);
                regrouped.entry(heir).or_default().trials.push(trial);
            }
        }
    }

    /// Each Attempt with the number of its environment.
    pub(super) fn placed(&self) -> impl Iterator<Item = (u32, &Trial)> {
        self.0.iter().flat_map(|(&number, entries)| entries.trials.iter().map(move |trial| (number, trial)))
    }

    pub(super) fn squares(&self) -> Vec<Square> {
        self.0.iter().map(|(&number, entries)| entries.square(number)).collect()
    }
}

impl Entries {
    pub(super) fn len(&self) -> usize {
        self.trials.len() + self.missing as usize
    }

    pub(super) fn square(&self, environment: u32) -> Square {
        let mut square = Square::of(environment);
        self.trials.iter().for_each(|trial| square.add(Some(trial.outcome)));
        square.tally.missing = self.missing;
        square
    }
}
