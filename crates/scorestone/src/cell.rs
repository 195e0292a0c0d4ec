//! One entry of a board.

use serde::{Serialize, Serializer};

use crate::AttemptId;
use crate::record::{Definition, OutcomeFields, Scored, Usage};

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
            cost_usd: Option<f64>,
            input_tokens: Option<u64>,
            output_tokens: Option<u64>,
            cache_read_tokens: Option<u64>,
            cache_write_tokens: Option<u64>,
            reasoning_tokens: Option<u64>,
        }
        let Self { candidate, environment, repetition, attempt, .. } = *self;
        let usage = self.usage();
        let fields = Fields {
            candidate,
            environment,
            repetition,
            attempt: attempt.map(|scored| scored.id),
            outcome: attempt.map(|scored| scored.outcome.into()).unwrap_or_default(),
            cost_usd: usage.dollars(),
            input_tokens: usage.input,
            output_tokens: usage.output,
            cache_read_tokens: usage.cache_read,
            cache_write_tokens: usage.cache_write,
            reasoning_tokens: usage.reasoning,
        };
        fields.serialize(serializer)
    }
}

impl Cell<'_> {
    /// What its Attempt spent, on all models together. For a missing entry all of it is unknown.
    pub fn usage(&self) -> Usage {
        self.attempt.map(|scored| scored.spend.total()).unwrap_or_default()
    }

    /// Whether `other` is of the same candidate and environment.
    pub(crate) fn is_of_pair(&self, other: &Cell<'_>) -> bool {
        (self.candidate_index, self.environment_index) == (other.candidate_index, other.environment_index)
    }
}
