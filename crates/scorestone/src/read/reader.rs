//! What one read works with, and how it gets its snapshot.

use crate::limits::Caps;
use crate::store::artifacts::Artifacts;
use crate::store::{AttemptRows, IdKind, PayloadRows, ScorecardRows, Store, Uuid};
use crate::{Error, IdPrefix, Result, Room, Unsupported};

/// What one read works with: a snapshot, the place of outside payloads, and its caps.
pub(crate) struct RecordReader<'a, R: ?Sized> {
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

impl Access {
    fn caps(&self) -> &Caps {
        match self {
            Self::Bounded(caps) => caps,
            Self::Ordinary => &Caps::ORDINARY,
        }
    }
}

const NO_CAPABILITY: Error = Error::Unsupported(Unsupported::Capability);

impl Room {
    /// An ordinary read on a snapshot or transaction that the caller holds.
    pub(crate) fn ordinary<'a, R: ?Sized>(&'a self, rows: &'a R) -> RecordReader<'a, R> {
        RecordReader { rows, artifacts: self.artifacts(), caps: &Caps::ORDINARY }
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
        let found = self.store().map_or(Ok(None), snapshot).and_then(|rows| match rows {
            Some(rows) => {
                read(RecordReader { rows: &*rows, artifacts: self.artifacts(), caps: access.caps() })
            }
            None => Ok(None),
        });
        match access {
            Access::Bounded(_) => found.map_err(Error::without_cause),
            Access::Ordinary => found,
        }
    }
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
