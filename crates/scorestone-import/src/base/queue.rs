//! Work on its way from a source to the threads that parse it.

use std::cell::Cell;
use std::sync::mpsc::{Receiver, Sender, channel};

use scorestone::Watcher;

use super::{Found, Out, Place, Unreadable};

/// How much work may be under way. Two jobs always may, however large.
const QUEUE_BYTES: usize = 24 << 20;

type Unit = Box<dyn FnOnce(&mut Out<'_>) -> Result<(), Unreadable> + Send>;

/// Results of one source that one thread parses in a row.
#[derive(Default)]
pub(crate) struct Job {
    pub(crate) units: Vec<(Place, Unit)>,
    pub(crate) bytes: usize,
    /// What the splitting itself found.
    pub(crate) found: Found,
}

/// The caller takes no more.
pub(crate) struct Stopped;

/// A job's place in the order.
pub(crate) struct Ticket {
    pub(crate) source: usize,
    pub(crate) bytes: usize,
    pub(crate) found: Receiver<Found>,
}

/// The splitting thread's end of the pipeline.
pub(crate) struct Queue<'a> {
    pub(crate) watcher: &'a dyn Watcher,
    pub(crate) jobs: Sender<(Job, Sender<Found>)>,
    pub(crate) tickets: Sender<Ticket>,
    /// The size of each job that the caller has taken.
    pub(crate) taken: Receiver<usize>,
    /// The count and the size of the jobs that are under way.
    pub(crate) load: Cell<(usize, usize)>,
}

impl Queue<'_> {
    pub(crate) fn push(&self, source: usize, job: Job) -> Result<(), Stopped> {
        let (mut count, mut bytes) = self.load.get();
        let (done, found) = channel();
        (count, bytes) = (count + 1, bytes + job.bytes);
        self.tickets.send(Ticket { source, bytes: job.bytes, found }).map_err(|_| Stopped)?;
        self.jobs.send((job, done)).map_err(|_| Stopped)?;
        while count >= 2 && bytes > QUEUE_BYTES {
            (count, bytes) = (count - 1, bytes - self.taken.recv().map_err(|_| Stopped)?);
        }
        self.load.set((count, bytes));
        Ok(())
    }
}
