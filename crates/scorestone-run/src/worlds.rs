//! The folders that cells work in.
//!
//! All of a user's runs share one root, so that hiding it hides every other world. A run has a folder in it,
//! and each worker a folder in that, which holds one cell at a time.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::error::{at, refuse};
use crate::tree::remove;

/// A run holds a lock on this file. A folder that has it unlocked was left by a run that was killed.
const LIVE: &str = ".live";

/// The root under `parent`, or under the temporary folder. It is not created.
pub(crate) fn root(parent: Option<&Path>) -> PathBuf {
    let user = rustix::process::geteuid().as_raw();
    resolved(parent.unwrap_or(&std::env::temp_dir())).join(format!("scorestone-{user}"))
}

/// Creates a root, or makes sure that no one else has.
pub(crate) fn claim(root: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(root).map_err(at(root))?;
    let found = root.symlink_metadata().map_err(at(root))?;
    if !found.is_dir() || found.uid() != rustix::process::geteuid().as_raw() {
        refuse!("{} is not a folder of this user's; choose another place for worlds", root.display());
    }
    Ok(())
}

/// One run's folder. It is removed when this is dropped, unless it is to be kept.
pub(crate) struct Worlds {
    pub(crate) folder: PathBuf,
    _live: File,
}

impl Worlds {
    pub(crate) fn create(root: &Path) -> Result<Self> {
        claim(root)?;
        for run in root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            if File::open(run.join(LIVE)).is_ok_and(|live| live.try_lock().is_ok()) {
                let _ = remove(&run);
            }
        }
        let folder = tempfile::Builder::new().prefix("run-").tempdir_in(root).map_err(at(root))?.keep();
        let live = tempfile::NamedTempFile::new_in(&folder).map_err(at(&folder))?;
        live.as_file().lock().map_err(at(&folder))?;
        Ok(Self { _live: live.persist(folder.join(LIVE)).map_err(at(&folder))?, folder })
    }

    /// Keeps the folder from now on. This needs no free space.
    pub(crate) fn keep(&self) {
        let _ = fs::remove_file(self.folder.join(LIVE));
    }

    pub(crate) fn is_kept(&self) -> bool {
        !self.folder.join(LIVE).exists()
    }
}

impl Drop for Worlds {
    fn drop(&mut self) {
        if !self.is_kept() {
            let _ = remove(&self.folder);
        }
    }
}

/// `path` as an absolute one without links, as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let through = |start: &Path| {
        Some(start.canonicalize().ok()?.iter().chain(path.strip_prefix(start).ok()?).collect())
    };
    path.ancestors().find_map(through).unwrap_or_else(|| path.clone())
}
