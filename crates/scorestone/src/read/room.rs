//! The readers, as a Room offers them.

use super::reader::{Access, complete};
use super::{Scorebook, Verified};
use crate::limits::Caps;
use crate::record::{Annex, Attempt, Scorecard};
use crate::store::{IdKind, Uuid};
use crate::{
    AttemptId, AttemptLimits, ContentId, IdPrefix, Limit, Name, Reference, Result, Room, ScorebookLimits,
    ScorecardLimits,
};

impl Room {
    /// Reads one Attempt, verified and within `limits`. `None` if this Room does not own it.
    pub fn attempt_bounded(
        &self,
        id: AttemptId,
        limits: &AttemptLimits,
    ) -> Result<Option<Verified<Attempt>>> {
        self.with_attempts(&Access::Bounded(limits.0), |reader| reader.attempt(id))
    }

    /// Reads one Scorecard, verified and within `limits`. `None` if this Room does not own it.
    pub fn scorecard_bounded(
        &self,
        id: ContentId,
        limits: &ScorecardLimits,
    ) -> Result<Option<Verified<Scorecard>>> {
        self.with_scorecards(&Access::Bounded(limits.0), |reader| reader.scorecard(id))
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

    /// Reads the Annexes of a record by id, verified: at most 4,096 of them, in at most 4 MiB together.
    pub fn annexes_bounded(&self, subject: Uuid) -> Result<Vec<Verified<Annex>>> {
        let access = Access::Bounded(Caps::CEILINGS);
        Ok(self.with_scorecards(&access, |reader| reader.annexes_of(subject).map(Some))?.unwrap_or_default())
    }

    /// The ordinary reader of Attempts: the same checks, without the ceilings.
    pub fn attempt(&self, id: AttemptId) -> Result<Option<Verified<Attempt>>> {
        self.with_attempts(&Access::Ordinary, |reader| reader.attempt(id))
    }

    /// The ordinary reader of Scorecards: the same checks, without the ceilings.
    pub fn scorecard(&self, id: ContentId) -> Result<Option<Verified<Scorecard>>> {
        self.with_scorecards(&Access::Ordinary, |reader| reader.scorecard(id))
    }

    /// The ordinary reader of Scorebooks: the same checks, without the ceilings.
    pub fn scorebook(&self, reference: impl Into<Reference>) -> Result<Option<Scorebook>> {
        Scorebook::read(self, &reference.into(), Access::Ordinary)
    }

    /// An experiment's current board with its Review, within the ceilings unless the Room is unbounded.
    pub(crate) fn board_to_change(&self, name: &Name) -> Result<Option<Scorebook>> {
        let room = self.within_ceilings().reviewed();
        let is_bounded = room.caps().get(Limit::Bytes) == Caps::CEILINGS.get(Limit::Bytes);
        let access = if is_bounded { Access::Bounded(Caps::CEILINGS) } else { Access::Ordinary };
        let book = Scorebook::read(&room, &name.clone().into(), access)?;
        // A name that no experiment has is tried as the start of an id.
        Ok(book.filter(|book| book.summary().name.is_some()))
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
        match prefix.whole() {
            Some(id) => Ok(Some(id)),
            None => self.with_snapshot(|rows| complete(rows, kind, prefix)),
        }
    }
}
