//! The readers. The ordinary and the bounded ones are the same code, and differ only in their caps and in the
//! store capability that they ask for.

pub(crate) mod attempt;
mod cells;
pub(crate) mod content;
mod listing;
pub(crate) mod payload;
pub(crate) mod scorebook;
pub(crate) mod scorecard;
mod transcript;

use std::ops::Deref;

pub use cells::Cell;
pub use content::Content;
pub use listing::{AttemptFilter, Listed};
pub use scorebook::Scorebook;
pub use transcript::Transcript;

use crate::limits::Caps;
use crate::record::{Attempt, Scorecard};
use crate::store::artifacts::Artifacts;
use crate::store::{AttemptRows, IdKind, PayloadRows, ScorecardRows, Uuid};
use crate::summary::Summary;
use crate::{
    AttemptId, AttemptLimits, ContentId, Error, IdPrefix, Reference, Result, Room, ScorebookLimits,
    ScorecardLimits, Unsupported,
};

/// A record that a reader has verified. There is no other way to make one.
#[derive(Clone, Debug, PartialEq)]
pub struct Verified<T> {
    content_id: ContentId,
    size: u64,
    record: T,
}

impl<T> Verified<T> {
    /// The content id of its payload.
    pub fn content_id(&self) -> ContentId {
        self.content_id
    }

    /// The bytes of its payload.
    pub fn size(&self) -> u64 {
        self.size
    }

    pub(crate) fn into_record(self) -> T {
        self.record
    }
}

impl<T> Deref for Verified<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record
    }
}

impl Verified<Scorecard> {
    /// The leaderboard. It is a pure function of the Scorecard.
    pub fn summary(&self) -> Summary {
        Summary::of_scorecard(self.content_id, &self.record)
    }
}

/// What one read works with: a snapshot, the place of outside payloads, and its caps.
pub(crate) struct Reading<'a, R: ?Sized> {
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
    /// Reads one Attempt, verified and within `limits`. `None` if this Room does not own it.
    pub fn attempt_bounded(
        &self,
        id: AttemptId,
        limits: &AttemptLimits,
    ) -> Result<Option<Verified<Attempt>>> {
        self.with_attempts(&Access::Bounded(limits.0), |reading| reading.attempt(id))
    }

    /// Reads one Scorecard, verified and within `limits`. `None` if this Room does not own it.
    pub fn scorecard_bounded(
        &self,
        id: ContentId,
        limits: &ScorecardLimits,
    ) -> Result<Option<Verified<Scorecard>>> {
        self.with_scorecards(&Access::Bounded(limits.0), |reading| reading.scorecard(id))
    }

    /// Reads a Scorebook and each of its Scorecards on one snapshot, verified and within `limits`. A
    /// Scorecard's id gives a book of that one. `None` if nothing in this Room goes by `reference`.
    pub fn scorebook_bounded(
        &self,
        reference: impl Into<Reference>,
        limits: &ScorebookLimits,
    ) -> Result<Option<Scorebook>> {
        Scorebook::read(self, &reference.into(), Access::Bounded(limits.0))
    }

    /// The ordinary reader of Attempts: the same checks, without the ceilings.
    pub fn attempt(&self, id: AttemptId) -> Result<Option<Verified<Attempt>>> {
        self.with_attempts(&Access::Ordinary, |reading| reading.attempt(id))
    }

    /// The ordinary reader of Scorecards: the same checks, without the ceilings.
    pub fn scorecard(&self, id: ContentId) -> Result<Option<Verified<Scorecard>>> {
        self.with_scorecards(&Access::Ordinary, |reading| reading.scorecard(id))
    }

    /// The ordinary reader of Scorebooks: the same checks, without the ceilings.
    pub fn scorebook(&self, reference: impl Into<Reference>) -> Result<Option<Scorebook>> {
        Scorebook::read(self, &reference.into(), Access::Ordinary)
    }

    /// The id of the one Attempt that starts with `prefix`. A whole id is returned as it is.
    pub fn find_attempt(&self, prefix: IdPrefix) -> Result<Option<AttemptId>> {
        Ok(self.complete(IdKind::Attempt, prefix)?.map(AttemptId))
    }

    /// The id of the one payload or Attachment that starts with `prefix`. A whole id is returned as it is.
    pub fn find_content(&self, prefix: IdPrefix) -> Result<Option<ContentId>> {
        Ok(self.complete(IdKind::Payload, prefix)?.map(ContentId))
    }

    fn complete(&self, kind: IdKind, prefix: IdPrefix) -> Result<Option<Uuid>> {
        prefix.whole().map_or_else(|| self.reading(|rows| complete(rows, kind, prefix)), |id| Ok(Some(id)))
    }

    /// An ordinary read on a snapshot or transaction that the caller holds.
    pub(crate) fn ordinary<'a, R: ?Sized>(&'a self, rows: &'a R) -> Reading<'a, R> {
        Reading { rows, artifacts: self.artifacts(), caps: &Caps::ORDINARY }
    }

    fn with_attempts<T>(
        &self,
        access: &Access,
        read: impl FnOnce(Reading<'_, dyn AttemptRows>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let Some(store) = self.store() else { return Ok(None) };
        let rows = match access {
            Access::Bounded(_) => {
                store.bounded_attempts().ok_or(NO_CAPABILITY)?.attempt_snapshot(self.name())?
            }
            Access::Ordinary => store.snapshot(self.name())?.map(|rows| rows as _),
        };
        rows.map_or(Ok(None), |rows| {
            read(Reading { rows: &*rows, artifacts: self.artifacts(), caps: access.caps() })
        })
    }

    fn with_scorecards<T, E: From<Error>>(
        &self,
        access: &Access,
        read: impl FnOnce(Reading<'_, dyn ScorecardRows>) -> Result<Option<T>, E>,
    ) -> Result<Option<T>, E> {
        let Some(store) = self.store() else { return Ok(None) };
        let rows = match access {
            Access::Bounded(_) => {
                store.bounded_scorecards().ok_or(NO_CAPABILITY)?.scorecard_snapshot(self.name())?
            }
            Access::Ordinary => store.snapshot(self.name())?.map(|rows| rows as _),
        };
        rows.map_or(Ok(None), |rows| {
            read(Reading { rows: &*rows, artifacts: self.artifacts(), caps: access.caps() })
        })
    }
}

fn complete(rows: &(impl PayloadRows + ?Sized), kind: IdKind, prefix: IdPrefix) -> Result<Option<Uuid>> {
    if let Some(id) = prefix.whole() {
        return Ok(Some(id));
    }
    match rows.ids_within(kind, prefix.range())?[..] {
        [] => Ok(None),
        [id] => Ok(Some(id)),
        _ => Err(Error::AmbiguousId),
    }
}
