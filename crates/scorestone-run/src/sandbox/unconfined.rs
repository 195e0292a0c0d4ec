//! Systems without Landlock, where nothing can be confined.

use std::collections::BTreeSet;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

pub(super) fn is_available() -> bool {
    false
}

pub(super) fn stops_truncation() -> bool {
    false
}

pub(super) fn place(_path: &Path) -> io::Result<OwnedFd> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn write_ruleset<'a>(_places: impl IntoIterator<Item = &'a OwnedFd>) -> io::Result<OwnedFd> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn read_ruleset(_granted: &[&Path], _hidden: &BTreeSet<PathBuf>) -> io::Result<OwnedFd> {
    Err(io::ErrorKind::Unsupported.into())
}
