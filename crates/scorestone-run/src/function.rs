//! Candidates and verifiers that are closures.

use std::path::Path;
use std::time::Instant;

use scorestone::Watcher;
use scorestone::record::{Message, Spend};

use crate::{Faulted, Task, Verdict};

pub(crate) type CandidateFunction = Box<dyn Fn(&Cell<'_>) -> Result<Reply, Faulted> + Send + Sync>;
pub(crate) type VerifierFunction = Box<dyn Fn(&Cell<'_>, &[u8]) -> Result<Verdict, Faulted> + Send + Sync>;

/// The cell that a closure works on.
#[non_exhaustive]
pub struct Cell<'a> {
    /// A name that no other cell has: the id of its Attempt.
    pub name: &'a str,
    /// Its world.
    pub world: &'a Path,
    /// The name of its environment.
    pub environment: &'a str,
    /// Its repetition, from 0.
    pub repetition: u32,
    /// The environment's prompt.
    pub prompt: &'a str,
    /// For the verifier alone: the environment's folder, if it is one.
    pub folder: Option<&'a Path>,
    /// For the verifier alone: the environment's row as JSON, if it is one.
    pub row: Option<&'a str>,
    pub(crate) deadline: Option<Instant>,
    pub(crate) watcher: &'a dyn Watcher,
}

impl<'a> Cell<'a> {
    /// The cell as a candidate knows it.
    pub(crate) fn new(
        name: &'a str,
        world: &'a Path,
        task: &'a Task,
        repetition: u32,
        watcher: &'a dyn Watcher,
    ) -> Self {
        let Task { name: environment, prompt, .. } = task;
        Self {
            name,
            world,
            environment,
            repetition,
            prompt,
            folder: None,
            row: None,
            deadline: None,
            watcher,
        }
    }

    /// Whether the time is over or the run was interrupted. A closure cannot be killed, so a long one asks.
    pub fn should_stop(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline) || self.watcher.interrupted()
    }
}

/// What a candidate's closure did, besides what it left in the world.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// Its output, which the verifier gets.
    pub output: Vec<u8>,
    /// What it used.
    pub spend: Spend,
    /// Its transcript. If this is empty, the prompt and the output stand for it.
    pub messages: Vec<Message>,
}

impl Reply {
    /// A reply that is only output.
    pub fn output(output: impl Into<Vec<u8>>) -> Self {
        Self { output: output.into(), ..Self::default() }
    }
}
