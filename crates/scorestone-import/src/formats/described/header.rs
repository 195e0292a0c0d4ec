//! What a run says of itself, and so of all its results.

use std::path::Path;

use scorestone::Digest;
use scorestone::record::{Candidate, Environment, Position, Slot};

use crate::base::{
    Execution, Json, Label, Out, Profile, ScorerChoice, Setup, Stated, Unreadable, file_name, leading_bits,
    no_such_scorer, read_file,
};

/// Who ran.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(super) profile: Profile,
    /// The model that its tokens are counted under.
    pub(super) model: Option<String>,
    /// Whether nothing shows that an equal one is the same agent.
    pub(super) lacks_model: bool,
}

impl Subject {
    /// An agent or a model called `name`, with its settings.
    pub(crate) fn new(tool: &str, name: &str, model: Option<String>, setup: &Setup) -> Self {
        Self { profile: setup.profile(tool, name), lacks_model: model.is_none(), model }
    }

    /// One that its source does not describe, under the name of its file or folder.
    pub(crate) fn unknown(tool: &str, name: &str) -> Self {
        Self::new(tool, name, None, &Setup::default())
    }

    /// The same set-up, as a part of a submission to a leaderboard.
    pub(crate) fn submitted_as(mut self, name: &str) -> Self {
        self.profile.candidate = Candidate::named(name);
        Self { lacks_model: false, ..self }
    }

    /// The same set-up, counted for the candidate that `other` is.
    pub(crate) fn counted_as(mut self, other: &Self) -> Self {
        self.profile.candidate = other.candidate().clone();
        Self { lacks_model: other.lacks_model, ..self }
    }

    pub(crate) fn candidate(&self) -> &Candidate {
        &self.profile.candidate
    }
}

/// The figure that a run publishes of its own scorer.
#[derive(Clone, Copy)]
pub(crate) struct Figure {
    pub(crate) metric: &'static str,
    /// Not in percent.
    pub(crate) value: f64,
}

#[derive(Clone)]
pub(crate) struct Header {
    pub(crate) tool: &'static str,
    pub(crate) version: Option<String>,
    /// Tells the run from any other, and stays the same while it grows and when it is copied.
    pub(crate) key: Digest,
    /// In microseconds since 1970. It orders separate runs.
    pub(crate) started: Option<i64>,
    pub(crate) subject: Subject,
    /// Whether the tool made the folder that the source is in for this run alone.
    pub(crate) has_own_folder: bool,
    pub(crate) benchmark: Label,
    /// What the tool calls its reward.
    pub(crate) scorer: &'static str,
    /// The other scores, which `--scorer` can choose.
    pub(crate) scorers: Vec<String>,
    pub(crate) figure: Option<Figure>,
}

impl Header {
    pub(crate) fn new(tool: &'static str, scorer: &'static str, key: Digest, subject: Subject) -> Self {
        Self {
            tool,
            version: None,
            key,
            started: None,
            subject,
            has_own_folder: false,
            benchmark: None,
            scorer,
            scorers: Vec::new(),
            figure: None,
        }
    }

    /// The score that the user chose in place of the tool's own reward.
    pub(crate) fn other_scorer<'a>(&self, out: &Out<'a>) -> Option<&'a str> {
        out.scorer(self.benchmark.as_deref()).filter(|chosen| *chosen != self.scorer)
    }

    /// Tells the import of the run's scorer and of its figure.
    pub(crate) fn announce(&self, out: &mut Out<'_>) -> Result<(), Unreadable> {
        let available: Vec<String> =
            [self.scorer.to_owned()].into_iter().chain(self.scorers.clone()).collect();
        let other = self.other_scorer(out);
        if let Some(absent) = other.filter(|other| !available.iter().any(|name| name == other)) {
            return Err(no_such_scorer(absent, available));
        }
        let chosen = other.unwrap_or(self.scorer).into();
        out.chose_scorer(ScorerChoice {
            benchmark: self.benchmark.clone(),
            chosen,
            is_declared: true,
            available,
        });
        if let Some(Figure { metric, value }) =
            self.figure.filter(|it| other.is_none() && it.value.is_finite())
        {
            out.stated(Stated {
                candidate: self.subject.candidate().clone(),
                benchmark: self.benchmark.clone(),
                metric: metric.into(),
                value,
                of_passes: false,
                reason: None,
            });
        }
        Ok(())
    }

    /// The run's try at a task, counted from 0.
    pub(crate) fn execution(&self, task: &str, definition: Option<Digest>, repetition: u64) -> Execution {
        let origin =
            Digest::of([self.tool.as_bytes(), self.key.as_ref(), task.as_bytes(), &repetition.to_le_bytes()]);
        let series = self.started.unwrap_or_else(|| leading_bits(self.key, 32));
        Execution {
            candidate: self.subject.candidate().clone(),
            environment: Environment {
                benchmark: self.benchmark.clone(),
                name: task.into(),
                digest: definition,
            },
            slot: Slot { origin, position: Position { series, ordinal: repetition.cast_signed() } },
        }
    }
}

/// A well-formed JSON object that belongs to a run, or an empty one if there is no such file.
pub(crate) fn read_beside(path: &Path) -> Result<Vec<u8>, Unreadable> {
    if !path.is_file() {
        return Ok(b"{}".into());
    }
    let read = read_file(path).and_then(|json| match Json::parse(&json)?.is_object() {
        true => Ok(json),
        false => Err("it is not a JSON object".into()),
    });
    read.map_err(|cause| format!("{}: {}", file_name(path), cause.0).into())
}

/// Whether a folder is called `YYYYMMDD_NAME`, as the leaderboards call each submission's.
pub(crate) fn is_submission(folder: &str) -> bool {
    folder.split_once('_').is_some_and(|(date, name)| {
        date.len() == 8
            && date.bytes().all(|byte| byte.is_ascii_digit())
            && name.starts_with(char::is_alphabetic)
    })
}
