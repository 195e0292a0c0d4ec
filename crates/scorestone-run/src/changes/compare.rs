//! A world's files before and after the candidate's turn.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use rustix::fs::{FileType, Stat};
use serde::Serialize;

use crate::tree::Walk;
use crate::untrusted::Untrusted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Edit {
    Added,
    Changed,
    Removed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    File,
    Link,
    /// A pipe, a socket or a device.
    Special,
    /// A `.git` folder, which stands for all that is in it.
    Repository,
    /// A folder whose entries could not all be listed, as their paths are too long.
    Folder,
}

pub(crate) struct Change {
    pub(crate) path: PathBuf,
    /// What was there before the candidate's turn, and after it.
    pub(crate) before: Option<Kind>,
    pub(crate) after: Option<Kind>,
}

impl Change {
    pub(crate) fn edit(&self) -> Edit {
        match (self.before, self.after) {
            (None, _) => Edit::Added,
            (_, None) => Edit::Removed,
            _ => Edit::Changed,
        }
    }
}

struct Item {
    kind: Kind,
    size: u64,
    is_executable: bool,
    /// Differs after any write. No process can set the time of change that goes into it.
    stamp: blake3::Hash,
}

impl Item {
    fn new(kind: Kind, found: &Stat) -> Self {
        let mut stamp = blake3::Hasher::new();
        stamp.update(&found.st_ino.to_ne_bytes()).update(&found.st_size.to_ne_bytes());
        stamp.update(&found.st_mtime.to_ne_bytes()).update(&found.st_mtime_nsec.to_ne_bytes());
        stamp.update(&found.st_ctime.to_ne_bytes()).update(&found.st_ctime_nsec.to_ne_bytes());
        let size = found.st_size.unsigned_abs();
        Self { kind, size, is_executable: found.st_mode & 0o100 != 0, stamp: stamp.finalize() }
    }
}

/// All that is in a world but its folders.
#[derive(Default)]
pub(crate) struct Snapshot {
    items: BTreeMap<PathBuf, Item>,
    /// Whether there is a link, or a part that was not seen.
    pub(crate) may_have_links: bool,
}

impl Snapshot {
    pub(crate) fn take(world: &Path) -> io::Result<Self> {
        let mut snapshot = Self::default();
        let mut walk = Walk::of_world(world)?;
        while let Some(entry) = walk.entry()? {
            let Some(path) = walk.path(&entry) else {
                snapshot.add(walk.folder().into(), Item::new(Kind::Folder, &rustix::fs::fstat(&walk)?));
                continue;
            };
            let kind = match entry.kind {
                FileType::Directory if walk.enter(&entry).is_ok() => continue,
                FileType::Directory => Kind::Folder,
                FileType::RegularFile => Kind::File,
                FileType::Symlink => Kind::Link,
                _ => Kind::Special,
            };
            // A process that was left running may have removed it meanwhile.
            if let Ok(found) = walk.stat(&entry) {
                snapshot.add(path, Item::new(kind, &found));
            }
        }
        Ok(snapshot)
    }

    fn add(&mut self, path: PathBuf, item: Item) {
        self.may_have_links |= matches!(item.kind, Kind::Link | Kind::Folder);
        let Some(repository) = path.ancestors().skip(1).filter(|folder| folder.ends_with(".git")).last()
        else {
            self.items.insert(path, item);
            return;
        };
        // Even `git status` writes the index.
        if !path.ends_with(".git/index") {
            let stamp = item.stamp;
            let whole = Item { kind: Kind::Repository, size: 0, is_executable: false, stamp };
            let whole = self.items.entry(repository.into()).or_insert(whole);
            whole.stamp = blake3::keyed_hash(whole.stamp.as_bytes(), stamp.as_bytes());
        }
    }

    /// What differs from the snapshot `before`, of a `world` that was copied from `workspace`, by path.
    pub(crate) fn changes_since(&self, before: &Self, world: &Untrusted, workspace: &Path) -> Vec<Change> {
        let is_same = |path: &Path, old: &Item, new: &Item| match (old.kind, new.kind) {
            _ if old.stamp == new.stamp => true,
            _ if old.size != new.size || old.is_executable != new.is_executable => false,
            (Kind::File, Kind::File) => {
                let files =
                    File::open(workspace.join(path)).and_then(|old| Ok((old, world.regular(path)?.0)));
                files.and_then(|(old, new)| have_same_bytes(old, new)).unwrap_or(false)
            }
            (Kind::Link, Kind::Link) => {
                workspace.join(path).read_link().ok() == world.path.join(path).read_link().ok()
            }
            _ => false,
        };
        let mut changes = Vec::new();
        for (path, new) in &self.items {
            let old = before.items.get(path);
            if !old.is_some_and(|old| is_same(path, old, new)) {
                changes.push(Change {
                    path: path.clone(),
                    before: old.map(|old| old.kind),
                    after: Some(new.kind),
                });
            }
        }
        for (path, old) in before.items.iter().filter(|(path, _)| !self.items.contains_key(*path)) {
            changes.push(Change { path: path.clone(), before: Some(old.kind), after: None });
        }
        changes.sort_by(|left, right| left.path.cmp(&right.path));
        changes
    }
}

fn have_same_bytes(left: File, right: File) -> io::Result<bool> {
    let mut left = BufReader::new(left);
    let mut right = BufReader::new(right);
    loop {
        let ours = left.fill_buf()?;
        let theirs = right.fill_buf()?;
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        left.consume(length);
        right.consume(length);
    }
}
