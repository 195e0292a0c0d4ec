//! Setting up a connection to a database that may come from a stranger, without touching one that is refused.

use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, OpenFlags};

use super::{locks, schema};
use crate::{Damage, Error, LedgerFault, Result};

/// Readers wait only while another process recovers or removes the log, or for a writer in memory.
pub(super) const READER_PATIENCE: Duration = Duration::from_secs(30);

const TRUNCATED: Error = Error::Ledger(LedgerFault::Truncated);

/// Opens a database, given by its path or as a URI. Nothing is read yet.
pub(super) fn connect(database: impl AsRef<Path>, flags: OpenFlags) -> Result<Connection> {
    let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = locks::with_own_locks(|| Connection::open_with_flags(database, flags))?;
    connection.busy_timeout(READER_PATIENCE)?;
    Ok(connection)
}

/// Sets a new connection up, and tells whether its database holds a ledger, as against nothing yet.
pub(super) fn prepare(connection: &Connection, keep_log: bool) -> Result<bool> {
    connection.set_prepared_statement_cache_capacity(64);
    for (option, value) in [
        // Closing would otherwise fold a log into a file that is about to be refused.
        (DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep_log),
        (DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true),
        (DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false),
        (DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false),
        (DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false),
        // Plans then never depend on parameters, so no statement is compiled twice.
        (DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true),
    ] {
        connection.set_db_config(option, value)?;
    }
    allow_long_values(connection, false)?;
    let exists = schema::check(connection).map_err(|error| match error {
        Error::Corrupt(Damage::Row) => Error::Ledger(LedgerFault::ChangedSchema),
        Error::Corrupt(_) => TRUNCATED,
        error => error,
    })?;
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cell_size_check = ON; \
         PRAGMA journal_size_limit = 33554432",
    )?;
    Ok(exists)
}

/// Refuses a file whose last page was cut short, which SQLite would pad. It is for files without a log: with
/// one, that page may be about to be written.
pub(super) fn check_size(connection: &Connection, size: u64) -> Result<()> {
    let page_size: u32 = connection.query_row("PRAGMA page_size", [], |row| row.get(0))?;
    if size.is_multiple_of(page_size.into()) { Ok(()) } else { Err(TRUNCATED) }
}

/// Sets whether a value may be longer than any header's. If not, SQLite refuses it before allocating it.
/// Streams of blobs are exempt.
pub(super) fn allow_long_values(connection: &Connection, allowed: bool) -> Result<()> {
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, if allowed { i32::MAX } else { 1024 })?;
    Ok(())
}
