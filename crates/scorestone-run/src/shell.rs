//! Candidates and verifiers that are shell commands.

use std::fs;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use scorestone::record::{Fault, Spend};

use crate::capture::Untrusted;
use crate::process::variables::{Passed, Variables, set};
use crate::process::{Ending, Job, Supervisor};
use crate::runner::Runner;
use crate::scratch::Scratch;
use crate::trace::Trace;
use crate::usage::{self, Agent};
use crate::verdict::malformed;
use crate::{Cell, Faulted, Verdict, worlds};

/// `EX_TEMPFAIL`: the command asks to be tried again.
const TRY_AGAIN: Ending = Ending::Exit(75);

/// The most bytes in a verdict or a usage file.
const MAX_JSON_BYTES: u64 = 16 << 20;

/// How long a list of readable files is used before files that are newer join it.
const READING_LIFE: Duration = Duration::from_millis(500);

/// The least time that a cleanup gets.
const CLEANUP_TIME: Duration = Duration::from_secs(60);

pub(crate) struct Command {
    pub(crate) text: String,
    pub(crate) env: Vec<Passed>,
    pub(crate) confine: bool,
    pub(crate) writable: Vec<PathBuf>,
}

pub(crate) struct CandidateCommand {
    pub(crate) command: Command,
    pub(crate) cleanup: Option<String>,
    /// What is copied into its HOME, and to which path in there.
    pub(crate) home: Vec<(PathBuf, PathBuf)>,
    pub(crate) usage: Option<Agent>,
}

/// What a candidate ran with, which its cleanup gets too.
pub(crate) struct Setting {
    variables: Variables,
    rulesets: Vec<OwnedFd>,
}

/// Runs one worker's commands.
pub(crate) struct Shell<'r> {
    runner: &'r Runner<'r>,
    /// The worker's folder: all that its candidates can read of the run's.
    folder: PathBuf,
    supervisor: Option<Supervisor<'r>>,
    reading: Option<(Instant, OwnedFd)>,
    pub(crate) scratch: Scratch,
    /// The verifier's folder, if it is to serve many cells.
    verifier_folder: Option<PathBuf>,
}

impl<'r> Shell<'r> {
    pub(crate) fn new(runner: &'r Runner<'r>, folder: PathBuf) -> Self {
        // An unconfined candidate could reach into a folder that exists before its verifier starts.
        let is_safe =
            runner.suite.contenders.iter().all(|contender| runner.sandbox.confines(runner.suite, contender));
        let verifier_folder = is_safe.then(|| verifier_folder(runner));
        Self { runner, folder, supervisor: None, reading: None, scratch: Scratch::default(), verifier_folder }
    }

    /// Makes a candidate's private folders.
    pub(crate) fn prepare(&mut self, candidate: &CandidateCommand, cell: &Cell) -> io::Result<Setting> {
        let (home, temporary, sandbox) =
            (self.folder.join("home"), self.folder.join("tmp"), &self.runner.sandbox);
        self.scratch.provide(&home, &[], candidate.home.is_empty())?;
        self.scratch.provide(&temporary, &[], true)?;
        for (source, name) in &candidate.home {
            let target = home.join(name);
            fs::create_dir_all(target.parent().unwrap_or(&home))?;
            worlds::copy(source, &target)?;
        }
        let own =
            [("HOME", &*home), ("TMPDIR", &temporary), ("SCORESTONE_USAGE", &temporary.join("usage.json"))];
        let variables = self.variables(&candidate.command, cell, &own);
        let mut rulesets =
            Vec::from_iter(sandbox.writing(&candidate.command, &[cell.world, &home, &temporary])?);
        if sandbox.applies_to(&candidate.command) {
            let reading = match self.reading.take().filter(|(made, _)| made.elapsed() < READING_LIFE) {
                Some(reading) => reading,
                None => (Instant::now(), sandbox.reading(&self.folder)?),
            };
            rulesets.push(self.reading.insert(reading).1.try_clone()?);
        }
        Ok(Setting { variables, rulesets })
    }

