//! Why nothing could be chosen.

use std::fmt;

use crate::{AttemptId, Classify, ContentId, Error, ErrorClass, ErrorKind, Withheld};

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
    /// A condition makes no sense.
    #[error("cannot select by \"{text}\": {cause}")]
    Condition {
        /// The condition.
        text: String,
        /// What is wrong with it.
        cause: String,
    },
    /// No entry of the board has the key.
    #[error("the board has no key \"{key}\"; it has {}{}", .known.join(", "), if *.has_more { " and more" } else { "" })]
    UnknownKey {
        /// What was asked for.
        key: String,
        /// The keys of every board, and then the first of this board's own.
        known: Vec<String>,
        /// Whether it has others still.
        has_more: bool,
    },
    /// The answer is in evidence that is withheld.
    #[error("\"{key}\" cannot be told for {attempts} of the Attempts, since their evidence was {how}")]
    Withheld {
        /// What was asked for.
        key: String,
        /// How the first of them is withheld.
        how: Withheld,
        /// How many Attempts that leaves open.
        attempts: u64,
    },
    /// The answer is in an Attachment that cannot be read as values.
    #[error("{attachment} of the Attempt {attempt} {cause}")]
    Unreadable {
        /// The Attempt.
        attempt: AttemptId,
        /// The Attachment's name.
        attachment: String,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// A board of no entries has no figures.
    #[error("no entry has {}", .0.join(" and "))]
    Empty(Vec<String>),
    /// A key has too many values to group by.
    #[error("\"{key}\" has over {most} values, which are too many to group by")]
    TooManyGroups {
        /// The key.
        key: String,
        /// How many there may be.
        most: usize,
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
            Self::Condition { .. } => ErrorKind::Usage.tagged("invalid_condition"),
            Self::UnknownKey { .. } => ErrorKind::Usage.tagged("unknown_key"),
            Self::Withheld { how, .. } => Error::Withheld(*how).class(),
            Self::Unreadable { .. } => ErrorKind::Refused.tagged("unreadable_metadata"),
            Self::Empty(_) => ErrorKind::NotFound.tagged("empty_slice"),
            Self::TooManyGroups { .. } => ErrorKind::Refused.tagged("too_many_groups"),
            Self::Ledger(error) => error.class(),
        }
    }
}
