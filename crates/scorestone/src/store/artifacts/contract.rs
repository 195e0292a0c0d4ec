//! What a place for payloads offers.

use std::path::Path;
use std::time::Duration;

use crate::Result;
use crate::store::{Borrower, StreamRequest};

/// A store of objects. A key is `FOLDER/NAME`, made of hex digits, hyphens and slashes, and is never put twice.
pub trait ArtifactStore: Send + Sync {
    /// Stores objects. They must be durable when this returns.
    fn put(&self, objects: &[(String, &[u8])]) -> Result<()>;

    /// Stores a small object in the place of any that has its key. A reader should find the old one or the new
    /// one. It need not be durable, and is never a payload.
    fn replace(&self, key: &str, bytes: &[u8]) -> Result<()> {
        self.delete(&[key.into()])?;
        self.put(&[(key.into(), bytes)])
    }

    /// Lends one object, or fails with [`Damage::PayloadMissing`](crate::Damage::PayloadMissing).
    fn lend(&self, key: &str, request: StreamRequest, borrower: Borrower<'_>) -> Result<()>;

    /// Lends several in turn, in their order. A remote store can ask for them all at once.
    fn lend_each(&self, keys: &[String], request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        keys.iter().try_for_each(|key| self.lend(key, request, borrower))
    }

    /// The keys of the objects in `folder`.
    fn list(&self, folder: &str) -> Result<Vec<String>>;

    /// Removes objects. One that is already gone is no error.
    fn delete(&self, keys: &[String]) -> Result<()>;

    /// How long a writer may go without asking the store who owns it. A remote store can save requests so.
    fn lease(&self) -> Duration {
        Duration::ZERO
    }

    /// The folder that the objects are kept in, if they are kept in one.
    fn path(&self) -> Option<&Path> {
        None
    }
}