    /// Runs a candidate, and returns its output for the verifier.
    pub(crate) fn candidate(
        &mut self,
        candidate: &CandidateCommand,
        setting: &Setting,
        cell: &Cell,
        trace: &mut Trace,
    ) -> Result<Vec<u8>, Faulted> {
        let (rulesets, temporary) = (borrowed(&setting.rulesets), self.folder.join("tmp"));
        let job = self.job(&candidate.command.text, cell, &setting.variables, &rulesets);
        let private = Untrusted::open(&temporary)?;
        if let Some(cleanup) = &candidate.cleanup {
            self.supervised(|supervisor| supervisor.bequeath(cleanup_job(job, cleanup)))?;
        }
        let job =
            Job { input: cell.prompt.as_bytes(), leave_processes: self.runner.suite.keep_processes, ..job };
        let finished = self.supervised(|supervisor| supervisor.run(job, &|| cell.watcher.interrupted()))?;
        trace.record("candidate", &finished);

        let (stdout, stderr) = (&finished.stdout.clean, &finished.stderr.clean);
        let stated = candidate.usage.map(|agent| agent.read(stdout, stderr)).unwrap_or_default();
        let written =
            private.read(&temporary.join("usage.json"), MAX_JSON_BYTES).map_err(|error| error.to_string());
        trace.spend = match written.and_then(|json| json.map(|json| usage::own::read(&json)).transpose()) {
            Ok(spend) => spend.unwrap_or(stated.spend),
            Err(why) => {
                self.runner.note("a candidate's $SCORESTONE_USAGE is malformed; see its scorestone/notes");
                trace.notes.push(format!("$SCORESTONE_USAGE is malformed, so the spend is unknown: {why}"));
                Spend::default()
            }
        };
        trace.converse(cell.prompt, stated.answer.as_ref().map_or(stdout, String::as_bytes));
        match (finished.ending, stated.fault) {
            (Ending::Interrupted, _) => Err(cancelled()),
            (_, Some((fault, message))) => Err(Faulted::new(fault, message)),
            (TRY_AGAIN, _) => Err(Faulted::new(Fault::Temporary, "the candidate exited with 75")),
            (Ending::Exit(code @ 125..=127), _) => {
                Err(Faulted::new(Fault::Setup, format!("the candidate could not be started (exit {code})")))
            }
            _ => Ok(finished.stdout.raw),
        }
    }

    /// Kills what a candidate has left running, and runs its cleanup, even if the run is interrupted.
    pub(crate) fn clean_up(
        &mut self,
        candidate: &CandidateCommand,
        setting: &Setting,
        cell: &Cell,
        trace: &mut Trace,
    ) -> io::Result<()> {
        self.supervised(Supervisor::sweep)?;
        let Some(cleanup) = &candidate.cleanup else { return Ok(()) };
        let rulesets = borrowed(&setting.rulesets);
        let job = cleanup_job(self.job("", cell, &setting.variables, &rulesets), cleanup);
        let finished = self.supervised(|supervisor| supervisor.run(job, &|| false))?;
        self.supervised(|supervisor| supervisor.revoke())?;
        trace.record("cleanup", &finished);
        if finished.ending != Ending::Exit(0) {
            self.runner.note("a `cleanup` command failed; see its Attempt's scorestone/cleanup.stderr");
        }
        Ok(())
    }

