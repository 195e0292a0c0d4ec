//! The default ledger: one SQLite file.

mod file;
mod pool;
mod schema;
mod session;

use std::path::Path;
use std::sync::Arc;

pub use pool::{ForkGuard, prepare_fork};
use rusqlite::ErrorCode;

use self::file::Location;
use self::pool::Pool;
use self::session::SqliteSession;
use super::sql::{Database, Session};
use crate::{Damage, Error, LedgerFault, Name, Result, StorageFault};

/// A SQLite database, in a file or in memory. Clones share it.
#[derive(Clone)]
pub struct Sqlite(Arc<Pool>);

impl Sqlite {
    /// The database at `path`. A file that is there must be a sound ledger; otherwise the first write makes one.
    pub fn file(path: &Path) -> Result<Self> {
        let pool = Pool::new(Location::File(std::path::absolute(path)?));
        pool.lease(false)?;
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
        pool.lease(true)?;
        Ok(Self(pool))
    }
}

impl Database for Sqlite {
    fn read(&self) -> Result<Option<Box<dyn Session>>> {
        self.0.lease(false)?.map(|lease| Ok(Box::new(SqliteSession::read(lease)?) as _)).transpose()
    }

    fn write(&self, room: &Name) -> Result<Box<dyn Session>> {
        let lease = self.0.lease(true)?.ok_or(Error::Ledger(LedgerFault::Absent))?;
        Ok(Box::new(SqliteSession::write(lease, room)?))
    }

    fn path(&self) -> Option<&Path> {
        self.0.path()
    }

    fn compact(&self) -> Result<bool> {
        let Some(lease) = self.0.lease(false)? else { return Ok(true) };
        file::allow_long_values(&lease, true)?;
        lease.execute_batch("VACUUM")?;
        // Old pages stay in the file and its log for as long as a reader may need them.
        lease.busy_timeout(std::time::Duration::from_secs(2))?;
        let blocked = lease.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        lease.busy_timeout(file::READER_PATIENCE)?;
        Ok(!blocked?)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::*;
        match error.sqlite_error_code() {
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
