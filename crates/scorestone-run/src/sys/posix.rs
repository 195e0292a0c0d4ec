//! The keeper's calls on systems without subreapers or Landlock, where it reaches only a shell's own group.

use std::os::fd::OwnedFd;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::RecvFlags;
use rustix::process::{Pid, Signal, kill_process_group};

pub(super) const RECEIVE: RecvFlags = RecvFlags::empty();

/// Closes nothing: these systems have no such call in common.
///
/// # Safety
/// Always safe; it has the signature of the call on Linux.
pub(super) unsafe fn close_from(_first: i32) -> bool {
    false
}

pub(super) fn become_keeper() {}

pub(super) fn spawn(mut exec: impl FnMut() -> i32) -> Option<Pid> {
    // SAFETY: the keeper has one thread, and the child only execs or exits.
    match unsafe { libc::fork() } {
        // SAFETY: `_exit` has no preconditions.
        0 => unsafe { libc::_exit(exec()) },
        pid => Pid::from_raw(pid.max(0)),
    }
}

pub(super) fn restrict(all: &[Option<OwnedFd>], _rulesets: &[Option<OwnedFd>]) -> Option<()> {
    all.iter().flatten().try_for_each(|file| fcntl_setfd(file, FdFlags::CLOEXEC)).ok()
}

pub(super) fn kill_children(shell: Option<Pid>) -> bool {
    shell.is_some_and(|shell| kill_process_group(shell, Signal::KILL).is_ok())
}
