//! Opening a ledger in the way that this user, and the room on its disk, allow.

use std::cell::Cell;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use uuid::Uuid;

use super::files::{Files, is_write_protected};
use super::read_only::{self, Reader};
use super::{connection, locks, schema};
use crate::{Error, LedgerFault, Result, StorageFault};

const SMALLEST_PAGE: u64 = 512;

/// SQLite's default for the length of the log at which a commit folds it into the file.
const CHECKPOINT_PAGES: u32 = 1000;

/// The least cache of a connection that writes. Indexes of random ids are written all over.
const WRITERS_CACHE: usize = 16 << 20;

pub(super) enum Location {
    File(PathBuf),
    Memory(Uuid),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Read,
    /// Makes the ledger if there is none.
    Write,
}

pub(super) struct Opened {
    pub(super) connection: Connection,
    access: Access,
}

enum Access {
    ReadWrite { reusable: bool, has_written: Cell<bool>, may_checkpoint: Cell<bool>, cache: Cell<usize> },
    ReadOnly(Reader),
}

impl Opened {
    /// Connects. `None` if there is no ledger yet.
    pub(super) fn new(location: &Location, intent: Intent) -> Result<Option<Self>> {
        match location {
            Location::File(path) => Self::file(path, intent),
            Location::Memory(id) => {
                let flags = flags(intent) | OpenFlags::SQLITE_OPEN_URI;
                let connection = connection::connect(format!("file:/{id}?vfs=memdb"), flags)?;
                let exists = connection::prepare(&connection, true)?;
                Self::read_write(connection, exists, intent, true)
            }
        }
    }

    fn file(path: &Path, intent: Intent) -> Result<Option<Self>> {
        let found = match fs::metadata(path) {
            Ok(file) if file.is_file() && !(1..SMALLEST_PAGE).contains(&file.len()) => Some(file),
            Ok(_) => return Err(Error::Ledger(LedgerFault::NotALedger)),
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(error.into()),
            Err(_) if intent == Intent::Write => None,
            Err(_) => return Ok(None),
        };
        let files = Files::of(path);
        match Self::writable_file(&files, found.as_ref(), intent) {
            Err(Error::Storage(fault)) if intent == Intent::Read => {
                if matches!(fault, StorageFault::Full | StorageFault::CannotOpen) {
                    // What stays is this user's, and the next connection takes it up.
                    let _ = files.tidy();
                }
                let reader = read_only::open(path)?;
                Ok(reader.map(|(connection, reader)| Self { connection, access: Access::ReadOnly(reader) }))
            }
            Err(Error::Storage(StorageFault::CannotOpen)) if files.has_no_room() => {
                Err(Error::Storage(StorageFault::Full))
            }
            result => result,
        }
    }

    fn writable_file(files: &Files, found: Option<&Metadata>, intent: Intent) -> Result<Option<Self>> {
        // SQLite would go on read-only, and still make a log that the owner cannot write.
        if found.is_some() && is_write_protected(&files.ledger) {
            return Err(Error::Storage(StorageFault::Denied));
        }
        #[cfg(target_os = "linux")]
        if !super::network::is_ours(files, intent == Intent::Write)? {
            return Err(Error::Storage(StorageFault::OtherMachine));
        }
        if found.is_some() {
            files.reclaim()?;
        }
        let has_log = files.log.exists();
        let connection = connection::connect(&files.ledger, flags(intent))?;
        let exists = connection::prepare(&connection, has_log)?;
        if let Some(file) = found.filter(|_| exists) {
            if !has_log {
                connection::check_size(&connection, file.len())?;
            }
            #[cfg(unix)]
            files.share_with_group(file);
        }
        // Locks that the host can drop by closing the file are held no longer than the call that needs them.
        Self::read_write(connection, exists, intent, locks::survive_other_handles())
    }

