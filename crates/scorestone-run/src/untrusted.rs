//! Reading from a folder that a candidate's code has written in.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;

use rustix::fs::CWD;

use crate::tree::{Cursor, open_file};

/// A folder that an untrusted process has written in. Nothing here follows a link out of it or blocks on a pipe.
pub(crate) struct Untrusted<'a> {
    pub(crate) path: &'a Path,
    handle: Cursor,
}

impl<'a> Untrusted<'a> {
    /// `path` must be free of links.
    pub(crate) fn open(path: &'a Path) -> io::Result<Self> {
        Ok(Self { path, handle: Cursor::open(CWD, path.as_os_str())? })
    }

    /// Opens a regular file by its path from this folder, and tells its size. No step may be a link.
    pub(crate) fn regular(&self, path: &Path) -> io::Result<(File, u64)> {
        let mut names = path.iter();
        let name = names.next_back().unwrap_or(".".as_ref());
        let mut folder: Option<Cursor> = None;
        for name in names {
            folder = Some(Cursor::open(folder.as_ref().unwrap_or(&self.handle), name)?);
        }
        open_file(folder.as_ref().unwrap_or(&self.handle).as_fd(), name)
    }

    /// The same by its whole path, through links that stay within this folder.
    pub(crate) fn file(&self, path: &Path) -> io::Result<(File, u64)> {
        let path = path.canonicalize()?;
        let within =
            path.strip_prefix(self.path).map_err(|_| io::Error::other("it links to somewhere else"))?;
        if !path.symlink_metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        // Processes that were left running could change the path meanwhile.
        self.regular(within)
    }

    /// Reads a small file, if there is anything of that name.
    pub(crate) fn read(&self, path: &Path, most: u64) -> io::Result<Option<Vec<u8>>> {
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let (file, size) = self.file(path)?;
        if size > most {
            return Err(io::Error::other(format!("it has more than {most} bytes")));
        }
        let mut bytes = Vec::new();
        file.take(size).read_to_end(&mut bytes).map(|_| Some(bytes))
    }
}
