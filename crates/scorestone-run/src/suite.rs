//! An experiment's definition: candidates, environments and a verifier.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use scorestone::record::{Candidate, Environment, MAX_NAME_BYTES};
use scorestone::secrets::Redactor;
use scorestone::{Digest, Limit, Name};

use crate::capture::Patterns;
use crate::error::refuse;
use crate::file::Sources;
use crate::function::{CandidateFunction, VerifierFunction};
use crate::shell::{CandidateCommand, Command};
use crate::{Cell, Faulted, Reply, Result, Verdict};

const MAX_CELLS: u128 = 10_000_000;

/// An experiment that can be run.
pub struct Suite {
    pub(crate) name: Name,
    pub(crate) contenders: Vec<Contender>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) verifier: Program<Command, VerifierFunction>,
    pub(crate) repetitions: u32,
    pub(crate) timeout: Duration,
    pub(crate) capture: Patterns,
    pub(crate) max_capture: u64,
    pub(crate) max_output: usize,
    pub(crate) keep_processes: bool,
    /// The experiment file's folder.
    pub(crate) project: PathBuf,
    /// What candidates may not read, free of links.
    pub(crate) hidden: BTreeSet<PathBuf>,
    /// What looked wrong, but not wrong enough to refuse.
    pub(crate) notes: Vec<String>,
}

/// A command or a closure, with the digest of its definition and the files that went into that.
pub(crate) struct Program<C, F> {
    pub(crate) action: Action<C, F>,
    pub(crate) digest: Digest,
    pub(crate) sources: Sources,
}

pub(crate) enum Action<C, F> {
    Command(C),
    Function(F),
}

impl<C, F> Program<C, F> {
    fn function(version: &str, function: F) -> Self {
        let digest = Digest::of(["function", version]);
        Self { action: Action::Function(function), digest, sources: Sources::default() }
    }

    pub(crate) fn command(&self) -> Option<&C> {
        if let Action::Command(command) = &self.action { Some(command) } else { None }
    }
}

/// A candidate, with the means to run it.
pub(crate) struct Contender {
    pub(crate) name: String,
    pub(crate) model: Option<String>,
    pub(crate) program: Program<CandidateCommand, CandidateFunction>,
}

/// An environment, without the verifier that all of a suite's have in common.
#[derive(Debug)]
pub struct Task {
    pub(crate) name: String,
    pub(crate) prompt: String,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) row: Option<String>,
    pub(crate) sources: Sources,
}

impl Task {
    /// A task that is a prompt alone.
    pub fn new(name: impl Into<String>, prompt: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            prompt: prompt.into(),
            folder: None,
            row: None,
            sources: Sources::default(),
        }
    }

    /// The same task with JSON, such as its answer, that only the verifier gets.
    #[must_use]
    pub fn with_row(self, json: impl Into<String>) -> Self {
        Self { row: Some(json.into()), ..self }
    }

    /// The tasks in a folder of folders, or in a `.jsonl` or `.csv` file with `id` and `prompt` columns.
    pub fn load_all(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        crate::file::tasks::load(path.as_ref(), None, None)
    }
}

