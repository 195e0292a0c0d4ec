//! What reading gives: Attempts, planned cells and things to tell the user.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use scorestone::record::Candidate;
use scorestone::{Offer, Sealed};

use super::{Basis, Label, Proved, ScorerChoice, TableRows, Unreadable};
use crate::{Ambiguity, Location};

/// Where in its source a result is, for messages.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// The source as a whole.
    Whole,
    /// A line of the source, from 1.
    Line(u64),
    /// A part with a name, such as an archive's member or "sample 3, epoch 1".
    Part(Box<str>),
    /// Another file or folder, and perhaps a line of it.
    File(Arc<PathBuf>, Option<u64>),
}

impl Place {
    pub(crate) fn within(&self, source: &Path) -> Location {
        let (path, line, part) = match self {
            Self::Whole => (source, None, None),
            Self::Line(line) => (source, Some(*line), None),
            Self::Part(part) => (source, None, Some(part.to_string())),
            Self::File(path, line) => (path.as_path(), *line, None),
        };
        Location { path: path.display().to_string(), line, part }
    }
}

/// A figure that a source states about itself.
#[derive(Clone, Debug)]
pub(crate) struct Stated {
    /// Whose figure it is.
    pub(crate) candidate: Candidate,
    /// The benchmark whose Attempts it covers; `None` for all that the source has of the candidate.
    pub(crate) benchmark: Option<Arc<str>>,
    /// The source's word for it, such as "accuracy".
    pub(crate) metric: String,
    /// The figure, on the scale of the rewards: not in percent.
    pub(crate) value: f64,
    /// Whether it is a share of passes, and not a mean of rewards.
    pub(crate) of_passes: bool,
    /// Why it may differ from ours, besides faults counted as 0, missing cells and a flat mean of Attempts,
    /// which the import recognises by itself.
    pub(crate) reason: Option<String>,
}

/// What was found in some part of a source.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) attempts: Vec<(Place, Arc<Basis>, Sealed)>,
    pub(crate) planned: Vec<Offer>,
    pub(crate) unreadable: Vec<(Place, Unreadable)>,
    pub(crate) warnings: Vec<(Place, String)>,
    pub(crate) left_behind: BTreeSet<&'static str>,
    pub(crate) told: Told,
}

/// What a source tells besides its results, which counts only once all of it is read.
#[derive(Default)]
pub(crate) struct Told {
    /// The scorers that gave rewards, with their benchmarks.
    pub(crate) scorers: BTreeSet<(Label, String)>,
    pub(crate) scorer_choices: Vec<ScorerChoice>,
    pub(crate) ambiguities: Vec<Ambiguity>,
    pub(crate) stated: Vec<Stated>,
    pub(crate) experiment: Option<String>,
    pub(crate) proved: Proved,
    pub(crate) table: Option<TableRows>,
    pub(crate) discards: bool,
}

impl Told {
    /// Adds what a later part of the source tells.
    pub(crate) fn add(&mut self, later: Self) {
        self.scorers.extend(later.scorers);
        self.scorer_choices.extend(later.scorer_choices);
        self.ambiguities.extend(later.ambiguities);
        self.stated.extend(later.stated);
        self.experiment = later.experiment.or(self.experiment.take());
        self.proved.add(&later.proved);
        self.table = later.table.or(self.table.take());
        self.discards |= later.discards;
    }
}