    /// Runs the verifier, with a folder that no candidate can have touched.
    pub(crate) fn verifier(
        &mut self,
        verifier: &Command,
        cell: &Cell,
        output: &[u8],
        trace: &mut Trace,
    ) -> Result<Verdict, Faulted> {
        let folder = self.verifier_folder.clone().unwrap_or_else(|| verifier_folder(self.runner));
        let [stdout, row, verdict] =
            ["output", "environment.json", "verdict.json"].map(|name| folder.join(name));
        let files = [(&*stdout, output), (&row, cell.row.unwrap_or("null").as_bytes())];
        self.scratch.provide(&folder, &files, self.verifier_folder.is_some())?;
        let private = Untrusted::open(&folder)?;
        let own = [
            ("TMPDIR", &*folder),
            ("SCORESTONE_ENVIRONMENT", cell.folder.unwrap_or(&row)),
            ("SCORESTONE_OUTPUT", &stdout),
            ("SCORESTONE_VERDICT", &verdict),
        ];
        let variables = self.variables(verifier, cell, &own);
        let rulesets = Vec::from_iter(self.runner.sandbox.writing(verifier, &[cell.world, &folder])?);
        let rulesets = borrowed(&rulesets);
        let job = self.job(&verifier.text, cell, &variables, &rulesets);
        let finished = self.supervised(|supervisor| supervisor.run(job, &|| cell.watcher.interrupted()))?;
        trace.record("verifier", &finished);
        match finished.ending {
            Ending::Interrupted => Err(cancelled()),
            TRY_AGAIN => Err(Faulted::new(Fault::Temporary, "the verifier exited with 75")),
            Ending::Timeout => Ok(Verdict::passed(false)),
            ending => {
                let json = private.read(&verdict, MAX_JSON_BYTES).map_err(malformed)?;
                let written = json.as_deref().map(Verdict::parse).transpose();
                trace.attach("verdict.json", json.unwrap_or_default());
                let written = written?.unwrap_or_default();
                Ok(if ending == Ending::Exit(0) { written } else { written.failed() })
            }
        }
    }

    fn variables(&self, command: &Command, cell: &Cell, own: &[(&str, &Path)]) -> Variables {
        let mut variables = self.runner.variables.clone();
        set(&mut variables, "SCORESTONE_PROJECT", &self.runner.suite.project);
        set(&mut variables, "SCORESTONE_WORLD", cell.world);
        set(&mut variables, "SCORESTONE_CELL", cell.name);
        set(&mut variables, "SCORESTONE_TASK", cell.environment);
        set(&mut variables, "SCORESTONE_REPETITION", cell.repetition.to_string());
        own.iter().for_each(|(name, path)| set(&mut variables, name, path));
        command.pass(&mut variables);
        variables
    }

    fn job<'a>(
        &self,
        command: &'a str,
        cell: &Cell<'a>,
        variables: &'a Variables,
        rulesets: &'a [BorrowedFd<'a>],
    ) -> Job<'a> {
        let (timeout, max_output) = (self.runner.suite.timeout, self.runner.suite.max_output);
        Job {
            command,
            folder: cell.world,
            variables,
            input: &[],
            rulesets,
            timeout,
            max_output,
            leave_processes: false,
        }
    }

    /// A supervisor that has failed is not used again.
    fn supervised<T>(&mut self, work: impl FnOnce(&mut Supervisor<'r>) -> io::Result<T>) -> io::Result<T> {
        let mut supervisor =
            self.supervisor.take().map_or_else(|| Supervisor::start(&self.runner.redactor), Ok)?;
        let done = work(&mut supervisor)?;
        self.supervisor = Some(supervisor);
        Ok(done)
    }
}

impl Command {
    /// Adds what `env` names.
    pub(crate) fn pass(&self, variables: &mut Variables) {
        for Passed { name, value, .. } in &self.env {
            value.iter().for_each(|value| set(variables, name, value));
        }
    }
}

/// A hidden path that cannot be guessed.
fn verifier_folder(runner: &Runner) -> PathBuf {
    runner.worlds.folder.join(format!("verifier-{}", scorestone::RunId::random()))
}

fn cleanup_job<'a>(job: Job<'a>, command: &'a str) -> Job<'a> {
    Job { command, timeout: job.timeout.max(CLEANUP_TIME), ..job }
}

fn borrowed(rulesets: &[OwnedFd]) -> Vec<BorrowedFd<'_>> {
    rulesets.iter().map(AsFd::as_fd).collect()
}

pub(crate) fn cancelled() -> Faulted {
    Faulted::new(Fault::Cancelled, "the run was interrupted")
}
