//! Candidates and verifiers that are shell commands.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use scorestone::secrets::Redactor;

use crate::process::{Ending, Job, Setting, Supervisor};
use crate::report::Note;
use crate::sandbox::{ReadRulesets, Sandbox};
use crate::scratch::Scratch;
use crate::suite::{CandidateCommand, Command};
use crate::trace::Trace;
use crate::variables::{self, Variables, set};
use crate::{Cell, tree};

/// `EX_TEMPFAIL`: the command asks to be tried again.
pub(crate) const TRY_AGAIN: Ending = Ending::Exit(75);

/// The most bytes in a verdict or a usage file.
pub(crate) const MAX_JSON_BYTES: u64 = 16 << 20;

/// The least time that a cleanup gets.
const CLEANUP_TIME: Duration = Duration::from_secs(60);

/// What the commands of all workers have in common.
pub(crate) struct Host<'r> {
    /// The run's folder.
    pub(crate) folder: &'r Path,
    pub(crate) sandbox: Sandbox,
    pub(crate) redactor: &'r Redactor,
    pub(crate) variables: Variables,
    pub(crate) timeout: Duration,
    pub(crate) max_output: usize,
    pub(crate) note: Note<'r>,
}

/// A candidate with the setting that it runs in, which its cleanup gets too.
pub(crate) struct Prepared<'r> {
    pub(crate) candidate: &'r CandidateCommand,
    pub(crate) setting: Setting,
}

/// Runs one worker's commands.
pub(crate) struct Shell<'r> {
    pub(crate) host: &'r Host<'r>,
    pub(crate) scratch: Scratch,
    supervisor: Option<Supervisor<'r>>,
    read_rulesets: ReadRulesets<'r>,
    /// The verifier's folder, if it is to serve many cells.
    verifier_folder: Option<PathBuf>,
}

impl<'r> Shell<'r> {
    pub(crate) fn new(host: &'r Host<'r>) -> Self {
        // An unconfined candidate could reach into a folder that exists before its verifier starts.
        let is_safe = !host.sandbox.confined.contains(&false);
        let verifier_folder = is_safe.then(|| verifier_folder(host));
        let scratch = Scratch::within(host.folder);
        Self { host, scratch, supervisor: None, read_rulesets: ReadRulesets::default(), verifier_folder }
    }

    /// Makes a candidate's private folders.
    pub(crate) fn prepare(
        &mut self,
        candidate: &'r CandidateCommand,
        cell: &Cell,
    ) -> io::Result<Prepared<'r>> {
        let [home, temporary] = ["home", "tmp"].map(|name| self.scratch.root.join(name));
        self.scratch.provide(&home, &[], candidate.home.is_empty())?;
        self.scratch.provide(&temporary, &[], true)?;
        for (source, name) in &candidate.home {
            let target = home.join(name);
            fs::create_dir_all(target.parent().unwrap_or(&home))?;
            tree::copy(source, &target)?;
        }
        let own =
            [("HOME", &*home), ("TMPDIR", &temporary), ("SCORESTONE_USAGE", &temporary.join("usage.json"))];
        let mut setting = self.setting(&candidate.command, cell, &own, &[cell.world, &home, &temporary])?;
        if let Some(model) = &candidate.model {
            set(&mut setting.variables, "SCORESTONE_MODEL", model);
        }
        Ok(Prepared { candidate, setting })
    }

    /// Kills what a candidate has left running, and runs its cleanup, even if the run is interrupted.
    pub(crate) fn clean_up(&mut self, prepared: Prepared, trace: &mut Trace) -> io::Result<()> {
        self.supervised(Supervisor::sweep)?;
        let Some(job) = self.cleanup_job(prepared.candidate, &prepared.setting) else { return Ok(()) };
        let finished = self.supervised(|supervisor| supervisor.run(job, &|| false))?;
        self.supervised(|supervisor| supervisor.clear_cleanup())?;
        trace.record("cleanup", &finished);
        if finished.ending != Ending::Exit(0) {
            (self.host.note)("a `cleanup` command failed; see its Attempt's scorestone/cleanup.stderr");
        }
        Ok(())
    }

    pub(crate) fn cleanup_job<'a>(
        &self,
        candidate: &'a CandidateCommand,
        setting: &'a Setting,
    ) -> Option<Job<'a>> {
        Some(Job::new(candidate.cleanup.as_ref()?, setting, self.host.timeout.max(CLEANUP_TIME)))
    }

    /// A folder for the verifier that no candidate can have touched, and whether it may serve many cells.
    pub(crate) fn verifier_folder(&self) -> (PathBuf, bool) {
        let reused = self.verifier_folder.clone();
        (reused.unwrap_or_else(|| verifier_folder(self.host)), self.verifier_folder.is_some())
    }

    /// The setting of a command in the cell's world, with variables of its `own` and folders to write in.
    pub(crate) fn setting(
        &mut self,
        command: &'r Command,
        cell: &Cell,
        own: &[(&str, &Path)],
        writable: &[&Path],
    ) -> io::Result<Setting> {
        let mut variables = self.host.variables.clone();
        set(&mut variables, "SCORESTONE_WORLD", cell.world);
        set(&mut variables, "SCORESTONE_CELL", cell.name);
        set(&mut variables, "SCORESTONE_TASK", cell.environment);
        set(&mut variables, "SCORESTONE_REPETITION", cell.repetition.to_string());
        own.iter().for_each(|(name, path)| set(&mut variables, name, path));
        variables::pass(&mut variables, &command.env);
        let sandbox = &self.host.sandbox;
        let mut rulesets = Vec::from_iter(sandbox.write_ruleset(command, writable)?);
        rulesets.extend(self.read_rulesets.get(sandbox, command, &self.scratch.root)?);
        Ok(Setting { folder: cell.world.into(), variables, rulesets })
    }

    /// A supervisor that has failed is not used again.
    pub(crate) fn supervised<T>(
        &mut self,
        work: impl FnOnce(&mut Supervisor<'r>) -> io::Result<T>,
    ) -> io::Result<T> {
        let start = || Supervisor::start(self.host.redactor, self.host.max_output);
        let mut supervisor = self.supervisor.take().map_or_else(start, Ok)?;
        let done = work(&mut supervisor)?;
        self.supervisor = Some(supervisor);
        Ok(done)
    }
}

/// A hidden path that cannot be guessed.
fn verifier_folder(host: &Host) -> PathBuf {
    host.folder.join(format!("verifier-{}", scorestone::RunId::random()))
}
