//! The files that a definition is made of.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use scorestone::Digest;
use walkdir::WalkDir;

use crate::Result;
use crate::error::at;

/// What tools leave in a folder without changing what it means.
const LITTER: [&str; 6] = [".git", ".DS_Store", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];

/// Files by the names that they have in the digest, which are never absolute.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    files: BTreeMap<PathBuf, Source>,
    /// Where the links among them lead, by the links' names.
    pub(crate) links: Vec<(PathBuf, PathBuf)>,
}

#[derive(Debug)]
struct Source {
    path: PathBuf,
    stamp: Stamp,
    content: Digest,
}

type Stamp = (u64, i64, i64, u32);

fn stamp(file: &Metadata) -> Stamp {
    (file.len(), file.mtime(), file.mtime_nsec(), file.mode())
}

impl Source {
    fn read(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let found = file.metadata()?;
        let hash = blake3::Hasher::new().update_reader(file)?.finalize();
        let is_executable = [u8::from(found.mode() & 0o100 != 0)];
        let content = Digest::of([hash.as_slice(), &is_executable]);
        Ok(Self { path: path.into(), stamp: stamp(&found), content })
    }
}

impl Sources {
    /// Adds a file, or the files in a folder, under `name`. It follows links, and leaves out what `skips`.
    pub(crate) fn add(&mut self, name: &Path, path: &Path, skips: &dyn Fn(&Path) -> bool) -> Result<()> {
        let is_litter =
            |entry: &walkdir::DirEntry| entry.depth() > 0 && LITTER.iter().any(|it| entry.file_name() == *it);
        let walk = WalkDir::new(path).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| !is_litter(entry) && !skips(entry.path())) {
            let entry = match entry {
                // A link that leads nowhere, or in a circle, has no content.
                Err(error) if error.depth() > 0 && error.path().is_some_and(Path::is_symlink) => continue,
                entry => entry.map_err(at(path))?,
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

    pub(crate) fn digest(&self) -> Digest {
        Digest::of(
            self.files
                .iter()
                .flat_map(|(name, file)| [name.as_os_str().as_encoded_bytes(), file.content.as_ref()]),
        )
    }

    /// A file that is no longer what it was.
    pub(crate) fn changed(&self) -> Option<&Path> {
        let is_same = |file: &Source| {
            file.path.metadata().is_ok_and(|now| stamp(&now) == file.stamp)
                || Source::read(&file.path).is_ok_and(|now| now.content == file.content)
        };
        self.files.values().find(|file| !is_same(file)).map(|file| &*file.path)
    }
}

/// Whether `path` looks like an installed program, which anyone may need.
pub(crate) fn is_installed(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with("bin"))
}
