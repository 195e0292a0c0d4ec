//! Shell commands, run through a keeper: their input, their output and their time.

mod output;

use std::fs::File;
use std::io::{self, IoSlice, PipeReader, PipeWriter, Read, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, ioctl_fionread, retry_on_intr};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use scorestone::secrets::Redactor;

use self::output::{Output, Recorder};
use crate::sys::keeper::{self, MAX_FILES, MAX_TEXT, Order};
use crate::variables::Variables;

/// How often a running job asks whether to stop.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// How long a keeper may take to answer once it has been told to stop.
const ANSWER: Duration = Duration::from_secs(30);

/// Where a command runs, what it inherits, and what confines it.
pub(crate) struct Setting {
    pub(crate) folder: PathBuf,
    pub(crate) variables: Variables,
    pub(crate) rulesets: Vec<OwnedFd>,
}

/// A command for `/bin/sh`.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(crate) command: &'a str,
    pub(crate) setting: &'a Setting,
    pub(crate) timeout: Duration,
    pub(crate) input: &'a [u8],
    /// Whether what it starts lives on until the next job has ended.
    pub(crate) leave_processes: bool,
}

impl<'a> Job<'a> {
    pub(crate) fn new(command: &'a str, setting: &'a Setting, timeout: Duration) -> Self {
        Self { command, setting, timeout, input: &[], leave_processes: false }
    }
}

/// How a job's shell ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exit(i32),
    Signal(i32),
    Timeout,
    Interrupted,
}

pub(crate) struct Finished {
    pub(crate) ending: Ending,
    pub(crate) stdout: Output,
    pub(crate) stderr: Output,
}

/// One worker's end of a keeper. Dropping it kills whatever its jobs have left.
pub(crate) struct Supervisor<'r> {
    keeper: Pid,
    socket: UnixStream,
    /// The pipes of processes that were left running, which must neither block on them nor find them closed.
    left: Vec<Pipe<'r>>,
    redactor: &'r Redactor,
    max_output: usize,
    buffer: Vec<u8>,
}

/// Both ends stay open here, so that a child closing its own neither wakes us nor raises SIGPIPE.
struct Pipe<'r> {
    reader: PipeReader,
    writer: PipeWriter,
    recorder: Option<Recorder<'r>>,
}

impl<'r> Pipe<'r> {
    fn new(recorder: Recorder<'r>) -> io::Result<Self> {
        io::pipe().map(|(reader, writer)| Self { reader, writer, recorder: Some(recorder) })
    }

    /// Takes what is there now, and never waits for more.
    fn drain(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        let mut waiting = ioctl_fionread(&self.reader)? as usize;
        while waiting > 0 {
            let most = waiting.min(buffer.len());
            let count = retry_on_intr(|| rustix::io::read(&self.reader, &mut buffer[..most]))?;
            self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.push(&buffer[..count]))?;
            waiting -= count;
        }
        Ok(())
    }

    /// All that was written so far. Whatever follows is dropped.
    fn finish(&mut self, buffer: &mut [u8]) -> io::Result<Output> {
        self.drain(buffer)?;
        self.recorder.take().map_or(Ok(Output::default()), Recorder::finish)
    }
}

impl<'r> Supervisor<'r> {
    pub(crate) fn start(redactor: &'r Redactor, max_output: usize) -> io::Result<Self> {
        let (keeper, socket) = keeper::start()?;
        socket.set_read_timeout(Some(ANSWER))?;
        Ok(Self { keeper, socket, left: Vec::new(), redactor, max_output, buffer: vec![0; 64 << 10] })
    }

