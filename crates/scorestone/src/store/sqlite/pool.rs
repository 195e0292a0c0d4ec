//! Connections, kept between reads and never carried across a fork.

use std::ops::Deref;
use std::path::Path;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use rusqlite::Connection;

use super::file::{self, Location, Opened};
use crate::{Error, Result, StorageFault};

/// Every pool of files in the process, and how many of their connections are in use.
struct Files {
    pools: Vec<Weak<Pool>>,
    leased: usize,
}

static FILES: Mutex<Files> = Mutex::new(Files { pools: Vec::new(), leased: 0 });
static RETURNED: Condvar = Condvar::new();

// A child inherits SQLite's record of its parent's locks but not the locks, so while a connection of another
// process is open in this one, even a new connection could corrupt the file.
static OPEN_FILES: AtomicUsize = AtomicUsize::new(0);
static OPENED_BY: AtomicU32 = AtomicU32::new(0);

fn is_inherited() -> bool {
    OPEN_FILES.load(SeqCst) > 0 && OPENED_BY.load(SeqCst) != std::process::id()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps every SQLite ledger file closed. Drop it in both processes once they have forked.
#[must_use]
pub struct ForkGuard(#[expect(dead_code, reason = "held for its lock")] MutexGuard<'static, Files>);

/// Call this before `fork()` so that the child can use ledgers. It waits up to `patience` for reads and writes
/// in progress, and closes every idle connection. If any stays open, the child's calls fail with
/// [`StorageFault::Forked`], as they do without this call.
pub fn prepare_fork(patience: Duration) -> ForkGuard {
    let waited = RETURNED.wait_timeout_while(lock(&FILES), patience, |files| files.leased > 0);
    let (files, _) = waited.unwrap_or_else(PoisonError::into_inner);
    files.pools.iter().filter_map(Weak::upgrade).for_each(|pool| lock(&pool.idle).clear());
    ForkGuard(files)
}

/// A connection that is counted while it is open.
struct Counted {
    opened: Option<Opened>,
    is_file: bool,
}

impl Drop for Counted {
    fn drop(&mut self) {
        if self.is_file && is_inherited() {
            // Closing it could checkpoint or remove a log that the parent is using.
            std::mem::forget(self.opened.take());
        } else if self.opened.take().is_some() && self.is_file {
            OPEN_FILES.fetch_sub(1, SeqCst);
        }
    }
}

pub(super) struct Pool {
    location: Location,
    idle: Mutex<Vec<Counted>>,
}

impl Pool {
    pub(super) fn new(location: Location) -> Arc<Self> {
        let pool = Arc::new(Self { location, idle: Mutex::default() });
        if pool.is_file() && !is_inherited() {
            let mut files = lock(&FILES);
            files.pools.retain(|pool| pool.strong_count() > 0);
            files.pools.push(Arc::downgrade(&pool));
        }
        pool
    }

    pub(super) fn path(&self) -> Option<&Path> {
        if let Location::File(path) = &self.location { Some(path) } else { None }
    }

    fn is_file(&self) -> bool {
        self.path().is_some()
    }

    /// A connection to the ledger, which `create` makes if there is none.
    pub(super) fn lease(self: &Arc<Self>, create: bool) -> Result<Option<Lease>> {
        let is_file = self.is_file();
        if is_file {
            if is_inherited() {
                return Err(Error::Storage(StorageFault::Forked));
            }
            lock(&FILES).leased += 1;
        }
        let idle = lock(&self.idle).pop();
        let mut lease = Lease { pool: self.clone(), counted: idle };
        if lease.counted.is_none() {
            let Some(opened) = file::open(&self.location, create)? else { return Ok(None) };
            if is_file {
                OPENED_BY.store(std::process::id(), SeqCst);
                OPEN_FILES.fetch_add(1, SeqCst);
            }
            lease.counted = Some(Counted { opened: Some(opened), is_file });
        }
        Ok(Some(lease))
    }
}

/// A connection in use. Dropping it rolls back and returns it.
pub(super) struct Lease {
    pool: Arc<Pool>,
    counted: Option<Counted>,
}

impl Lease {
    /// Sets the connection up for writing, the first time that it is used for that.
    pub(super) fn prepare_to_write(&self) -> Result<()> {
        if let Some(opened) = self.opened().filter(|opened| !opened.has_written.get()) {
            // A backup made with VACUUM INTO has lost its mode. And indexes of random ids are written all
            // over, where a page that leaves the cache is logged again.
            self.execute_batch("PRAGMA journal_mode = WAL; PRAGMA cache_size = -16384")?;
            opened.has_written.set(true);
        }
        Ok(())
    }

    fn opened(&self) -> Option<&Opened> {
        self.counted.as_ref()?.opened.as_ref()
    }
}

impl Deref for Lease {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.opened().expect("a lease is handed out only with a connection").connection
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.pool.is_file() && is_inherited() {
            return;
        }
        let clean = self.opened().is_some_and(|Opened { connection, reusable, .. }| {
            let roll_back = || connection.prepare_cached("ROLLBACK")?.execute([]);
            *reusable && (connection.is_autocommit() || roll_back().is_ok())
        });
        let counted = self.counted.take().filter(|_| clean);
        lock(&self.pool.idle).extend(counted);
        if self.pool.is_file() {
            lock(&FILES).leased -= 1;
            RETURNED.notify_all();
        }
    }
}
