//! An experiment's definition: candidates, environments and a verifier.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use scorestone::record::Scale;
use scorestone::secrets::Redactor;
use scorestone::{Digest, Name};

use crate::agents::{Agent, Version};
pub(crate) use crate::command::Command;
use crate::function::{CandidateFunction, VerifierFunction};
use crate::patterns::Patterns;
use crate::sources::Sources;
use crate::{Cell, Faulted, Reply, Result, Task, Verdict};

/// An experiment that can be run.
pub struct Suite {
    pub(crate) name: Name,
    pub(crate) candidates: Vec<CandidateSpec>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) verifier: Program<Command, VerifierFunction>,
    pub(crate) scale: Scale,
    pub(crate) repetitions: u32,
    pub(crate) timeout: Duration,
    /// The candidate's files that are graded in a fresh workspace. Without it, its own world is graded.
    pub(crate) submit: Option<Patterns>,
    pub(crate) reference: Option<CandidateCommand>,
    pub(crate) git_history: bool,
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
pub(crate) struct CandidateSpec {
    pub(crate) name: String,
    pub(crate) model: Option<String>,
    pub(crate) program: Program<CandidateCommand, CandidateFunction>,
}

/// The digest of all that decides what a command does.
pub(crate) fn definition(command: &Command, sources: &Sources, settings: &[Option<&str>]) -> Digest {
    let mut env: Vec<String> = command.env.iter().map(|variable| variable.definition()).collect();
    env.sort();
    let own = ["command", &command.text, if command.confine { "confined" } else { "unconfined" }];
    let settings = settings.iter().map(|setting| setting.unwrap_or_default());
    Digest::of([Digest::of(own), Digest::of(env), Digest::of(settings), sources.digest()])
}

#[derive(Default)]
pub(crate) struct CandidateCommand {
    pub(crate) command: Command,
    pub(crate) cleanup: Option<String>,
    /// What is copied into its HOME, and to which path in there.
    pub(crate) home: Vec<(PathBuf, PathBuf)>,
    pub(crate) usage: Option<Agent>,
    pub(crate) model: Option<String>,
    pub(crate) version: Option<Version>,
    /// Whether the command has more to do after its agent.
    pub(crate) goes_on: bool,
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
            candidates: Vec::new(),
            tasks: Vec::new(),
            verifier,
            scale: Scale::default(),
            repetitions: 1,
            timeout: Duration::from_secs(600),
            submit: None,
            reference: None,
            git_history: false,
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
        self.candidates.push(CandidateSpec { name: name.into(), model: None, program });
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

    /// Sets what the verifier's rewards mean. Cells are reused for as long as it stays the same.
    #[must_use]
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// Sets the time for the candidate, and again for the verifier; by default ten minutes.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets the globs of the files in a world that become Attachments.
    pub fn capture(self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        Ok(Self { capture: Patterns::new("capture", globs)?, ..self })
    }

    /// Has the verifier grade a fresh workspace with only those of the candidate's files that match.
    pub fn submit(self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        Ok(Self { submit: Some(Patterns::new("submit", globs)?), ..self })
    }

    /// Sets whether a workspace's git repositories keep their history; by default only their last commit.
    #[must_use]
    pub fn git_history(self, git_history: bool) -> Self {
        Self { git_history, ..self }
    }

    /// What `submit`, `junit` and a cut history add to a `task`'s definition; nothing where none applies.
    pub(crate) fn safeguards(&self, task: &Task) -> String {
        let mut text = String::new();
        if let Some(patterns) = &self.submit {
            text += &format!(" submit {}", Digest::of(&patterns.texts).0);
        }
        if let Some(tests) = &task.expected_tests {
            text += &format!(" junit {}", Digest::of(tests.iter()).0);
        }
        if !self.git_history && task.workspace.as_ref().is_some_and(|workspace| workspace.has_history()) {
            text += " last commit";
        }
        text
    }

    /// The experiment's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = &Command> {
        let candidates = self.candidates.iter().filter_map(|candidate| candidate.program.command());
        candidates.map(|candidate| &candidate.command).chain(self.verifier.command())
    }

    pub(crate) fn redactor(&self) -> Redactor {
        let passed = self.commands().flat_map(|command| &command.env);
        Redactor::with_literals(passed.filter_map(|variable| variable.credential()).collect::<BTreeSet<_>>())
    }
}
