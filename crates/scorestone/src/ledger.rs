//! Ledgers and their Rooms: the handles that everything else hangs on.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::limits::Caps;
use crate::store::artifacts::Artifacts;
use crate::store::sql::SqlStore;
use crate::store::{ArtifactStore, Snapshot, Sqlite, Store};
use crate::{Error, LedgerFault, Name, Result};

/// A store of Rooms. Clones share it, and so can threads.
#[derive(Clone)]
pub struct Ledger {
    store: Arc<dyn Store>,
    artifacts: Option<Arc<Artifacts>>,
    /// Whether the store is ours and a file, so that [`Ledger::open`] on another path makes its like.
    is_plain_file: bool,
}

impl Ledger {
    /// The SQLite ledger at `path`. The first write creates it; until then reads find nothing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { is_plain_file: true, ..Self::new(SqlStore::new(Sqlite::file(path.as_ref())?)) })
    }

    /// A SQLite ledger in memory, of at most 1 GiB. Its readers and writers take turns.
    pub fn in_memory() -> Result<Self> {
        Ok(Self::new(SqlStore::new(Sqlite::memory()?)))
    }

    /// A ledger over any store.
    pub fn new(store: impl Store + 'static) -> Self {
        Self { store: Arc::new(store), artifacts: None, is_plain_file: false }
    }

    /// Keeps payloads in `artifacts` and not in the database. The first write ties the two together, and a
    /// copy of the ledger can only read until it [takes the store over](Room::take_over_artifacts).
    pub fn with_artifacts(self, artifacts: impl ArtifactStore + 'static) -> Self {
        Self { artifacts: Some(Arc::new(Artifacts::new(artifacts))), ..self }
    }

    /// Refuses a ledger that no write has created yet.
    pub fn existing(self) -> Result<Self> {
        self.store.rooms()?.map(|_| self).ok_or(Error::Ledger(LedgerFault::Absent))
    }

    /// The Room called `name`. The first write creates it.
    pub fn room(&self, name: &str) -> Result<Room> {
        Ok(Room { ledger: Some(self.clone()), name: name.parse()?, watcher: None, caps: None, is_raw: false })
    }

    /// The Rooms that have been written to.
    pub fn rooms(&self) -> Result<Vec<Name>> {
        Ok(self.store.rooms()?.unwrap_or_default())
    }
}

impl fmt::Debug for Ledger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Ledger").finish_non_exhaustive()
    }
}

/// Follows long work, and can stop it. It may be called from any thread.
pub trait Watcher: Send + Sync {
    /// Whether to stop with [`Error::Interrupted`]. Nothing uncommitted is kept.
    fn interrupted(&self) -> bool {
        false
    }

    /// `count` more Attempts are to be verified, copied or marked.
    fn expect(&self, _count: u64) {}

    /// `count` more of them are done.
    fn advance(&self, _count: u64) {}

    /// A write is still waiting for another writer.
    fn waiting(&self) {}
}

struct Unwatched;

impl Watcher for Unwatched {}

/// The owner of Attempts, Scorecards and experiments. Nothing is visible across Rooms, even by exact id.
#[derive(Clone)]
pub struct Room {
    ledger: Option<Ledger>,
    name: Name,
    watcher: Option<Arc<dyn Watcher>>,
    /// What its jobs read under, if that is chosen. The readers that are named for their limits ignore it.
    caps: Option<&'static Caps>,
    is_raw: bool,
}

impl Room {
    /// A Room without a store: reads find nothing and writes are refused.
    pub fn without_store(name: &str) -> Result<Self> {
        Ok(Self { ledger: None, name: name.parse()?, watcher: None, caps: None, is_raw: false })
    }

    /// The Room's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The absolute path of the ledger's file, if it is one. SQLite keeps `-wal` and `-shm` files beside it.
    pub fn ledger_file(&self) -> Option<&Path> {
        self.store()?.path()
    }

    /// The absolute path of the ledger's artifact store, if that is a folder.
    pub fn artifact_folder(&self) -> Option<&Path> {
        self.artifacts()?.path()
    }

    /// The same Room, reporting long work to `watcher`. The bounded readers never call it.
    pub fn watched(&self, watcher: Arc<dyn Watcher>) -> Self {
        Self { watcher: Some(watcher), ..self.clone() }
    }

    /// The same Room, in which verifying, copying, collecting, purging, restoring, removing a candidate and
    /// [`content`](Self::content) read without the ceilings. Use it only on a ledger that you trust.
    pub fn unbounded(&self) -> Self {
        Self { caps: Some(&Caps::ORDINARY), ..self.clone() }
    }

    /// The same Room, in which every job keeps to the ceilings, unless it is [`unbounded`](Self::unbounded).
    #[doc(hidden)]
    pub fn within_ceilings(&self) -> Self {
        Self { caps: self.caps.or(Some(&Caps::CEILINGS)), ..self.clone() }
    }

    /// The same Room, whose Scorebooks read as they were certified, without what a Review made of them.
    pub fn raw(&self) -> Self {
        Self { is_raw: true, ..self.clone() }
    }

    pub(crate) fn reviewed(&self) -> Self {
        Self { is_raw: false, ..self.clone() }
    }

    pub(crate) fn is_raw(&self) -> bool {
        self.is_raw
    }

    pub(crate) fn caps(&self) -> &'static Caps {
        self.caps.unwrap_or(&Caps::ORDINARY)
    }

    pub(crate) fn with_caps(&self, caps: &'static Caps) -> Self {
        Self { caps: Some(caps), ..self.clone() }
    }

    /// The ledger's file, if all of the ledger is in it and the store is ours.
    pub(crate) fn plain_file(&self) -> Option<&Path> {
        self.ledger.as_ref().filter(|ledger| ledger.is_plain_file && ledger.artifacts.is_none())?.store.path()
    }

    /// The Room of this name in another ledger.
    pub(crate) fn in_ledger(&self, ledger: Ledger) -> Self {
        Self { ledger: Some(ledger), ..self.clone() }
    }

    /// The Room's watcher, for work that is built on the Room.
    pub fn watcher(&self) -> &dyn Watcher {
        self.watcher.as_deref().unwrap_or(&Unwatched)
    }

    /// Fails with [`Error::Interrupted`] once the watcher asks to stop.
    pub fn check_interrupt(&self) -> Result<()> {
        if self.watcher().interrupted() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// A Room of this ledger that exists, for work on the ledger as a whole.
    pub(crate) fn any_written(&self) -> Result<Self> {
        let rooms = self.ledger.as_ref().map(Ledger::rooms).transpose()?;
        let name = rooms.into_iter().flatten().next().ok_or(Error::Ledger(LedgerFault::Absent))?;
        Ok(Self { name, ..self.clone() })
    }

    pub(crate) fn store(&self) -> Option<&dyn Store> {
        self.ledger.as_ref().map(|ledger| &*ledger.store)
    }

    pub(crate) fn artifacts(&self) -> Option<&Artifacts> {
        self.ledger.as_ref()?.artifacts.as_deref()
    }

    /// Runs `read` on one ordinary snapshot. A Room that does not exist gives the default: nothing.
    pub(crate) fn with_snapshot<T: Default>(
        &self,
        read: impl FnOnce(&dyn Snapshot) -> Result<T>,
    ) -> Result<T> {
        match self.store().map(|store| store.snapshot(&self.name)).transpose()?.flatten() {
            Some(rows) => read(&*rows),
            None => Ok(T::default()),
        }
    }
}

impl fmt::Debug for Room {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Room").field("name", &self.name).finish_non_exhaustive()
    }
}
