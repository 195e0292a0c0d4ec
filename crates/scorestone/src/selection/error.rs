//! Why nothing could be chosen.

use std::fmt;

use crate::{Classify, ContentId, Error, ErrorClass, ErrorKind};

/// The kinds of thing that are chosen by a name or an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum Sought {
    /// An Attempt.
    Attempt,
    /// A candidate.
    #[strum(serialize = "candidate")]
    Candidate,
    /// An environment.
    #[strum(serialize = "environment")]
    Environment,
    /// An Assessment.
    Assessment,
    /// A score.
    #[strum(serialize = "score")]
    Score,
}

/// What is known of something that a board lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Absence {
    /// Nothing.
    Unknown,
    /// The board has this name, which is the most like it.
    Nearest(String),
    /// It is excluded: by this Assessment, if that is known.
    Excluded(Option<ContentId>),
    /// It has this name now.
    Renamed(String),
    /// The Room has the Attempt, but not in this version.
    Elsewhere,
}

impl fmt::Display for Absence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => Ok(()),
            Self::Nearest(name) => write!(out, "; the nearest name is \"{name}\""),
            Self::Excluded(Some(id)) => write!(out, ": the Assessment {:.8} excluded it", id.to_string()),
            Self::Excluded(None) => write!(out, ": it is excluded"),
            Self::Renamed(name) => write!(out, ": it was renamed to \"{name}\""),
            Self::Elsewhere => write!(out, ": it belongs to another experiment or version"),
        }
    }
}

/// Why a [`Filter`](crate::Filter) was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SelectError {
    /// Nothing on the board goes by the text.
    #[error("the board has no {sought} \"{text}\"{absence}")]
    Absent {
        /// What was asked for.
        sought: Sought,
        /// The name, glob or id.
        text: String,
        /// What became of it.
        absence: Absence,
    },
    /// The text fits several, where it must mean one.
    #[error("\"{text}\" fits more than one {sought}, such as \"{}\" and \"{}\"", .examples[0], .examples[1])]
    Ambiguous {
        /// What was asked for.
        sought: Sought,
        /// The name or the start of an id.
        text: String,
        /// Two that it fits.
        examples: [String; 2],
    },
    /// The board could not be read.
    #[error(transparent)]
    Ledger(#[from] Error),
}

impl Classify for SelectError {
    fn class(&self) -> ErrorClass {
        match self {
            Self::Absent { .. } => Error::NotFound.class(),
            Self::Ambiguous { sought: Sought::Attempt | Sought::Assessment, .. } => {
                Error::AmbiguousId.class()
            }
            Self::Ambiguous { .. } => ErrorKind::Usage.tagged("ambiguous_name"),
            Self::Ledger(error) => error.class(),
        }
    }
}
