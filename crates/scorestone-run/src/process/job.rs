//! What a supervisor is asked to run, and what came of it.

use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::Duration;

use super::output::Output;
use crate::variables::Variables;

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
    /// How long it has between SIGINT and SIGKILL. Without any, it is only killed.
    pub(crate) grace: Duration,
    pub(crate) input: &'a [u8],
    /// Whether what it starts lives on until the next job has ended.
    pub(crate) leave_processes: bool,
}

impl<'a> Job<'a> {
    pub(crate) fn new(command: &'a str, setting: &'a Setting, timeout: Duration) -> Self {
        Self { command, setting, timeout, grace: Duration::ZERO, input: &[], leave_processes: false }
    }
}

/// How a job's shell ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exit(i32),
    Signal(i32),
    Timeout,
    Interrupted,
    /// It was killed, having outlived its final result.
    Dismissed,
}

pub(crate) struct Finished {
    pub(crate) ending: Ending,
    pub(crate) stdout: Output,
    pub(crate) stderr: Output,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

/// Gets all of a job's output as it arrives, with any secrets still in it.
pub(crate) trait Listener {
    fn hear(&mut self, _stream: Stream, _bytes: &[u8]) {}

    /// Whether the job has printed its final result.
    fn has_heard_the_end(&self) -> bool {
        false
    }
}

impl Listener for () {}
