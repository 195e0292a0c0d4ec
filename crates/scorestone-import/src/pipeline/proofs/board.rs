//! What a proof looks at, and what it can find.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use scorestone::record::{Candidate, Environment, Grader, ImportRules, Logged, Provenance};
use scorestone::{AttemptId, Digest, Name, Offer};

use crate::base::{Label, Settled, shown};
use crate::pipeline::grouping::Group;
use crate::pipeline::intake::Arrival;
use crate::pipeline::search::Claimed;
use crate::{Ambiguity, Options, Warning};

/// An experiment as an import would leave it.
pub(super) struct Board<'a> {
    pub(super) name: &'a Name,
    pub(super) options: &'a Options,
    pub(super) sources: &'a [Claimed],
    pub(super) group: &'a Group,
    /// The entries that it has and keeps.
    pub(super) kept: Vec<&'a Offer>,
    /// Those that it has, and that the import offers again.
    pub(super) offered_again: Vec<&'a Offer>,
    /// One kept verdict of each benchmark.
    pub(super) samples: BTreeMap<Label, Sample>,
    /// The Assessments that carry over to it.
    pub(super) log: Vec<Logged>,
}

impl<'a> Board<'a> {
    /// The import's Attempts, without its planned cells.
    pub(super) fn new_attempts(&self) -> impl Iterator<Item = (&'a Offer, &'a Arrival)> + use<'a> {
        self.group.offers.iter().zip(&self.group.arrivals).filter(|(offer, _)| offer.scored().is_some())
    }

    pub(super) fn kept_attempts(&self) -> impl Iterator<Item = &'a Offer> {
        self.kept.iter().copied().filter(|offer| offer.scored().is_some())
    }

    /// The scorer of a benchmark's kept entries, if they name one.
    pub(super) fn kept_scorer(&self, label: &Label) -> Option<&str> {
        let Grader::Tool { scorer, .. } = &self.samples.get(label)?.grader else { return None };
        scorer.as_deref()
    }

    /// All Attempts, each with its source unless the experiment has it already.
    pub(super) fn attempts(&self) -> impl Iterator<Item = (&'a Offer, Option<usize>)> {
        let new = self.new_attempts().map(|(offer, arrival)| (offer, Some(arrival.source)));
        self.kept_attempts().map(|offer| (offer, None)).chain(new)
    }
}

/// How one of the results that an experiment keeps was graded.
pub(super) struct Sample {
    pub(super) grader: Grader,
    pub(super) rules: ImportRules,
}

/// What the proofs found.
pub(crate) struct Findings {
    /// For each source. If a proof changes it, all are read again.
    pub(crate) settled: Vec<Settled>,
    pub(crate) ambiguities: Vec<Ambiguity>,
    pub(crate) warnings: Vec<Warning>,
    /// For each experiment, the origins that are no results of their own, new or held.
    pub(crate) withdrawn: BTreeMap<Name, BTreeSet<Digest>>,
    /// For each experiment, the pairs whose held plan gives way to the import's.
    pub(crate) unplanned: BTreeMap<Name, Vec<(Candidate, Environment)>>,
    /// For each experiment, the entries of which the import tells more.
    pub(crate) restated: BTreeMap<Name, Vec<Restated>>,
}

/// A held Attempt as it should be.
pub(crate) struct Restated {
    pub(crate) attempt: AttemptId,
    pub(crate) held_origin: Digest,
    pub(crate) candidate: Candidate,
    pub(crate) provenance: Provenance,
    pub(crate) rules: Arc<ImportRules>,
}

impl Findings {
    pub(crate) fn new(settled: &[Settled]) -> Self {
        let (ambiguities, warnings, withdrawn, unplanned, restated) = Default::default();
        Self { settled: settled.into(), ambiguities, warnings, withdrawn, unplanned, restated }
    }
}

/// A benchmark, in a message.
pub(super) fn called(label: &Label) -> String {
    label.as_deref().map_or("the results without a benchmark".into(), |label| format!("{:?}", shown(label)))
}

/// The first few of `items`, in a message.
pub(super) fn some_of(items: impl IntoIterator<Item = String>) -> String {
    const MOST_NAMED: usize = 4;
    let items: Vec<String> = items.into_iter().collect();
    let named = items[..items.len().min(MOST_NAMED)].join(", ");
    if items.len() > MOST_NAMED { format!("{named} and {} more", items.len() - MOST_NAMED) } else { named }
}

/// Whether a task's name is digits alone, as a place in a dataset is.
pub(super) fn is_number(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_digit())
}