    /// Runs `job` until its shell ends, its time is over or `interrupted` says so.
    pub(crate) fn run(&mut self, job: Job<'_>, interrupted: &dyn Fn() -> bool) -> io::Result<Finished> {
        let pipe = || Pipe::new(Recorder::new(self.max_output, self.redactor));
        let mut pipes = vec![pipe()?, pipe()?];
        let (stdin, feed) = io::pipe()?;
        ioctl_fionbio(&feed, true)?;
        let mut feed = Some(feed);
        let mut input = job.input;
        write_some(&mut feed, &mut input)?;
        let order = if job.leave_processes { Order::RunAndLeave } else { Order::Run };
        self.send_job(order, job, [stdin.as_fd(), pipes[0].writer.as_fd(), pipes[1].writer.as_fd()])?;
        pipes.append(&mut self.left);

        let started = Instant::now();
        let stopped = loop {
            let mut watched = vec![PollFd::new(&self.socket, PollFlags::IN)];
            watched.extend(pipes.iter().map(|pipe| PollFd::new(&pipe.reader, PollFlags::IN)));
            watched.extend(feed.iter().map(|feed| PollFd::new(feed, PollFlags::OUT)));
            match poll(&mut watched, Some(&TICK)) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
            if !watched[0].revents().is_empty() {
                break None;
            }
            pipes.iter_mut().try_for_each(|pipe| pipe.drain(&mut self.buffer))?;
            write_some(&mut feed, &mut input)?;
            if started.elapsed() >= job.timeout {
                break Some(Ending::Timeout);
            } else if interrupted() {
                break Some(Ending::Interrupted);
            }
        };
        if stopped.is_some() {
            self.send(Order::Stop, 0, &[], &[])?;
        }
        let status = self.answer()?;
        let ending = status.code().map_or(Ending::Signal(status.signal().unwrap_or(0)), Ending::Exit);
        pipes.truncate(2);
        let stdout = pipes[0].finish(&mut self.buffer)?;
        let stderr = pipes[1].finish(&mut self.buffer)?;
        if job.leave_processes {
            self.left = pipes;
        }
        Ok(Finished { ending: stopped.unwrap_or(ending), stdout, stderr })
    }

    /// Kills what a job has left running.
    pub(crate) fn sweep(&mut self) -> io::Result<()> {
        if !std::mem::take(&mut self.left).is_empty() {
            self.send(Order::Sweep, 0, &[], &[])?;
            self.answer()?;
        }
        Ok(())
    }

    /// Has the keeper run `job` if this process dies, or this is dropped, before [`Self::clear_cleanup`].
    pub(crate) fn set_cleanup(&self, job: Job<'_>) -> io::Result<()> {
        let null = File::options().read(true).write(true).open("/dev/null")?;
        self.send_job(Order::SetCleanup, job, [null.as_fd(); 3])
    }

    pub(crate) fn clear_cleanup(&self) -> io::Result<()> {
        self.send(Order::SetCleanup, 0, &[], &[])
    }

    fn send_job(&self, order: Order, job: Job<'_>, streams: [BorrowedFd<'_>; 3]) -> io::Result<()> {
        let Setting { folder, variables, rulesets } = job.setting;
        let mut text = [folder.as_os_str().as_bytes(), b"\0", job.command.as_bytes(), b"\0"].concat();
        for (name, value) in variables {
            [name.as_bytes(), b"=", value.as_bytes(), b"\0"].iter().for_each(|part| text.extend(*part));
        }
        if text.len() > MAX_TEXT {
            return Err(Errno::TOOBIG.into());
        }
        let seconds = job.timeout.as_secs().saturating_add(1).try_into().unwrap_or(u32::MAX);
        let files: Vec<_> = streams.into_iter().chain(rulesets.iter().map(AsFd::as_fd)).collect();
        self.send(order, seconds, &text, &files)
    }

    fn send(&self, order: Order, seconds: u32, text: &[u8], files: &[BorrowedFd<'_>]) -> io::Result<()> {
        let header = [order as u32, text.len() as u32, seconds].map(u32::to_ne_bytes);
        let message = [header.as_flattened(), text].concat();
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FILES))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !files.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(files));
        }
        #[cfg(target_os = "linux")]
        let flags = SendFlags::NOSIGNAL;
        #[cfg(not(target_os = "linux"))]
        let flags = SendFlags::empty();
        let sent = retry_on_intr(|| sendmsg(&self.socket, &[IoSlice::new(&message)], &mut control, flags))?;
        (&self.socket).write_all(&message[sent..])
    }

    fn answer(&self) -> io::Result<ExitStatus> {
        let mut status = [0; 4];
        let gone = |_| io::Error::other("the process that supervises the cell was killed or stopped");
        (&self.socket).read_exact(&mut status).map_err(gone)?;
        Ok(ExitStatus::from_raw(i32::from_ne_bytes(status)))
    }
}

/// Writes as much as the pipe takes, and closes it after the last byte.
fn write_some(feed: &mut Option<PipeWriter>, input: &mut &[u8]) -> io::Result<()> {
    if let Some(pipe) = feed.as_ref().filter(|_| !input.is_empty()) {
        match rustix::io::write(pipe, input) {
            Ok(count) => *input = &input[count..],
            Err(Errno::AGAIN | Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    feed.take_if(|_| input.is_empty());
    Ok(())
}

impl Drop for Supervisor<'_> {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        // An unconfined candidate can stop its keeper, which then has to go on in order to end.
        while let Ok(Some((_, status))) = retry_on_intr(|| waitpid(Some(self.keeper), WaitOptions::UNTRACED))
            && status.stopped()
        {
            let _ = kill_process(self.keeper, Signal::CONT);
        }
    }
}
