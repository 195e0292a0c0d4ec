//! Why a comparison was not made.

use crate::{Classify, Error, ErrorClass, ErrorKind};

/// The most Attempts in a Scorebook that these views take.
pub const MAX_ATTEMPTS: u64 = 10_000_000;

/// The most pairs that `Pairs::All` lists: those of 1,414 candidates.
pub const MAX_PAIRS: u64 = 1_000_000;

/// The most bytes that `Details` spends on counting checks and scores by candidate and name.
pub const MAX_CHECK_BYTES: usize = 256 << 20;

pub(super) type Result<T> = std::result::Result<T, CompareError>;

/// Why a comparison was not made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CompareError {
    /// A read failed.
    #[error(transparent)]
    Read(#[from] Error),
    /// No candidate has the label that the caller gave.
    #[error("there is no candidate called {0:?}")]
    UnknownCandidate(String),
    /// The caller gave a name that several candidates share, where one label is needed.
    #[error("several candidates are called {0:?}; add the #digest that the summary shows")]
    AmbiguousCandidate(String),
    /// The gate's allowance is negative or not finite.
    #[error("the largest allowed drop must be a number from 0 up")]
    InvalidDrop,
    /// The difference to plan for is not above 0, or is larger than the rewards allow.
    #[error("the difference to detect must be above 0 and within the rewards' range; 0.05 is five points")]
    InvalidDifference,
    /// The difference to plan for is too small for any plan.
    #[error("a difference that small would take over a million million environments to detect")]
    UndetectableDifference,
    /// There is no variance to plan from.
    #[error("planning takes a candidate with verdicts in at least two environments")]
    TooFewEnvironments,
    /// OLD and NEW disagree on which way is better.
    #[error("higher is better in one of the two and lower in the other, so they cannot be compared")]
    OppositeDirections,
    /// Over [`MAX_ATTEMPTS`].
    #[error("this view takes at most {MAX_ATTEMPTS} Attempts, and there are {0}")]
    TooManyAttempts(u64),
    /// Over [`MAX_PAIRS`].
    #[error("at most {MAX_PAIRS} pairs are listed, and there are {0}; choose a baseline")]
    TooManyPairs(u64),
    /// Over [`MAX_CHECK_BYTES`].
    #[error("there are too many distinct checks and scores to count in {} MiB", MAX_CHECK_BYTES >> 20)]
    TooManyChecks,
}

impl Classify for CompareError {
    fn class(&self) -> ErrorClass {
        let kind = match self {
            Self::Read(error) => return error.class(),
            Self::UnknownCandidate(_) => ErrorKind::NotFound,
            Self::AmbiguousCandidate(_)
            | Self::InvalidDrop
            | Self::InvalidDifference
            | Self::UndetectableDifference => ErrorKind::Usage,
            Self::OppositeDirections | Self::TooFewEnvironments => ErrorKind::Failed,
            Self::TooManyAttempts(_) | Self::TooManyPairs(_) | Self::TooManyChecks => ErrorKind::Refused,
        };
        kind.tagged("compare")
    }
}
