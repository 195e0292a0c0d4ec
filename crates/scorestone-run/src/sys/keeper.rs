//! The keeper: a forked process that starts one worker's shells, adopts their orphans and kills them, also
//! when the runner has died. The host may be any program, with threads and children of its own, so nothing
//! here that runs after the fork allocates, locks or unwinds.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::io::{self, IoSliceMut};
use std::mem::{MaybeUninit, zeroed};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recv, recvmsg};
use rustix::process::{Pid, Signal, WaitOptions, kill_process_group};

use super::os;

/// The most bytes in a job's text: its folder, its command and its variables, each ended by a NUL.
pub(crate) const MAX_TEXT: usize = 1 << 20;
const MAX_VARIABLES: usize = 4096;

/// A job brings its three standard streams, then its Landlock rulesets.
pub(crate) const MAX_FILES: usize = 5;

/// The exit code of a shell that could not be started.
const CANNOT_START: i32 = 126;

/// How long killed processes get to die before they are left to the kernel.
const DYING: Duration = Duration::from_secs(10);

const SOCKET: i32 = 3;

/// What the keeper is asked. It is sent as three `u32`: this, the length of a job's text, and seconds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// Run a job, kill all that is left, and answer with the wait status.
    Run,
    /// The same, but leave what the job started.
    RunAndLeave,
    /// Send SIGINT to the running job's group, if there is one. No answer of its own.
    Interrupt,
    /// End the running job, if there is one. No answer of its own.
    Stop,
    /// Kill all that is left, and answer.
    Sweep,
    /// Run this job, for the given seconds, if the runner dies. An empty one cancels that. No answer.
    SetCleanup,
    /// As `Run`, but if the runner dies the job gets the given seconds to end by itself.
    RunAndOutlive,
}

/// Forks a keeper. It ends when the returned socket is shut down.
pub(crate) fn start() -> io::Result<(Pid, UnixStream)> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut job = Job::new();
    let mut cleanup = Job::new();
    // SAFETY: the signal sets are plain data that outlive the calls. The child makes only async-signal-safe
    // calls and never returns, and with every signal blocked none of the host's handlers runs in it.
    let (pid, error) = unsafe {
        let mut all = zeroed();
        let mut before = zeroed();
        libc::sigfillset(&raw mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const all, &raw mut before);
        let pid = libc::fork();
        if pid == 0 {
            let _never_unwind = Exit;
            detach(theirs.as_raw_fd());
            serve(BorrowedFd::borrow_raw(SOCKET), &mut job, &mut cleanup);
            libc::_exit(0);
        }
        let error = io::Error::last_os_error();
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const before, null_mut());
        (pid, error)
    };
    Pid::from_raw(pid.max(0)).map(|pid| (pid, ours)).ok_or(error)
}

struct Exit;

impl Drop for Exit {
    fn drop(&mut self) {
        // SAFETY: `_exit` has no preconditions.
        unsafe { libc::_exit(1) }
    }
}

