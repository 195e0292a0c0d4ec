//! Removing a tree.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, FileType, Mode, fchmod, statat, unlinkat};
use rustix::io::Errno;

use super::walk::{Step, Walk};

/// Removes whatever is at `path`, also where its folders were made read-only.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    remove_at(CWD, path.as_os_str())
}

pub(crate) fn remove_at(within: BorrowedFd<'_>, name: &OsStr) -> io::Result<()> {
    match statat(within, name, AtFlags::SYMLINK_NOFOLLOW) {
        Ok(found) if FileType::from_raw_mode(found.st_mode) == FileType::Directory => {}
        Ok(_) => return Ok(unlinkat(within, name, AtFlags::empty())?),
        Err(Errno::NOENT) => return Ok(()),
        Err(error) => return Err(error.into()),
    }
    let mut walk = Walk::start(within, name, true)?;
    while let Some(step) = walk.step()? {
        match step {
            Step::Found(entry) if entry.kind == FileType::Directory => walk.enter(&entry)?,
            Step::Found(entry) => walk.unlink(&entry.name, AtFlags::empty())?,
            Step::Left(folder) => walk.unlink(&folder, AtFlags::REMOVEDIR)?,
        }
    }
    Ok(unlinkat(within, name, AtFlags::REMOVEDIR)?)
}

impl Walk {
    /// Removes an entry of the current folder, even if that is read-only.
    pub(crate) fn unlink(&self, name: &OsStr, flags: AtFlags) -> io::Result<()> {
        match unlinkat(self.as_fd(), name, flags) {
            Err(Errno::ACCESS) => Ok(fchmod(self, Mode::RWXU).and_then(|()| unlinkat(self, name, flags))?),
            Err(Errno::NOENT) => Ok(()),
            result => Ok(result?),
        }
    }
}
