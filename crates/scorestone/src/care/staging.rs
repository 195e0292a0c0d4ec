//! A new ledger file that gets its name only once it is whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::store::log_of;
use crate::{Error, Result, StorageFault};

const PREFIX: &str = ".scorestone-copy-";

/// A hidden folder beside the file to be, which goes when this is dropped.
pub(super) struct Staging {
    folder: TempDir,
    /// The lock tells this folder from one that a killed process left.
    _lock: File,
    destination: PathBuf,
}

impl Staging {
    /// `None` if anything is at `destination`, or is being made there.
    pub(super) fn beside(destination: &Path) -> Result<Option<Self>> {
        let Some(parent) = destination.parent() else { return Ok(None) };
        if [destination, &log_of(destination)].iter().any(|path| path.symlink_metadata().is_ok()) {
            return Ok(None);
        }
        remove_abandoned(parent);
        loop {
            let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent).map_err(unusable)?;
            let lock = match File::open(folder.path()) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                lock => lock?,
            };
            // Where a folder cannot be locked, no other process can take it for abandoned either.
            let _ = lock.lock();
            // Until it was locked, one could.
            if folder.path().exists() {
                return Ok(Some(Self { folder, _lock: lock, destination: destination.into() }));
            }
        }
    }

    pub(super) fn file(&self) -> PathBuf {
        self.folder.path().join("ledger.db")
    }

    /// Gives the closed ledger its name. Returns false if another process has taken that meanwhile.
    pub(super) fn finish(self) -> Result<bool> {
        // Closing folds the log into the file, and does not say so if there was no room for that.
        if fs::metadata(log_of(&self.file())).is_ok_and(|log| log.len() > 0) {
            return Err(Error::Storage(StorageFault::Full));
        }
        match tempfile::TempPath::try_from_path(self.file())?.persist_noclobber(&self.destination) {
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => return Ok(false),
            moved => moved.map_err(io::Error::from)?,
        }
        if let Some(parent) = self.destination.parent() {
            File::open(parent)?.sync_all()?;
        }
        Ok(true)
    }
}

fn unusable(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Error::Storage(StorageFault::CannotOpen),
        _ => error.into(),
    }
}

/// Removes what killed copies left in `parent`, as far as it can.
fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(folder) = File::open(entry.path())
            && folder.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
