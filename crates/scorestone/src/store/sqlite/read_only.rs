//! Reading without making or changing any file, for one who lacks the permission or the room.
//!
//! SQLite's readers enter themselves in the log's index, and the first one makes it. While someone else has the
//! index in use, SQLite can follow it read-only. Otherwise the reader goes unlisted: it reads the files as they
//! are, under a lock that tells our writers to keep what they commit in the log for now.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rusqlite::{Connection, OpenFlags};

use super::connection::{self, READER_PATIENCE};
use super::files::{Files, is_absent, is_write_protected};
use super::locks::{CHECKPOINT, CONNECTED, Guard, INDEX_IN_USE, Lock, PENDING, UNLISTED_READER};
use super::schema;
use crate::{Error, Result, StorageFault};

const BUSY: Error = Error::Storage(StorageFault::Busy);
const CHANGED: Error = Error::Storage(StorageFault::Changed);

/// A file's time is coarse, so a recent one may stay the same through another change.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

pub(super) enum Reader {
    /// SQLite's own locks keep its snapshots.
    Listed {
        ledger: PathBuf,
        reusable: bool,
    },
    Unlisted(Box<Unlisted>),
}

/// Connects, ready for one snapshot. `None` if there is no ledger yet.
pub(super) fn open(path: &Path) -> Result<Option<(Connection, Reader)>> {
    let start = Instant::now();
    loop {
        match try_open(Files::of(path)) {
            // Another connection is just arriving or leaving. On a full disk its index may never be filled.
            Err(BUSY | CHANGED | Error::Storage(StorageFault::Full)) if start.elapsed() < READER_PATIENCE => {
                std::thread::sleep(Duration::from_millis(1))
            }
            result => return result,
        }
    }
}

fn try_open(files: Files) -> Result<Option<(Connection, Reader)>> {
    let hold = Hold::take(&files)?;
    let state = State::of(&files)?;
    if state.ledger.size == 0 {
        return Ok(None);
    }
    let is_index_in_use = hold.is_index_in_use(&files)?;
    if is_index_in_use || files.has_rollback_journal() {
        let connection = connect(&files, "readonly_shm=1")?;
        if !connection::prepare(&connection, true)? {
            return Ok(None);
        }
        begin(&connection)?;
        // While it is open, all connections of this process get the index read-only.
        let reusable = is_index_in_use && is_write_protected(&files.ledger);
        return Ok(Some((connection, Reader::Listed { ledger: files.ledger, reusable })));
    }
    let connection = connect(&files, if state.log.is_some() { "vfs=unix-none" } else { "immutable=1" })?;
    if state.log.is_some() {
        // SQLite then builds an index in its own memory. With that VFS the mode locks nobody out.
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    }
    let reusable = state.is_settled();
    let reader = Unlisted { files, state, hold: Some(hold), reusable };
    let exists = connection::prepare(&connection, true);
    reader.check()?;
    if !exists? {
        return Ok(None);
    }
    if reader.state.log.is_none() {
        connection::check_size(&connection, reader.state.ledger.size)?;
    }
    Ok(Some((connection, Reader::Unlisted(Box::new(reader)))))
}

