//! One entry of a board.

use serde::{Serialize, Serializer};

use crate::AttemptId;
use crate::record::{Definition, OutcomeFields, Scored};

/// One entry of a Scorebook, with its names.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cell<'a> {
    /// The candidate's label.
    pub candidate: &'a str,
    /// An index into [`Scorebook::candidates`](crate::Scorebook::candidates).
    pub candidate_index: usize,
    /// The environment's name.
    pub environment: &'a str,
    /// Its place among the Scorebook's environments, which are sorted by name.
    pub environment_index: usize,
    /// Whether that name starts with its benchmark's and a slash.
    pub qualified: bool,
    /// The definition that the environment had for this entry.
    pub definition: &'a Definition,
    /// Counts the pair's entries from 0.
    pub repetition: u32,
    /// The Attempt; `None` if the entry is missing.
    pub attempt: Option<&'a Scored>,
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            candidate: &'a str,
            environment: &'a str,
            repetition: u32,
            attempt: Option<AttemptId>,
            #[serde(flatten)]
            outcome: OutcomeFields,
        }
        let Self { candidate, environment, repetition, attempt, .. } = *self;
        let outcome = attempt.map(|scored| scored.outcome.into()).unwrap_or_default();
        Fields { candidate, environment, repetition, attempt: attempt.map(|scored| scored.id), outcome }
            .serialize(serializer)
    }
}

impl Cell<'_> {
    /// Whether `other` is of the same candidate and environment.
    pub(crate) fn is_of_pair(&self, other: &Cell<'_>) -> bool {
        (self.candidate_index, self.environment_index) == (other.candidate_index, other.environment_index)
    }
}
