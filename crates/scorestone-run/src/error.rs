//! Why a run could not start or finish.

use std::io;
use std::path::{Path, PathBuf};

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
    #[error("{}: {error}", path.display())]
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
    /// Finished cells could not be certified.
    #[error("finished cells could not be certified: {error}; their worlds are kept in {}", folder.display())]
    Uncertified {
        /// What the ledger said.
        error: scorestone::Error,
        /// The folder that holds their worlds.
        folder: PathBuf,
    },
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
