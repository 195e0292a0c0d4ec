//! No result is dropped because another has its id: merging keeps one result for each origin.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use scorestone::{Digest, Offer};

use super::board::{Board, Findings};
use crate::Warning;
use crate::base::{Place, origin_apart, origin_of_copy};

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    tell_apart(board, findings);
    count_for_each(board, findings);
}

/// Different results that share an origin each get their own. One that is held so keeps it.
fn tell_apart(board: &Board<'_>, findings: &mut Findings) {
    let told = || {
        board.new_attempts().filter_map(|(offer, arrival)| {
            Some((offer.origin()?, arrival.basis.fingerprint?, arrival.source))
        })
    };
    let held: HashSet<Digest> = board.kept_attempts().filter_map(Offer::origin).collect();
    let mut fingerprints = HashMap::default();
    let mut shared = BTreeSet::new();
    for (origin, fingerprint, _) in told() {
        let differs = *fingerprints.entry(origin).or_insert(fingerprint) != fingerprint;
        if differs || (!held.is_empty() && held.contains(&origin_apart(origin, fingerprint))) {
            shared.insert(origin);
        }
    }
    for (origin, _, source) in told().filter(|(origin, ..)| shared.contains(origin)) {
        findings.settled[source].shared_origins.insert(origin);
    }

    // An earlier import kept one of them under the shared origin. That of a retried error stays in use.
    let mut former: BTreeSet<Digest> =
        findings.settled.iter().flat_map(|settled| &settled.shared_origins).copied().collect();
    if !former.is_empty() {
        board.new_attempts().filter_map(|(offer, _)| offer.origin()).for_each(|it| _ = former.remove(&it));
        findings.withdrawn.entry(board.name.clone()).or_default().extend(former);
    }
}

/// The user has said that each folder is a candidate, so an execution in two of them counts for both. The
/// first by name keeps its origin.
fn count_for_each(board: &Board<'_>, findings: &mut Findings) {
    let mut owners = BTreeMap::<Digest, BTreeSet<(String, usize)>>::new();
    for (offer, arrival) in board.new_attempts().filter(|(_, it)| !board.sources[it.source].is_table()) {
        if let Some((origin, name)) = offer.origin().zip(findings.settled[arrival.source].candidate.clone()) {
            owners.entry(origin).or_default().insert((name, arrival.source));
        }
    }
    if owners.is_empty() {
        return;
    }
    let held: HashSet<Digest> = board.kept_attempts().filter_map(Offer::origin).collect();
    for (&origin, owners) in &owners {
        let first = owners.first().map(|(name, _)| name);
        for (name, source) in owners {
            if Some(name) != first || held.contains(&origin_of_copy(origin, name)) {
                findings.settled[*source].copied_origins.insert(origin);
            }
        }
    }

    let copies =
        findings.settled.iter().zip(board.sources).filter(|(settled, _)| !settled.copied_origins.is_empty());
    if let Some((_, source)) = copies.clone().next() {
        let message = "results that another candidate has too count for both".into();
        let warning =
            Warning { at: Place::Whole.within(&source.path), message, count: copies.count() as u64 };
        findings.warnings.push(warning);
    }
}
