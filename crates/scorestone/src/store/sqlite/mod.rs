//! The default ledger: one SQLite file.

mod connection;
mod files;
mod locks;
#[cfg(target_os = "linux")]
mod network;
mod open;
mod pool;
mod read_only;
mod schema;
mod session;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;
mod waiting;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use files::log_of;
pub use pool::{ForkGuard, prepare_fork};
use rusqlite::{ErrorCode, ffi};

use self::open::{Intent, Location};
use self::pool::Pool;
use self::session::SqliteSession;
use super::sql::{Database, Session};
use crate::{Damage, Error, LedgerFault, Name, Result, StorageFault};

/// How long the erasing of deleted bytes waits for readers.
const ERASER_PATIENCE: Duration = Duration::from_secs(2);

/// A SQLite database, in a file or in memory. Clones share it.
#[derive(Clone)]
pub struct Sqlite(Arc<Pool>);

impl Sqlite {
    /// The database at `path`. A file that is there must be a sound ledger; otherwise the first write makes one.
    pub fn file(path: &Path) -> Result<Self> {
        let pool = Pool::new(Location::File(std::path::absolute(path)?));
        pool.lease(Intent::Read)?;
        Ok(Self(pool))
    }

    /// Whether a file that starts with this header is a ledger.
    #[doc(hidden)]
    pub fn is_ledger_header(header: &[u8; 100]) -> bool {
        header.starts_with(b"SQLite format 3\0")
            && header[68..72] == schema::APPLICATION_ID.to_be_bytes()[4..]
    }

    /// A new database in memory.
    pub fn memory() -> Result<Self> {
        let pool = Pool::new(Location::Memory(uuid::Uuid::new_v4()));
        pool.lease(Intent::Write)?;
        Ok(Self(pool))
    }
}

impl Database for Sqlite {
    fn read(&self) -> Result<Option<Box<dyn Session>>> {
        self.0.lease(Intent::Read)?.map(|lease| Ok(Box::new(SqliteSession::read(lease)?) as _)).transpose()
    }

    fn write(&self, room: &Name) -> Result<Box<dyn Session>> {
        let lease = self.0.lease(Intent::Write)?.ok_or(Error::Ledger(LedgerFault::Absent))?;
        Ok(Box::new(SqliteSession::write(lease, room)?))
    }

    fn path(&self) -> Option<&Path> {
        self.0.path()
    }

    fn compact(&self) -> Result<bool> {
        if self.0.lease(Intent::Read)?.is_none() {
            return Ok(true);
        }
        let lease = self.0.lease(Intent::Write)?.ok_or(Error::Ledger(LedgerFault::Absent))?;
        let connection = &lease.connection;
        connection::allow_long_values(connection, true)?;
        lease.prepare_to_write()?;
        connection.execute_batch("VACUUM")?;
        // Old pages stay in the file and its log for as long as a reader may need them.
        let start = Instant::now();
        while !lease.allow_checkpoints(lease.path())? {
            if start.elapsed() > ERASER_PATIENCE {
                return Ok(false);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        connection.busy_timeout(ERASER_PATIENCE)?;
        let blocked =
            connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        connection.busy_timeout(connection::READER_PATIENCE)?;
        Ok(!blocked?)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::*;
        let extended = error.sqlite_error().map(|error| error.extended_code.get());
        match error.sqlite_error_code() {
            // One who may write the log's index has yet to fill it.
            _ if matches!(extended, Some(ffi::SQLITE_READONLY_RECOVERY | ffi::SQLITE_READONLY_CANTINIT)) => {
                Self::Storage(StorageFault::Busy)
            }
            Some(SystemIoFailure)
                if extended == Some(ffi::SQLITE_IOERR_SHMSIZE) || last_call_found_no_room() =>
            {
                Self::Storage(StorageFault::Full)
            }
            Some(DatabaseBusy | DatabaseLocked | FileLockingProtocolFailed) => {
                Self::Storage(StorageFault::Busy)
            }
            Some(DiskFull) => Self::Storage(StorageFault::Full),
            Some(ReadOnly | PermissionDenied) => Self::Storage(StorageFault::Denied),
            Some(CannotOpen) => Self::Storage(StorageFault::CannotOpen),
            Some(NotADatabase) => Self::Ledger(LedgerFault::NotALedger),
            Some(TooBig) => Damage::Row.into(),
            Some(DatabaseCorrupt) => Damage::Database.into(),
            _ => Self::underlying(format_args!("SQLite: {error}")),
        }
    }
}

/// SQLite names a full disk only when a plain write finds it so: not for a quota, nor when a sync does.
fn last_call_found_no_room() -> bool {
    use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(std::io::Error::last_os_error().kind(), StorageFull | QuotaExceeded | FileTooLarge)
}
