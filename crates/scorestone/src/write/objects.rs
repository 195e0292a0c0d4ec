//! A write's dealings with the artifact store, all of which are for its owner alone.

use super::Batch;
use crate::store::Uuid;
use crate::store::artifacts::{Artifacts, Deletable};
use crate::{Error, LedgerFault, Result, Room};

impl Room {
    /// What the ledger's artifact store calls its owner: a file's path, or a database and a schema.
    pub fn artifact_owner(&self) -> Result<Option<String>> {
        self.any_written()?.with_snapshot(|rows| Artifacts::owner_name(self.artifacts(), rows))
    }

    /// Makes this ledger, with all its Rooms, the owner of its artifact store. Every other copy of it can then
    /// only read, and loses the payloads that this one frees or purges. The objects that only other copies name
    /// stay, unless `discard_others` leaves them to the next [`gc`](Self::gc). Returns whether anything changed.
    pub fn take_over_artifacts(&self, discard_others: bool) -> Result<bool> {
        self.artifact_owner()?;
        let batch = self.any_written()?.begin_unchecked()?;
        let write = batch.outside().ok_or(Error::Ledger(LedgerFault::ArtifactStoreNeeded))?;
        let Some(access) = write.take_over(discard_others)? else { return Ok(false) };
        batch.access.replace(Some(access));
        batch.commit().map(|()| true)
    }
}

impl Batch {
    /// Stores `parts` in the artifact store, and returns their objects. `None` if they belong in the database.
    pub(super) fn put_objects(&self, parts: &[&[u8]]) -> Result<Option<Vec<Uuid>>> {
        let Some(write) = self.outside() else {
            // It refuses a ledger that has a store.
            return Artifacts::of_room(None, self.rows()).map(|_| None);
        };
        let mut access = self.access.borrow_mut();
        let access = match &mut *access {
            Some(access) => access,
            none => none.insert(write.access()?.map_or_else(|| write.bind(), Ok)?),
        };
        access.put(write.artifacts, parts).map(Some)
    }

    /// The objects that a collection may delete, if there is an artifact store. Ask before deleting any row.
    pub(crate) fn deletable_objects(&self) -> Result<Option<Deletable>> {
        self.access.borrow().as_ref().map(|access| access.deletable(self.rows())).transpose()
    }

    /// Commits, and only then deletes the objects of these keys. If they are not this ledger's to delete, it
    /// does neither.
    pub(crate) fn commit_and_delete(self, keys: &[String]) -> Result<()> {
        let room = self.room().clone();
        let Some(write) = self.outside().filter(|_| !keys.is_empty()) else { return self.commit() };
        let access = self.access.take().map_or_else(|| write.access(), |access| Ok(Some(access)))?;
        let (access, artifacts) =
            access.zip(room.artifacts()).ok_or(Error::Ledger(LedgerFault::NoArtifactStore))?;
        access.check_deleting(write, keys)?;
        access.commit(artifacts, self.into_rows(), false)?;
        access.delete(artifacts, keys)
    }
}
