//! An artifact store as a ledger uses it.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use foldhash::HashMap;
use uuid::Uuid;

use super::ArtifactStore;
use super::marks::{Marks, Owner};
use crate::store::{PayloadRows, RoomKey, WriteCount};
use crate::{Error, LedgerFault, Result};

/// An artifact store with the rule that ties it to a ledger: it carries an object named by the ledger's id.
pub(crate) struct Artifacts {
    store: Box<dyn ArtifactStore>,
    carries: Mutex<Option<Uuid>>,
    leases: Mutex<HashMap<i64, Lease>>,
}

/// What a write has found in the store, which the Room's next writes may rely on for a moment.
#[derive(Clone)]
pub(super) struct Lease {
    pub(super) store_id: Uuid,
    pub(super) owner: Owner,
    pub(super) writes: Option<WriteCount>,
    pub(super) since: Instant,
}

pub(crate) struct RoomObjects<'a> {
    pub(crate) store: &'a dyn ArtifactStore,
    folder: String,
}

impl RoomObjects<'_> {
    pub(crate) fn key(&self, object: Uuid) -> String {
        format!("{}/{object}", self.folder)
    }

    /// The objects that are here. Anything under another kind of name is not ours.
    pub(crate) fn objects(&self) -> Result<Vec<Uuid>> {
        Ok(self.store.list(&self.folder)?.iter().filter_map(|key| object_of(key)).collect())
    }
}

pub(super) fn object_of(key: &str) -> Option<Uuid> {
    key.rsplit('/').next()?.parse().ok()
}

impl Artifacts {
    pub(crate) fn new(store: impl ArtifactStore + 'static) -> Self {
        Self { store: Box::new(store), carries: Mutex::default(), leases: Mutex::default() }
    }

    pub(crate) fn path(&self) -> Option<&std::path::Path> {
        self.store.path()
    }

    /// The Room's objects, or `None` if the ledger has no artifact store.
    pub(crate) fn of_room<'a>(
        given: Option<&'a Self>,
        rows: &(impl PayloadRows + ?Sized),
    ) -> Result<Option<RoomObjects<'a>>> {
        let Some(id) = rows.artifact_store()? else { return Ok(None) };
        let artifacts = given.ok_or(Error::Ledger(LedgerFault::ArtifactStoreNeeded))?;
        artifacts.check_carries(id)?;
        Ok(Some(artifacts.objects(id, rows.room())))
    }

    /// What the store calls its owner, if it knows of one.
    pub(crate) fn owner_name(
        given: Option<&Self>,
        rows: &(impl PayloadRows + ?Sized),
    ) -> Result<Option<String>> {
        let id = rows.artifact_store()?.ok_or(Error::Ledger(LedgerFault::NoArtifactStore))?;
        let artifacts = given.ok_or(Error::Ledger(LedgerFault::ArtifactStoreNeeded))?;
        artifacts.check_carries(id)?;
        Ok(artifacts.marks(id).owner()?.map(|owner| owner.ledger.name).filter(|name| !name.is_empty()))
    }

    pub(super) fn check_carries(&self, id: Uuid) -> Result<()> {
        let carries = || self.carries.lock().unwrap_or_else(PoisonError::into_inner);
        if *carries() != Some(id) {
            if !self.marks(id).exists()? {
                return Err(Error::Ledger(LedgerFault::WrongArtifactStore));
            }
            *carries() = Some(id);
        }
        Ok(())
    }

    pub(super) fn objects(&self, id: Uuid, room: RoomKey) -> RoomObjects<'_> {
        RoomObjects { store: &*self.store, folder: format!("{id}/{}", room.0) }
    }

    pub(super) fn marks(&self, id: Uuid) -> Marks<'_> {
        Marks { store: &*self.store, id }
    }

    /// The Room's lease, if it has time left and the Room has only gone forward since.
    pub(super) fn lease(&self, room: RoomKey, now: WriteCount) -> Option<Lease> {
        let leases = self.leases.lock().unwrap_or_else(PoisonError::into_inner);
        let is_valid = |lease: &&Lease| {
            lease.since.elapsed() < self.store.lease()
                && lease.owner.tenure == now.tenure
                && lease.writes.is_none_or(|then| then.number <= now.number)
        };
        leases.get(&room.0).filter(is_valid).cloned()
    }

    pub(super) fn keep_lease(&self, room: RoomKey, lease: &Lease) {
        if !self.store.lease().is_zero() {
            self.leases.lock().unwrap_or_else(PoisonError::into_inner).insert(room.0, lease.clone());
        }
    }
}
