//! What the columns of a table can hold, and what they are usually called.

use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, EnumCount, VariantArray};

/// What a column of a table can hold. It parses from any of the column's usual names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumCount, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "each is the column of that name")]
#[non_exhaustive]
pub enum Field {
    Candidate,
    Agent,
    Model,
    Environment,
    Repetition,
    Reward,
    Passed,
    InputTokens,
    OutputTokens,
    CacheReadTokens,
    CacheWriteTokens,
    ReasoningTokens,
    CostUsd,
    Error,
    Checks,
    Messages,
}

impl Field {
    /// Its usual headers, its own name first.
    pub(crate) fn names(self) -> &'static [&'static str] {
        match self {
            Self::Candidate => &["candidate"],
            Self::Agent => &["agent"],
            Self::Model => &["model"],
            Self::Environment => &["environment", "task_id", "instance_id", "task"],
            Self::Repetition => &["repetition", "rep", "trial", "epoch"],
            Self::Reward => &["reward", "score"],
            Self::Passed => &["passed", "success", "resolved", "is_resolved"],
            Self::InputTokens => &["input_tokens", "prompt_tokens"],
            Self::OutputTokens => &["output_tokens", "completion_tokens"],
            Self::CacheReadTokens => &["cache_read_tokens"],
            Self::CacheWriteTokens => &["cache_write_tokens"],
            Self::ReasoningTokens => &["reasoning_tokens"],
            Self::CostUsd => &["cost_usd"],
            Self::Error => &["error"],
            Self::Checks => &["checks"],
            Self::Messages => &["messages"],
        }
    }

    pub(crate) fn usually_called(header: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|field| field.names().iter().any(|name| is_same(name, header)))
    }
}

/// The text is not the name of a [`Field`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the fields are {}", Field::VARIANTS.iter().join(", "))]
#[non_exhaustive]
pub struct UnknownField;

impl FromStr for Field {
    type Err = UnknownField;

    fn from_str(text: &str) -> Result<Self, UnknownField> {
        Self::usually_called(text).ok_or(UnknownField)
    }
}

/// Headers match by their letters and digits: `Task ID` is `task_id`.
pub(crate) fn is_same(left: &str, right: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(left).eq(letters(right))
}
