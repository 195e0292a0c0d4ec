//! What a judge is, and how it is to be run.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use scorestone::prices::Prices;
use scorestone::record::MAX_NAME_BYTES;
use scorestone::secrets::Redactor;
use scorestone::{AttemptId, Digest, Filter};

use super::{JudgeEvent, world};
use crate::error::refuse;
use crate::file::LoadedJudge;
use crate::suite::{Action, definition};
use crate::{JudgeCommand, Result};

pub(super) type JudgeFunction = Box<dyn Fn(&Case<'_>) -> Result<String, String> + Send + Sync>;

/// A program that gives stored Attempts a named score.
///
/// ```
/// use scorestone::record::{Candidate, Environment, Facts, Message, Outcome};
/// use scorestone::{Draft, Ledger, OnConflict};
/// use scorestone_run::{Judge, JudgeOptions};
///
/// let room = Ledger::in_memory()?.room("default")?;
/// let facts = Facts::new(Candidate::named("agent"), Environment::named("task"), Outcome::passed(true));
/// let mut draft = Draft::new(facts);
/// draft.messages.push(Message::new("assistant", "Thank you."));
/// room.experiment("demo")?.record([draft])?;
/// room.experiment("demo")?.publish(OnConflict::Refuse)?;
///
/// let judge = Judge::function("polite", "v1", |case| {
///     let text = std::fs::read_to_string(case.world.join("transcript.txt")).map_err(|it| it.to_string())?;
///     Ok(text.contains("Thank").to_string())
/// })?;
/// assert_eq!(judge.run(&room, "demo", &JudgeOptions::default())?.progress.scored, 1);
/// # Ok::<(), scorestone_run::Error>(())
/// ```
pub struct Judge {
    pub(super) score: Arc<str>,
    pub(super) action: Action<LoadedJudge, JudgeFunction>,
    pub(super) digest: Digest,
    pub(super) is_blind: bool,
}

/// The Attempt that a closure judges.
#[non_exhaustive]
pub struct Case<'a> {
    /// Its id.
    pub attempt: AttemptId,
    /// The folder that has it, as a command would find it.
    pub world: &'a Path,
    /// Where to write what the judgment cost, as to `$SCORESTONE_USAGE`.
    pub usage: &'a Path,
}

impl Judge {
    /// A judge that is a command. Its files are read now, and one that could not be started is refused.
    pub fn command(score: &str, command: JudgeCommand) -> Result<Self> {
        let loaded = command.load(&world::ENTRIES)?;
        let digest = definition(&loaded.command, &loaded.sources, &[]);
        Self::new(score, Action::Command(loaded), digest)
    }

    /// A judge that is a closure, which returns what a command would print, or why it failed. It runs in this
    /// process, unconfined. Scores are reused for as long as `version` stays the same.
    pub fn function(
        score: &str,
        version: &str,
        function: impl Fn(&Case<'_>) -> Result<String, String> + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::new(score, Action::Function(Box::new(function)), Digest::of(["function", version]))
    }

    fn new(score: &str, action: Action<LoadedJudge, JudgeFunction>, digest: Digest) -> Result<Self> {
        let score = score.trim();
        if score.is_empty() || score.len() > MAX_NAME_BYTES || Redactor::default().text(score) != score {
            refuse!("a score's name has 1 to {MAX_NAME_BYTES} bytes, and no secret");
        }
        Ok(Self { score: score.into(), action, digest, is_blind: false })
    }

    /// Sets whether the candidate's name, the certified grade and the Attachments that tell either are kept
    /// from it. That makes it another judge.
    #[must_use]
    pub fn blind(self, is_blind: bool) -> Self {
        Self { is_blind, ..self }
    }

    /// The digest of its definition, which each of its scores carries.
    pub fn digest(&self) -> Digest {
        if self.is_blind { Digest::of([self.digest.as_ref(), b"blind".as_slice()]) } else { self.digest }
    }

    pub(super) fn loaded(&self) -> Option<&LoadedJudge> {
        if let Action::Command(loaded) = &self.action { Some(loaded) } else { None }
    }

    /// The files of its definition, from its project where they are in it.
    pub(super) fn files(&self) -> Vec<String> {
        let Some(LoadedJudge { sources, project, .. }) = self.loaded() else { return Vec::new() };
        let paths: BTreeSet<&Path> = sources.paths().collect();
        paths
            .into_iter()
            .map(|path| path.strip_prefix(project).unwrap_or(path).display().to_string())
            .collect()
    }

    pub(super) fn redactor(&self) -> Redactor {
        let passed = self.loaded().into_iter().flat_map(|loaded| &loaded.command.env);
        Redactor::with_literals(passed.filter_map(|variable| variable.credential()))
    }
}

/// How to run a [`Judge`].
pub struct JudgeOptions<'a> {
    /// Which Attempts of the reviewed board to score.
    pub filter: Filter,
    /// Whether to score faults of every kind, and not only `unscored` and `verifier`.
    pub all_faults: bool,
    /// Whether to score again what this judge has scored.
    pub redo: bool,
    /// How many run at once. By default one for each core, at most 4; or 1 for a closure.
    pub jobs: Option<NonZeroUsize>,
    /// No judgment starts once this score's judges have cost this many dollars, in all their runs.
    pub budget: Option<f64>,
    /// Prices for usage that states no cost.
    pub prices: Option<Prices>,
    /// Where worlds are made; by default in the temporary folder.
    pub worlds: Option<PathBuf>,
    /// Whether the board and its Attempts are read without the ceilings.
    pub unbounded: bool,
    /// Is told what happens, from any thread.
    pub observer: &'a (dyn Fn(JudgeEvent<'_>) + Sync),
}

impl Default for JudgeOptions<'_> {
    fn default() -> Self {
        Self {
            filter: Filter::default(),
            all_faults: false,
            redo: false,
            jobs: None,
            budget: None,
            prices: None,
            worlds: None,
            unbounded: false,
            observer: &|_| {},
        }
    }
}
