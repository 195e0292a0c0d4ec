//! The files of a project that a command might read, though it does not name them.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use globset::GlobSet;
use scorestone::store::Sqlite;
use walkdir::{DirEntry, WalkDir};

use crate::error::refuse;
use crate::sources::{is_installed, is_litter};
use crate::{Result, worlds};

const MOST_FILES: usize = 200_000;

/// Folders of installed programs, of editors and of CI.
const TOOL_FOLDERS: [&str; 7] = ["node_modules", ".github", ".hg", ".idea", ".jj", ".tox", ".vscode"];

/// A folder with one of these is a virtual environment or a build cache.
const FOLDER_MARKS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

const EDITOR_ENDINGS: [&str; 3] = ["~", ".swp", ".swo"];

/// The project's files, relative to it. `left_out` has files and folders that are free of links.
pub(super) fn list(project: &Path, left_out: &BTreeSet<PathBuf>, ignored: &GlobSet) -> Result<Vec<PathBuf>> {
    let own_output: Vec<Metadata> =
        ["/dev/stdout", "/dev/stderr"].iter().flat_map(std::fs::metadata).collect();
    let relative = |entry: &DirEntry| entry.path().strip_prefix(project).unwrap_or(entry.path()).to_owned();
    let is_wanted = |entry: &DirEntry| {
        entry.depth() == 0
            || !(is_litter(entry)
                || left_out.contains(entry.path())
                || entry.path_is_symlink() && leads_to_nothing_of_ours(entry.path(), left_out)
                || ignored.is_match(relative(entry))
                || entry.file_type().is_dir() && is_a_tools_folder(entry.path()))
    };
    let mut files = Vec::new();
    // What cannot be listed or followed, no command can read either.
    for entry in WalkDir::new(project).follow_links(true).into_iter().filter_entry(is_wanted).flatten() {
        let Some(found) = entry.metadata().ok().filter(Metadata::is_file) else { continue };
        let is_own_output = own_output.iter().any(|it| (it.dev(), it.ino()) == (found.dev(), found.ino()));
        if !is_own_output && !is_an_editors(&entry.file_name().to_string_lossy()) {
            files.push(relative(&entry));
        }
        if files.len() > MOST_FILES {
            refuse!(
                "{} has over {MOST_FILES} files, and a verdict could depend on any of them; give the experiment a \
                 folder of its own, or list what it does not need under `ignore`",
                project.display()
            );
        }
    }
    Ok(files)
}

fn leads_to_nothing_of_ours(link: &Path, left_out: &BTreeSet<PathBuf>) -> bool {
    link.canonicalize().is_ok_and(|target| left_out.contains(&target) || is_installed(&target))
}

fn is_a_tools_folder(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    TOOL_FOLDERS.iter().any(|known| name == *known)
        || worlds::root(folder.parent()).file_name() == Some(name)
        || FOLDER_MARKS.iter().any(|mark| folder.join(mark).exists())
        // An artifact store is marked by a file of its folder's own name, which is a UUID.
        || name.to_string_lossy().parse::<scorestone::RunId>().is_ok() && folder.join(name).exists()
}

fn is_an_editors(name: &str) -> bool {
    name.starts_with(".#") || EDITOR_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether `path` is part of a ledger, which changes with every run.
pub(super) fn is_ledger(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let starts_like_one = || {
        let mut header = [0; 100];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut header));
        read.is_ok() && Sqlite::is_ledger_header(&header)
    };
    name.starts_with("scorestone.db")
        || ["-wal", "-shm", "-journal", "-writer-host"].iter().any(|ending| name.ends_with(ending))
        // A new ledger's header may still be in its log.
        || path.is_file() && (path.with_file_name(format!("{name}-wal")).exists() || starts_like_one())
}
