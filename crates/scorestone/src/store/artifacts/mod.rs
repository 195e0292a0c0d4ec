//! Places for payloads outside the database.

mod directory;
mod memory;

use std::path::Path;
use std::sync::{Mutex, PoisonError};

pub use directory::Directory;
pub use memory::Memory;
use uuid::Uuid;

use super::{Borrower, PayloadRows, Prefix, StreamRequest, Transaction};
use crate::{Damage, Error, LedgerFault, Result};

/// A store of objects. A key is `FOLDER/NAME`, made of hex digits, hyphens and slashes, and is never reused.
pub trait ArtifactStore: Send + Sync {
    /// Stores objects. They must be durable when this returns.
    fn put(&self, objects: &[(String, &[u8])]) -> Result<()>;

    /// Lends one object, or fails with [`Damage::PayloadMissing`].
    fn lend(&self, key: &str, request: StreamRequest, borrower: Borrower<'_>) -> Result<()>;

    /// Lends several in turn, in their order. A remote store can ask for them all at once.
    fn lend_each(&self, keys: &[String], request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        keys.iter().try_for_each(|key| self.lend(key, request, borrower))
    }

    /// The keys of the objects in `folder`.
    fn list(&self, folder: &str) -> Result<Vec<String>>;

    /// Removes objects. One that is already gone is no error.
    fn delete(&self, keys: &[String]) -> Result<()>;

    /// The folder that the objects are kept in, if they are kept in one.
    fn path(&self) -> Option<&Path> {
        None
    }
}

/// An artifact store with the rule that ties it to a ledger: it carries an object named by the ledger's id.
pub(crate) struct Artifacts {
    store: Box<dyn ArtifactStore>,
    carries: Mutex<Option<Uuid>>,
}

/// One Room's objects.
pub(crate) struct Shelf<'a> {
    pub(crate) store: &'a dyn ArtifactStore,
    folder: String,
}

impl Shelf<'_> {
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

    pub(crate) fn path(&self) -> Option<&Path> {
        self.store.path()
    }

    pub(crate) fn delete(&self, keys: &[String]) -> Result<()> {
        if keys.is_empty() { Ok(()) } else { self.store.delete(keys) }
    }

    /// The Room's shelf, or `None` if the ledger has no artifact store.
    pub(crate) fn shelf<'a>(
        given: Option<&'a Self>,
        rows: &(impl PayloadRows + ?Sized),
    ) -> Result<Option<Shelf<'a>>> {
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
        Ok(Some(Shelf { store: &*artifacts.store, folder: format!("{id}/{}", rows.room().0) }))
    }

    /// Like [`shelf`](Self::shelf), but first ties a given store to a ledger that has none.
    pub(crate) fn bind<'a>(given: Option<&'a Self>, rows: &dyn Transaction) -> Result<Option<Shelf<'a>>> {
        match (Self::shelf(given, rows)?, given) {
            (None, Some(artifacts)) => {
                let id = Uuid::new_v4();
                artifacts.store.put(&[(marker(id), id.as_bytes())])?;
                rows.bind_artifact_store(id)?;
                Self::shelf(given, rows)
            }
            (shelf, _) => Ok(shelf),
        }
    }
}