    fn read_write(
        connection: Connection,
        exists: bool,
        intent: Intent,
        reusable: bool,
    ) -> Result<Option<Self>> {
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        match intent {
            _ if exists => {}
            Intent::Read => return Ok(None),
            Intent::Write => schema::create(&connection)?,
        }
        let access = Access::ReadWrite {
            reusable,
            has_written: false.into(),
            may_checkpoint: false.into(),
            cache: 0.into(),
        };
        Ok(Some(Self { connection, access }))
    }

    /// Whether it has the files read-only, although this process may by now write them.
    pub(super) fn hinders_writers(&self) -> bool {
        matches!(&self.access, Access::ReadOnly(reader) if !is_write_protected(reader.ledger()))
    }

    /// Sets the connection up for writing, the first time that it is used for that.
    pub(super) fn prepare_to_write(&self) -> Result<()> {
        if let Access::ReadWrite { has_written, .. } = &self.access
            && !has_written.get()
        {
            // A backup made with VACUUM INTO has lost its mode.
            self.connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0")?;
            has_written.set(true);
        }
        self.raise_cache(WRITERS_CACHE)
    }

    /// Lets its cache take this many bytes, unless it may take more already.
    pub(super) fn raise_cache(&self, bytes: usize) -> Result<()> {
        match &self.access {
            Access::ReadWrite { cache, .. } if cache.get() < bytes => {
                resize_cache(&self.connection, cache, bytes)
            }
            _ => Ok(()),
        }
    }

    /// Lets commits fold the log into the file, unless a reader needs the file as it is. Tells whether they may.
    /// The connection must have used the log's index: from then on no new reader has that need.
    pub(super) fn allow_checkpoints(&self, path: Option<&Path>) -> Result<bool> {
        let Access::ReadWrite { may_checkpoint, .. } = &self.access else { return Ok(false) };
        if !may_checkpoint.get() && !path.map_or(Ok(false), read_only::has_unlisted_reader)? {
            self.connection.pragma_update(None, "wal_autocheckpoint", CHECKPOINT_PAGES)?;
            may_checkpoint.set(true);
        }
        Ok(may_checkpoint.get())
    }

    /// Folds what it has written into the file. SQLite does that on closing only if no one else is connected.
    pub(super) fn checkpoint(&self) {
        if matches!(&self.access, Access::ReadWrite { has_written, may_checkpoint, .. } if has_written.get() && may_checkpoint.get())
        {
            // The commits are safe in the log either way.
            let _ = self.connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
        }
    }

    /// Gives what was just read, if it came from this connection's snapshot.
    pub(super) fn confirm<T>(&self, read: Result<T>) -> Result<T> {
        if let Access::ReadOnly(Reader::Unlisted(reader)) = &self.access {
            reader.check()?;
        }
        read
    }

    /// Rolls back, and tells whether the connection is worth keeping.
    pub(super) fn rest(&mut self) -> bool {
        let roll_back = || self.connection.prepare_cached("ROLLBACK")?.execute([]);
        let is_clean = self.connection.is_autocommit() || roll_back().is_ok();
        match &mut self.access {
            // A cache that has grown for one write is not kept for the life of the process.
            Access::ReadWrite { reusable, cache, .. } => {
                is_clean
                    && *reusable
                    && (cache.get() <= WRITERS_CACHE
                        || resize_cache(&self.connection, cache, WRITERS_CACHE).is_ok())
            }
            Access::ReadOnly(reader) => is_clean && reader.rest(),
        }
    }

    /// Whether a connection that was kept can be used again.
    pub(super) fn resume(&mut self, intent: Intent) -> bool {
        match &mut self.access {
            Access::ReadWrite { .. } => true,
            Access::ReadOnly(reader) => intent == Intent::Read && reader.resume(&self.connection),
        }
    }
}

fn resize_cache(connection: &Connection, size: &Cell<usize>, bytes: usize) -> Result<()> {
    // A negative size is in KiB.
    connection.pragma_update(None, "cache_size", -((bytes >> 10) as i64))?;
    size.set(bytes);
    Ok(())
}

fn flags(intent: Intent) -> OpenFlags {
    match intent {
        Intent::Read => OpenFlags::SQLITE_OPEN_READ_WRITE,
        Intent::Write => OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
    }
}
