//! Keeping `os.fork()` from carrying a connection, or a lock of another thread, into the child.

use std::cell::RefCell;
use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use scorestone::store::{ForkGuard, prepare_fork};

/// How long a fork waits for the calls of other threads.
const PATIENCE: Duration = Duration::from_secs(10);

/// Held across a fork. New calls wait for it, or busy threads would never all be idle at once.
static GATE: Mutex<()> = Mutex::new(());
static CALLS: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    static FORKING: RefCell<Option<(ForkGuard, MutexGuard<'static, ()>)>> = const { RefCell::new(None) };
}

fn gate() -> MutexGuard<'static, ()> {
    GATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A call into the library that is in progress.
pub(crate) struct Call(());

impl Call {
    /// The caller must not hold the GIL, which a forking thread needs before it opens the gate again.
    pub(crate) fn enter() -> Self {
        let _gate = gate();
        CALLS.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, SeqCst);
    }
}

#[pyfunction]
fn before(py: Python<'_>) {
    py.detach(|| {
        let gate = gate();
        let start = Instant::now();
        while CALLS.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_micros(200));
        }
        FORKING.set(Some((prepare_fork(Duration::ZERO), gate)));
    });
}

#[pyfunction]
fn after_in_parent() {
    FORKING.set(None);
}

#[pyfunction]
fn after_in_child() {
    CALLS.store(0, SeqCst);
    FORKING.set(None);
}

/// Closes idle connections. The last one to close folds SQLite's log into the ledger's file.
#[pyfunction]
pub(crate) fn close_idle(py: Python<'_>) {
    py.detach(|| {
        let _call = Call::enter();
        drop(prepare_fork(Duration::ZERO));
    });
}

pub(crate) fn register(py: Python<'_>) -> PyResult<()> {
    py.import("atexit")?.call_method1("register", (wrap_pyfunction!(close_idle, py)?,))?;
    if let Some(register) = py.import("os")?.getattr_opt("register_at_fork")? {
        let hooks = [
            ("before", wrap_pyfunction!(before, py)?),
            ("after_in_parent", wrap_pyfunction!(after_in_parent, py)?),
            ("after_in_child", wrap_pyfunction!(after_in_child, py)?),
        ];
        register.call((), Some(&hooks.into_py_dict(py)?))?;
    }
    Ok(())
}
