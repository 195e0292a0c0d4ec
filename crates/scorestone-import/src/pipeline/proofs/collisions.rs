//! No result is dropped because another has its id: merging keeps one result for each origin.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use scorestone::{Digest, Offer};

use super::board::{Board, Findings};
use crate::base::origin_apart;
use crate::{Ambiguity, Flag};

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    tell_apart(board, findings);
    findings.ambiguities.extend(claimed_twice(board, findings));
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

/// One execution in the folders of two candidates would count for only one of them.
fn claimed_twice(board: &Board<'_>, findings: &Findings) -> Option<Ambiguity> {
    let mut owners = HashMap::<Option<Digest>, (&str, usize)>::default();
    for (offer, arrival) in board.new_attempts().filter(|(_, it)| !board.sources[it.source].is_table()) {
        let Some(name) = findings.settled[arrival.source].candidate.as_deref() else { continue };
        let (other, source) = *owners.entry(offer.origin()).or_insert((name, arrival.source));
        if other != name {
            let [first, second] = [source, arrival.source].map(|source| board.sources[source].path.display());
            let found = format!("{other:?} and {name:?} have the same results, in {first} and {second}");
            let ambiguity = Ambiguity::new(found)
                .or("if they are one candidate", [Flag::new("candidate", "NAME")])
                .or("if one is a copy, leave it out", []);
            return Some(ambiguity);
        }
    }
    None
}
