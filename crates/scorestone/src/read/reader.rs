//! What one read works with, and how it gets its snapshot.

use crate::limits::Caps;
use crate::store::artifacts::Artifacts;
use crate::store::{AttemptRows, IdKind, PayloadRows, ScorecardRows, Snapshot, Store, Uuid};
use crate::{Damage, Error, Field, IdPrefix, Result, Room, Unsupported};

/// What one read works with: a snapshot, the place of outside payloads, and its caps.
pub(crate) struct RecordReader<'a, R: ?Sized = dyn Snapshot + 'a> {
    pub(crate) rows: &'a R,
    pub(crate) artifacts: Option<&'a Artifacts>,
    pub(crate) caps: &'a Caps,
}

/// Which snapshot a read asks the store for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Access {
    Bounded(Caps),
    Ordinary,
}

const NO_CAPABILITY: Error = Error::Unsupported(Unsupported::Capability);

impl Room {
    /// A read under the Room's caps, on a snapshot or transaction that the caller holds.
    pub(crate) fn ordinary<'a, R: ?Sized>(&'a self, rows: &'a R) -> RecordReader<'a, R> {
        RecordReader { rows, artifacts: self.artifacts(), caps: self.caps() }
    }

    /// An ordinary read of something that must be there, on a snapshot of its own.
    pub(crate) fn with_reader<T>(&self, read: impl FnOnce(&RecordReader<'_>) -> Result<T>) -> Result<T> {
        let found = self.with_snapshot(|rows| read(&self.ordinary(rows)).map(Some))?;
        found.ok_or(Damage::PayloadMissing.into())
    }

    pub(super) fn with_attempts<T>(
        &self,
        access: &Access,
        read: impl FnOnce(RecordReader<'_, dyn AttemptRows>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let snapshot = |store: &dyn Store| match access {
            Access::Bounded(_) => {
                store.bounded_attempts().ok_or(NO_CAPABILITY)?.attempt_snapshot(self.name())
            }
            Access::Ordinary => Ok(store.snapshot(self.name())?.map(|rows| rows as _)),
        };
        self.with_access(access, snapshot, read)
    }

    pub(super) fn with_scorecards<T>(
        &self,
        access: &Access,
        read: impl FnOnce(RecordReader<'_, dyn ScorecardRows>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let snapshot = |store: &dyn Store| match access {
            Access::Bounded(_) => {
                store.bounded_scorecards().ok_or(NO_CAPABILITY)?.scorecard_snapshot(self.name())
            }
            Access::Ordinary => Ok(store.snapshot(self.name())?.map(|rows| rows as _)),
        };
        self.with_access(access, snapshot, read)
    }

    /// Every bounded read ends here, where its error loses any cause.
    fn with_access<R: ?Sized, T>(
        &self,
        access: &Access,
        snapshot: impl FnOnce(&dyn Store) -> Result<Option<Box<R>>>,
        read: impl FnOnce(RecordReader<'_, R>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let read_within = |caps| {
            let Some(rows) = self.store().map_or(Ok(None), snapshot)? else { return Ok(None) };
            read(RecordReader { rows: &*rows, artifacts: self.artifacts(), caps })
        };
        match access {
            Access::Bounded(caps) => read_within(caps).map_err(Error::without_cause),
            Access::Ordinary => read_within(&Caps::ORDINARY),
        }
    }
}

/// Refuses a record whose rows and payload disagree on `field`.
pub(super) fn agree(holds: bool, field: Field) -> Result<()> {
    if holds { Ok(()) } else { Err(Damage::Projection(field).into()) }
}

pub(super) fn complete(
    rows: &(impl PayloadRows + ?Sized),
    kind: IdKind,
    prefix: IdPrefix,
) -> Result<Option<Uuid>> {
    if let Some(id) = prefix.whole() {
        return Ok(Some(id));
    }
    match rows.ids_within(kind, prefix.range())?[..] {
        [] => Ok(None),
        [id] => Ok(Some(id)),
        _ => Err(Error::AmbiguousId),
    }
}
