//! Every descriptor that this library has on a ledger's file or its index, and when each may be closed.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{Mode, OFlags};

use super::Lock;
use super::sys::{self, WHOLE_FILE};

#[derive(Clone, Copy, PartialEq, Eq)]
struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    fn of(file: &Metadata) -> Self {
        Self { device: file.dev(), inode: file.ino() }
    }

    fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::of)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// SQLite reads, writes and maps through it. It never has a lock, since a forked child's mapping would keep
    /// that lock alive after this process has died.
    Data,
    /// SQLite takes a lock through one connection and releases it through another, so they all use this one.
    SqliteLocks,
    /// The locks of the guard with this number.
    Guard(u64),
}

struct Descriptor {
    file: File,
    purpose: Purpose,
    writable: bool,
    in_use: bool,
}

impl Descriptor {
    fn serves(&self, purpose: Purpose) -> bool {
        self.in_use && self.purpose == purpose
    }

    fn release(&mut self) {
        if self.purpose != Purpose::Data {
            // Unlocking all of a file splits no range, so it cannot fail.
            let _ = sys::set_lock(&self.file, Lock::Released, WHOLE_FILE);
        }
        self.in_use = false;
    }
}

struct OpenFile {
    id: FileId,
    descriptors: Vec<Descriptor>,
}

impl OpenFile {
    fn serving(&self, purpose: Purpose) -> Option<&Descriptor> {
        self.descriptors.iter().find(|descriptor| descriptor.serves(purpose))
    }

    /// Closing would take away the POSIX locks of another SQLite library in this process. The kernel names only
    /// one holder, so the descriptors stay, to be used again, for as long as anyone has a lock.
    fn must_stay_open(&self) -> bool {
        let is_locked = |any: &Descriptor| sys::is_locked(&any.file, WHOLE_FILE).unwrap_or(false);
        self.descriptors.iter().any(|descriptor| descriptor.in_use)
            || self.descriptors.first().is_some_and(is_locked)
    }
}

pub(super) struct Descriptors {
    files: Vec<OpenFile>,
    guards_made: u64,
}

impl Descriptors {
    pub(super) const fn new() -> Self {
        Self { files: Vec::new(), guards_made: 0 }
    }

    /// Whether SQLite has the file at `path` open through this table.
    pub(super) fn is_connected(&self, path: &Path) -> bool {
        self.position(path).is_some_and(|index| self.files[index].serving(Purpose::Data).is_some())
    }

    pub(super) fn open_for_sqlite(&mut self, path: &Path, flags: OFlags, mode: Mode) -> io::Result<RawFd> {
        let (index, descriptor) = self.open(path, flags, mode, Purpose::Data)?;
        if self.files[index].serving(Purpose::SqliteLocks).is_none() {
            let opened = self.open_for_locks(path, Purpose::SqliteLocks);
            if !opened.as_ref().is_ok_and(|(found, _)| *found == index) {
                self.close_for_sqlite(descriptor);
                // Without an error, the name passed to another file between the two calls.
                return Err(opened.err().unwrap_or(rustix::io::Errno::STALE.into()));
            }
        }
        Ok(descriptor)
    }

    pub(super) fn lock_holder(&self, data: RawFd) -> Option<RawFd> {
        let is_it = |descriptor: &Descriptor| descriptor.file.as_raw_fd() == data;
        let file = self.files.iter().find(|file| file.descriptors.iter().any(is_it))?;
        Some(file.serving(Purpose::SqliteLocks)?.file.as_raw_fd())
    }

    /// Whether the descriptor was one of this table's.
    pub(super) fn close_for_sqlite(&mut self, data: RawFd) -> bool {
        self.release(|descriptor| descriptor.serves(Purpose::Data) && descriptor.file.as_raw_fd() == data)
    }

    /// Returns the new guard's number.
    pub(super) fn open_guard(&mut self, path: &Path) -> io::Result<u64> {
        self.guards_made += 1;
        self.open_for_locks(path, Purpose::Guard(self.guards_made))?;
        Ok(self.guards_made)
    }

