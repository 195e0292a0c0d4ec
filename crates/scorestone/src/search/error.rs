//! Why a search was refused.

use super::query::MAX_CONTEXT;
use crate::{AttemptId, Classify, Error, ErrorClass, ErrorKind};

/// Why a search was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SearchError {
    /// The pattern is not a regular expression, or could match no line.
    #[error("the pattern is invalid: {0}")]
    Pattern(String),
    /// The pattern is too large, or proved too slow on this text.
    #[error(
        "the pattern is too costly to search with; shorten it, or lower its counts, such as the 50 of .{{50}}"
    )]
    Costly,
    /// Too many lines of context were asked for.
    #[error("a match comes with at most {MAX_CONTEXT} lines of context on each side")]
    Context,
    /// No Message has a role that was asked for, and it is none of the usual four.
    #[error("no Message has the role \"{0}\"; the usual roles are system, user, assistant and tool")]
    UnknownRole(String),
    /// The whole of a transcript that was cut cannot be read as Messages.
    #[error("overflow/transcript.jsonl of the Attempt {attempt} {cause}")]
    Overflow {
        /// The Attempt.
        attempt: AttemptId,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The board or its evidence could not be read.
    #[error(transparent)]
    Ledger(#[from] Error),
}

impl Classify for SearchError {
    fn class(&self) -> ErrorClass {
        match self {
            Self::Pattern(_) => ErrorKind::Usage.tagged("invalid_pattern"),
            Self::Costly => ErrorKind::Refused.tagged("costly_pattern"),
            Self::Context => ErrorKind::Usage.tagged("too_much_context"),
            Self::UnknownRole(_) => ErrorKind::Usage.tagged("unknown_role"),
            Self::Overflow { .. } => ErrorKind::Refused.tagged("unreadable_transcript"),
            Self::Ledger(error) => error.class(),
        }
    }
}
