//! `submit`: the candidate's work, carried over to a fresh workspace.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::changes::{Change, Kind};
use crate::patterns::Patterns;
use crate::tree::{self, Cursor};
use crate::untrusted::Untrusted;

/// What Python or pytest would load unasked. A glob takes one only if it spells that name.
const HOOKS: [&str; 11] = [
    "conftest.py",
    "pytest.py",
    "pytest",
    "_pytest",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "sitecustomize.py",
    "usercustomize.py",
    "__pycache__",
];

/// Makes in `fresh` those `changes` of the `world` that match. Only the bytes of regular files cross, at most
/// `room` of them. `refused` is told of each file that stays behind for a reason of its own.
pub(super) fn carry_over(
    patterns: &Patterns,
    changes: &[Change],
    world: &Untrusted,
    fresh: &Path,
    mut room: u64,
    mut refused: impl FnMut(String),
) -> io::Result<()> {
    let is_spelt = |name: &OsStr| patterns.texts.iter().flat_map(|text| text.split('/')).any(|it| name == it);
    let is_hook = |name: &OsStr| HOOKS.iter().any(|hook| name == *hook) && !is_spelt(name);
    let mut submitted: Vec<&Change> =
        changes.iter().filter(|change| patterns.matches(&change.path)).collect();
    submitted.retain(|change| !change.path.ends_with(".git"));
    // Removals make way for a folder that replaces a file.
    submitted.sort_by_key(|change| change.after.is_some());
    for Change { path, after, .. } in submitted {
        let carried = match (path.iter().find(|name| is_hook(name)), after) {
            (Some(hook), _) if hook == "__pycache__" => Ok(()),
            (Some(_), _) => {
                Err(io::Error::other("a test runner would load it, and `submit` does not name it"))
            }
            (None, None) => replace(fresh, path, None::<(io::Empty, u32)>),
            (None, Some(Kind::File)) => world.regular(path).and_then(|(file, size)| {
                room = room.checked_sub(size).ok_or_else(|| io::Error::other("the files are too large"))?;
                let mode = if file.metadata()?.mode() & 0o100 == 0 { 0o644 } else { 0o755 };
                replace(fresh, path, Some((file.take(size), mode)))
            }),
            (None, Some(_)) => Err(io::Error::other("it is not a regular file")),
        };
        match carried {
            Err(error) if error.kind() == io::ErrorKind::StorageFull => return Err(error),
            Err(error) => refused(format!("{} was not submitted: {error}", path.display())),
            Ok(()) => {}
        }
    }
    Ok(())
}

/// Removes what is at `path` in `root`, and writes a file of this content and mode there. It follows no link
/// on the way, as the workspace's own may lead to its tests.
pub(super) fn replace(root: &Path, path: &Path, file: Option<(impl Read, u32)>) -> io::Result<()> {
    let name = path.file_name().ok_or(io::ErrorKind::InvalidInput)?;
    let folder = Cursor::make(root, path.parent().unwrap_or(Path::new("")))?;
    tree::remove_at(folder.as_fd(), name)?;
    if let Some((mut content, mode)) = file {
        io::copy(&mut content, &mut tree::create_file(&folder, name, mode)?)?;
    }
    Ok(())
}
