//! Payloads in memory.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::ArtifactStore;
use crate::store::{Borrower, Handle, StreamRequest};
use crate::{Damage, Result};

/// An artifact store in memory, which lends its own bytes. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Memory(Arc<Mutex<BTreeMap<String, Arc<[u8]>>>>);

impl Memory {
    fn objects(&self) -> MutexGuard<'_, BTreeMap<String, Arc<[u8]>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ArtifactStore for Memory {
    fn put(&self, objects: &[(String, &[u8])]) -> Result<()> {
        self.objects().extend(objects.iter().map(|(key, bytes)| (key.clone(), Arc::from(*bytes))));
        Ok(())
    }

    fn replace(&self, key: &str, bytes: &[u8]) -> Result<()> {
        self.put(&[(key.into(), bytes)])
    }

    fn lend(&self, key: &str, _: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        let bytes = self.objects().get(key).cloned().ok_or(Damage::PayloadMissing)?;
        borrower(Handle::Blob(&bytes))
    }

    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let folder = format!("{folder}/");
        Ok(self.objects().keys().filter(|key| key.starts_with(&folder)).cloned().collect())
    }

    fn delete(&self, keys: &[String]) -> Result<()> {
        let mut objects = self.objects();
        for key in keys {
            objects.remove(key);
        }
        Ok(())
    }
}
