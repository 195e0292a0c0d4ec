//! A long write that lets others have the Room's turn in between.
//!
//! It commits the Attempts that it has certified, which no experiment names yet, and a mark that tells a
//! collection to wait. With nobody waiting, all but the largest writes are one transaction.

use std::thread::sleep;
use std::time::{Duration, Instant};

use super::Batch;
use crate::store::{Hold, Uuid};
use crate::{Error, Result, Room, StorageFault};

/// How often a long write looks for others who wait.
const TURN: Duration = Duration::from_millis(500);

/// SQLite's commit takes a time that follows the size of the write, and one who has come meanwhile waits for it.
const MOST_UNCOMMITTED_BYTES: usize = 384 << 20;

/// Long enough for one who waits to try again.
const PAUSE: Duration = Duration::from_millis(40);

/// A write that has passed up this many chances to go on has failed, or was killed.
const MOST_CHANCES: u32 = 50;

impl Batch {
    /// Lets any writers who wait go first, and goes on. Call it often, and only while the batch has done nothing
    /// but [`certify`](Self::certify). If it is dropped later, its earlier Attempts may stay until a collection.
    pub fn give_way(mut self) -> Result<Self> {
        // What it changed of earlier Attempts could not be taken back.
        if self.has_altered.get() || self.turn_began.elapsed() < TURN {
            return Ok(self);
        }
        self.turn_began = Instant::now();
        let is_large = self.room().ledger_file().is_some() && self.bytes.get() > MOST_UNCOMMITTED_BYTES;
        if !is_large && !self.rows().is_awaited()? {
            return Ok(self);
        }
        let mark = Uuid::new_v4();
        self.rows().hold(&Hold::Paused, &[mark])?;
        let room = self.room().clone();
        let (overwrite, bound, born_purged) = (self.overwrite, self.bound.clone(), self.born_purged.get());
        self.commit()?;
        sleep(PAUSE);

        let mut resumed = room.begin()?;
        if !resumed.rows().held(&Hold::Paused)?.contains(&mark) {
            return Err(Error::Storage(StorageFault::Collected));
        }
        resumed.rows().release(&Hold::Paused, Some(mark))?;
        (resumed.overwrite, resumed.bound, resumed.born_purged) = (overwrite, bound, born_purged.into());
        Ok(resumed)
    }
}

impl Room {
    /// Starts a write once no other is half done. One that gave way and does not come back is given up.
    pub(crate) fn begin_after_paused(&self) -> Result<Batch> {
        let mut earlier_marks = Vec::new();
        let mut chances = 0;
        loop {
            let batch = self.begin()?;
            let marks = batch.rows().held(&Hold::Paused)?;
            if marks.is_empty() {
                return Ok(batch);
            }
            chances = if marks == earlier_marks { chances + 1 } else { 0 };
            if chances == MOST_CHANCES {
                return batch.rows().release(&Hold::Paused, None).map(|()| batch);
            }
            earlier_marks = marks;
            drop(batch);
            self.watcher().waiting();
            sleep(PAUSE);
        }
    }
}
