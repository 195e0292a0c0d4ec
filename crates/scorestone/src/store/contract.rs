//! What a back end offers.

use std::path::Path;

use super::{AttemptRows, ScorecardRows, Snapshot, Transaction};
use crate::{Name, Result};

/// A back end. Every snapshot is immutable and sees one Room; it is `None` if that Room does not exist.
pub trait Store: Send + Sync {
    /// The names of the Rooms, or `None` if no write has created the ledger.
    fn rooms(&self) -> Result<Option<Vec<Name>>>;

    /// A snapshot for the ordinary readers.
    fn snapshot(&self, room: &Name) -> Result<Option<Box<dyn Snapshot>>>;

    /// Starts a write, creating the ledger and the Room as needed. A Room has one writer at a time: after a
    /// short wait for another, fail with [`StorageFault::Busy`](crate::StorageFault::Busy) to be asked again.
    fn transaction(&self, room: &Name) -> Result<Box<dyn Transaction>>;

    /// Gives freed space back. Returns whether the bytes of deleted rows have now left the store's files.
    fn compact(&self) -> Result<bool>;

    /// The file that the store is kept in, if it is kept in one.
    fn path(&self) -> Option<&Path> {
        None
    }

    /// The capability for bounded Attempt reads, if the store has it.
    fn bounded_attempts(&self) -> Option<&dyn BoundedAttempts> {
        None
    }

    /// The capability for bounded Scorecard and Scorebook reads, if the store has it.
    fn bounded_scorecards(&self) -> Option<&dyn BoundedScorecards> {
        None
    }
}

/// A promise that the rows of Attempts stop at each cap plus one and never load a value of unbounded length.
pub trait BoundedAttempts {
    /// A snapshot that keeps the promise.
    fn attempt_snapshot(&self, room: &Name) -> Result<Option<Box<dyn AttemptRows>>>;
}

/// A promise that the rows of Scorecards stop at each cap plus one and never load a value of unbounded length.
pub trait BoundedScorecards {
    /// A snapshot that keeps the promise.
    fn scorecard_snapshot(&self, room: &Name) -> Result<Option<Box<dyn ScorecardRows>>>;
}