fn connect(files: &Files, parameters: &str) -> Result<Connection> {
    let path = files.ledger.as_os_str().as_encoded_bytes();
    let path = percent_encoding::percent_encode(path, percent_encoding::NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = connection::connect(format!("file:{path}?{parameters}"), flags)?;
    // Whoever is in the way may be waiting for our hold, so we let go of that before we try again.
    connection.busy_timeout(Duration::ZERO)?;
    Ok(connection)
}

/// Takes the snapshot now. That can meet an index which its maker has yet to fill, and here we can try again.
fn begin(connection: &Connection) -> Result<()> {
    connection.prepare_cached("BEGIN")?.execute([])?;
    schema::format(connection).map(drop)
}

impl Reader {
    pub(super) fn ledger(&self) -> &Path {
        match self {
            Self::Listed { ledger, .. } => ledger,
            Self::Unlisted(reader) => &reader.files.ledger,
        }
    }

    /// Lets go of the files between snapshots, and tells whether the connection is worth keeping.
    pub(super) fn rest(&mut self) -> bool {
        match self {
            Self::Listed { reusable, .. } => *reusable,
            Self::Unlisted(reader) => {
                reader.hold = None;
                reader.reusable
            }
        }
    }

    /// Whether the connection is ready for another snapshot.
    pub(super) fn resume(&mut self, connection: &Connection) -> bool {
        match self {
            Self::Listed { .. } => begin(connection).is_ok(),
            Self::Unlisted(reader) => reader.resume().unwrap_or(false),
        }
    }
}

pub(super) struct Unlisted {
    files: Files,
    state: State,
    hold: Option<Hold>,
    reusable: bool,
}

impl Unlisted {
    /// Fails if the ledger's file has changed, as it can when the writer is a program that does not know our
    /// lock. Nothing that was read may be believed before this, and no damage either.
    pub(super) fn check(&self) -> Result<()> {
        let guard = self.hold.as_ref().and_then(|hold| hold.ledger.as_ref());
        let now = guard.map_or_else(|| fs::metadata(&self.files.ledger), Guard::metadata)?;
        if Stamp::of(&now)? == self.state.ledger { Ok(()) } else { Err(CHANGED) }
    }

    fn resume(&mut self) -> Result<bool> {
        let hold = self.hold.insert(Hold::take(&self.files)?);
        Ok(!hold.is_index_in_use(&self.files)? && State::of(&self.files)? == self.state)
    }
}

/// Whether a checkpoint would change the file under a reader. No such reader starts while the index is in use.
pub(super) fn has_unlisted_reader(path: &Path) -> Result<bool> {
    let Some(guard) = Guard::open(&Files::of(path).ledger)? else { return Ok(false) };
    Ok(guard.is_held_by_another(UNLISTED_READER)?)
}

/// Locks that keep the ledger's file as it is, and the log in its place. Some systems have none to give.
struct Hold {
    ledger: Option<Guard>,
    index: Option<Guard>,
}

impl Hold {
    fn take(files: &Files) -> Result<Self> {
        let ledger = Guard::open(&files.ledger)?;
        if let Some(guard) = &ledger {
            // As in SQLite, a new reader gives way to one who is waiting for the old ones to leave.
            if !guard.set(Lock::Shared, PENDING)?
                || !guard.set(Lock::Shared, CONNECTED.start..UNLISTED_READER.end)?
            {
                return Err(BUSY);
            }
            guard.set(Lock::Released, PENDING)?;
        }
        let index = match Guard::open(&files.index) {
            Err(error) if is_absent(&error) => None,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return Err(Error::Storage(StorageFault::ForeignLog));
            }
            index => index?,
        };
        if let Some(guard) = &index {
            // Every SQLite respects this one. If a checkpoint has it, the index is in use and it is not needed.
            guard.set(Lock::Shared, CHECKPOINT)?;
        }
        Ok(Self { ledger, index })
    }

    fn is_index_in_use(&self, files: &Files) -> Result<bool> {
        let is_in_use = match &self.index {
            Some(guard) => guard.is_held_by_another(INDEX_IN_USE)?,
            None => self.ledger.is_none() && files.index.exists(),
        };
        Ok(is_in_use && files.log.exists())
    }
}

#[derive(PartialEq)]
struct State {
    ledger: Stamp,
    /// `None` if the log is absent or empty.
    log: Option<Stamp>,
}

impl State {
    fn of(files: &Files) -> io::Result<Self> {
        let log = match fs::metadata(&files.log) {
            Ok(log) => Some(Stamp::of(&log)?).filter(|log| log.size > 0),
            Err(error) if is_absent(&error) => None,
            Err(error) => return Err(error),
        };
        Ok(Self { ledger: Stamp::of(&fs::metadata(&files.ledger)?)?, log })
    }

    /// Whether any later change is sure to show.
    fn is_settled(&self) -> bool {
        let is_old = |stamp: &Stamp| stamp.modified.elapsed().is_ok_and(|age| age > COARSEST_CLOCK);
        is_old(&self.ledger) && self.log.as_ref().is_none_or(is_old)
    }
}

#[derive(PartialEq)]
struct Stamp {
    size: u64,
    modified: SystemTime,
    #[cfg(unix)]
    inode: u64,
}

impl Stamp {
    fn of(file: &Metadata) -> io::Result<Self> {
        Ok(Self {
            size: file.len(),
            modified: file.modified()?,
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(file),
        })
    }
}
