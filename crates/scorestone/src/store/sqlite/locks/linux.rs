//! Open file description locks, for SQLite's connections to a ledger and for our own use.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, OsStr, c_int};
use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustix::fs::{Mode, OFlags};

use super::Lock;
use super::descriptors::Descriptors;
use super::sys::{self, Hooks, WHOLE_FILE};

static DESCRIPTORS: Mutex<Descriptors> = Mutex::new(Descriptors::new());

thread_local! {
    static OPENING_A_LEDGER: Cell<bool> = const { Cell::new(false) };
    static FORKING: RefCell<Option<MutexGuard<'static, Descriptors>>> = const { RefCell::new(None) };
}

fn descriptors() -> MutexGuard<'static, Descriptors> {
    DESCRIPTORS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether a connection keeps its locks whatever else this process does with the file.
pub(crate) fn survive_other_handles() -> bool {
    static INSTALLED: LazyLock<bool> = LazyLock::new(|| {
        // Old kernels and some sandboxes do not know the command, whatever the file.
        let probe = File::open("/dev/null").and_then(|any| sys::is_locked(&any, WHOLE_FILE));
        let is_unknown =
            probe.is_err_and(|error| matches!(error.raw_os_error(), Some(libc::EINVAL | libc::ENOSYS)));
        !is_unknown && sys::install::<LedgerFiles>()
    });
    *INSTALLED
}

/// Gives such locks to the database that `connect` opens, which is the first file that SQLite asks for.
pub(crate) fn with_own_locks<T>(connect: impl FnOnce() -> T) -> T {
    OPENING_A_LEDGER.set(survive_other_handles());
    let connection = connect();
    OPENING_A_LEDGER.set(false);
    connection
}

struct LedgerFiles;

impl Hooks for LedgerFiles {
    fn open(path: &CStr, flags: c_int, mode: c_int) -> Option<io::Result<RawFd>> {
        let as_path = |bytes| Path::new(OsStr::from_bytes(bytes));
        let path = path.to_bytes();
        let indexed = path.strip_suffix(b"-shm");
        let mut descriptors = descriptors();
        // SQLite shares one record of locks among all connections to a file, also those that the host opens.
        let is_ours = OPENING_A_LEDGER.take()
            || descriptors.is_connected(as_path(path))
            || indexed.is_some_and(|ledger| descriptors.is_connected(as_path(ledger)));
        let flags = OFlags::from_bits_retain(flags.cast_unsigned());
        let mode = Mode::from_bits_retain(mode.cast_unsigned());
        is_ours.then(|| descriptors.open_for_sqlite(as_path(path), flags, mode))
    }

    fn close(descriptor: RawFd) -> bool {
        descriptors().close_for_sqlite(descriptor)
    }

    fn lock_holder(descriptor: RawFd) -> Option<RawFd> {
        descriptors().lock_holder(descriptor)
    }

    extern "C" fn before_fork() {
        // A thread that is ending has no place for the lock, and forks without it.
        let _ = FORKING.try_with(|forking| forking.replace(Some(descriptors())));
    }

    extern "C" fn after_fork_in_parent() {
        let _ = FORKING.try_with(RefCell::take);
    }

    extern "C" fn after_fork_in_child() {
        if let Ok(Some(mut descriptors)) = FORKING.try_with(RefCell::take) {
            descriptors.disinherit();
        }
    }
}

/// A file on which we take locks ourselves. They end with it, and even this process's connections respect them.
pub(crate) struct Guard(u64);

impl Guard {
    /// `None` if the system has no such locks.
    pub(crate) fn open(path: &Path) -> io::Result<Option<Self>> {
        survive_other_handles().then(|| descriptors().open_guard(path).map(Self)).transpose()
    }

    /// Whether the lock was had. It does not wait.
    pub(crate) fn set(&self, lock: Lock, bytes: Range<i64>) -> io::Result<bool> {
        sys::set_lock(descriptors().guard(self.0)?, lock, bytes)
    }

    pub(crate) fn is_held_by_another(&self, bytes: Range<i64>) -> io::Result<bool> {
        sys::is_locked(descriptors().guard(self.0)?, bytes)
    }

    pub(crate) fn metadata(&self) -> io::Result<Metadata> {
        descriptors().guard(self.0)?.metadata()
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        descriptors().close_guard(self.0);
    }
}
