//! What tells a database from a copy of it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::Result;

/// What a database, or a folder, has that is not in its contents. The default is that of one that cannot tell.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// What people call it. It decides nothing.
    pub name: String,
    /// Its number in its file system or server, which a rename keeps and a copy does not.
    pub number: String,
    /// What tells equal numbers apart, where that is known: a file's time of birth, or a server's own id.
    pub origin: Option<String>,
    /// A copy of a whole disk keeps all of the above. It differs in every one of these, and the original in
    /// fewer.
    pub sites: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Likeness {
    Same,
    /// It may be the original, or have succeeded it, or run beside it.
    Uncertain,
    Different,
}

impl Identity {
    pub(crate) fn of_path(path: &Path) -> Result<Self> {
        let path = fs::canonicalize(path)?;
        let found = fs::metadata(&path)?;
        let born = found.created().ok().and_then(|born| born.duration_since(UNIX_EPOCH).ok());
        let name = path.display().to_string();
        Ok(Self {
            number: found.ino().to_string(),
            origin: born.filter(|born| !born.is_zero()).map(|born| born.as_nanos().to_string()),
            // A rename changes the one, and a restart can change the other.
            sites: vec![name.clone(), found.dev().to_string()],
            name,
        })
    }

    pub(crate) fn likeness(&self, other: &Self) -> Likeness {
        let origins = self.origin.as_ref().zip(other.origin.as_ref());
        if self == other {
            Likeness::Same
        } else if self.number.is_empty() || other.number.is_empty() {
            Likeness::Uncertain
        } else if self.number != other.number || origins.is_some_and(|(ours, theirs)| ours != theirs) {
            Likeness::Different
        } else if self.sites.iter().zip(&other.sites).any(|(ours, theirs)| ours == theirs) {
            Likeness::Same
        } else {
            Likeness::Uncertain
        }
    }

    /// All that decides, for hashing.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &[u8]> {
        [&self.number].into_iter().chain(&self.origin).chain(&self.sites).map(String::as_bytes)
    }
}