    /// A forked child has none of its parent's.
    pub(super) fn guard(&self, number: u64) -> io::Result<&File> {
        let found = self.files.iter().find_map(|file| file.serving(Purpose::Guard(number)));
        Ok(&found.ok_or(rustix::io::Errno::BADF)?.file)
    }

    pub(super) fn close_guard(&mut self, number: u64) {
        self.release(|descriptor| descriptor.serves(Purpose::Guard(number)));
    }

    /// Lets a new child's share of its parent's locks go, so that they end with the parent. It frees no memory,
    /// which a child of a process with threads may not do.
    pub(super) fn disinherit(&mut self) {
        for descriptor in self.files.iter_mut().flat_map(|file| file.descriptors.drain(..)) {
            if descriptor.serves(Purpose::Data) {
                // The number must not pass to another file while SQLite knows it.
                std::mem::forget(descriptor);
            }
        }
    }

    fn position(&self, path: &Path) -> Option<usize> {
        let id = FileId::at(path)?;
        self.files.iter().position(|file| file.id == id)
    }

    /// An exclusive lock needs a descriptor that can write, and a later connection may ask for one.
    fn open_for_locks(&mut self, path: &Path, purpose: Purpose) -> io::Result<(usize, RawFd)> {
        // A stranger's folder may hold a pipe or a link under the name.
        let flags = OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK;
        self.open(path, flags | OFlags::RDWR, Mode::empty(), purpose)
            .or_else(|_| self.open(path, flags | OFlags::RDONLY, Mode::empty(), purpose))
    }

    /// Returns the place of the file in `files`, and its descriptor.
    fn open(
        &mut self,
        path: &Path,
        flags: OFlags,
        mode: Mode,
        purpose: Purpose,
    ) -> io::Result<(usize, RawFd)> {
        let writable = flags.contains(OFlags::RDWR);
        let fits = |spare: &&mut Descriptor| {
            let same_kind = (spare.purpose == Purpose::Data) == (purpose == Purpose::Data);
            !spare.in_use && same_kind && spare.writable == writable
        };
        let has_spares = self.files.iter().flat_map(|file| &file.descriptors).any(|any| !any.in_use);
        if has_spares
            && let Some(index) = self.position(path)
            && let Some(spare) = self.files[index].descriptors.iter_mut().find(fits)
        {
            spare.purpose = purpose;
            spare.in_use = true;
            return Ok((index, spare.file.as_raw_fd()));
        }
        let mut file = File::from(rustix::fs::open(path, flags, mode)?);
        if file.as_raw_fd() <= libc::STDERR_FILENO {
            // In the place of a closed standard stream, it would take whatever is printed.
            file = rustix::io::fcntl_dupfd_cloexec(&file, libc::STDERR_FILENO + 1)?.into();
        }
        let id = FileId::of(&file.metadata()?);
        let index = self.files.iter().position(|file| file.id == id).unwrap_or_else(|| {
            self.files.push(OpenFile { id, descriptors: Vec::new() });
            self.files.len() - 1
        });
        let descriptor = file.as_raw_fd();
        self.files[index].descriptors.push(Descriptor { file, purpose, writable, in_use: true });
        Ok((index, descriptor))
    }

    /// Ends the use of the descriptor that `is_it` picks, if there is one, and closes all that may be closed.
    fn release(&mut self, is_it: impl Fn(&Descriptor) -> bool) -> bool {
        let mut all = self.files.iter_mut().flat_map(|file| &mut file.descriptors);
        let Some(descriptor) = all.find(|descriptor| is_it(descriptor)) else { return false };
        descriptor.release();
        for file in self.files.iter_mut().filter(|file| file.serving(Purpose::Data).is_none()) {
            let holders =
                file.descriptors.iter_mut().filter(|descriptor| descriptor.serves(Purpose::SqliteLocks));
            holders.for_each(Descriptor::release);
        }
        self.files.retain(OpenFile::must_stay_open);
        true
    }
}
