//! Why a ledger could not be opened.

use std::error::Error as StdError;

use scorestone::{Classify, Error, ErrorClass, ErrorKind};

/// Why a ledger could not be opened. No message holds a password or a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// A location, or a variable or file that completes it, cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// The store refused, or could not be reached.
    #[error("{error}{}", detail.as_ref().map(|detail| format!(" ({detail})")).unwrap_or_default())]
    Store {
        /// The fixed tag.
        error: Error,
        /// What the server or the network said, on one line.
        detail: Option<String>,
    },
}

impl OpenError {
    /// The fixed tag, unless the location itself was at fault.
    pub fn error(&self) -> Option<Error> {
        if let Self::Store { error, .. } = self { Some(*error) } else { None }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// This failure, told after one that came before it.
    pub(crate) fn after(self, earlier: &Self) -> Self {
        match (&self, earlier) {
            (Self::Store { error, detail: Some(detail) }, Self::Store { detail: Some(first), .. })
                if first != detail =>
            {
                Self::explained(*error, format_args!("{first}; then {detail}"))
            }
            _ => self,
        }
    }

    pub(crate) fn explained(error: Error, detail: impl ToString) -> Self {
        Self::Store { error, detail: Some(detail.to_string().replace(char::is_control, " ")) }
    }
}

impl Classify for OpenError {
    fn class(&self) -> ErrorClass {
        self.error().map_or(ErrorKind::Usage.tagged("invalid_argument"), |error| error.class())
    }
}

impl From<Error> for OpenError {
    fn from(error: Error) -> Self {
        Self::Store { error, detail: None }
    }
}

/// An error and its causes, outermost first.
pub(crate) fn causes<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    // An I/O error's own `source` skips the error that it wraps.
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<std::io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}

pub(crate) fn root_cause(error: &(dyn StdError + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}
