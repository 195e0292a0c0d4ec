//! What is evaluated, and on what.

use std::sync::Arc;

use scorestone_edn::{Collection, Reader, Writer};

use super::MAX_NAME_BYTES;
use super::codec::{Validity, require};
use crate::{Digest, Field, Result};

pub(super) fn is_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
}

pub(super) fn read_name(reader: &mut Reader<'_>) -> Result<Arc<str>> {
    Ok(reader.string()?.as_ref().into())
}

pub(super) fn read_digest(reader: &mut Reader<'_>) -> Result<Digest> {
    Ok(Digest(reader.uuid()?))
}

pub(super) fn write_digest(writer: &mut Writer, digest: Digest) {
    writer.uuid(digest.0);
}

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

    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            write_digest(writer.word(":digest"), self.digest);
            writer.word(":name").string(&self.name);
        });
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self { digest: read_digest(reader.key(":digest")?)?, name: read_name(reader.key(":name")?)? })
        })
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

    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            writer.word(":benchmark").optional(self.benchmark.as_deref(), Writer::string);
            writer.word(":digest").optional(self.digest, write_digest);
            writer.word(":name").string(&self.name);
        });
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                benchmark: reader.key(":benchmark")?.optional(read_name)?,
                digest: reader.key(":digest")?.optional(read_digest)?,
                name: read_name(reader.key(":name")?)?,
            })
        })
    }
}
