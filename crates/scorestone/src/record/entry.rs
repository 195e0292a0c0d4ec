//! A Scorecard's entries, and their tallies.

use super::validity::Validity;
use super::{Ending, Outcome, Position, Retries, Spend};
use crate::{AttemptId, ContentId, Digest};

/// What a Scorecard says of one Attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct Scored {
    /// The Attempt.
    pub id: AttemptId,
    /// The content id of its payload.
    pub content_id: ContentId,
    /// Its grade, or why it has none.
    pub outcome: Outcome,
    /// How the candidate's work stopped, if that is known.
    pub ending: Option<Ending>,
    /// What it cost.
    pub spend: Spend,
    /// Its earlier tries.
    pub retries: Option<Retries>,
}

impl Scored {
    pub(super) fn validate(&self) -> Validity {
        self.outcome.validate()?;
        self.spend.validate()?;
        self.retries.map_or(Ok(()), Retries::validate)
    }
}

/// A planned execution, which an Attempt of the same origin will fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// Where it sorts among the repetitions.
    pub position: Position,
    /// Names the execution.
    pub origin: Digest,
}

/// What a cell holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Filling {
    /// A verdict or a fault.
    Attempt(Scored),
    /// Planned, with no Attempt. Without a slot, any further Attempt of the pair fills it.
    Missing(Option<Slot>),
}

/// One cell of a Scorecard.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// An index into the candidates.
    pub candidate: u32,
    /// An index into the environments.
    pub environment: u32,
    /// Counts the pair's entries from 0.
    pub repetition: u32,
    /// An index into the environment's definitions.
    pub definition: u32,
    /// What the cell holds.
    pub filling: Filling,
}

impl Entry {
    /// The Attempt, unless the entry is missing.
    pub fn scored(&self) -> Option<&Scored> {
        match &self.filling {
            Filling::Attempt(scored) => Some(scored),
            Filling::Missing(_) => None,
        }
    }

    pub(crate) fn pair(&self) -> (u32, u32) {
        (self.candidate, self.environment)
    }
}

/// Entries, counted: those of a candidate, or of one pair.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// Entries with a verdict.
    pub verdicts: u32,
    /// Entries with a fault.
    pub faults: u32,
    /// Missing entries.
    pub missing: u32,
    /// Verdicts that passed.
    pub passed: u32,
    /// The sum of the rewards, in entry order.
    pub reward: f64,
}

impl Tally {
    /// The tallies of entries whose candidates are all below `candidates`.
    pub(crate) fn all(candidates: usize, entries: &[Entry]) -> Vec<Self> {
        let mut tallies = vec![Self::default(); candidates];
        for entry in entries {
            tallies[entry.candidate as usize].add(entry.scored().map(|scored| scored.outcome));
        }
        tallies
    }

    /// Counts an entry, which is missing if it has no outcome.
    #[inline]
    pub(crate) fn add(&mut self, outcome: Option<Outcome>) {
        let Some(outcome) = outcome else {
            self.missing += 1;
            return;
        };
        match outcome.reward() {
            Some(reward) => {
                self.verdicts += 1;
                self.passed += u32::from(outcome.has_passed() == Some(true));
                self.reward += reward;
            }
            None => self.faults += 1,
        }
    }

    /// The mean reward of the verdicts, if there are any.
    pub fn mean_reward(&self) -> Option<f64> {
        (self.verdicts > 0).then(|| self.reward / f64::from(self.verdicts))
    }

    /// The mean reward with faults and missing entries as 0.
    pub(crate) fn earned(&self) -> f64 {
        self.reward / self.entries()
    }

    /// The share of the entries that are faults or missing.
    pub(crate) fn gap_share(&self) -> f64 {
        f64::from(self.faults + self.missing) / self.entries()
    }

    fn entries(&self) -> f64 {
        f64::from((self.verdicts + self.faults + self.missing).max(1))
    }
}
