//! Moving through a folder by its handles.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags, Stat, chmodat, fstat, mkdirat, openat, statat};
use rustix::io::Errno;

/// Longer paths cannot be opened by name, and listing them would take memory in the square of the depth.
const MAX_PATH_BYTES: usize = 4096;

fn open_folder(within: impl AsFd, name: &OsStr) -> io::Result<OwnedFd> {
    Ok(openat(within, name, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?)
}

/// Opens a regular file without blocking on a pipe, and tells its size.
pub(crate) fn open_file(within: impl AsFd, name: &OsStr) -> io::Result<(File, u64)> {
    let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(openat(within, name, flags, Mode::empty())?);
    let found = file.metadata()?;
    if found.is_file() { Ok((file, found.len())) } else { Err(io::Error::other("it is not a regular file")) }
}

/// A position in a tree of folders.
pub(crate) struct Cursor {
    handle: OwnedFd,
    /// The folders that were passed on the way here.
    above: Vec<Stat>,
}

impl Cursor {
    pub(crate) fn open(within: impl AsFd, name: &OsStr) -> io::Result<Self> {
        Ok(Self { handle: open_folder(within, name)?, above: Vec::new() })
    }

    /// The folder at `path` beneath `root`. Those that are missing on the way are made.
    pub(crate) fn make(root: &Path, path: &Path) -> io::Result<Self> {
        let mut cursor = Self::open(CWD, root.as_os_str())?;
        path.iter().try_for_each(|name| cursor.make_and_enter(name))?;
        Ok(cursor)
    }

    pub(crate) fn make_and_enter(&mut self, name: &OsStr) -> io::Result<()> {
        match mkdirat(&self.handle, name, Mode::RWXU | Mode::RWXG | Mode::RWXO) {
            Ok(()) | Err(Errno::EXIST) => self.descend(open_folder(&self.handle, name)?),
            Err(error) => Err(error.into()),
        }
    }

    fn descend(&mut self, folder: OwnedFd) -> io::Result<()> {
        self.above.push(fstat(&self.handle)?);
        self.handle = folder;
        Ok(())
    }

    pub(crate) fn leave(&mut self) -> io::Result<()> {
        let parent = open_folder(&self.handle, "..".as_ref())?;
        let found = fstat(&parent)?;
        // Otherwise a process that moves folders meanwhile could lead us out of the tree.
        if !self.above.pop().is_some_and(|left| left.st_dev == found.st_dev && left.st_ino == found.st_ino) {
            return Err(io::Error::other("a folder was moved while it was being read"));
        }
        self.handle = parent;
        Ok(())
    }
}

impl AsFd for Cursor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.handle.as_fd()
    }
}

pub(crate) struct Entry {
    pub(crate) name: OsString,
    pub(crate) kind: FileType,
}

pub(super) enum Step {
    /// Something in the current folder. A folder's entries come next only if it is [entered](Walk::enter).
    Found(Entry),
    /// The folder of this name is finished, and its parent is the current one again.
    Left(OsString),
}

/// Visits the entries of a tree in the order of their names. As a handle, it is the current folder.
pub(crate) struct Walk {
    cursor: Cursor,
    /// What is still to come in each folder from the root to the current one, last name first.
    waiting: Vec<Vec<Entry>>,
    path: PathBuf,
    opens_locked: bool,
}

impl Walk {
    /// A walk that changes nothing.
    pub(crate) fn of_source(path: &Path) -> io::Result<Self> {
        Self::start(CWD, path.as_os_str(), false)
    }

    /// A walk through a folder of ours, which takes back the permissions that it needs.
    pub(crate) fn of_world(path: &Path) -> io::Result<Self> {
        Self::start(CWD, path.as_os_str(), true)
    }

    pub(super) fn start(within: BorrowedFd<'_>, name: &OsStr, opens_locked: bool) -> io::Result<Self> {
        let (handle, entries) = list(within, name, opens_locked)?;
        let cursor = Cursor { handle, above: Vec::new() };
        Ok(Self { cursor, waiting: vec![entries], path: PathBuf::new(), opens_locked })
    }

    pub(super) fn step(&mut self) -> io::Result<Option<Step>> {
        if let Some(entry) = self.waiting.last_mut().and_then(Vec::pop) {
            return Ok(Some(Step::Found(entry)));
        }
        let Some(name) = self.path.file_name().map(OsString::from) else { return Ok(None) };
        self.cursor.leave()?;
        self.waiting.pop();
        self.path.pop();
        Ok(Some(Step::Left(name)))
    }

    /// The next entry, for those who do not care when a folder is left.
    pub(crate) fn entry(&mut self) -> io::Result<Option<Entry>> {
        while let Some(step) = self.step()? {
            if let Step::Found(entry) = step {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// Goes into the folder that was just found. After an error the walk goes on without it.
    pub(crate) fn enter(&mut self, folder: &Entry) -> io::Result<()> {
        let (handle, entries) = list(self.as_fd(), &folder.name, self.opens_locked)?;
        self.cursor.descend(handle)?;
        self.waiting.push(entries);
        self.path.push(&folder.name);
        Ok(())
    }

    /// The current folder's path from the root.
    pub(crate) fn folder(&self) -> &Path {
        &self.path
    }

    /// The path from the root of the entry that was just found, unless it is too long.
    pub(crate) fn path(&self, entry: &Entry) -> Option<PathBuf> {
        (self.path.as_os_str().len() + entry.name.len() < MAX_PATH_BYTES).then(|| self.path.join(&entry.name))
    }

    pub(crate) fn stat(&self, entry: &Entry) -> io::Result<Stat> {
        Ok(statat(self, &*entry.name, AtFlags::SYMLINK_NOFOLLOW)?)
    }
}

impl AsFd for Walk {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.cursor.as_fd()
    }
}

fn list(within: BorrowedFd<'_>, name: &OsStr, opens_locked: bool) -> io::Result<(OwnedFd, Vec<Entry>)> {
    let attempt = || open_folder(within, name).and_then(|folder| Ok((entries(&folder)?, folder)));
    let (entries, folder) = match attempt() {
        Err(error) if opens_locked && error.kind() == ErrorKind::PermissionDenied => {
            chmodat(within, name, Mode::RWXU, AtFlags::empty())?;
            attempt()?
        }
        listed => listed?,
    };
    Ok((folder, entries))
}

fn entries(folder: &OwnedFd) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in Dir::read_from(folder)? {
        let entry = entry?;
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        let kind = match entry.file_type() {
            _ if name == "." || name == ".." => continue,
            FileType::Unknown => {
                FileType::from_raw_mode(statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode)
            }
            kind => kind,
        };
        entries.push(Entry { name: name.into(), kind });
    }
    entries.sort_unstable_by(|left, right| right.name.cmp(&left.name));
    Ok(entries)
}
