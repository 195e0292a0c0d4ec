//! What a source proves of a result, beyond the result itself.

use std::sync::{Arc, LazyLock};

use scorestone::Digest;
use scorestone::record::ImportRules;
use scorestone::secrets::Redactor;

use super::Json;

/// Raise it with any change that gives the same input another Attempt: a secret's pattern, a fault's signs, a
/// parser, a name. A newer reading then replaces the older one, where it would have contradicted it.
const VERSION: u32 = 2;

/// Which rewards are the better ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Better {
    Higher,
    Lower,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Basis {
    /// Whether the source itself says that it passed or failed.
    pub(crate) has_verdict: bool,
    pub(crate) better: Better,
    /// Whether the source says that no reward passes or fails.
    pub(crate) lacks_pass_mark: bool,
    /// What the source calls the reward, if that is not the grader's scorer.
    pub(crate) metric: Option<Arc<str>>,
    /// Whether its set-up names no model, so that an equal one may be another agent's.
    pub(crate) lacks_model: bool,
    /// Whether the tool drew the name of the source's folder, which then says nothing about whose job it is.
    pub(crate) has_drawn_folder: bool,
    /// How many of the last bits of its revision only break ties.
    pub(crate) tie_break_bits: u32,
    /// The other origins that earlier rules or other flags gave it.
    pub(crate) former_origins: Vec<Digest>,
    /// Whether the first rules took another verdict or spend from it.
    pub(crate) has_new_figures: bool,
    /// Whether its answer came from the tool's own cache.
    pub(crate) is_replay: bool,
    /// Whether its source names other tries of its task that left no result, and so states its plan anew.
    pub(crate) had_other_tries: bool,
    /// The job that it was read with, if that has an id and all of it was read.
    pub(crate) job: Option<Digest>,
    /// Whether resuming that job may delete it and run it again.
    pub(crate) may_be_run_again: bool,
    /// Whether its source merges the logs of shards.
    pub(crate) merges_shards: bool,
    /// What all reports of its execution agree on, and another with the same id would not.
    pub(crate) fingerprint: Option<Digest>,
    /// Set by a tool that can grade a result again.
    pub(crate) descent: Option<Descent>,
}

/// How a trial is known, and how it names the one that it regrades.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Descent {
    pub(crate) id: Digest,
    pub(crate) name: Digest,
    pub(crate) parent: Option<Digest>,
    pub(crate) parent_name: Option<Digest>,
}

/// A former origin of every replay and the origin of nothing, by which a later import knows the stored ones.
static REPLAY: LazyLock<Digest> = LazyLock::new(|| Digest::of(["a replay from a cache"]));

pub(crate) fn is_replay(rules: &ImportRules) -> bool {
    rules.former_origins.contains(&REPLAY)
}

/// The same for a trial that resuming its job may delete. The job's id follows it.
static RESUMABLE: LazyLock<Digest> = LazyLock::new(|| Digest::of(["a trial that may run again"]));

/// The job that may run this trial again.
pub(crate) fn resumable_job(rules: &ImportRules) -> Option<Digest> {
    match rules.former_origins[..] {
        [mark, job] if mark == *RESUMABLE => Some(job),
        _ => None,
    }
}

/// The origin of one of several results that claim `shared`.
pub(crate) fn origin_apart(shared: Digest, fingerprint: Digest) -> Digest {
    Digest::of([shared, fingerprint])
}

/// A text of a source as it goes into an origin: cleaned by the first rules, so that finding more secrets does not
/// make it another execution.
pub(crate) fn for_origin(text: Json<'_>) -> String {
    let json = text.canonical();
    let clean = Redactor::of_first_rules().configuration(json.as_bytes());
    Json::parse(&clean).map(|clean| clean.text().into_owned()).unwrap_or_default()
}

impl Basis {
    pub(super) fn rules(&self) -> ImportRules {
        let mut former_origins = self.former_origins.clone();
        if self.is_replay {
            former_origins.push(*REPLAY);
        }
        if let Some(job) = self.job.filter(|_| self.may_be_run_again && former_origins.is_empty()) {
            former_origins = vec![*RESUMABLE, job];
        }
        ImportRules {
            version: VERSION,
            figures_since: if self.has_new_figures { 2 } else { 1 },
            tie_break_bits: self.tie_break_bits,
            former_origins,
        }
    }
}

/// How a source came to the scorer of one of its benchmarks.
#[derive(Clone, Debug)]
pub(crate) struct ScorerChoice {
    /// As the source labels it.
    pub(crate) benchmark: Option<Arc<str>>,
    pub(crate) chosen: String,
    /// Whether the source declares it as its headline, and does not merely list it first.
    pub(crate) is_declared: bool,
    pub(crate) available: Vec<String>,
}

impl ScorerChoice {
    pub(crate) fn has_another(&self) -> bool {
        self.available.iter().any(|scorer| *scorer != self.chosen)
    }
}
