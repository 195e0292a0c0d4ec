//! One source while it is read: its units of work go to all cores.

use std::cell::Cell;
use std::mem::take;
use std::ops::{Deref, DerefMut};
use std::sync::mpsc::{Receiver, Sender, channel};

use scorestone::Watcher;

use super::{Found, Out, Place, Unreadable};

/// About how much work is worth waking a thread for.
const JOB_BYTES: usize = 256 << 10;

/// What even the smallest result takes once it is sealed.
const RESULT_BYTES: usize = 2 << 10;

/// How much work may be under way. Two jobs always may, however large.
const QUEUE_BYTES: usize = 24 << 20;

/// A source that is being read. It is also the [`Out`] for what concerns the source as a whole.
pub(crate) struct Source<'a> {
    out: Out<'a>,
    queue: &'a Queue<'a>,
    index: usize,
    job: Job,
    /// How many results the progress bar still expects.
    expected: u64,
}

impl<'a> Source<'a> {
    pub(crate) fn new(index: usize, out: Out<'a>, queue: &'a Queue<'a>) -> Self {
        Self { out, queue, index, job: Job::default(), expected: 0 }
    }

    /// Queues the parsing of one result, which takes about `bytes` of memory; this waits while the queue is
    /// full. An error of `work` makes that result unreadable. An error of this call ends the reading.
    pub(crate) fn work(
        &mut self,
        place: Place,
        bytes: usize,
        work: impl FnOnce(&mut Out<'_>) -> Result<(), Unreadable> + Send + 'static,
    ) -> Result<(), Unreadable> {
        self.job.units.push((place, Box::new(work)));
        self.job.bytes += bytes + RESULT_BYTES;
        if self.job.bytes >= JOB_BYTES {
            self.send().map_err(|Stopped| "the import has stopped".into())
        } else {
            Ok(())
        }
    }

    /// Tells the progress bar that `count` more results are to come, where that is known.
    pub(crate) fn expect(&mut self, count: u64) {
        self.expected += count;
        self.queue.watcher.expect(count);
    }

    /// Sends off what has gathered.
    pub(crate) fn send(&mut self) -> Result<(), Stopped> {
        let count = self.job.units.len() as u64;
        if count > self.expected {
            self.expect(count - self.expected);
        }
        self.expected -= count;
        self.queue.push(Job { source: self.index, found: take(&mut self.out.found), ..take(&mut self.job) })
    }
}

impl<'a> Deref for Source<'a> {
    type Target = Out<'a>;

    fn deref(&self) -> &Self::Target {
        &self.out
    }
}

impl DerefMut for Source<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.out
    }
}

type Unit = Box<dyn FnOnce(&mut Out<'_>) -> Result<(), Unreadable> + Send>;

/// Results of one source that one thread parses in a row.
#[derive(Default)]
pub(crate) struct Job {
    pub(crate) source: usize,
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
    pub(crate) fn push(&self, job: Job) -> Result<(), Stopped> {
        let (mut count, mut bytes) = self.load.get();
        let (done, found) = channel();
        count += 1;
        bytes += job.bytes;
        self.tickets.send(Ticket { source: job.source, bytes: job.bytes, found }).map_err(|_| Stopped)?;
        self.jobs.send((job, done)).map_err(|_| Stopped)?;
        while count >= 2 && bytes > QUEUE_BYTES {
            count -= 1;
            bytes -= self.taken.recv().map_err(|_| Stopped)?;
        }
        self.load.set((count, bytes));
        Ok(())
    }
}
