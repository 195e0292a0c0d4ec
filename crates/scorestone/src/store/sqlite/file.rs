//! Opening a database that may come from a stranger, without touching one that is refused.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, OpenFlags};
use uuid::Uuid;

use super::schema;
use crate::{Damage, Error, LedgerFault, Result, StorageFault};

/// Readers wait only while another process recovers or removes the log, or for a writer in memory.
pub(super) const READER_PATIENCE: Duration = Duration::from_secs(30);

const SMALLEST_PAGE: u64 = 512;

pub(super) enum Location {
    File(PathBuf),
    Memory(Uuid),
}

pub(super) struct Opened {
    pub(super) connection: Connection,
    /// A connection that takes the file for unchanging must not outlive its snapshot.
    pub(super) reusable: bool,
    pub(super) has_written: Cell<bool>,
}

/// Connects, creating the ledger if `create` is set. `None` if there is none yet.
pub(super) fn open(location: &Location, create: bool) -> Result<Option<Opened>> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let flags = if create { flags | OpenFlags::SQLITE_OPEN_CREATE } else { flags };
    let opened = |reusable| move |connection| Opened { connection, reusable, has_written: Cell::new(false) };
    let path = match location {
        Location::File(path) => path,
        Location::Memory(id) => {
            let connection = Connection::open_with_flags(format!("file:/{id}?vfs=memdb"), flags | URI)?;
            return Ok(prepare(connection, create, true)?.map(opened(true)));
        }
    };
    // Only the file's size is looked at: closing a second descriptor would drop this process's locks on it.
    let size = match fs::metadata(path) {
        Ok(file) if file.is_file() && !(1..SMALLEST_PAGE).contains(&file.len()) => file.len(),
        Ok(_) => return Err(Error::Ledger(LedgerFault::NotALedger)),
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(error.into()),
        Err(_) if create => 0,
        Err(_) => return Ok(None),
    };
    let has_log = log_of(path).exists();
    let connect = |connection: rusqlite::Result<Connection>| {
        let connection = prepare(connection?, create, has_log)?;
        // SQLite pads a last page that was cut short. With a log, that page may be about to be written.
        match &connection {
            Some(connection) if !has_log && size % page_size(connection)? != 0 => Err(TRUNCATED),
            _ => Ok(connection),
        }
    };
    match connect(Connection::open_with_flags(path, flags)) {
        // A log cannot be made in a read-only folder, and without one the file is all there is.
        Err(Error::Storage(StorageFault::CannotOpen | StorageFault::Denied)) if !create && !has_log => {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX | URI;
            Ok(connect(Connection::open_with_flags(immutable_uri(path), flags))?.map(opened(false)))
        }
        connection => Ok(connection?.map(opened(true))),
    }
}

const URI: OpenFlags = OpenFlags::SQLITE_OPEN_URI;
const TRUNCATED: Error = Error::Ledger(LedgerFault::Truncated);

fn prepare(connection: Connection, create: bool, has_log: bool) -> Result<Option<Connection>> {
    connection.busy_timeout(READER_PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    for (option, value) in [
        // Closing would otherwise fold a log into a file that is about to be refused.
        (DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log),
        (DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true),
        (DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false),
        (DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false),
        (DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false),
        // Plans then never depend on parameters, so no statement is compiled twice.
        (DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true),
    ] {
        connection.set_db_config(option, value)?;
    }
    allow_long_values(&connection, false)?;
    let exists = schema::check(&connection).map_err(|error| match error {
        Error::Corrupt(Damage::Row) => Error::Ledger(LedgerFault::ChangedSchema),
        Error::Corrupt(_) => TRUNCATED,
        error => error,
    })?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cell_size_check = ON; \
         PRAGMA journal_size_limit = 33554432",
    )?;
    if !exists && create {
        schema::create(&connection)?;
    }
    Ok((exists || create).then_some(connection))
}

fn page_size(connection: &Connection) -> Result<u64> {
    Ok(connection.query_row("PRAGMA page_size", [], |row| row.get::<_, u32>(0))?.into())
}

fn log_of(path: &Path) -> PathBuf {
    let mut log = fs::canonicalize(path).unwrap_or_else(|_| path.into()).into_os_string();
    log.push("-wal");
    log.into()
}

fn immutable_uri(path: &Path) -> String {
    let path = path.as_os_str().as_encoded_bytes();
    format!("file:{}?immutable=1", percent_encoding::percent_encode(path, percent_encoding::NON_ALPHANUMERIC))
}

/// Sets whether a value may be longer than any header's. If not, SQLite refuses it before allocating it.
/// Streams of blobs are exempt.
pub(super) fn allow_long_values(connection: &Connection, allowed: bool) -> Result<()> {
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, if allowed { i32::MAX } else { 1024 })?;
    Ok(())
}
