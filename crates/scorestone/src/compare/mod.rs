//! Which candidate is better, and what broke: views over verified Scorebooks that go beyond the summary.
//!
//! ```
//! use scorestone::compare::{Matrix, Pairs, Verdict};
//! use scorestone::record::{Candidate, Environment, Facts, Outcome};
//! use scorestone::{Draft, Ledger, OnConflict, ScorebookLimits};
//!
//! let room = Ledger::in_memory()?.room("default")?;
//! let experiment = room.experiment("demo")?;
//! for task in 0..8 {
//!     let task = Environment::named(&format!("task {task}"));
//!     experiment.record([("careful", true), ("hasty", false)].map(|(name, passed)| {
//!         Draft::new(Facts::new(Candidate::named(name), task.clone(), Outcome::passed(passed)))
//!     }))?;
//! }
//! experiment.publish(OnConflict::Refuse)?;
//!
//! let book = room.scorebook_bounded(experiment.current(), &ScorebookLimits::default())?.unwrap();
//! let comparison = Matrix::read(&book)?.compare(Pairs::All)?;
//! assert_eq!((&*comparison.pairs[0].a, comparison.pairs[0].verdict), ("careful", Verdict::ABetter));
//! # Ok::<(), scorestone::compare::CompareError>(())
//! ```

mod change;
mod details;
mod environments;
mod gate;
mod history;
mod matching;
mod matrix;
mod pair;
#[cfg(test)]
mod tests;
mod within;

pub use change::{Change, Changed, Direction, Flip, Side, Trial};
pub use details::{AttemptReads, CandidateDetails, Check, Details, PassK, Time};
pub use gate::{Gate, GateFailure, GateReason};
pub use matching::Matching;
pub use matrix::{Matrix, Square};
pub use pair::{Pair, SIGNIFICANCE, Verdict};
use serde::Serialize;
pub use within::{Comparison, Pairs};

use crate::{ContentId, Error, ErrorKind, Name, Scorebook};

/// The most Attempts in a Scorebook that these views take.
pub const MAX_ATTEMPTS: u64 = 10_000_000;

/// The most pairs that [`Pairs::All`] lists: those of 1,414 candidates.
pub const MAX_PAIRS: u64 = 1_000_000;

/// The most bytes that [`Details`] spends on counting checks by candidate and name.
pub const MAX_CHECK_BYTES: usize = 256 << 20;

type Result<T> = std::result::Result<T, CompareError>;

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
    /// Over [`MAX_ATTEMPTS`].
    #[error("this view takes at most {MAX_ATTEMPTS} Attempts, and there are {0}")]
    TooManyAttempts(u64),
    /// Over [`MAX_PAIRS`].
    #[error("at most {MAX_PAIRS} pairs are listed, and there are {0}; choose a baseline")]
    TooManyPairs(u64),
    /// Over [`MAX_CHECK_BYTES`].
    #[error("there are too many distinct checks to count in {} MiB", MAX_CHECK_BYTES >> 20)]
    TooManyChecks,
}

impl CompareError {
    /// The broad class.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Read(error) => error.kind(),
            Self::UnknownCandidate(_) => ErrorKind::NotFound,
            Self::AmbiguousCandidate(_) | Self::InvalidDrop => ErrorKind::Usage,
            Self::TooManyAttempts(_) | Self::TooManyPairs(_) | Self::TooManyChecks => ErrorKind::Refused,
        }
    }
}

/// The Scorebook that a view is of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Its id.
    pub id: ContentId,
    /// The experiment, if it was asked for by name.
    pub name: Option<Name>,
    /// How many environments it has.
    pub environments: u64,
}

impl Source {
    fn of(book: &Scorebook) -> Self {
        let summary = book.summary();
        Self { id: summary.id, name: summary.name.clone(), environments: summary.environments }
    }
}

/// The indexes of the candidates that have `text` as their label or, failing that, as their name.
fn candidates_called(book: &Scorebook, text: &str) -> Result<Vec<usize>> {
    if let Some(index) = book.labels().iter().position(|label| label == text) {
        return Ok(vec![index]);
    }
    let namesakes: Vec<usize> = matching::namesakes(book, text).collect();
    if namesakes.is_empty() { Err(CompareError::UnknownCandidate(text.into())) } else { Ok(namesakes) }
}

fn candidate_called(book: &Scorebook, text: &str) -> Result<usize> {
    match candidates_called(book, text)?[..] {
        [index] => Ok(index),
        _ => Err(CompareError::AmbiguousCandidate(text.into())),
    }
}
