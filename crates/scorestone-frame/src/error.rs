//! Why a table could not be made.

use std::io;

use scorestone::{AttemptId, Classify, Error, ErrorClass, ErrorKind, SelectError};

pub(crate) type Result<T = ()> = std::result::Result<T, FrameError>;

/// Why a table could not be made or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// No entry of the board has a column that was asked for.
    #[error("the board has no column \"{name}\"; it has {}{}", .known.join(", "), if *.has_more { " and more" } else { "" })]
    UnknownColumn {
        /// What was asked for.
        name: String,
        /// What every board has, and then the first of this board's own.
        known: Vec<String>,
        /// Whether it has others still.
        has_more: bool,
    },
    /// The entries have too many names of scores, checks, tags and metadata among them.
    #[error(
        "these scores, checks, tags and metadata would take over {most} columns; ask for some by name or by \
         their start, as in metadata.repo or check.test_*, take the checks as checks_json, or select fewer entries"
    )]
    TooManyColumns {
        /// How many there may be.
        most: usize,
    },
    /// Some text is more than a table can hold.
    #[error("{what} is over 1 GiB, which is more than a table can hold")]
    TooLong {
        /// Which text.
        what: String,
    },
    /// The Attachment with an Attempt's uncut transcript holds something else.
    #[error("line {line} of the uncut transcript of the Attempt {attempt} is no Message")]
    NoMessage {
        /// The Attempt.
        attempt: AttemptId,
        /// The line, from 1.
        line: u64,
    },
    /// Evidence came or went between the choice of the columns and the reading of their values.
    #[error("the evidence of an Attempt changed while it was read; try again")]
    Changed,
    /// The entries could not be chosen or read.
    #[error(transparent)]
    Select(#[from] SelectError),
    /// The table could not be written.
    #[error(transparent)]
    Write(#[from] io::Error),
}

impl From<Error> for FrameError {
    fn from(error: Error) -> Self {
        Self::Select(error.into())
    }
}

impl Classify for FrameError {
    fn class(&self) -> ErrorClass {
        match self {
            Self::UnknownColumn { .. } => ErrorKind::Usage.tagged("unknown_column"),
            Self::TooManyColumns { .. } => ErrorKind::Refused.tagged("too_many_columns"),
            Self::TooLong { .. } => ErrorKind::Refused.tagged("text_too_long"),
            Self::NoMessage { .. } => ErrorKind::Refused.tagged("unreadable_transcript"),
            Self::Changed => ErrorKind::Failed.tagged("storage"),
            Self::Select(error) => error.class(),
            Self::Write(_) => ErrorKind::Failed.tagged("storage"),
        }
    }
}
