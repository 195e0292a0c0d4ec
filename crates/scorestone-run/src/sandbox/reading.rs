//! A worker's rulesets for reading. They are long, so each serves many cells.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::confine;
use super::rules::{Sandbox, overlap};
use crate::suite::Command;

/// How long a list of readable files is used before files that are newer join it. Within these bounds, making
/// one takes a two-hundredth of the time, however full the folders on the way to a hidden path are.
const SHORTEST_LIFE: Duration = Duration::from_millis(500);
const LONGEST_LIFE: Duration = Duration::from_secs(5);
const LIFE_PER_COST: u32 = 200;

/// Each with the time at which it expires.
#[derive(Default)]
pub(crate) struct ReadRulesets<'r>(Vec<(Instant, &'r Command, OwnedFd)>);

impl<'r> ReadRulesets<'r> {
    /// The ruleset that lets `command` read the worker's `own` folder, and all that is not hidden from it.
    pub(crate) fn get(
        &mut self,
        sandbox: &Sandbox,
        command: &'r Command,
        own: &Path,
    ) -> io::Result<Option<OwnedFd>> {
        if !sandbox.applies_to(command) || command.reads_answers && command.credentials.is_empty() {
            return Ok(None);
        }
        self.0.retain(|(expiry, ..)| Instant::now() < *expiry);
        let reads_alike = |other: &Command| {
            other.reads_answers == command.reads_answers
                && other.credentials == command.credentials
                && other.readable == command.readable
        };
        if let Some((.., ruleset)) = self.0.iter().find(|(_, other, _)| reads_alike(other)) {
            return ruleset.try_clone().map(Some);
        }
        let mut hidden = command.credentials.clone();
        let mut readable: Vec<&Path> = command.readable.iter().map(PathBuf::as_path).collect();
        if !command.reads_answers {
            hidden.extend(sandbox.hidden.iter().cloned());
            readable.retain(|path| overlap(&sandbox.hidden, path).is_none());
            readable.push(own);
        }
        let started = Instant::now();
        let ruleset = confine::read_ruleset(&readable, &hidden)?;
        let life = (started.elapsed() * LIFE_PER_COST).clamp(SHORTEST_LIFE, LONGEST_LIFE);
        self.0.push((Instant::now() + life, command, ruleset.try_clone()?));
        Ok(Some(ruleset))
    }
}
