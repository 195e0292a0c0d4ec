//! What the user has stated of one source, or an earlier reading of all sources has proved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use scorestone::Digest;
use scorestone::record::{Candidate, Environment};

use super::Run;
use crate::Field;

/// A benchmark's name, or the lack of one.
pub(crate) type Label = Option<Arc<str>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settled {
    /// The name of its row of the board.
    pub(crate) candidate: Option<String>,
    /// Whether its results name their own candidates, which that name then does not override.
    pub(crate) names_candidates: bool,
    /// The benchmark of all its results.
    pub(crate) benchmark: Label,
    /// Labels that are another benchmark's.
    pub(crate) labels: BTreeMap<Label, Label>,
    /// The scorer for each of its own labels.
    pub(crate) scorers: BTreeMap<Label, String>,
    /// For each benchmark, the tasks that go by another name there.
    pub(crate) tasks: BTreeMap<Label, BTreeMap<Arc<str>, Arc<str>>>,
    /// All named tasks of its benchmark, if it counts tasks that it does not name.
    pub(crate) named_tasks: BTreeSet<Arc<str>>,
    /// Benchmarks whose rewards leave 0 to 1, so that 1 is no pass.
    pub(crate) without_pass_mark: BTreeSet<Label>,
    /// The pass marks that a table takes over from its experiment.
    pub(crate) pass_marks: BTreeMap<Label, f64>,
    pub(crate) lower_is_better: BTreeSet<Label>,
    pub(crate) proved: Proved,
    /// The run of a table's rows. Without one they are appended, as a run that the file names.
    pub(crate) run: Option<Run>,
    /// For each of its regrades, by its id, what the other trials of its family tell.
    pub(crate) lineages: BTreeMap<Digest, Lineage>,
    /// Origins that different results claim.
    pub(crate) shared_origins: BTreeSet<Digest>,
    /// Origins of its results that another named candidate has too.
    pub(crate) copied_origins: BTreeSet<Digest>,
}

/// Where a regrade belongs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lineage {
    /// That of the trial that ran.
    pub(crate) origin: Digest,
    /// Its own id, and then those of that trial's other regrades.
    pub(crate) former_origins: Vec<Digest>,
    pub(crate) candidate: Candidate,
    /// What ranks it above those that it regrades.
    pub(crate) least_revision: i64,
}

/// What a table's rows have proved of all of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Proved {
    /// The headers of fields.
    pub(crate) columns: BTreeMap<Field, String>,
    /// The models whose input leaves cached tokens out.
    pub(crate) cache_is_apart: BTreeSet<String>,
    /// Whether environments are called `benchmark/name`, as on a board with several benchmarks.
    pub(crate) is_qualified: bool,
}

impl Proved {
    pub(crate) fn add(&mut self, more: &Self) {
        self.columns.extend(more.columns.clone());
        self.cache_is_apart.extend(more.cache_is_apart.clone());
        self.is_qualified |= more.is_qualified;
    }
}

pub(crate) fn origin_of_copy(origin: Digest, candidate: &str) -> Digest {
    Digest::of([b"copy", origin.as_ref(), candidate.as_bytes()])
}

impl Settled {
    pub(super) fn own_origin(&self, origin: Digest) -> Digest {
        let candidate = self.candidate.as_deref().filter(|_| self.copied_origins.contains(&origin));
        candidate.map_or(origin, |name| origin_of_copy(origin, name))
    }

    pub(crate) fn benchmark_of(&self, label: &Label) -> Label {
        self.benchmark.clone().or_else(|| self.labels.get(label).unwrap_or(label).clone())
    }

    pub(super) fn rename_candidate(&self, candidate: &mut Candidate) {
        if let Some(name) = self.candidate.as_deref().filter(|_| !self.names_candidates) {
            *candidate = Candidate::named(name);
        }
    }

    pub(super) fn rename(&self, candidate: &mut Candidate, environment: &mut Environment) {
        self.rename_candidate(candidate);
        environment.benchmark = self.benchmark_of(&environment.benchmark);
        if let Some(name) =
            self.tasks.get(&environment.benchmark).and_then(|tasks| tasks.get(&environment.name))
        {
            environment.name = name.clone();
        }
    }
}
