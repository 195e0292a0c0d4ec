//! Calls into the library: without the GIL, and stopped by Ctrl-C where they can take long.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, ThreadId};
use std::time::Duration;

use pyo3::prelude::*;
use scorestone::{Error, Room, Watcher};

use crate::failure::Result;
use crate::fork::Call;

/// How often a long call lets Python handle signals.
const POLL: Duration = Duration::from_millis(25);

/// Runs bounded work on this thread.
pub(crate) fn short<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    py.detach(|| {
        let _call = Call::enter();
        work()
    })
}

/// Runs a small write on this thread. Only its wait for another writer can be long, and signals end that.
pub(crate) fn writing<T: Send>(
    py: Python<'_>,
    room: &Room,
    work: impl FnOnce(&Room) -> Result<T> + Send,
) -> Result<T> {
    let signals = Signals::new();
    signals.outcome(short(py, || work(&room.watched(signals.clone()))))
}

/// Runs work of any length in a Room.
pub(crate) fn long<T: Send>(
    py: Python<'_>,
    room: &Room,
    work: impl FnOnce(&Room) -> Result<T> + Send,
) -> Result<T> {
    watched(py, |watcher| work(&room.watched(watcher)))
}

/// Runs work on another thread, since Python handles signals only on its main one, and only when asked. A
/// handler's exception makes the watcher stop the work, and is raised once that has ended.
pub(crate) fn watched<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(Arc<dyn Watcher>) -> Result<T> + Send,
) -> Result<T> {
    let signals = Signals::new();
    let result = py.detach(|| {
        thread::scope(|scope| {
            let (ended, end) = mpsc::channel::<()>();
            let watcher = signals.clone();
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _until_done = (ended, Call::enter());
                work(watcher)
            });
            let worker = worker.map_err(Error::from)?;
            while end.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Timeout) {
                signals.poll();
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    });
    signals.outcome(result)
}

/// What the signal handlers raised during one call.
struct Signals {
    caller: ThreadId,
    stopped: AtomicBool,
    raised: Mutex<Option<PyErr>>,
}

impl Signals {
    fn new() -> Arc<Self> {
        Arc::new(Self { caller: thread::current().id(), stopped: false.into(), raised: Mutex::default() })
    }

    fn poll(&self) {
        if !self.interrupted()
            && let Some(Err(error)) = Python::try_attach(|py| py.check_signals())
            && let Ok(mut raised) = self.raised.lock()
        {
            *raised = Some(error);
            self.stopped.store(true, Relaxed);
        }
    }

    fn outcome<T>(&self, result: Result<T>) -> Result<T> {
        self.raised.lock().ok().and_then(|mut raised| raised.take()).map_or(result, |error| Err(error.into()))
    }
}

impl Watcher for Signals {
    fn interrupted(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    // No transaction is open here, so a handler may itself use the ledger.
    fn waiting(&self) {
        if thread::current().id() == self.caller {
            self.poll();
        }
    }
}
