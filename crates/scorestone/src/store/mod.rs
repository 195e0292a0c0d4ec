//! Stores move rows and bytes. Limits, hashing, validation and projection exist once, above them.
//!
//! Implement [`Store`] for a back end of your own, or [`sql::Database`] for another SQL database.

pub(crate) mod artifacts;
mod rows;
pub mod sql;
pub(crate) mod sqlite;

use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;

pub use artifacts::{ArtifactStore, Directory, Memory};
pub use rows::*;
pub use sqlite::{ForkGuard, Sqlite, prepare_fork};
pub use uuid::Uuid;

use crate::record::{Run, Tally};
use crate::{AttemptId, ContentId, Name, Result, RunId};

/// How many rows or bytes may be taken: a cap plus one. Only this crate makes one, from valid limits, so a
/// capability that is called directly cannot be asked for more.
///
/// ```compile_fail
/// let everything = scorestone::store::Prefix(u64::MAX);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefix(u64);

impl Prefix {
    pub(crate) fn one_past(cap: u64) -> Self {
        Self(cap + 1)
    }

    /// The number, which fits an `i64`.
    pub fn get(self) -> u64 {
        self.0
    }
}

/// A request for a payload as a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamRequest {
    /// No more bytes than this will be taken, so a remote store need send no more.
    pub at_most: Prefix,
}

