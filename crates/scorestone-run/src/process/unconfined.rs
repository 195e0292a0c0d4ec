//! Systems without Landlock, where nothing can be confined.

use std::collections::BTreeSet;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use super::Confinement;

pub(crate) fn available() -> Confinement {
    Confinement::None
}

pub(crate) fn place(_path: &Path) -> io::Result<OwnedFd> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn writing<'a>(_places: impl IntoIterator<Item = &'a OwnedFd>) -> io::Result<OwnedFd> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn reading(_own: &Path, _hidden: &BTreeSet<PathBuf>) -> io::Result<OwnedFd> {
    Err(io::ErrorKind::Unsupported.into())
}
