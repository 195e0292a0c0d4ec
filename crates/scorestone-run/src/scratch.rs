//! A worker's private folders. Making and removing a folder is the dearest thing that the runner does for a
//! short cell, so one that a cell has left untouched serves the next.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::tree;

/// A folder's time of change and mode, and each entry's inode and mode.
type State = ((i64, i64, u32), BTreeMap<OsString, (u64, u32)>);

pub(crate) struct Scratch {
    /// The worker's own folder: all that its candidates can read of the run's.
    pub(crate) root: PathBuf,
    /// The folders that exist, each with the state in which it may be used again, if there is one.
    folders: BTreeMap<PathBuf, Option<State>>,
}

impl Scratch {
    pub(crate) fn within(run: &Path) -> Self {
        Self { root: run.join(format!("worker-{:016x}", fastrand::u64(..))), folders: BTreeMap::new() }
    }

    /// Makes sure that `folder` holds `files`, which are the same names each time, and nothing else.
    pub(crate) fn provide(
        &mut self,
        folder: &Path,
        files: &[(&Path, &[u8])],
        may_reuse: bool,
    ) -> io::Result<()> {
        let known = self.folders.insert(folder.into(), None).flatten();
        if known.is_none() {
            fs::create_dir(folder)?;
        }
        for (path, bytes) in files {
            let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
            file.write_all(bytes).and_then(|()| file.set_len(bytes.len() as u64))?;
        }
        if may_reuse {
            self.folders.insert(folder.into(), known.or_else(|| state(folder).ok()));
        }
        Ok(())
    }

    /// Removes the folders that cannot be used again. After a failure, none can.
    pub(crate) fn tidy(&mut self) -> io::Result<()> {
        let is_spent =
            |folder: &PathBuf, known: &mut Option<State>| known.is_none() || *known != state(folder).ok();
        self.folders.extract_if(.., is_spent).try_for_each(|(folder, _)| tree::remove(&folder))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.folders.keys().for_each(|folder| drop(tree::remove(folder)));
        let _ = fs::remove_dir(&self.root);
    }
}

fn state(folder: &Path) -> io::Result<State> {
    let own = folder.symlink_metadata()?;
    let entry = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        entry.metadata().map(|found| (entry.file_name(), (found.ino(), found.mode())))
    };
    let entries = folder.read_dir()?.map(entry).collect::<io::Result<_>>()?;
    Ok(((own.ctime(), own.ctime_nsec(), own.mode()), entries))
}
