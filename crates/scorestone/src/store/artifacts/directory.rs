//! Payloads as files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use uuid::Uuid;

use super::ArtifactStore;
use crate::store::{Borrower, Handle, StreamRequest};
use crate::{Damage, Error, Result, Unsupported};

/// An artifact store with one file for each object.
#[derive(Clone, Debug)]
pub struct Directory(PathBuf);

impl Directory {
    /// The store in the folder `path`, which the first write creates.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(std::path::absolute(path)?))
    }
}

fn unless_absent<T>(result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => Ok(Some(result?)),
    }
}

/// Writes over a file of the same length, unless a backup shares it by a hard link. A rename costs far more:
/// the file system flushes the new file for it.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    let found = fs::symlink_metadata(path)?;
    if !found.is_file() || found.nlink() != 1 {
        return Ok(false);
    }
    let mut file = File::options().write(true).open(path)?;
    file.lock()?;
    let fits = file.metadata()?.len() == bytes.len() as u64;
    if fits {
        file.write_all(bytes)?;
    }
    Ok(fits)
}

impl ArtifactStore for Directory {
    // No row names a file until it is synced, and names are never reused, so there is nothing to rename.
    fn put(&self, objects: &[(String, &[u8])]) -> Result<()> {
        let mut changed = BTreeSet::new();
        for (key, bytes) in objects {
            let path = self.0.join(key);
            for folder in path.ancestors().skip(1) {
                changed.insert(folder.to_owned());
                if folder.exists() {
                    break;
                }
            }
            fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
            let mut file = File::create_new(path)?;
            file.write_all(bytes)?;
            file.sync_all()?;
        }
        changed.into_iter().try_for_each(|folder| Ok(File::open(folder)?.sync_all()?))
    }

    fn replace(&self, key: &str, bytes: &[u8]) -> Result<()> {
        let path = self.0.join(key);
        if overwrite(&path, bytes).unwrap_or(false) {
            return Ok(());
        }
        let draft = path.with_extension(Uuid::new_v4().to_string());
        fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
        let replaced = fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, path));
        Ok(replaced.inspect_err(|_| drop(fs::remove_file(&draft)))?)
    }

    fn lend(&self, key: &str, _: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        let path = self.0.join(key);
        // Opening a pipe would block.
        if !unless_absent(fs::symlink_metadata(&path))?.ok_or(Damage::PayloadMissing)?.is_file() {
            return Err(Error::Unsupported(Unsupported::Handle));
        }
        let mut file = unless_absent(File::open(path))?.ok_or(Damage::PayloadMissing)?;
        file.lock_shared()?;
        borrower(Handle::Stream(&mut file))
    }

    fn path(&self) -> Option<&Path> {
        Some(&self.0)
    }

    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let entries = unless_absent(fs::read_dir(self.0.join(folder)))?.into_iter().flatten();
        entries.map(|entry| Ok(format!("{folder}/{}", entry?.file_name().to_string_lossy()))).collect()
    }

    fn delete(&self, keys: &[String]) -> Result<()> {
        keys.iter().try_for_each(|key| unless_absent(fs::remove_file(self.0.join(key))).map(drop))
    }
}
