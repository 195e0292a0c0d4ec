//! What an artifact store holds besides payloads: whose it is, and how far that ledger has come.

use std::io::Read;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::ArtifactStore;
use crate::store::{Borrower, Handle, Identity, Prefix, RoomKey, StreamRequest};
use crate::{Damage, Error, Result, Unsupported};

/// Room for a few paths of the greatest length.
const LONGEST_MARK: u64 = 1 << 16;

/// An object's id starts with this many bytes of the id of the tenure that stored it.
const TENURE_BYTES: usize = 6;

/// The ledger that may write to a store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Owner {
    pub(super) ledger: Identity,
    /// The store itself, if it is a folder. This mark says nothing about a copy of that folder.
    pub(super) folder: Option<Identity>,
    /// New with each owner.
    pub(super) tenure: Uuid,
    pub(super) inherits: Inherits,
}

/// Which objects from before its tenure an owner may delete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Inherits {
    /// It was only the first to write, and may be a copy.
    Nothing,
    /// Those that its own rows name, until it lets go of them.
    Named,
    Everything,
}

impl Owner {
    pub(super) fn new_object(&self) -> Uuid {
        let mut id = Uuid::new_v4().into_bytes();
        id[..TENURE_BYTES].copy_from_slice(&self.tenure.as_bytes()[..TENURE_BYTES]);
        Uuid::from_bytes(id)
    }

    pub(super) fn has_stored(&self, object: Uuid) -> bool {
        object.as_bytes().starts_with(&self.tenure.as_bytes()[..TENURE_BYTES])
    }
}

/// The marks of the store with this id.
#[derive(Clone, Copy)]
pub(super) struct Marks<'a> {
    pub(super) store: &'a dyn ArtifactStore,
    pub(super) id: Uuid,
}

impl Marks<'_> {
    fn key(&self, name: impl std::fmt::Display) -> String {
        format!("{}/{name}", self.id)
    }

    /// Whether the place holds this store at all.
    pub(super) fn exists(&self) -> Result<bool> {
        self.lend(&self.key(self.id), 16, &mut |_| Ok(()))
    }

    pub(super) fn create(&self) -> Result<()> {
        if self.exists()? { Ok(()) } else { self.store.put(&[(self.key(self.id), self.id.as_bytes())]) }
    }

    pub(super) fn folder(&self) -> Result<Option<Identity>> {
        self.store.path().map(|path| Identity::of_path(&path.join(self.id.to_string()))).transpose()
    }

    pub(super) fn owner(&self) -> Result<Option<Owner>> {
        self.read(&self.key(Uuid::nil()))
    }

    pub(super) fn set_owner(&self, owner: &Owner) -> Result<()> {
        self.write(&self.key(Uuid::nil()), owner)
    }

    /// The number of a write that the Room has committed in this tenure: its last, or one shortly before.
    pub(super) fn last_write(&self, tenure: Uuid, room: RoomKey) -> Result<Option<i64>> {
        self.read(&self.key(format_args!("{tenure}/{}", room.0)))
    }

    pub(super) fn set_last_write(&self, tenure: Uuid, room: RoomKey, number: i64) -> Result<()> {
        self.write(&self.key(format_args!("{tenure}/{}", room.0)), &number)
    }

    /// The Rooms that have a [`last_write`](Self::last_write).
    pub(super) fn written_rooms(&self, tenure: Uuid) -> Result<Vec<RoomKey>> {
        let keys = self.store.list(&self.key(tenure))?;
        Ok(keys.iter().filter_map(|key| key.rsplit('/').next()?.parse().ok().map(RoomKey)).collect())
    }

    fn write(&self, key: &str, mark: &impl Serialize) -> Result<()> {
        self.store.replace(key, &serde_json::to_vec(mark).map_err(Error::underlying)?)
    }

    /// A mark that a loss of power has cut short counts as absent.
    fn read<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let mut bytes = Vec::new();
        self.lend(key, LONGEST_MARK, &mut |handle| {
            match handle {
                Handle::Stream(stream) => stream.take(LONGEST_MARK).read_to_end(&mut bytes)?,
                Handle::Blob(blob) => blob.take(LONGEST_MARK).read_to_end(&mut bytes)?,
                Handle::Other => return Err(Error::Unsupported(Unsupported::Handle)),
            };
            Ok(())
        })?;
        Ok(serde_json::from_slice(&bytes).ok())
    }

    /// Returns whether the object is there.
    fn lend(&self, key: &str, longest: u64, borrower: Borrower<'_>) -> Result<bool> {
        match self.store.lend(key, StreamRequest { at_most: Prefix::one_past(longest) }, borrower) {
            Err(Error::Corrupt(Damage::PayloadMissing)) => Ok(false),
            lent => lent.map(|()| true),
        }
    }
}
