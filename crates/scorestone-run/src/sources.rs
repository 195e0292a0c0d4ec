//! The files that a definition is made of.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use scorestone::Digest;
use walkdir::WalkDir;

use crate::Result;
use crate::error::at;

/// What tools leave in a folder without changing what it means.
const LITTER: [&str; 6] = [".git", ".DS_Store", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];

/// Looking at more files than this for changes gets a twentieth of the time.
const CHECKED_FOR_EACH_CELL: usize = 256;

/// Files by the names that they have in the digest, which are never absolute.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    files: BTreeMap<PathBuf, Source>,
    /// Where the links among them lead, by the links' names.
    pub(crate) links: Vec<(PathBuf, PathBuf)>,
    next_check: Mutex<Option<Instant>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    path: PathBuf,
    stamp: Stamp,
    content: Digest,
    /// Whether the experiment file names it or its folder.
    is_named: bool,
}

type Stamp = (u64, i64, i64, u32);

fn stamp(file: &Metadata) -> Stamp {
    (file.len(), file.mtime(), file.mtime_nsec(), file.mode())
}

impl Source {
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let found = file.metadata()?;
        let hash = blake3::Hasher::new().update_reader(file)?.finalize();
        let is_executable = [u8::from(found.mode() & 0o100 != 0)];
        let content = Digest::of([hash.as_slice(), &is_executable]);
        Ok(Self { path: path.into(), stamp: stamp(&found), content, is_named: true })
    }
}

impl Sources {
    /// Adds a file, or the files in a folder, under `name`. It follows links, and leaves out what `skips`.
    pub(crate) fn add(&mut self, name: &Path, path: &Path, skips: &dyn Fn(&Path) -> bool) -> Result<()> {
        let walk = WalkDir::new(path).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| !is_litter(entry) && !skips(entry.path())) {
            let entry = match entry {
                // A link that leads nowhere, or in a circle, has no content.
                Err(error) if error.depth() > 0 && error.path().is_some_and(Path::is_symlink) => continue,
                Err(error) => {
                    let path = error.path().unwrap_or(path).to_owned();
                    // The walk's own message would repeat the path.
                    return Err(at(&path)(error.into_io_error().unwrap_or(io::ErrorKind::Other.into())));
                }
                Ok(entry) => entry,
            };
            let name: PathBuf = name.iter().chain(entry.path().strip_prefix(path).unwrap_or(name)).collect();
            if entry.path_is_symlink() {
                let target = entry.path().canonicalize().map_err(at(entry.path()))?;
                // A virtual environment links to its machine's interpreter.
                if is_installed(&target) {
                    continue;
                }
                self.links.push((name.clone(), target));
            }
            if entry.file_type().is_file() {
                self.files.insert(name, Source::read(entry.path()).map_err(at(entry.path()))?);
            }
        }
        Ok(())
    }

    /// Adds a file that nothing names, unless it is here already.
    pub(crate) fn add_unnamed(&mut self, name: &Path, source: &Source) {
        self.files.entry(name.into()).or_insert_with(|| Source { is_named: false, ..source.clone() });
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.values().map(|file| &*file.path)
    }

    /// The files that nothing names and that were written after `time_ms`.
    pub(crate) fn unnamed_since(&self, time_ms: i64) -> impl Iterator<Item = &Path> {
        // Files are stamped by a clock that lags by a tick.
        let is_later = move |file: &Source| file.stamp.1 * 1000 + file.stamp.2 / 1_000_000 > time_ms - 20;
        self.files.iter().filter(move |(_, file)| !file.is_named && is_later(file)).map(|(name, _)| &**name)
    }

    pub(crate) fn digest(&self) -> Digest {
        Digest::of(
            self.files
                .iter()
                .flat_map(|(name, file)| [name.as_os_str().as_encoded_bytes(), file.content.as_ref()]),
        )
    }

    /// Why no cell that depends on these may start: one of them is no longer what it was.
    pub(crate) fn changed(&self) -> Option<String> {
        let mut next_check = self.next_check.lock().unwrap_or_else(PoisonError::into_inner);
        let started = Instant::now();
        if next_check.is_some_and(|next| started < next) {
            return None;
        }
        let is_same = |file: &Source| {
            file.path.metadata().is_ok_and(|now| stamp(&now) == file.stamp)
                || Source::read(&file.path).is_ok_and(|now| now.content == file.content)
        };
        let Some(file) = self.files.values().find(|file| !is_same(file)) else {
            if self.files.len() > CHECKED_FOR_EACH_CELL {
                *next_check = Some(started + started.elapsed() * 20);
            }
            return None;
        };
        let advice = if file.is_named { "" } else { "; if no command reads it, list it under `ignore`" };
        Some(format!("{} changed during the run{advice}", file.path.display()))
    }
}

pub(crate) fn is_litter(entry: &walkdir::DirEntry) -> bool {
    entry.depth() > 0 && LITTER.iter().any(|it| entry.file_name() == *it)
}

/// Whether `path` looks like an installed program, which anyone may need.
pub(crate) fn is_installed(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with("bin"))
}
