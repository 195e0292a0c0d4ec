//! Connections, kept between reads and never carried across a fork.

use std::ops::Deref;
use std::path::Path;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use super::open::{Intent, Location, Opened};
use crate::{Error, Result, StorageFault};

type Idle = Mutex<Vec<Counted>>;

/// The idle connections of every pool of files in the process, and how many others are in use.
struct Files {
    pools: Vec<Weak<Idle>>,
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
    files.pools.iter().filter_map(Weak::upgrade).for_each(|idle| {
        let closing = std::mem::take(&mut *lock(&idle));
        if !is_inherited() {
            closing.iter().filter_map(|counted| counted.opened.as_ref()).for_each(Opened::checkpoint);
        }
    });
    ForkGuard(files)
}

/// A process's connections share the log's index, so one that has it read-only would keep a new one from writing.
fn close_readers_that_could_write() {
    for idle in lock(&FILES).pools.iter().filter_map(Weak::upgrade) {
        lock(&idle).retain(|counted| !counted.opened.as_ref().is_some_and(Opened::hinders_writers));
    }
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
    idle: Arc<Idle>,
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Another thread may be looking at the list, and the file must be closed when its last handle has gone.
        if !is_inherited() {
            let idle = std::mem::take(&mut *lock(&self.idle));
            drop(idle);
        }
    }
}

impl Pool {
    pub(super) fn new(location: Location) -> Arc<Self> {
        let pool = Arc::new(Self { location, idle: Arc::default() });
        if pool.is_file() && !is_inherited() {
            let mut files = lock(&FILES);
            files.pools.retain(|pool| pool.strong_count() > 0);
            files.pools.push(Arc::downgrade(&pool.idle));
        }
        pool
    }

    pub(super) fn path(&self) -> Option<&Path> {
        if let Location::File(path) = &self.location { Some(path) } else { None }
    }

    fn is_file(&self) -> bool {
        self.path().is_some()
    }

    /// A connection to the ledger, or `None` if there is none to read.
    pub(super) fn lease(self: &Arc<Self>, intent: Intent) -> Result<Option<Lease>> {
        let is_file = self.is_file();
        if is_file {
            if is_inherited() {
                return Err(Error::Storage(StorageFault::Forked));
            }
            lock(&FILES).leased += 1;
        }
        let mut lease = Lease { pool: self.clone(), counted: self.take_idle(intent) };
        if lease.counted.is_none() {
            if is_file {
                close_readers_that_could_write();
            }
            let Some(opened) = Opened::new(&self.location, intent)? else { return Ok(None) };
            if is_file {
                OPENED_BY.store(std::process::id(), SeqCst);
                OPEN_FILES.fetch_add(1, SeqCst);
            }
            lease.counted = Some(Counted { opened: Some(opened), is_file });
        }
        Ok(Some(lease))
    }

    /// Closes those that it finds unfit on the way.
    fn take_idle(&self, intent: Intent) -> Option<Counted> {
        loop {
            let mut counted = lock(&self.idle).pop()?;
            if counted.opened.as_mut().is_some_and(|opened| opened.resume(intent)) {
                return Some(counted);
            }
        }
    }
}

/// A connection in use. Dropping it rolls back and returns it.
pub(super) struct Lease {
    pool: Arc<Pool>,
    counted: Option<Counted>,
}

impl Lease {
    pub(super) fn path(&self) -> Option<&Path> {
        self.pool.path()
    }
}

impl Deref for Lease {
    type Target = Opened;

    fn deref(&self) -> &Opened {
        let opened = self.counted.as_ref().and_then(|counted| counted.opened.as_ref());
        opened.expect("a lease is handed out only with a connection")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.pool.is_file() && is_inherited() {
            return;
        }
        let counted = self.counted.take_if(|counted| counted.opened.as_mut().is_some_and(Opened::rest));
        // One that is not kept must be closed before a fork may go ahead.
        self.counted = None;
        lock(&self.pool.idle).extend(counted);
        if self.pool.is_file() {
            lock(&FILES).leased -= 1;
            RETURNED.notify_all();
        }
    }
}
