//! Providers' ways of counting tokens, turned into ours.

use scorestone::record::{Spend, Usage};

use super::Json;

/// Tokens as a source states them.
pub(crate) struct Counted {
    pub(crate) usage: Usage,
    /// The source's own sum, which shows what its input and output include.
    pub(crate) total: Option<u64>,
    /// Whether the input leaves cached tokens out, where the source's kind says so.
    pub(crate) cache_is_apart: Option<bool>,
}

impl Counted {
    /// With cached tokens in the input, and reasoning in the output.
    pub(crate) fn inclusive(self) -> Usage {
        let Self { mut usage, total, cache_is_apart } = self;
        let [input, output, reasoning] = [usage.input, usage.output, usage.reasoning].map(|n| n.unwrap_or(0));
        let cached = usage.cache_read.unwrap_or(0) + usage.cache_write.unwrap_or(0);
        let beyond = total.and_then(|total| total.checked_sub(input + output));
        let shown = |part: u64, other: u64| match beyond {
            Some(beyond) if beyond == part || beyond == part + other => Some(true),
            Some(beyond) if beyond == 0 || beyond == other => Some(false),
            _ => None,
        };
        if cached > input || cache_is_apart.or(shown(cached, reasoning)) == Some(true) {
            usage.input = usage.input.map(|input| input + cached);
        }
        let explained = cached > 0 && beyond == Some(cached) && usage.input != Some(input);
        if reasoning > output || (!explained && shown(reasoning, cached) == Some(true)) {
            usage.output = usage.output.map(|output| output + reasoning);
        }
        usage
    }
}

/// The usage of one model, or nothing if none of it is known.
pub(crate) fn spend_of(model: &str, usage: Usage) -> Spend {
    if usage == Usage::default() { Spend::default() } else { Spend::of(Some(model), usage) }
}

/// A cost in dollars, from a source that writes 0 where it knows no price.
pub(crate) fn nanodollars(cost: Json<'_>) -> Option<u64> {
    cost.number().filter(|dollars| *dollars > 0.0).and_then(Usage::nanodollars_from)
}
