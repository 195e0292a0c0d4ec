//! Systems on which SQLite keeps its own kind of lock, and we take none beside it.

use std::fs::Metadata;
use std::io;
use std::ops::Range;
use std::path::Path;

use super::Lock;

/// Locks on Windows belong to the handle already.
pub(crate) fn survive_other_handles() -> bool {
    cfg!(windows)
}

pub(crate) fn with_own_locks<T>(connect: impl FnOnce() -> T) -> T {
    connect()
}

pub(crate) enum Guard {}

impl Guard {
    pub(crate) fn open(_: &Path) -> io::Result<Option<Self>> {
        Ok(None)
    }

    pub(crate) fn set(&self, _: Lock, _: Range<i64>) -> io::Result<bool> {
        match *self {}
    }

    pub(crate) fn is_held_by_another(&self, _: Range<i64>) -> io::Result<bool> {
        match *self {}
    }

    pub(crate) fn metadata(&self) -> io::Result<Metadata> {
        match *self {}
    }
}
