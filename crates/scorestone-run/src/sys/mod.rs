//! This crate's only unsafe code: the forked keeper, and a lock that has no safe wrapper.

pub(crate) mod keeper;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "posix.rs")]
mod os;

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;

/// Marks `bytes` of `file`, which may be a folder, until it is closed.
pub(crate) fn mark(file: &File, bytes: Range<i64>) -> io::Result<()> {
    lock_call(file, libc::F_OFD_SETLK, libc::F_RDLCK as _, bytes).map(drop)
}

/// Whether any of `bytes` is marked through another handle, in any process.
pub(crate) fn is_marked(file: &File, bytes: Range<i64>) -> io::Result<bool> {
    let found = lock_call(file, libc::F_OFD_GETLK, libc::F_WRLCK as _, bytes)?;
    Ok(found != libc::F_UNLCK as libc::c_short)
}

fn lock_call(file: &File, call: i32, kind: libc::c_short, bytes: Range<i64>) -> io::Result<libc::c_short> {
    // SAFETY: `flock` holds only integers, so all zeros is a valid value.
    let mut lock: libc::flock = unsafe { std::mem::zeroed() };
    lock.l_type = kind;
    lock.l_start = bytes.start;
    lock.l_len = bytes.end - bytes.start;
    // SAFETY: both calls take a pointer to one `flock`, which outlives them.
    match unsafe { libc::fcntl(file.as_raw_fd(), call, &raw mut lock) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(lock.l_type),
    }
}