/// Leaves the host's session, signal handlers and files behind.
///
/// # Safety
/// Only for a new child, which will never again use a file that it inherited.
unsafe fn detach(socket: i32) {
    extern "C" fn wake(_: i32) {}
    // SAFETY: the pointers are to a constant and a function, and the caller vouches for the files.
    unsafe {
        libc::setsid();
        for signal in 1..=64 {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::signal(libc::SIGCHLD, wake as extern "C" fn(i32) as libc::sighandler_t);
        libc::dup2(socket, SOCKET);
        libc::fcntl(SOCKET, libc::F_SETFD, libc::FD_CLOEXEC);
        let null = libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        for stream in 0..SOCKET {
            libc::dup2(null, stream);
        }
        if !os::close_from(SOCKET + 1) {
            for file in SOCKET + 1..libc::sysconf(libc::_SC_OPEN_MAX).min(1 << 20) as i32 {
                libc::close(file);
            }
        }
    }
    os::become_keeper();
}

fn serve(socket: BorrowedFd<'_>, job: &mut Job, cleanup: &mut Job) {
    let mut left: Option<Pid> = None;
    while let Some(order) = receive(socket, job) {
        let status = match order {
            Order::Interrupt | Order::Stop => continue,
            Order::SetCleanup => {
                std::mem::swap(job, cleanup);
                continue;
            }
            Order::Sweep => 0,
            Order::Run | Order::RunAndLeave => {
                job.run(&mut left, || is_readable(true, None).then(|| next_signal(socket)))
            }
            Order::RunAndOutlive => run_and_outlive(socket, job, &mut left),
        };
        if order != Order::RunAndLeave {
            sweep(left.take());
        }
        let _ = rustix::io::write(socket, &status.to_ne_bytes());
    }
    sweep(left.take());
    if cleanup.length > 0 {
        let started = Instant::now();
        let limit = Duration::from_secs(cleanup.seconds.into());
        let is_late = || is_readable(false, Some(100)) || started.elapsed() > limit;
        cleanup.run(&mut left, || is_late().then_some(Signal::KILL));
        sweep(left);
    }
}

fn run_and_outlive(socket: BorrowedFd<'_>, job: &mut Job, left: &mut Option<Pid>) -> i32 {
    let limit = Duration::from_secs(job.seconds.into());
    let orphaned: Cell<Option<Instant>> = Cell::new(None);
    job.run(left, || {
        if let Some(since) = orphaned.get() {
            is_readable(false, Some(100));
            return (since.elapsed() > limit).then_some(Signal::KILL);
        } else if !is_readable(true, None) {
            return None;
        } else if recv(socket, &mut [0_u8], RecvFlags::PEEK).is_ok_and(|(count, _)| count > 0) {
            return Some(next_signal(socket));
        }
        orphaned.set(Some(Instant::now()));
        None
    })
}

/// Reads one order into `job`. `None` once the runner is gone.
fn receive(socket: BorrowedFd<'_>, job: &mut Job) -> Option<Order> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FILES))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut header = [[0; 4]; 3];
    let bytes = header.as_flattened_mut();
    let count = recvmsg(socket, &mut [IoSliceMut::new(bytes)], &mut control, os::RECEIVE).ok()?.bytes;
    fill(socket, bytes.get_mut(count..)?)?;
    job.files = Default::default();
    if let Some(RecvAncillaryMessage::ScmRights(files)) = control.drain().next() {
        job.files.iter_mut().zip(files).for_each(|(slot, file)| *slot = Some(file));
    }
    let [order, length, seconds] = header.map(u32::from_ne_bytes);
    job.length = length as usize;
    job.seconds = seconds;
    fill(socket, job.text.get_mut(..job.length)?)?;
    let orders = [
        Order::Run,
        Order::RunAndLeave,
        Order::Interrupt,
        Order::Stop,
        Order::Sweep,
        Order::SetCleanup,
        Order::RunAndOutlive,
    ];
    orders.into_iter().find(|known| *known as u32 == order)
}

/// What the running job gets now that the socket can be read. Any order but an interrupt is left for `receive`.
fn next_signal(socket: BorrowedFd<'_>) -> Signal {
    let mut header = [[0; 4]; 3];
    let is_interrupt = recv(socket, header.as_flattened_mut(), RecvFlags::PEEK).is_ok()
        && u32::from_ne_bytes(header[0]) == Order::Interrupt as u32
        && fill(socket, header.as_flattened_mut()).is_some();
    if is_interrupt { Signal::INT } else { Signal::KILL }
}

fn fill(socket: BorrowedFd<'_>, mut rest: &mut [u8]) -> Option<()> {
    while !rest.is_empty() {
        let count = rustix::io::read(socket, &mut *rest).ok().filter(|count| *count > 0)?;
        rest = rest.get_mut(count..)?;
    }
    Some(())
}

/// Sleeps until a child ends, the time is over or, if it is `watched`, the socket can be read.
fn is_readable(watched: bool, milliseconds: Option<u16>) -> bool {
    // SAFETY: the sets and the time are plain data that outlive the call, and SOCKET is below FD_SETSIZE.
    unsafe {
        let mut files = zeroed();
        let mut signals = zeroed();
        let mut time: libc::timespec = zeroed();
        libc::FD_SET(SOCKET, &raw mut files);
        libc::sigfillset(&raw mut signals);
        libc::sigdelset(&raw mut signals, libc::SIGCHLD);
        time.tv_nsec = libc::c_long::from(milliseconds.unwrap_or(0)) * 1_000_000;
        let time = if milliseconds.is_some() { &raw const time } else { null() };
        let count = if watched { SOCKET + 1 } else { 0 };
        libc::pselect(count, &raw mut files, null_mut(), null_mut(), time, &raw const signals) > 0
    }
}

/// Kills and reaps every process that jobs have left, beginning with the group of the shell `left`.
fn sweep(left: Option<Pid>) {
    let started = Instant::now();
    while os::kill_children(left) && started.elapsed() < DYING {
        is_readable(false, Some(5));
        while let Ok(Some(_)) = rustix::process::wait(WaitOptions::NOHANG) {}
    }
}

/// A shell command, in buffers that were allocated before the fork.
struct Job {
    text: Vec<u8>,
    length: usize,
    variables: Vec<*const c_char>,
    files: [Option<OwnedFd>; MAX_FILES],
    seconds: u32,
}

impl Job {
    fn new() -> Self {
        let variables = vec![null(); MAX_VARIABLES + 1];
        Self { text: vec![0; MAX_TEXT], length: 0, variables, files: Default::default(), seconds: 0 }
    }

    /// Runs the shell until it ends, and sends it the signals that `wait`, which sleeps, returns.
    /// Returns its wait status.
    fn run(&mut self, left: &mut Option<Pid>, wait: impl Fn() -> Option<Signal>) -> i32 {
        let shell = os::spawn(|| self.exec());
        self.files = Default::default();
        let Some(shell) = shell else { return CANNOT_START << 8 };
        // Only an earlier shell's group outlives this call on purpose.
        let earlier = left.replace(shell);
        let mut stopped: Option<Instant> = None;
        let status = loop {
            match rustix::process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == shell => break status.as_raw(),
                Ok(Some(_)) => {}
                _ if stopped.is_some_and(|time| time.elapsed() > DYING) => break libc::SIGKILL,
                _ if stopped.is_some() => drop(is_readable(false, Some(100))),
                _ => {
                    let Some(signal) = wait() else { continue };
                    // The shell is not reaped yet, so no other group can have its id.
                    let _ = kill_process_group(shell, signal);
                    stopped = (signal == Signal::KILL).then(Instant::now);
                }
            }
        };
        if earlier.is_some() {
            sweep(earlier);
        }
        status
    }

    /// Turns the calling process, a new child of the keeper, into the job's shell, or returns an exit code.
    fn exec(&mut self) -> i32 {
        self.try_exec();
        let _ = rustix::io::write(rustix::stdio::stderr(), b"scorestone: the shell could not be started\n");
        CANNOT_START
    }

    fn try_exec(&mut self) -> Option<()> {
        let strings = self.text.get(..self.length)?.split_inclusive(|byte| *byte == 0);
        let mut strings = strings.map_while(|string| CStr::from_bytes_with_nul(string).ok());
        let folder = strings.next()?;
        let command = strings.next()?;
        for slot in self.variables.get_mut(..MAX_VARIABLES)? {
            *slot = strings.next().map_or(null(), CStr::as_ptr);
            if slot.is_null() {
                break;
            }
        }
        let [Some(input), Some(output), Some(errors), rulesets @ ..] = &self.files else { return None };
        rustix::stdio::dup2_stdin(input).ok()?;
        rustix::stdio::dup2_stdout(output).ok()?;
        rustix::stdio::dup2_stderr(errors).ok()?;
        rustix::process::setsid().ok()?;
        rustix::process::chdir(folder).ok()?;
        os::restrict(&self.files, rulesets)?;
        let arguments = [c"sh".as_ptr(), c"-c".as_ptr(), command.as_ptr(), null()];
        // SAFETY: both arrays end in a null pointer, and point at strings in `text` or at constants.
        unsafe {
            let mut none = zeroed();
            libc::sigemptyset(&raw mut none);
            libc::sigprocmask(libc::SIG_SETMASK, &raw const none, null_mut());
            libc::execve(c"/bin/sh".as_ptr(), arguments.as_ptr(), self.variables.as_ptr());
        }
        None
    }
}
