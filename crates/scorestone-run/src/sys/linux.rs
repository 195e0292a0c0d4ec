//! The keeper's calls on Linux. Like the keeper, they never allocate.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::fs::{Mode, OFlags, RawDir};
use rustix::net::RecvFlags;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};
use rustix::thread::{self, CapabilitySet};

pub(super) const RECEIVE: RecvFlags = RecvFlags::CMSG_CLOEXEC;

/// Closes every file from `first` up. False if the kernel cannot.
///
/// # Safety
/// None of those files may be used again.
pub(super) unsafe fn close_from(first: i32) -> bool {
    // SAFETY: the caller vouches for the files.
    unsafe { libc::syscall(libc::SYS_close_range, first, u32::MAX, 0) == 0 }
}

pub(super) fn become_keeper() {
    let _ = process::set_child_subreaper(Some(process::getpid()));
    // Under a name of its own it survives a kill by the runner's name, and cleans up.
    let _ = thread::set_name(c"cell-keeper");
}

/// Starts a child without copying the page tables of the host, which may be large. The child shares our
/// memory while it calls `exec`, and exits with what that returns.
pub(super) fn spawn<F: FnMut() -> i32>(mut exec: F) -> Option<Pid> {
    extern "C" fn child<F: FnMut() -> i32>(exec: *mut c_void) -> i32 {
        // SAFETY: this is the closure of `spawn`, whose process sleeps until this one execs or exits.
        let exec = unsafe { &mut *exec.cast::<F>() };
        exec()
    }
    let mut stack = [MaybeUninit::<u128>::uninit(); 4096];
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the child gets the aligned top of 64 KiB that nothing else uses while CLONE_VFORK holds us.
    let pid = unsafe {
        libc::clone(child::<F>, stack.as_mut_ptr_range().end.cast(), flags, (&raw mut exec).cast())
    };
    Pid::from_raw(pid.max(0))
}

/// Ties the calling process to the keeper's life, and confines it by `rulesets`.
pub(super) fn restrict(_all: &[Option<OwnedFd>], rulesets: &[Option<OwnedFd>]) -> Option<()> {
    process::set_parent_process_death_signal(Some(Signal::KILL)).ok()?;
    if rulesets.iter().all(Option::is_none) {
        return Some(());
    }
    thread::set_no_new_privs(true).ok()?;
    // With these, root could read the runner's variables, or the hidden files by other roads than their paths.
    let powers = CapabilitySet::SYS_ADMIN
        | CapabilitySet::PERFMON
        | CapabilitySet::BPF
        | CapabilitySet::SYS_MODULE
        | CapabilitySet::SYS_RAWIO;
    let mut held = thread::capabilities(None).ok()?;
    if held.permitted.intersects(powers) {
        held.permitted -= powers;
        held.effective -= powers;
        thread::set_capabilities(None, held).ok()?;
    }
    // SAFETY: the call takes two integers.
    let enforce = |ruleset: &OwnedFd| unsafe {
        libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
    };
    rulesets.iter().flatten().all(|ruleset| enforce(ruleset) == 0).then_some(())
}

/// Kills each child with its process group, and says whether there was one. As the keeper adopts orphans,
/// repeating this reaches every descendant.
pub(super) fn kill_children(_shell: Option<Pid>) -> bool {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let is_child = |who| process::waitid(who, peek).is_ok();
    if !is_child(WaitId::All) {
        return false;
    }
    let flags = OFlags::DIRECTORY | OFlags::CLOEXEC;
    let Ok(folder) = rustix::fs::open(c"/proc", flags, Mode::empty()) else { return false };
    let mut buffer = [MaybeUninit::uninit(); 8192];
    let mut entries = RawDir::new(folder, &mut buffer);
    let mut killed = false;
    while let Some(Ok(entry)) = entries.next() {
        let number = entry.file_name().to_str().ok().and_then(|name| name.parse().ok());
        // An unreaped child keeps its id and its group's, and that group lies in a session that a job began.
        if let Some(pid) = number.and_then(Pid::from_raw).filter(|pid| is_child(WaitId::Pid(*pid))) {
            if let Some(group) = process::getpgid(Some(pid)).ok().filter(|group| *group != process::getpid())
            {
                let _ = process::kill_process_group(group, Signal::KILL);
            }
            killed |= process::kill_process(pid, Signal::KILL).is_ok();
        }
    }
    killed
}
