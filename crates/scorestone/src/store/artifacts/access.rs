//! One write's right to store and delete objects. Nothing else changes an artifact store.

use std::path::Path;
use std::time::Instant;

use foldhash::HashSet;
use uuid::Uuid;

use super::bound::{Artifacts, Lease, object_of};
use super::marks::{Inherits, Marks, Owner};
use super::standing::{Standing, check_every_room, standing};
use crate::store::{Identity, RoomKey, Transaction, WriteCount};
use crate::{Digest, Error, LedgerFault, Result};

/// A write, with the artifact store that its ledger was opened with.
#[derive(Clone, Copy)]
pub(crate) struct Write<'a> {
    pub(crate) artifacts: &'a Artifacts,
    pub(crate) rows: &'a dyn Transaction,
    pub(crate) ledger_file: Option<&'a Path>,
}

/// The proof that a write's ledger owns its artifact store, or may claim it.
pub(crate) struct Access {
    store_id: Uuid,
    room: RoomKey,
    standing: Standing,
    /// How far the Room had come before this write.
    writes: Option<WriteCount>,
    /// Whether it relies on what an earlier write found in the store.
    is_leased: bool,
}

impl Write<'_> {
    fn identity(&self) -> Result<Identity> {
        match self.ledger_file {
            Some(file) => Identity::of_path(file),
            None => self.rows.identity(),
        }
    }

    /// Refuses a ledger that is not the owner. `None` if it has no artifact store yet.
    pub(crate) fn access(&self) -> Result<Option<Access>> {
        let room = self.rows.room();
        let writes = self.rows.write_count(room)?;
        if let Some(Lease { store_id, owner, .. }) = writes.and_then(|now| self.artifacts.lease(room, now)) {
            let standing = Standing { owner, is_claim: false };
            return Ok(Some(Access { store_id, room, standing, writes, is_leased: true }));
        }
        let Some(store_id) = self.rows.artifact_store()? else { return Ok(None) };
        self.artifacts.check_carries(store_id)?;
        let since = Instant::now();
        let standing = standing(self.artifacts.marks(store_id), self.identity()?, room, writes)?;
        if !standing.is_claim {
            self.artifacts
                .keep_lease(room, &Lease { store_id, owner: standing.owner.clone(), writes, since });
        }
        Ok(Some(Access { store_id, room, standing, writes, is_leased: false }))
    }

    /// Ties the store to a ledger that had none when this write began.
    pub(crate) fn bind(&self) -> Result<Access> {
        let ledger = self.identity()?;
        let id = self.unused_id(&ledger)?;
        if !self.rows.bind_artifact_store(id)? {
            // The writer of another Room was first.
            return self.access()?.ok_or(Error::Ledger(LedgerFault::NoArtifactStore));
        }
        let marks = self.artifacts.marks(id);
        marks.create()?;
        self.begin_tenure(
            marks,
            Owner {
                ledger,
                folder: marks.folder()?,
                tenure: id_of_first_tenure(id),
                inherits: Inherits::Everything,
            },
        )
    }

    /// Where it can, it gives a first write the id of one that failed, so that `gc` finds what that left.
    fn unused_id(&self, ledger: &Identity) -> Result<Uuid> {
        let id = Digest::of(ledger.parts()).0;
        let is_unused = ledger.origin.is_some()
            && self.artifacts.marks(id).written_rooms(id_of_first_tenure(id))?.is_empty();
        Ok(if is_unused { id } else { Uuid::new_v4() })
    }

    /// Makes this ledger the owner. `None` if it is already, and may delete all that is asked for.
    pub(crate) fn take_over(&self, discard_others: bool) -> Result<Option<Access>> {
        let id = self.rows.artifact_store()?.ok_or(Error::Ledger(LedgerFault::NoArtifactStore))?;
        self.artifacts.check_carries(id)?;
        let marks = self.artifacts.marks(id);
        let inherits = if discard_others { Inherits::Everything } else { Inherits::Named };
        match self.inherits_now(marks) {
            Ok(now) if now >= inherits => return Ok(None),
            Ok(_) | Err(Error::Ledger(LedgerFault::NotOwner | LedgerFault::Outdated)) => {}
            Err(error) => return Err(error),
        }
        let owner =
            Owner { ledger: self.identity()?, folder: marks.folder()?, tenure: Uuid::new_v4(), inherits };
        let access = self.begin_tenure(marks, owner)?;
        // After this, no write of the former owner begins.
        std::thread::sleep(marks.store.lease());
        Ok(Some(access))
    }

    fn begin_tenure(&self, marks: Marks<'_>, owner: Owner) -> Result<Access> {
        let room = self.rows.room();
        let writes = self.rows.write_count(room)?;
        marks.set_owner(&owner)?;
        let standing = Standing { owner, is_claim: false };
        Ok(Access { store_id: marks.id, room, standing, writes, is_leased: false })
    }

    /// What the ledger may delete, by the store's marks as they are now and by all its Rooms.
    fn inherits_now(&self, marks: Marks<'_>) -> Result<Inherits> {
        let room = self.rows.room();
        let Standing { owner, .. } = standing(marks, self.identity()?, room, self.rows.write_count(room)?)?;
        check_every_room(marks, owner.tenure, self.rows)?;
        Ok(owner.inherits)
    }
}

