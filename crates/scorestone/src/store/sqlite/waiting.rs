//! How a writer who waits tells the one whose turn it is: by a shared lock on the whole log.
//!
//! SQLite takes no lock on that file, so closing it drops none. Where the lock fails, the writer just waits.

use std::fs::{File, TryLockError};
use std::path::Path;

use super::files::Files;

fn open_log(ledger: &Path) -> Option<File> {
    // Other systems' locks would keep the log from being written.
    cfg!(unix).then(|| File::options().read(true).write(true).open(Files::of(ledger).log).ok())?
}

/// Says that a writer waits, until the result is dropped.
pub(super) fn announce(ledger: &Path) -> Option<File> {
    open_log(ledger).filter(|log| log.try_lock_shared().is_ok())
}

pub(super) fn is_announced(ledger: &Path) -> bool {
    open_log(ledger).is_some_and(|log| matches!(log.try_lock(), Err(TryLockError::WouldBlock)))
}
