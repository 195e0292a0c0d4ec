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
    Benchmark,
    Variant,
    UncachedInputTokens,
    Duration,
    Run,
    Ending,
}

impl Field {
    /// The headers that state it, its own name first.
    pub(crate) fn names(self) -> &'static [&'static str] {
        match self {
            Self::Candidate => &["candidate"],
            Self::Agent => &["agent"],
            Self::Model => &["model"],
            Self::Environment => &["environment", "task_id", "instance_id", "task", "task_name"],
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
            Self::Benchmark | Self::Variant | Self::UncachedInputTokens | Self::Duration => &[],
            Self::Run | Self::Ending => &[],
        }
    }

    /// The headers that stand in where a table has none of the [`names`](Self::names), the best first.
    pub(crate) fn fallbacks(self) -> &'static [&'static str] {
        match self {
            Self::Benchmark => &["benchmark", "benchmark_name", "dataset", "dataset_name", "suite"],
            Self::InputTokens => &["total_input_tokens"],
            Self::UncachedInputTokens => &["uncached_input_tokens"],
            Self::OutputTokens => &["total_output_tokens"],
            Self::CacheReadTokens => &[
                "cache_read_input_tokens",
                "cached_tokens",
                "cached_input_tokens",
                "cached_prompt_tokens",
                "prompt_tokens_details.cached_tokens",
                "input_tokens_details.cached_tokens",
            ],
            Self::CacheWriteTokens => &["cache_creation_input_tokens", "cache_creation_tokens"],
            Self::ReasoningTokens => &[
                "reasoning_output_tokens",
                "completion_tokens_details.reasoning_tokens",
                "output_tokens_details.reasoning_tokens",
            ],
            Self::CostUsd => &["total_cost_usd", "total_cost", "cost"],
            Self::Duration => &[
                "duration",
                "duration_s",
                "duration_sec",
                "duration_secs",
                "duration_seconds",
                "duration_ms",
                "duration_min",
                "duration_minutes",
            ],
            Self::Run => &["run"],
            Self::Ending => &["ending"],
            _ => &[],
        }
    }

    /// Whether it is a part of what providers report as a call's usage.
    pub(crate) fn is_usage(self) -> bool {
        use Field::*;
        matches!(
            self,
            InputTokens
                | UncachedInputTokens
                | OutputTokens
                | CacheReadTokens
                | CacheWriteTokens
                | ReasoningTokens
                | CostUsd
        )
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
        let is_called = |field: &Self| {
            let own = field.to_string();
            [&[&*own], field.names(), field.fallbacks()].concat().iter().any(|name| is_same(name, text))
        };
        Self::VARIANTS.iter().copied().find(is_called).ok_or(UnknownField)
    }
}

/// Headers match by their letters and digits: `Task ID` is `task_id`.
pub(crate) fn is_same(left: &str, right: &str) -> bool {
    letters(left).eq(letters(right))
}

pub(crate) fn letters(header: &str) -> impl Iterator<Item = char> {
    header.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// The words of a header, in lower case: `taskID` and `Task-id` are `task` and `id`.
pub(crate) fn words(header: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, character) in " ".chars().chain(header.chars()).tuple_windows() {
        if character.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