/// What a store lends for the length of one call.
pub enum Handle<'a> {
    /// The bytes as a stream.
    Stream(&'a mut dyn Read),
    /// Bytes that were already in memory.
    Blob(&'a [u8]),
    /// Anything else, such as a path. It is refused.
    Other,
}

/// The callback that borrows a [`Handle`].
pub type Borrower<'a> = &'a mut dyn FnMut(Handle<'_>) -> Result<()>;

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

/// A promise that [`AttemptRows`] stop at each [`Prefix`] and never load a value of unbounded length.
pub trait BoundedAttempts {
    /// A snapshot that keeps the promise.
    fn attempt_snapshot(&self, room: &Name) -> Result<Option<Box<dyn AttemptRows>>>;
}

/// A promise that [`ScorecardRows`] stop at each [`Prefix`] and never load a value of unbounded length.
pub trait BoundedScorecards {
    /// A snapshot that keeps the promise.
    fn scorecard_snapshot(&self, room: &Name) -> Result<Option<Box<dyn ScorecardRows>>>;
}

/// What every read needs. A lookup of several ids answers in their order.
pub trait PayloadRows {
    /// The Room that this snapshot sees.
    fn room(&self) -> RoomKey;

    /// The id that the ledger's artifact store must carry, if it has one.
    fn artifact_store(&self) -> Result<Option<Uuid>>;

    /// Where one part of each payload is kept, without its bytes.
    fn payloads(&self, class: Class, part: u32, ids: &[ContentId]) -> Result<Vec<Option<Keyed<PayloadRow>>>>;

    /// Lends the bytes of a payload row.
    fn lend(&self, payload: RowKey, request: StreamRequest, borrower: Borrower<'_>) -> Result<()>;

    /// Lends several in turn, in their order. A remote store can ask for them all at once.
    fn lend_each(&self, payloads: &[RowKey], request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        payloads.iter().try_for_each(|&payload| self.lend(payload, request, borrower))
    }

    /// Up to two ids in `range`, which is enough to tell whether a prefix is unique.
    fn ids_within(&self, kind: IdKind, range: RangeInclusive<Uuid>) -> Result<Vec<Uuid>>;
}

/// The projection of Attempts.
pub trait AttemptRows: PayloadRows {
    /// The headers of those Attempts that the Room owns.
    fn attempt_headers(&self, ids: &[AttemptId]) -> Result<Vec<Option<Keyed<AttemptHeader>>>>;

    /// The start of one of an Attempt's relations, in order.
    fn links(&self, attempt: RowKey, relation: Relation, prefix: Prefix) -> Result<Vec<Link>>;

    /// Those Runs that the Room owns.
    fn runs(&self, ids: &[RunId]) -> Result<Vec<Option<Run>>>;
}

/// The projection of Scorecards and Scorebooks, and the names that lead to them.
pub trait ScorecardRows: PayloadRows {
    /// The header, if the Room owns that Scorecard or Scorebook.
    fn matrix_header(&self, id: ContentId) -> Result<Option<Keyed<MatrixHeader>>>;

    /// Counts a Scorecard's Attempts, no further than `prefix` and without looking at them.
    fn count_members(&self, scorecard: RowKey, prefix: Prefix) -> Result<u64>;

    /// The start of a Scorecard's tallies, in order.
    fn tallies(&self, scorecard: RowKey, prefix: Prefix) -> Result<Vec<Tally>>;

    /// The headers of the start of a Scorecard's Attempts, in order, leaving out any that are gone.
    fn members(&self, scorecard: RowKey, prefix: Prefix) -> Result<Vec<Member>>;

    /// The start of a Scorebook's Scorecards, in order.
    fn tiles(&self, scorebook: RowKey, prefix: Prefix) -> Result<Vec<ContentId>>;

    /// The version of an experiment that is `back` before its newest.
    fn version(&self, experiment: &Name, back: u32) -> Result<Option<Version>>;

    /// Counts an experiment's pending Attempts, no further than `prefix`.
    fn count_pending(&self, experiment: &Name, prefix: Prefix) -> Result<u64>;
}

/// Everything that can be read, with listings.
pub trait Snapshot: AttemptRows + ScorecardRows {
    /// The next `limit` headers that match, by id.
    fn list_attempts(&self, filter: &HeaderFilter, limit: u32) -> Result<Vec<Keyed<AttemptHeader>>>;

    /// How many Attempts the Room has.
    fn count_attempts(&self) -> Result<u64>;

    /// The next `limit` Attempts by id, however damaged their headers are.
    fn attempt_ids(&self, after: Option<AttemptId>, limit: u32) -> Result<Vec<Keyed<AttemptId>>>;

    /// The ids of all Scorecards and Scorebooks, in order.
    fn matrix_ids(&self) -> Result<Vec<ContentId>>;

    /// The Runs that `parent` started, by id.
    fn child_runs(&self, parent: RunId) -> Result<Vec<Run>>;

    /// The versions of one experiment or of all, by name and then newest first.
    fn versions(&self, experiment: Option<&Name>) -> Result<Vec<(Name, Version)>>;

    /// The ids under one hold, in order.
    fn held(&self, hold: &Hold) -> Result<Vec<Uuid>>;

    /// Every hold, with how many ids it has.
    fn holds(&self) -> Result<Vec<(Hold, u64)>>;

    /// Visits every payload row.
    fn each_payload(&self, visit: &mut dyn FnMut(PayloadKey, Keyed<PayloadRow>)) -> Result<()>;

    /// Visits all the links of some Attempts, those of each relation in order.
    fn each_link(&self, attempts: &[RowKey], visit: &mut dyn FnMut(RowKey, Relation, Link)) -> Result<()>;

    /// Visits every Attempt's link to Messages or an Attachment.
    fn each_evidence(&self, visit: &mut dyn FnMut(AttemptId, Relation, ContentId)) -> Result<()>;
}

/// The one write in progress in a Room. It sees its own changes, and dropping it undoes them.
pub trait Transaction: Snapshot {
    /// Records the artifact store's id, unless one is recorded.
    fn bind_artifact_store(&self, id: Uuid) -> Result<()>;

    /// Adds payload rows, each with its bytes unless it is withheld or in the artifact store.
    fn insert_payloads(&self, payloads: &[(PayloadKey, PayloadRow, Option<&[u8]>)]) -> Result<()>;

    /// Removes every part of these payloads.
    fn delete_payloads(&self, class: Class, ids: &[ContentId]) -> Result<()>;

    /// Adds Runs.
    fn insert_runs(&self, runs: &[Run]) -> Result<()>;

    /// Removes Runs.
    fn delete_runs(&self, ids: &[RunId]) -> Result<()>;

    /// Adds Attempts. One that is being repaired has its former key, which Scorecards may refer to.
    fn insert_attempts(&self, attempts: &[(Option<RowKey>, &AttemptProjection)]) -> Result<()>;

    /// The key of an Attempt, however damaged its header is.
    fn attempt_key(&self, id: AttemptId) -> Result<Option<RowKey>>;

    /// Removes Attempts with their relations.
    fn delete_attempts(&self, keys: &[RowKey]) -> Result<()>;

    /// Adds a Scorecard.
    fn insert_scorecard(&self, header: &MatrixHeader, members: &[RowKey], tallies: &[Tally]) -> Result<()>;

    /// Adds a Scorebook.
    fn insert_scorebook(&self, header: &MatrixHeader, tiles: &[ContentId]) -> Result<()>;

    /// Removes a Scorecard or Scorebook with its relations, if it is there.
    fn delete_matrix(&self, id: ContentId) -> Result<()>;

    /// Adds a version. It must fail if the experiment already has one of that number.
    fn insert_version(&self, experiment: &Name, version: &Version) -> Result<()>;

    /// Removes a version.
    fn delete_version(&self, experiment: &Name, number: u64) -> Result<()>;

    /// Puts ids under a hold, where they are not yet.
    fn hold(&self, hold: &Hold, ids: &[Uuid]) -> Result<()>;

    /// Releases one id from a hold, or all of them.
    fn release(&self, hold: &Hold, id: Option<Uuid>) -> Result<()>;

    /// Makes every change durable, or none.
    fn commit(self: Box<Self>) -> Result<()>;
}
