//! This crate's only unsafe code: the lock calls, and the three system calls that we make for SQLite.

use std::ffi::{CStr, c_char, c_int, c_short, c_void};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, RawFd};

use rusqlite::ffi;

use super::Lock;

/// The kernel reads a length of zero as "to the end".
pub(super) const WHOLE_FILE: Range<i64> = 0..0;

/// Whether the lock was had. It does not wait.
pub(super) fn set_lock(file: &File, lock: Lock, bytes: Range<i64>) -> io::Result<bool> {
    let kind = match lock {
        Lock::Shared => libc::F_RDLCK,
        Lock::Exclusive => libc::F_WRLCK,
        Lock::Released => libc::F_UNLCK,
    };
    match lock_call(file, libc::F_OFD_SETLK, kind, bytes) {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(false),
        result => result.map(|_| true),
    }
}

/// Whether any lock but those of `file` covers some of `bytes`. The POSIX locks of this process count.
pub(super) fn is_locked(file: &File, bytes: Range<i64>) -> io::Result<bool> {
    Ok(lock_call(file, libc::F_OFD_GETLK, libc::F_WRLCK, bytes)? != libc::F_UNLCK)
}

fn lock_call(file: &File, command: c_int, kind: c_int, bytes: Range<i64>) -> io::Result<c_int> {
    let mut lock = libc::flock {
        l_type: kind as c_short,
        l_whence: libc::SEEK_SET as c_short,
        l_start: bytes.start,
        l_len: bytes.end - bytes.start,
        l_pid: 0,
    };
    // SAFETY: both commands take a pointer to one `flock`, which outlives the call.
    match unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut lock) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(lock.l_type.into()),
    }
}

/// What becomes of SQLite's calls. `None` or `false` leaves a call as it is: the host may have other databases.
pub(super) trait Hooks {
    fn open(path: &CStr, flags: c_int, mode: c_int) -> Option<io::Result<RawFd>>;
    fn close(descriptor: RawFd) -> bool;
    /// The descriptor that takes the locks which SQLite asks of `descriptor`.
    fn lock_holder(descriptor: RawFd) -> Option<RawFd>;
    extern "C" fn before_fork();
    extern "C" fn after_fork_in_parent();
    extern "C" fn after_fork_in_child();
}

/// Whether all the hooks are in place. Call it once.
pub(super) fn install<H: Hooks>() -> bool {
    let calls = [
        (c"fcntl", fcntl::<H> as *const ()),
        (c"close", close::<H> as *const ()),
        (c"open", open::<H> as *const ()),
    ];
    // SAFETY: a VFS that SQLite finds lives as long as the process, and SQLite casts each function back to the
    // type of the call that it is named for. It calls `fcntl` as variadic, which on the processors that this
    // module is built for passes three arguments as any other call does.
    unsafe {
        let vfs = ffi::sqlite3_vfs_find(c"unix".as_ptr());
        let Some(replace) = vfs.as_ref().and_then(|vfs| vfs.xSetSystemCall) else { return false };
        libc::pthread_atfork(
            Some(H::before_fork),
            Some(H::after_fork_in_parent),
            Some(H::after_fork_in_child),
        ) == 0
            && calls.into_iter().all(|(name, call)| {
                let call = std::mem::transmute::<*const (), ffi::sqlite3_syscall_ptr>(call);
                replace(vfs, name.as_ptr(), call) == ffi::SQLITE_OK
            })
    }
}

unsafe extern "C" fn open<H: Hooks>(path: *const c_char, flags: c_int, mode: c_int) -> c_int {
    // SAFETY: SQLite passes a C string, and `errno` is this thread's.
    unsafe {
        match H::open(CStr::from_ptr(path), flags, mode) {
            None => libc::open(path, flags, mode),
            Some(Ok(descriptor)) => descriptor,
            Some(Err(error)) => {
                *libc::__errno_location() = error.raw_os_error().unwrap_or(libc::EIO);
                -1
            }
        }
    }
}

unsafe extern "C" fn close<H: Hooks>(descriptor: c_int) -> c_int {
    // SAFETY: a descriptor that the hooks do not know is SQLite's to close.
    if H::close(descriptor) { 0 } else { unsafe { libc::close(descriptor) } }
}

unsafe extern "C" fn fcntl<H: Hooks>(descriptor: c_int, command: c_int, argument: *mut c_void) -> c_int {
    let own_command = match command {
        libc::F_GETLK => Some(libc::F_OFD_GETLK),
        libc::F_SETLK => Some(libc::F_OFD_SETLK),
        libc::F_SETLKW => Some(libc::F_OFD_SETLKW),
        _ => None,
    };
    // SAFETY: the argument of a lock command is SQLite's own `flock`. Any other call is passed on as it came.
    unsafe {
        let Some((command, holder)) = own_command.zip(H::lock_holder(descriptor)) else {
            return libc::fcntl(descriptor, command, argument);
        };
        // SQLite leaves this unset, and these commands insist on zero.
        (*argument.cast::<libc::flock>()).l_pid = 0;
        libc::fcntl(holder, command, argument)
    }
}
