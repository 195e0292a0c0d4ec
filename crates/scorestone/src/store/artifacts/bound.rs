//! An artifact store as a ledger uses it.

use std::sync::{Mutex, PoisonError};

use uuid::Uuid;

use super::ArtifactStore;
use crate::store::{PayloadRows, Prefix, StreamRequest, Transaction};
use crate::{Damage, Error, LedgerFault, Result};

/// An artifact store with the rule that ties it to a ledger: it carries an object named by the ledger's id.
pub(crate) struct Artifacts {
    pub(crate) store: Box<dyn ArtifactStore>,
    carries: Mutex<Option<Uuid>>,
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
        let keys = self.store.list(&self.folder)?;
        Ok(keys.iter().filter_map(|key| key.rsplit('/').next()?.parse().ok()).collect())
    }
}

fn marker(id: Uuid) -> String {
    format!("{id}/{id}")
}

impl Artifacts {
    pub(crate) fn new(store: impl ArtifactStore + 'static) -> Self {
        Self { store: Box::new(store), carries: Mutex::new(None) }
    }

    /// The Room's objects, or `None` if the ledger has no artifact store.
    pub(crate) fn of_room<'a>(
        given: Option<&'a Self>,
        rows: &(impl PayloadRows + ?Sized),
    ) -> Result<Option<RoomObjects<'a>>> {
        let Some(id) = rows.artifact_store()? else { return Ok(None) };
        let artifacts = given.ok_or(Error::Ledger(LedgerFault::ArtifactStoreNeeded))?;
        let carries = || artifacts.carries.lock().unwrap_or_else(PoisonError::into_inner);
        if *carries() != Some(id) {
            let request = StreamRequest { at_most: Prefix::one_past(16) };
            artifacts.store.lend(&marker(id), request, &mut |_| Ok(())).map_err(|error| match error {
                Error::Corrupt(Damage::PayloadMissing) => Error::Ledger(LedgerFault::WrongArtifactStore),
                error => error,
            })?;
            *carries() = Some(id);
        }
        Ok(Some(RoomObjects { store: &*artifacts.store, folder: format!("{id}/{}", rows.room().0) }))
    }

    /// Like `of_room`, but first ties a given store to a ledger that has none.
    pub(crate) fn bind<'a>(
        given: Option<&'a Self>,
        rows: &dyn Transaction,
    ) -> Result<Option<RoomObjects<'a>>> {
        match (Self::of_room(given, rows)?, given) {
            (None, Some(artifacts)) => {
                let id = Uuid::new_v4();
                artifacts.store.put(&[(marker(id), id.as_bytes())])?;
                rows.bind_artifact_store(id)?;
                Self::of_room(given, rows)
            }
            (objects, _) => Ok(objects),
        }
    }
}
