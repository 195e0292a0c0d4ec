//! Copying a tree.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{CWD, FileType, Mode, OFlags, openat, readlinkat, symlinkat};

use super::walk::{Cursor, Step, Walk, open_file};

/// Copies are dated back by this much. A later write then changes a file's time, however coarse the clock of
/// the file system is, so what a candidate has changed can be told without reading the rest.
const AGE: Duration = Duration::from_secs(2);

/// Copies a file or a folder, and makes the copy writable. A relative link that leads out of it is replaced by
/// what it leads to; other links stay links. Sockets and pipes are left out.
pub(crate) fn copy(source: &Path, target: &Path) -> io::Result<()> {
    copy_except(source, target, &mut |_, _| false)
}

/// The same without what `skips`, which is given a path from `source` and the real one that it would be copied from.
pub(crate) fn copy_except(
    source: &Path,
    target: &Path,
    skips: &mut dyn FnMut(&Path, &Path) -> bool,
) -> io::Result<()> {
    let source = source.canonicalize()?;
    let mut copier = Copier { skips, modified: SystemTime::now() - AGE, under_way: Vec::new() };
    if source.is_dir() {
        fs::create_dir_all(target)?;
    }
    copier.copy(&source, CWD, target.as_os_str(), Path::new(""))
}

/// Creates or empties a file, and follows no link to it.
pub(crate) fn create_file(within: impl AsFd, name: &OsStr, mode: u32) -> io::Result<File> {
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let file = File::from(openat(within, name, flags, Mode::RUSR | Mode::WUSR)?);
    file.set_permissions(Permissions::from_mode(mode & 0o777 | 0o200))?;
    Ok(file)
}

struct Copier<'a> {
    skips: &'a mut dyn FnMut(&Path, &Path) -> bool,
    modified: SystemTime,
    /// The folders that are being copied, each through a link in the one before.
    under_way: Vec<PathBuf>,
}

impl Copier<'_> {
    /// Copies `source`, which is free of links, to `name`. `prefix` is its path in the whole copy.
    fn copy(&mut self, source: &Path, within: BorrowedFd, name: &OsStr, prefix: &Path) -> io::Result<()> {
        if source.is_file() {
            return self.copy_file(File::open(source)?, within, name);
        } else if !source.is_dir() {
            return Ok(());
        }
        let mut target = Cursor::open(within, name)?;
        let mut walk = Walk::of_source(source)?;
        self.under_way.push(source.into());
        while let Some(step) = walk.step()? {
            let Step::Found(entry) = step else {
                target.leave()?;
                continue;
            };
            let path = walk.path(&entry);
            let link = path.as_ref().filter(|_| entry.kind == FileType::Symlink);
            let end = link.and_then(|link| self.way_out(source, link));
            if let Some(path) = &path
                && (self.skips)(&prefix.join(path), end.as_ref().unwrap_or(&source.join(path)))
            {
                continue;
            }
            match entry.kind {
                FileType::Directory => {
                    walk.enter(&entry)?;
                    target.make_and_enter(&entry.name)?;
                }
                FileType::RegularFile => {
                    self.copy_file(open_file(&walk, &entry.name)?.0, target.as_fd(), &entry.name)?;
                }
                FileType::Symlink => match end.zip(path) {
                    Some((end, path)) => {
                        if end.is_dir() {
                            target.make_and_enter(&entry.name).and_then(|()| target.leave())?;
                        }
                        self.copy(&end, target.as_fd(), &entry.name, &prefix.join(path))?;
                    }
                    None => symlinkat(readlinkat(&walk, &*entry.name, Vec::new())?, &target, &*entry.name)?,
                },
                _ => {}
            }
        }
        self.under_way.pop();
        Ok(())
    }

    /// Where the link at `path` leads, if it is relative and leads out of `source`, but not in a circle.
    fn way_out(&self, source: &Path, path: &Path) -> Option<PathBuf> {
        let link = source.join(path);
        let end = link.canonicalize().ok()?;
        let is_circle = self.under_way.iter().any(|folder| folder.starts_with(&end));
        (link.read_link().ok()?.is_relative() && !end.starts_with(source) && !is_circle).then_some(end)
    }

    fn copy_file(&self, mut source: File, within: BorrowedFd, name: &OsStr) -> io::Result<()> {
        let mut target = create_file(within, name, source.metadata()?.mode())?;
        io::copy(&mut source, &mut target)?;
        target.set_modified(self.modified)
    }
}
