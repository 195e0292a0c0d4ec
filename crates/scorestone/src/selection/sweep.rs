//! One pass over a selection, which can pause between any two batches.

use std::time::{Duration, Instant};

use super::{Key, Selection};
use crate::read::Batch;
use crate::{Error, parallel};

/// About how many Attempts a thread reads at a time, to answer a key.
const ATTEMPTS_AT_ONCE: usize = 256;

/// How much of a long read is done before it pauses. The batches that are in hand then are finished.
#[derive(Debug)]
pub struct Stretch {
    end: Option<Instant>,
    entries_left: usize,
    /// However late it starts, a stretch gets something done.
    has_begun: bool,
}

impl Stretch {
    /// It ends after `time` from now, or after about this many entries if that is sooner.
    pub fn new(time: Duration, entries: usize) -> Self {
        Self { end: Instant::now().checked_add(time), entries_left: entries, has_begun: false }
    }

    pub(crate) fn endless() -> Self {
        Self { end: None, entries_left: usize::MAX, has_begun: false }
    }

    fn is_over(&self) -> bool {
        self.has_begun && (self.entries_left == 0 || self.end.is_some_and(|end| Instant::now() >= end))
    }

    fn spend(&mut self, entries: usize) {
        self.has_begun = true;
        self.entries_left = self.entries_left.saturating_sub(entries);
    }
}

/// How far a read has got that is not finished.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// About what share of its pass is done, from 0 and below 1.
    pub share: f64,
    /// A key that no entry has had so far. The pass is then a second one, which looks for it on the whole board.
    pub sought: Option<Key>,
}

/// A place in one selection, which each call is given again.
#[derive(Debug)]
pub(crate) struct Sweep {
    tiles: Vec<usize>,
    /// How many of them have been read.
    opened: usize,
    /// What is left of the last one that was read, and how many batches it had.
    rest: std::vec::IntoIter<Batch>,
    batches: usize,
}

impl Sweep {
    pub(crate) fn new(selection: &Selection) -> Self {
        Self { tiles: selection.tiles(), opened: 0, rest: Vec::new().into_iter(), batches: 0 }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.opened == self.tiles.len() && self.rest.len() == 0
    }

    pub(crate) fn progress(&self) -> Progress {
        let unread = self.rest.len() as f64 / self.batches.max(1) as f64;
        Progress { share: (self.opened as f64 - unread) / self.tiles.len().max(1) as f64, sought: None }
    }

    /// As [`Selection::map_batches`], for the next stretch.
    pub(crate) fn advance<T: Send, W: Send, E: From<Error> + From<W>>(
        &mut self,
        (selection, size): (&Selection, usize),
        stretch: &mut Stretch,
        work: impl Fn(Batch) -> Result<T, W> + Sync,
        visit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let batches = std::iter::from_fn(|| self.next(selection, size, stretch).transpose());
        parallel::in_order(batches, work, visit)
    }

    /// The same in the way that suits these keys. Those that the Scorecards answer take no pause.
    pub(super) fn advance_for<'k, T: Send, E: Send + From<Error>>(
        &mut self,
        (selection, mut keys): (&Selection, impl Iterator<Item = &'k Key>),
        stretch: &mut Stretch,
        work: impl Fn(Batch) -> Result<T, E> + Sync,
        visit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.opened == 0 && keys.all(|key| key.is_in_scorecards(selection.book().summary())) {
            self.opened = self.tiles.len();
            return selection.map_scorecards(work, visit);
        }
        self.advance((selection, ATTEMPTS_AT_ONCE), stretch, work, visit)
    }

    fn next(
        &mut self,
        selection: &Selection,
        size: usize,
        stretch: &mut Stretch,
    ) -> Result<Option<Batch>, Error> {
        while !self.is_done() && !stretch.is_over() {
            if let Some(batch) = self.rest.next() {
                stretch.spend(batch.len());
                return Ok(Some(batch));
            }
            self.rest = selection.batch(self.tiles[self.opened])?.split(size).into_iter();
            self.batches = self.rest.len();
            self.opened += 1;
            if self.batches == 0 {
                stretch.spend(0);
            }
        }
        Ok(None)
    }
}
