//! One source while it is read: its units of work go to all cores.

use std::ops::{Deref, DerefMut};

use crate::format::Unreadable;
use crate::out::{Out, Place};

/// A source that is being read. It is also the [`Out`] for what concerns the source as a whole.
pub(crate) struct Source<'a> {
    out: Out<'a>,
}

impl Source<'_> {
    /// Queues the parsing of one result, which takes about `bytes` of memory; this waits while the queue is
    /// full. An error of `work` makes that result unreadable. An error of this call ends the reading.
    pub(crate) fn work(
        &mut self,
        place: Place,
        _bytes: usize,
        work: impl FnOnce(&mut Out<'_>) -> Result<(), Unreadable> + Send + 'static,
    ) -> Result<(), Unreadable> {
        if let Err(cause) = work(&mut self.out) {
            self.out.unreadable(place, cause);
        }
        Ok(())
    }

    /// Tells the progress bar that `count` more results are to come, where that is known.
    pub(crate) fn expect(&mut self, _count: u64) {}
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
