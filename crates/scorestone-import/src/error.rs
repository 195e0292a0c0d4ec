//! Why an import failed. No experiment has changed.

use std::fmt;

use scorestone::{AttemptId, Name};

use crate::{Ambiguity, Flag, Location, Problem, Report};
use itertools::Itertools;
use scorestone::{Classify, ErrorClass, ErrorKind};

/// The most cells that `repetitions` may plan for one experiment.
pub(crate) const MAX_PLANNED_CELLS: u64 = 1 << 24;

/// Why an import failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A path that was given cannot be opened.
    #[error("{0}")]
    Path(Problem),
    /// The first results that cannot be read; there may be more.
    #[error("{}", .0.iter().join("\n"))]
    Unreadable(Vec<Problem>),
    /// The paths hold no result. The report says what they hold instead.
    #[error("no results were found")]
    Nothing(Box<Report>),
    /// A result contradicts another for the same execution.
    #[error("{0}")]
    Conflict(Box<Conflict>),
    /// The input can be read in several ways, and the user has to say which is meant.
    #[error("{}", .0.iter().map(|one| one.text(Flag::to_string)).collect::<Vec<_>>().join("\n"))]
    Ambiguous(Vec<Ambiguity>),
    /// The options contradict each other, or one has a value that it cannot take.
    #[error("{0}")]
    Options(&'static str),
    /// The plan of `repetitions` is too large.
    #[error("that many repetitions would plan more than {MAX_PLANNED_CELLS} cells")]
    PlanTooLarge,
    /// The ledger refused or failed, or the Room's watcher asked to stop.
    #[error(transparent)]
    Ledger(#[from] scorestone::Error),
}

impl Error {
    /// It names the first few that differ.
    pub(crate) fn ambiguous(all: Vec<Ambiguity>) -> Self {
        const MOST_NAMED: usize = 5;
        Self::Ambiguous(all.into_iter().unique_by(|one| one.found.clone()).take(MOST_NAMED).collect())
    }
}

impl Classify for Error {
    fn class(&self) -> ErrorClass {
        match self {
            Self::Ledger(error) => error.class(),
            Self::Ambiguous(_) => ErrorKind::Failed.tagged("ambiguous"),
            Self::Options(_) | Self::PlanTooLarge => ErrorKind::Usage.tagged("invalid_argument"),
            Self::Nothing(_) => ErrorKind::Failed.tagged("no_results"),
            Self::Conflict(_) => ErrorKind::Failed.tagged("conflict"),
            Self::Path(_) | Self::Unreadable(_) => ErrorKind::Failed.tagged("unreadable"),
        }
    }
}

/// Two different results for one execution.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Conflict {
    /// The experiment.
    pub experiment: Name,
    /// The name of their candidate.
    pub candidate: String,
    /// The name of their environment.
    pub environment: String,
    /// Where the later one is.
    pub at: Location,
    /// Whether that is a row of a table, which [`Mode::Append`](crate::Mode::Append) would add.
    pub is_row: bool,
    /// The Attempt that it contradicts.
    pub held: AttemptId,
    /// Where that one is, if it is part of the same import.
    pub held_at: Option<Location>,
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { experiment, candidate, environment, at, held, .. } = self;
        write!(formatter, "{at}: this result of {candidate:?} on {environment:?} differs from the one ")?;
        match &self.held_at {
            Some(other) => write!(formatter, "in {other}"),
            None => write!(formatter, "that \"{experiment}\" already has (Attempt {held})"),
        }
    }
}
