//! What is evaluated, and on what.

use std::ops::Range;
use std::sync::Arc;

use super::validity::{Validity, is_name, require};
use crate::{Digest, Field};

/// One agent set-up under test. Two that share a name and differ in digest are two candidates.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Candidate {
    /// What people call it.
    pub name: Arc<str>,
    /// The digest of its definition.
    pub digest: Digest,
}

impl Candidate {
    /// A candidate of which only the name is known.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), digest: Digest::of(["candidate", name]) }
    }

    pub(super) fn validate(&self) -> Validity {
        require(is_name(&self.name), Field::Candidate)
    }
}

/// What views call each of the sorted `candidates`: its name, with the start of its digest if that is shared.
pub(crate) fn labels(candidates: &[Candidate]) -> Vec<String> {
    let label = |namesakes: &[Candidate], candidate: &Candidate| match namesakes {
        [_] => candidate.name.to_string(),
        _ => format!("{} #{:08x}", candidate.name, candidate.digest.0.as_fields().0),
    };
    candidates
        .chunk_by(|left, right| left.name == right.name)
        .flat_map(|namesakes| namesakes.iter().map(move |candidate| label(namesakes, candidate)))
        .collect()
}

/// One task with its verifier. Environments match by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Environment {
    /// The benchmark that it belongs to. Where an experiment has several, views say `benchmark/name`.
    pub benchmark: Option<Arc<str>>,
    /// What people call it.
    pub name: Arc<str>,
    /// The digest of its definition, if that is known.
    pub digest: Option<Digest>,
}

impl Environment {
    /// An environment of which only the name is known.
    pub fn named(name: &str) -> Self {
        Self { benchmark: None, name: name.into(), digest: None }
    }

    pub(super) fn validate(&self) -> Validity {
        require(is_name(&self.name) && self.benchmark.as_deref().is_none_or(is_name), Field::Environment)
    }
}

/// Those of the sorted `candidates` that have this name.
fn namesakes(candidates: &[Candidate], name: &str) -> Range<usize> {
    candidates.partition_point(|one| &*one.name < name)..candidates.partition_point(|one| &*one.name <= name)
}

/// The one of the sorted `candidates` that has `text` as its label, or else all that have it as their name.
pub(crate) fn called(candidates: &[Candidate], text: &str) -> Range<usize> {
    match labels(candidates).iter().position(|label| label == text) {
        Some(index) => index..index + 1,
        None => namesakes(candidates, text),
    }
}
