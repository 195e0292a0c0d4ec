//! Clients that belong to one process. A forked child neither uses nor closes its parent's.

use std::sync::Mutex;
use std::time::Duration;

use scorestone::{Error, Result, StorageFault};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

const MOST_IDLE: usize = 8;

/// A value that only the process that made it may use or drop.
pub(crate) struct Owned<T> {
    process: u32,
    value: Option<T>,
}

impl<T> Owned<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { process: std::process::id(), value: Some(value) }
    }

    fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }

    pub(crate) fn get(&self) -> Result<&T> {
        self.value.as_ref().filter(|_| !self.is_inherited()).ok_or(Error::Storage(StorageFault::Forked))
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if self.is_inherited() {
            // Dropping it would take its sockets off the event queue that the parent still waits on.
            std::mem::forget(self.value.take());
        }
    }
}

/// Idle clients. It never waits for its lock, which a thread may have held when the process forked.
pub(crate) struct Pool<T>(Mutex<Vec<Owned<T>>>);

impl<T> Pool<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::default())
    }

    pub(crate) fn take(&self) -> Option<Owned<T>> {
        let mut idle = self.0.try_lock().ok()?;
        std::iter::from_fn(|| idle.pop()).find(|client| !client.is_inherited())
    }

    pub(crate) fn give(&self, client: Owned<T>) {
        if let Ok(mut idle) = self.0.try_lock()
            && idle.len() < MOST_IDLE
        {
            idle.push(client);
        }
    }
}

/// A runtime for one client. It has no threads of its own, and runs only while it is waited on.
pub(crate) struct Driver(Option<Runtime>);

impl Driver {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self(Some(Builder::new_current_thread().enable_io().enable_time().build()?)))
    }

    fn runtime(&self) -> &Runtime {
        self.0.as_ref().expect("the runtime is taken only by drop")
    }

    pub(crate) fn spawn<T: Send + 'static>(
        &self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        self.runtime().spawn(task)
    }

    pub(crate) fn run<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime().block_on(work)
    }

    pub(crate) fn run_within<T>(&self, patience: Duration, work: impl Future<Output = T>) -> Result<T> {
        let timed = self.run(async { tokio::time::timeout(patience, work).await });
        timed.map_err(|_| Error::Storage(StorageFault::Timeout))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // A plain drop would wait for a name lookup that has already timed out.
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
