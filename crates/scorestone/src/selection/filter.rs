//! What is asked for, before there is a board to look for it.

use super::{Condition, SelectError, Sought};
use crate::{AttemptId, Cell, IdPrefix};

/// Which entries are wanted. Several of one kind admit any of them, and the default admits every entry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// Attempts, by id or the start of one.
    pub attempts: Vec<IdPrefix>,
    /// Candidates: each a label or a name, or else a glob.
    pub candidates: Vec<String>,
    /// Environments: each a name, or else a glob.
    pub environments: Vec<String>,
    /// Verdicts that passed.
    pub passed: bool,
    /// Verdicts that failed.
    pub failed: bool,
    /// Faults.
    pub faulted: bool,
    /// All of them must hold, except that several `KEY=VALUE` with one key admit any of their values.
    pub conditions: Vec<Condition>,
}

impl Filter {
    /// One Attempt.
    pub fn attempt(id: AttemptId) -> Self {
        Self { attempts: vec![id.0.into()], ..Self::default() }
    }

    /// The candidates of one label, name or glob.
    pub fn candidate(text: &str) -> Self {
        Self { candidates: vec![text.into()], ..Self::default() }
    }

    /// The environments of one name or glob.
    pub fn environment(text: &str) -> Self {
        Self { environments: vec![text.into()], ..Self::default() }
    }

    /// Whether it admits every entry.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The entries that meet one condition, such as `ending=timeout`.
    pub fn matching(condition: &str) -> Result<Self, SelectError> {
        Ok(Self { conditions: vec![condition.parse()?], ..Self::default() })
    }

    /// Each thing that it asks for, as a condition would say it.
    pub(super) fn in_words(&self) -> Vec<String> {
        let attempts = self.attempts.iter().map(|id| format!("attempt={id}"));
        let candidates = self.candidates.iter().map(|name| format!("candidate={name}"));
        let environments = self.environments.iter().map(|name| format!("environment={name}"));
        let outcomes = [(self.passed, "passed"), (self.failed, "failed"), (self.faulted, "fault")];
        let outcomes =
            outcomes.into_iter().filter(|(is_asked, _)| *is_asked).map(|(_, word)| format!("outcome={word}"));
        let conditions = self.conditions.iter().map(ToString::to_string);
        attempts.chain(candidates).chain(environments).chain(outcomes).chain(conditions).collect()
    }

    /// The one kind of thing that it names, if it asks for nothing else.
    pub(crate) fn only(&self) -> Option<Sought> {
        let without = [
            (Sought::Attempt, Self { attempts: Vec::new(), ..self.clone() }),
            (Sought::Candidate, Self { candidates: Vec::new(), ..self.clone() }),
            (Sought::Environment, Self { environments: Vec::new(), ..self.clone() }),
        ];
        let found = without.into_iter().find(|(_, rest)| rest.is_empty() && !self.is_empty());
        found.map(|(sought, _)| sought)
    }

    pub(super) fn admits_outcome(&self, cell: &Cell<'_>) -> bool {
        let Self { passed, failed, faulted, .. } = *self;
        let is_asked_for = cell.attempt.is_some_and(|scored| match scored.outcome.has_passed() {
            Some(true) => passed,
            Some(false) => failed,
            None => faulted && scored.outcome.fault().is_some(),
        });
        is_asked_for || !(passed || failed || faulted)
    }
}
