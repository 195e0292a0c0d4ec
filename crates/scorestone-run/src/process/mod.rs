//! Shell commands, run through a keeper: their input, their output and their time.

mod clock;
mod job;
mod output;
mod pipe;

use std::fs::File;
use std::io::{self, IoSlice, Read, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, retry_on_intr};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use scorestone::secrets::Redactor;

use self::clock::Clock;
pub(crate) use self::job::{Ending, Finished, Job, Listener, Setting, Stream};
#[cfg(test)]
pub(crate) use self::output::Output;
use self::output::Recorder;
use self::pipe::{Pipe, write_some};
use crate::sys::keeper::{self, MAX_FILES, MAX_TEXT, Order};

/// How often a running job asks whether to stop.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// How long a keeper may take to answer once it has been told to stop.
const ANSWER: Duration = Duration::from_secs(30);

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

impl<'r> Supervisor<'r> {
    pub(crate) fn start(redactor: &'r Redactor, max_output: usize) -> io::Result<Self> {
        let (keeper, socket) = keeper::start()?;
        socket.set_read_timeout(Some(ANSWER))?;
        Ok(Self { keeper, socket, left: Vec::new(), redactor, max_output, buffer: vec![0; 64 << 10] })
    }

    /// Runs `job` until its shell ends, its time is over or `interrupted` says so.
    pub(crate) fn run(&mut self, job: Job<'_>, interrupted: &dyn Fn() -> bool) -> io::Result<Finished> {
        self.follow(job, interrupted, &mut ())
    }

    /// The same, with a `listener` for its output. It is also stopped soon after its final result.
    pub(crate) fn follow(
        &mut self,
        job: Job<'_>,
        interrupted: &dyn Fn() -> bool,
        listener: &mut dyn Listener,
    ) -> io::Result<Finished> {
        let pipe = || Pipe::new(Recorder::new(self.max_output, self.redactor));
        let mut pipes = vec![pipe()?, pipe()?];
        let (stdin, feed) = io::pipe()?;
        ioctl_fionbio(&feed, true)?;
        let mut feed = Some(feed);
        let mut input = job.input;
        write_some(&mut feed, &mut input)?;
        let order = if job.leave_processes { Order::RunAndLeave } else { Order::Run };
        self.send_job(order, job, [stdin.as_fd(), pipes[0].writer.as_fd(), pipes[1].writer.as_fd()])?;

        let mut clock = Clock::start(&job);
        loop {
            let mut watched = vec![PollFd::new(&self.socket, PollFlags::IN)];
            watched
                .extend(pipes.iter().chain(&self.left).map(|pipe| PollFd::new(&pipe.reader, PollFlags::IN)));
            watched.extend(feed.iter().map(|feed| PollFd::new(feed, PollFlags::OUT)));
            match poll(&mut watched, Some(&TICK)) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
            if !watched[0].revents().is_empty() {
                break;
            }
            for (pipe, stream) in pipes.iter_mut().zip([Stream::Stdout, Stream::Stderr]) {
                pipe.drain(&mut self.buffer, |bytes| listener.hear(stream, bytes))?;
            }
            self.left.iter_mut().try_for_each(|pipe| pipe.drain(&mut self.buffer, |_| {}))?;
            write_some(&mut feed, &mut input)?;
            if let Some(order) = clock.tick(listener.has_heard_the_end(), interrupted) {
                self.send(order, 0, &[], &[])?;
                if order == Order::Stop {
                    break;
                }
            }
        }
        let ending = self.answer()?;
        let stdout = pipes[0].finish(&mut self.buffer, |bytes| listener.hear(Stream::Stdout, bytes))?;
        let stderr = pipes[1].finish(&mut self.buffer, |bytes| listener.hear(Stream::Stderr, bytes))?;
        self.left = if job.leave_processes { pipes } else { Vec::new() };
        Ok(Finished { ending: clock.reason().unwrap_or(ending), stdout, stderr })
    }

    /// Runs `job` with files as its standard streams, so that it needs nothing of this process. If this process
    /// dies, the job has the time of its `afterlife` to end.
    pub(crate) fn run_on_files(
        &self,
        job: Job<'_>,
        streams: &[File; 3],
        afterlife: Duration,
        interrupted: &dyn Fn() -> bool,
    ) -> io::Result<Ending> {
        let streams = streams.each_ref().map(AsFd::as_fd);
        self.send_job(Order::RunAndOutlive, Job { timeout: afterlife, ..job }, streams)?;
        let mut clock = Clock::start(&job);
        while retry_on_intr(|| poll(&mut [PollFd::new(&self.socket, PollFlags::IN)], Some(&TICK)))? == 0 {
            if clock.tick(false, interrupted).is_some() {
                self.send(Order::Stop, 0, &[], &[])?;
                break;
            }
        }
        let ending = self.answer()?;
        Ok(clock.reason().unwrap_or(ending))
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

    fn answer(&self) -> io::Result<Ending> {
        let mut status = [0; 4];
        let gone = |_| io::Error::other("the process that supervises the cell was killed or stopped");
        (&self.socket).read_exact(&mut status).map_err(gone)?;
        let status = ExitStatus::from_raw(i32::from_ne_bytes(status));
        Ok(status.code().map_or(Ending::Signal(status.signal().unwrap_or(0)), Ending::Exit))
    }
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
