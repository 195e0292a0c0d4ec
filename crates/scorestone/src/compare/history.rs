//! The Attempts of some candidates of two Scorebooks, with the environments of both numbered alike.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::matrix::each_cell;
use super::{Result, Square};
use crate::record::Outcome;
use crate::{AttemptId, Cell, Scorebook};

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
#[derive(Clone, Default)]
pub(super) struct Entries {
    pub(super) trials: Vec<Trial>,
    missing: u32,
}

/// One candidate's entries, by the number of the environment.
#[derive(Clone, Default)]
pub(super) struct History(pub(super) BTreeMap<u32, Entries>);

impl History {
    /// One history for each candidate of `book`, of which only the sorted `wanted` are filled in.
    pub(super) fn read(
        book: &Scorebook,
        wanted: &[usize],
        mut number: impl FnMut(&Cell<'_>) -> u32,
    ) -> Result<Vec<Self>> {
        let mut histories = vec![Self::default(); book.candidates().len()];
        each_cell(book, |cell| {
            let number = number(&cell);
            if wanted.binary_search(&cell.candidate_index).is_ok() {
                let entries = histories[cell.candidate_index].0.entry(number);
                let entries =
                    entries.or_insert_with(|| Entries { trials: Vec::with_capacity(1), missing: 0 });
                match cell.attempt {
                    Some(scored) => {
                        entries.trials.push(Trial { attempt: scored.id, outcome: scored.outcome })
                    }
                    None => entries.missing += 1,
                }
            }
        })?;
        Ok(histories)
    }

    pub(super) fn attempts(&self) -> impl Iterator<Item = AttemptId> {
        self.0.values().flat_map(|entries| &entries.trials).map(|trial| trial.attempt)
    }

    /// Whether this has every verdict of `old`, and more Attempts than `old`.
    pub(super) fn grew_from(&self, old: &Self) -> bool {
        let held: HashSet<AttemptId> = self.attempts().collect();
        let mut trials = old.0.values().flat_map(|entries| &entries.trials);
        self.attempts().count() > old.attempts().count()
            && trials.all(|trial| trial.outcome.reward().is_none() || held.contains(&trial.attempt))
    }

    /// What is left without the `shared` Attempts of `old`. A history that grew from `old` also inherited its
    /// missing entries, and those go too.
    pub(super) fn since(&self, old: &Self, shared: &HashSet<AttemptId>) -> Self {
        let grew = self.attempts().any(|attempt| shared.contains(&attempt));
        let fresh = self.0.iter().map(|(&number, entries)| {
            let inherited = old.0.get(&number).filter(|_| grew).map_or(0, |entries| entries.missing);
            let trials = entries.trials.iter().filter(|trial| !shared.contains(&trial.attempt));
            (
                number,
                Entries {
                    trials: trials.copied().collect(),
                    missing: entries.missing.saturating_sub(inherited),
                },
            )
        });
        Self(fresh.filter(|(_, entries)| entries.missing > 0 || !entries.trials.is_empty()).collect())
    }

    pub(super) fn squares(&self) -> Vec<Square> {
        self.0.iter().map(|(&number, entries)| entries.square(number)).collect()
    }
}

impl Entries {
    pub(super) fn square(&self, environment: u32) -> Square {
        let mut square = Square::of(environment);
        self.trials.iter().for_each(|trial| square.add(Some(trial.outcome)));
        square.tally.missing = self.missing;
        square
    }
}
