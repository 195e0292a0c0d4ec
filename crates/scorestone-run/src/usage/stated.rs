//! What an agent's output states, and the pieces that it is read with.

use scorestone::record::{Fault, Spend};
use serde_json::Value;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Stated {
    pub(crate) spend: Spend,
    /// Its last answer to the user.
    pub(crate) answer: Option<String>,
    /// The provider's failure, with its message.
    pub(crate) fault: Option<(Fault, String)>,
}

/// The fault that a provider's error is, if any, with its message.
pub(super) fn provider_fault(status: Option<u64>, message: &str) -> Option<(Fault, String)> {
    Some((Fault::of_provider_error(status, message)?, message.into()))
}

/// A count that can be stored.
pub(super) fn count(value: &Value) -> Option<u64> {
    value.as_u64().filter(|count| *count < 1 << 48)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
