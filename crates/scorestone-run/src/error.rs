//! Why a run could not start or finish, and why a cell has no verdict.

use std::io;
use std::path::{Path, PathBuf};

use scorestone::record::Fault;
use scorestone::{Classify, ErrorClass, ErrorKind};

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run could not start or finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The experiment, its environments or an option cannot be used. Nothing was run.
    #[error("{0}")]
    Invalid(String),
    /// A file or folder could not be used.
    #[error("{}: {error}", shortened(path))]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        error: io::Error,
    },
    /// Confinement was required, and is not to be had. Nothing was run.
    #[error("confinement is required, but {0}")]
    Unconfined(String),
    /// The ledger failed, or the run was interrupted. What was certified stays.
    #[error(transparent)]
    Ledger(#[from] scorestone::Error),
    /// The Attempts to judge could not be chosen. Nothing was run.
    #[error(transparent)]
    Selection(#[from] scorestone::SelectError),
    /// Finished cells could not be certified.
    #[error("finished cells could not be certified: {error}; their worlds are kept in {}", folder.display())]
    Uncertified {
        /// What the ledger said.
        error: scorestone::Error,
        /// The folder that holds their worlds.
        folder: PathBuf,
    },
}

impl Classify for Error {
    fn class(&self) -> ErrorClass {
        match self {
            Self::Ledger(error) | Self::Uncertified { error, .. } => error.class(),
            Self::Selection(error) => error.class(),
            Self::Unconfined(_) => ErrorKind::Refused.tagged("unconfined"),
            Self::Invalid(_) | Self::Io { .. } => ErrorKind::Failed.tagged("experiment"),
        }
    }
}

/// `path`, without the middle of one that is too long to read.
fn shortened(path: &Path) -> String {
    const KEPT: usize = 120;
    let letters: Vec<char> = path.to_string_lossy().chars().collect();
    if letters.len() <= 3 * KEPT {
        return String::from_iter(letters);
    }
    let [start, end] = [&letters[..KEPT], &letters[letters.len() - KEPT..]].map(String::from_iter);
    format!("{start}...{end} ({} bytes)", path.as_os_str().len())
}

/// Names the path that an I/O error is about.
pub(crate) fn at<E: Into<io::Error>>(path: &Path) -> impl FnOnce(E) -> Error {
    move |error| Error::Io { path: path.into(), error: error.into() }
}

/// Returns [`Error::Invalid`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Invalid(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// Makes the Attempt a fault, which says nothing about the candidate and is run again. `?` turns any error
/// into one, and so does a panic.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Faulted {
    /// The reason.
    pub fault: Fault,
    /// The details, which are kept in an Attachment.
    pub message: String,
}

impl Faulted {
    /// A fault with this reason and these details.
    pub fn new(fault: Fault, message: impl Into<String>) -> Self {
        Self { fault, message: message.into() }
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(Fault::Cancelled, "the run was interrupted")
    }
}

impl<E: std::error::Error> From<E> for Faulted {
    fn from(error: E) -> Self {
        Self::new(Fault::Error, error.to_string())
    }
}
