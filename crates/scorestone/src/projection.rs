//! Each record's typed projection: what the writer stores beside a payload, and what readers compare with it.

use crate::codec::fingerprint;
use crate::record::{Attempt, Review, Scorecard, Tiling};
use crate::store::{AttemptHeader, AttemptProjection, Codec, Link, MatrixHeader, MatrixKind};
use crate::{ContentId, Digest};

pub(crate) fn name_hash(name: &str) -> i64 {
    Digest::of([name]).short()
}

pub(crate) fn attempt_header(attempt: &Attempt, content_id: ContentId) -> AttemptHeader {
    let facts = &attempt.facts;
    let reading = facts.reading();
    let pair = (&facts.candidate, &facts.environment);
    AttemptHeader {
        id: attempt.id,
        content_id,
        codec: Codec::EDN,
        candidate: name_hash(&facts.candidate.name),
        environment: name_hash(&facts.environment.name),
        outcome: facts.outcome,
        provenance: facts.provenance,
        reading: reading.into(),
        fingerprint: fingerprint(pair, &attempt.scored(content_id), facts.provenance, reading),
    }
}

pub(crate) fn attempt(attempt: &Attempt, content_id: ContentId) -> AttemptProjection {
    let Attempt { id, facts, evidence } = attempt;
    let link = |target, amount| Link { target, amount };
    let identity = |check: &str| Digest::of([id.0.as_bytes(), check.as_bytes()]).0;
    let links = [
        vec![link(id.0, 0)],
        facts.checks.iter().map(|(name, &passed)| link(identity(name), passed.into())).collect(),
        evidence.runs.iter().map(|run| link(run.0, 0)).collect(),
        evidence.messages.iter().map(|part| link(part.id.0, part.count.into())).collect(),
        evidence.attachments.iter().map(|attachment| link(attachment.id.0, attachment.size)).collect(),
    ];
    AttemptProjection { header: attempt_header(attempt, content_id), links, import_rules: None }
}

fn matrix(id: ContentId, kind: MatrixKind, sizes: [usize; 3]) -> MatrixHeader {
    let [candidates, environments, parts] = sizes.map(|size| size as u64);
    MatrixHeader { id, kind, codec: Codec::EDN, candidates, environments, parts }
}

/// The header of a Scorecard or a reviewed tile.
pub(crate) fn entries(card: &Scorecard, kind: MatrixKind, id: ContentId) -> MatrixHeader {
    matrix(id, kind, [card.candidates.len(), card.environments.len(), card.entries.len()])
}

pub(crate) fn scorebook(list: &Tiling, id: ContentId) -> MatrixHeader {
    matrix(id, MatrixKind::Scorebook, [list.candidates.len(), list.environments, list.scorecards().count()])
}

pub(crate) fn review(review: &Review, id: ContentId) -> MatrixHeader {
    MatrixHeader { kind: MatrixKind::Review, ..scorebook(&review.board, id) }
}
