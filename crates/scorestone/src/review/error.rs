//! Why a request was refused. Nothing has changed.

use crate::{Classify, Error, ErrorClass, ErrorKind, SelectError};

/// Why a request was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReviewError {
    /// A subject, a score or an Assessment is not there, or is not told from another.
    #[error(transparent)]
    Select(SelectError),
    /// The filter admits no Attempt.
    #[error("no Attempt fits that selection")]
    NothingSelected,
    /// None of the selected Attempts has the score that was to be adopted.
    #[error("none of the selected Attempts has the score \"{0}\"")]
    Unscored(String),
    /// The act needs a subject, and the filter is empty.
    #[error("nothing says what to {0}")]
    NoSubject(&'static str),
    /// The reason is empty.
    #[error("it needs a reason")]
    NoReason,
    /// The author is empty, or none was given and the user has no name.
    #[error("it needs an author's name")]
    NoAuthor,
    /// A pass or a failure was given alone.
    #[error("a pass or a failure implies no reward here, since {0}; give the reward too")]
    NeedsReward(&'static str),
    /// A reward was given alone.
    #[error("the board does not show whether a reward of {0} passes; say that too")]
    NeedsPass(f64),
    /// An adopted score would run against the verdicts that stay.
    #[error(
        "higher would be better for some Attempts and lower for others: a score must have the board's \
         direction, unless every Attempt that has a verdict takes it"
    )]
    Direction,
    /// The request makes no sense, for this reason.
    #[error("{0}")]
    Invalid(String),
    /// The first rows of a table that were refused, each with its line. There may be more.
    #[error("{}", lines(.0))]
    Rows(Vec<(u64, ReviewError)>),
    /// The ledger refused or failed.
    #[error(transparent)]
    Ledger(Error),
}

fn lines(rows: &[(u64, ReviewError)]) -> String {
    rows.iter().map(|(line, error)| format!("line {line}: {error}")).collect::<Vec<_>>().join("\n")
}

impl ReviewError {
    pub(super) fn invalid(why: impl Into<String>) -> Self {
        Self::Invalid(why.into())
    }
}

impl From<Error> for ReviewError {
    fn from(error: Error) -> Self {
        if error == Error::MixedDirections { Self::Direction } else { Self::Ledger(error) }
    }
}

impl From<SelectError> for ReviewError {
    fn from(error: SelectError) -> Self {
        match error {
            SelectError::Ledger(error) => error.into(),
            other => Self::Select(other),
        }
    }
}

impl Classify for ReviewError {
    fn class(&self) -> ErrorClass {
        match self {
            Self::Select(error) => error.class(),
            Self::Ledger(error) => error.class(),
            Self::NothingSelected | Self::Unscored(_) => Error::NotFound.class(),
            Self::Direction => Error::MixedDirections.class(),
            Self::NeedsReward(_) | Self::NeedsPass(_) => ErrorKind::Failed.tagged("ambiguous"),
            Self::Rows(rows) if rows.iter().all(|(_, error)| error.class().kind == ErrorKind::NotFound) => {
                Error::NotFound.class()
            }
            Self::Rows(_) => ErrorKind::Failed.tagged("invalid"),
            Self::NoSubject(_) | Self::NoReason | Self::NoAuthor | Self::Invalid(_) => {
                ErrorKind::Usage.tagged("invalid_argument")
            }
        }
    }
}