fn id_of_first_tenure(store_id: Uuid) -> Uuid {
    Digest::of([store_id]).0
}

impl Access {
    /// Stores each of `parts` as a new object, and returns their ids.
    pub(crate) fn put(&mut self, artifacts: &Artifacts, parts: &[&[u8]]) -> Result<Vec<Uuid>> {
        if self.standing.is_claim {
            artifacts.marks(self.store_id).set_owner(&self.standing.owner)?;
            self.standing.is_claim = false;
        }
        let outside = artifacts.objects(self.store_id, self.room);
        let ids: Vec<Uuid> = parts.iter().map(|_| self.standing.owner.new_object()).collect();
        let objects: Vec<_> = ids.iter().zip(parts).map(|(&id, &bytes)| (outside.key(id), bytes)).collect();
        outside.store.put(&objects).map(|()| ids)
    }

    /// What a collection may delete once no row names it. Ask before any row is deleted.
    pub(crate) fn deletable(&self, rows: &dyn Transaction) -> Result<Deletable> {
        let owner = self.standing.owner.clone();
        let mut inherited = HashSet::default();
        if owner.inherits == Inherits::Named {
            rows.each_payload(&mut |_, found| {
                inherited.extend(found.row.object.filter(|&object| !owner.has_stored(object)));
            })?;
        }
        Ok(Deletable { owner, inherited })
    }

    /// Fails unless the objects of these keys may be deleted once the write has committed.
    pub(crate) fn check_deleting(&self, write: Write<'_>, keys: &[String]) -> Result<()> {
        let inherits = write.inherits_now(write.artifacts.marks(self.store_id))?;
        let is_own =
            |key: &String| object_of(key).is_some_and(|object| self.standing.owner.has_stored(object));
        if inherits == Inherits::Nothing && !keys.iter().all(is_own) {
            return Err(Error::Ledger(LedgerFault::OwnerUnproven));
        }
        Ok(())
    }

    pub(crate) fn delete(&self, artifacts: &Artifacts, keys: &[String]) -> Result<()> {
        artifacts.objects(self.store_id, self.room).store.delete(keys)
    }

    /// Counts the write and commits it, and then tells the store. A write that `is_frequent` leaves that to a
    /// later one while its lease lasts, so that it makes no request but those for its payloads.
    pub(crate) fn commit(
        &self,
        artifacts: &Artifacts,
        rows: Box<dyn Transaction>,
        is_frequent: bool,
    ) -> Result<()> {
        let tenure = self.standing.owner.tenure;
        let number = self.writes.map_or(1, |writes| writes.number.saturating_add(1));
        let is_counted = !self.standing.is_claim && rows.set_write_count(WriteCount { tenure, number })?;
        rows.commit()?;
        if is_counted && !(is_frequent && self.is_leased) {
            // The write is kept whatever becomes of this, and the next one makes up for it.
            let _ = artifacts.marks(self.store_id).set_last_write(tenure, self.room, number);
        }
        Ok(())
    }
}

/// The objects that are the owner's to delete. Any other may be needed by another copy of the ledger.
pub(crate) struct Deletable {
    owner: Owner,
    inherited: HashSet<Uuid>,
}

impl Deletable {
    pub(crate) fn contains(&self, key: &str) -> bool {
        object_of(key).is_some_and(|object| {
            self.owner.inherits == Inherits::Everything
                || self.owner.has_stored(object)
                || self.inherited.contains(&object)
        })
    }
}