impl Suite {
    /// An experiment whose verifier is a closure of the cell and the candidate's output. Cells are reused for
    /// as long as `version` stays the same, so change it with the closure.
    pub fn new(
        name: &str,
        version: &str,
        verifier: impl Fn(&Cell<'_>, &[u8]) -> Result<Verdict, Faulted> + Send + Sync + 'static,
    ) -> Result<Self> {
        Ok(Self::empty(name.parse()?, Program::function(version, Box::new(verifier))))
    }

    pub(crate) fn empty(name: Name, verifier: Program<Command, VerifierFunction>) -> Self {
        Self {
            name,
            contenders: Vec::new(),
            tasks: Vec::new(),
            verifier,
            repetitions: 1,
            timeout: Duration::from_secs(600),
            capture: Patterns::default(),
            max_capture: 1 << 30,
            max_output: 8 << 20,
            keep_processes: false,
            project: PathBuf::new(),
            hidden: BTreeSet::new(),
            notes: Vec::new(),
        }
    }

    /// Adds a candidate that is a closure. Change `version` with it. It runs in this process, unconfined.
    #[must_use]
    pub fn candidate(
        mut self,
        name: &str,
        version: &str,
        candidate: impl Fn(&Cell<'_>) -> Result<Reply, Faulted> + Send + Sync + 'static,
    ) -> Self {
        let program = Program::function(version, Box::new(candidate) as CandidateFunction);
        self.contenders.push(Contender { name: name.into(), model: None, program });
        self
    }

    /// Adds an environment.
    #[must_use]
    pub fn task(self, task: Task) -> Self {
        self.tasks([task])
    }

    /// Adds environments.
    #[must_use]
    pub fn tasks(mut self, tasks: impl IntoIterator<Item = Task>) -> Self {
        self.tasks.extend(tasks);
        self
    }

    /// Sets how often each pair runs; by default once.
    #[must_use]
    pub fn repetitions(self, repetitions: u32) -> Self {
        Self { repetitions, ..self }
    }

    /// Sets the time for the candidate, and again for the verifier; by default ten minutes.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets the globs of the files in a world that become Attachments.
    pub fn capture(self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        Ok(Self { capture: Patterns::new(globs)?, ..self })
    }

    /// The experiment's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = &Command> {
        let candidates = self.contenders.iter().filter_map(|contender| contender.program.command());
        candidates.map(|candidate| &candidate.command).chain(self.verifier.command())
    }

    pub(crate) fn redactor(&self) -> Redactor {
        let passed = self.commands().flat_map(|command| &command.env);
        Redactor::with_literals(passed.filter_map(|variable| variable.credential()).collect::<BTreeSet<_>>())
    }

    /// The candidates and environments as the ledger knows them. No digest depends on where the project lies.
    pub(crate) fn subjects(&self) -> Result<(Vec<Candidate>, Vec<Environment>)> {
        let redactor = self.redactor();
        let candidates = self.contenders.iter().map(|Contender { name, program, .. }| Candidate {
            name: redactor.text(name).into(),
            digest: Digest::of([b"candidate", name.as_bytes(), program.digest.as_ref()]),
        });
        let rules = format!("{} {}", self.timeout.as_nanos(), self.keep_processes);
        let environments = self.tasks.iter().map(|task| {
            let texts =
                ["environment", &task.name, &task.prompt, task.row.as_deref().unwrap_or_default(), &rules];
            let digests = [task.sources.digest(), self.verifier.digest];
            let parts = texts.iter().map(|text| text.as_bytes()).chain(digests.iter().map(AsRef::as_ref));
            Environment { digest: Some(Digest::of(parts)), ..Environment::named(&redactor.text(&task.name)) }
        });
        let (candidates, environments): (Vec<_>, Vec<_>) = (candidates.collect(), environments.collect());
        check_names("candidate", candidates.iter().map(|candidate| &*candidate.name))?;
        check_names("environment", environments.iter().map(|environment| &*environment.name))?;
        let cells = candidates.len() as u128 * environments.len() as u128 * u128::from(self.repetitions);
        let most = Limit::BookCandidates.ceiling();
        if self.repetitions == 0 || self.timeout.is_zero() {
            refuse!("`repetitions` and `timeout` must be more than 0");
        } else if cells > MAX_CELLS || candidates.len() as u64 > most {
            refuse!(
                "an experiment has at most {most} candidates and {MAX_CELLS} cells; this has {cells} cells"
            );
        }
        Ok((candidates, environments))
    }
}

fn check_names<'a>(kind: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = BTreeSet::new();
    for name in names {
        if !(1..=MAX_NAME_BYTES).contains(&name.len()) || name.contains('\0') {
            refuse!("each {kind}'s name must have 1 to {MAX_NAME_BYTES} bytes, and no NUL");
        } else if !seen.insert(name) {
            refuse!("two {kind}s are called `{name}`");
        }
    }
    if seen.is_empty() {
        refuse!("the experiment has no {kind}");
    }
    Ok(())
}
