//! A job's standard streams, which are never waited on.

use std::io::{self, PipeReader, PipeWriter};

use rustix::io::{Errno, ioctl_fionread, retry_on_intr};

use super::output::{Output, Recorder};

/// Both ends stay open here, so that a child closing its own neither wakes us nor raises SIGPIPE.
pub(super) struct Pipe<'r> {
    pub(super) reader: PipeReader,
    pub(super) writer: PipeWriter,
    recorder: Option<Recorder<'r>>,
}

impl<'r> Pipe<'r> {
    pub(super) fn new(recorder: Recorder<'r>) -> io::Result<Self> {
        io::pipe().map(|(reader, writer)| Self { reader, writer, recorder: Some(recorder) })
    }

    /// Takes what is there now, and never waits for more.
    pub(super) fn drain(&mut self, buffer: &mut [u8], mut hear: impl FnMut(&[u8])) -> io::Result<()> {
        let mut waiting = ioctl_fionread(&self.reader)? as usize;
        while waiting > 0 {
            let most = waiting.min(buffer.len());
            let count = retry_on_intr(|| rustix::io::read(&self.reader, &mut buffer[..most]))?;
            self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.push(&buffer[..count]))?;
            hear(&buffer[..count]);
            waiting -= count;
        }
        Ok(())
    }

    /// All that was written so far. Whatever follows is dropped.
    pub(super) fn finish(&mut self, buffer: &mut [u8], hear: impl FnMut(&[u8])) -> io::Result<Output> {
        self.drain(buffer, hear)?;
        self.recorder.take().map_or(Ok(Output::default()), Recorder::finish)
    }
}

/// Writes as much as the pipe takes, and closes it after the last byte.
pub(super) fn write_some(feed: &mut Option<PipeWriter>, input: &mut &[u8]) -> io::Result<()> {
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
