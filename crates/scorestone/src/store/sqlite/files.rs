//! A ledger's file and the two that SQLite keeps beside it: who may write them, and mending those left behind.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::locks::{CONNECTED, Guard, Lock, PENDING};
use crate::{Error, Result, StorageFault};

pub(super) struct Files {
    pub(super) ledger: PathBuf,
    /// The write-ahead log, which may hold commits that the ledger's file lacks.
    pub(super) log: PathBuf,
    /// The log's index, which is rebuilt whenever nobody is using it.
    pub(super) index: PathBuf,
}

impl Files {
    pub(super) fn of(path: &Path) -> Self {
        // SQLite follows links before it names the others.
        let ledger = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        Self { log: log_of(&ledger), index: with_suffix(&ledger, "-shm"), ledger }
    }

    /// Whether the ledger is in SQLite's older mode, as some backups are, and a write to it is unfinished.
    pub(super) fn has_rollback_journal(&self) -> bool {
        has_contents(&with_suffix(&self.ledger, "-journal"))
    }

    /// Makes the log and the index writable for one who may write the ledger. They are not if another user made
    /// them, or if they were made while the ledger was read-only.
    pub(super) fn reclaim(&self) -> Result<()> {
        let mut foreign = Vec::new();
        for path in [&self.log, &self.index].into_iter().filter(|path| is_write_protected(path)) {
            let is_file = fs::symlink_metadata(path).is_ok_and(|file| file.is_file());
            let permissions = fs::metadata(&self.ledger)?.permissions();
            if !is_file || fs::set_permissions(path, permissions).is_err() || is_write_protected(path) {
                foreign.push(path);
            }
        }
        if foreign.is_empty() {
            return Ok(());
        }
        let _alone = self.shut_others_out()?;
        for path in foreign {
            let mended =
                if *path == self.log && has_contents(path) { self.adopt_log() } else { remove(path) };
            mended.map_err(|error| match error.kind() {
                ErrorKind::PermissionDenied => Error::Storage(StorageFault::ForeignLog),
                _ => error.into(),
            })?;
        }
        Ok(())
    }

    /// Removes what a connection that found no room left behind, unless that holds data or is in use.
    pub(super) fn tidy(&self) -> Result<()> {
        let _alone = self.shut_others_out()?;
        if !has_contents(&self.log) {
            remove(&self.log)?;
        }
        Ok(remove(&self.index)?)
    }

    /// SQLite gives its files the ledger's mode but their maker's group, which the others may not be in.
    #[cfg(unix)]
    pub(super) fn share_with_group(&self, ledger: &fs::Metadata) {
        use std::os::unix::fs::{MetadataExt, lchown};
        const GROUP_WRITES: u32 = 0o020;
        if ledger.mode() & GROUP_WRITES != 0 {
            for path in [&self.log, &self.index] {
                // Only their maker can, and it is that one's connection which does.
                let _ = lchown(path, None, Some(ledger.gid()));
            }
        }
    }

    /// Whether the reason that SQLite could not make a file here is a lack of room, which it does not tell.
    pub(super) fn has_no_room(&self) -> bool {
        let made = tempfile::tempfile_in(self.folder());
        made.is_err_and(|error| Error::from(error) == Error::Storage(StorageFault::Full))
    }

    /// The file that names the one machine that may write a ledger on a network file system.
    #[cfg(target_os = "linux")]
    pub(super) fn writer_host(&self) -> PathBuf {
        with_suffix(&self.ledger, "-writer-host")
    }

    pub(super) fn folder(&self) -> &Path {
        self.ledger.parent().unwrap_or(&self.ledger)
    }

    /// Takes the lock under which SQLite itself removes the log.
    fn shut_others_out(&self) -> Result<Guard> {
        let guard = Guard::open(&self.ledger)?.ok_or(Error::Storage(StorageFault::ForeignLog))?;
        let is_alone = guard.set(Lock::Exclusive, PENDING.start..CONNECTED.end)?;
        is_alone.then_some(guard).ok_or(Error::Storage(StorageFault::Busy))
    }

    /// Puts a copy of our own in the log's place, durably.
    fn adopt_log(&self) -> io::Result<()> {
        let mut copy = tempfile::NamedTempFile::new_in(self.folder())?;
        io::copy(&mut File::open(&self.log)?, copy.as_file_mut())?;
        copy.as_file().set_permissions(fs::metadata(&self.ledger)?.permissions())?;
        copy.as_file().sync_all()?;
        copy.persist(&self.log)?;
        File::open(self.folder())?.sync_all()
    }
}

/// Whether there is a file at `path` that this user may not write.
pub(super) fn is_write_protected(path: &Path) -> bool {
    cfg_select! {
        unix => {
            use rustix::fs::{Access, AtFlags, CWD, accessat};
            use rustix::io::Errno;
            let access = accessat(CWD, path, Access::READ_OK | Access::WRITE_OK, AtFlags::EACCESS);
            // A sandbox may refuse the call itself.
            matches!(access, Err(Errno::ACCESS | Errno::ROFS))
        }
        _ => fs::metadata(path).is_ok_and(|file| file.permissions().readonly()),
    }
}

/// A ledger's name may leave no room for a suffix.
pub(super) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename)
}

/// Where SQLite keeps the write-ahead log of a ledger whose path is no link.
pub(crate) fn log_of(ledger: &Path) -> PathBuf {
    with_suffix(ledger, "-wal")
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// What cannot be looked at is not taken for empty.
fn has_contents(path: &Path) -> bool {
    match fs::metadata(path) {
        Ok(file) => file.len() > 0,
        Err(error) => !is_absent(&error),
    }
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if is_absent(&error) { Ok(()) } else { Err(error) })
}
