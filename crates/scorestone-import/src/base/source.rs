//! One source while it is read: its units of work go to all cores.

use std::mem::take;
use std::ops::{Deref, DerefMut};

use super::{Job, Out, Place, Queue, Stopped, Unreadable};

/// About how much work is worth waking a thread for.
const JOB_BYTES: usize = 256 << 10;

/// What even the smallest result takes once it is sealed.
const RESULT_BYTES: usize = 1 << 10;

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
        self.queue.push(self.index, Job { found: take(&mut self.out.found), ..take(&mut self.job) })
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
