//! A regrade is a new verdict on another trial's execution. It takes that trial's place and its candidate, through
//! any number of regrades and whichever of them is imported first.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use scorestone::record::{Candidate, ImportRules};
use scorestone::{Digest, Offer};

use super::board::{Board, Findings, Restated};
use crate::base::{Descent, Lineage, is_replay, resumable_job};

/// A trial or a regrade, new or held.
struct Member<'a> {
    offer: &'a Offer,
    /// `None` if the experiment has it.
    source: Option<usize>,
    id: Digest,
    /// What it regrades. A held one knows only the first trial.
    parent: Option<Digest>,
    /// The other regrades of its family that it knows of.
    known: &'a [Digest],
    revision: i64,
}

pub(super) fn prove(board: &Board<'_>, findings: &mut Findings) {
    let members = members(board);
    if members.iter().all(|member| member.parent.is_none()) {
        return;
    }
    let mut parents = HashMap::<Digest, Digest>::default();
    for member in &members {
        let Some(parent) = member.parent else { continue };
        parents.extend(member.known.iter().chain([&member.id]).map(|&id| (id, parent)));
    }
    let families = members.iter().into_group_map_by(|member| ancestors(member.id, &parents).last().copied());
    for (first, family) in families.into_iter().sorted_by_key(|(first, _)| *first) {
        let Some(first) = first else { continue };
        if family.len() > 1 && family.iter().any(|member| member.parent.is_some()) {
            settle(board, first, family, &parents, findings);
        }
    }
}

/// The import's trials, and then the experiment's results.
fn members<'a>(board: &Board<'a>) -> Vec<Member<'a>> {
    let descents =
        || board.new_attempts().filter_map(|(offer, arrival)| Some((offer, arrival, arrival.basis.descent?)));
    let by_name: HashMap<_, _> = descents().map(|(.., descent)| (descent.name, descent.id)).collect();
    let mut members = Vec::new();
    for (offer, arrival, Descent { id, parent, parent_name, .. }) in descents() {
        let parent = parent.or_else(|| by_name.get(&parent_name?).copied()).filter(|parent| *parent != id);
        let revision = offer.provenance().map_or(0, |provenance| provenance.revision);
        members.push(Member { offer, source: Some(arrival.source), id, parent, known: &[], revision });
    }
    if members.is_empty() {
        return members;
    }
    let new: HashSet<Digest> = members.iter().map(|member| member.id).collect();
    for offer in board.kept.iter().chain(&board.offered_again).filter(|offer| !is_replay(offer.rules())) {
        let Some(provenance) = offer.provenance() else { continue };
        let lineage =
            if resumable_job(offer.rules()).is_some() { &[][..] } else { &offer.rules().former_origins };
        // A regrade's former origins are its own id, and then those of the others.
        let (id, parent, known) = match lineage.split_first() {
            Some((&id, known)) => (id, Some(provenance.origin), known),
            None if new.contains(&provenance.origin) => continue,
            None => (provenance.origin, None, &[][..]),
        };
        members.push(Member { offer, source: None, id, parent, known, revision: provenance.revision });
    }
    // What a new regrade says of its parent is the more exact, so it is heard last.
    members.reverse();
    members
}

/// `id`, its parent and so on. Made-up ids can lead in a circle.
fn ancestors(id: Digest, parents: &HashMap<Digest, Digest>) -> Vec<Digest> {
    let mut seen = BTreeSet::new();
    std::iter::successors(Some(id), |id| parents.get(id).copied()).take_while(|id| seen.insert(*id)).collect()
}

fn settle(
    board: &Board<'_>,
    first: Digest,
    mut family: Vec<&Member<'_>>,
    parents: &HashMap<Digest, Digest>,
    findings: &mut Findings,
) {
    if family.iter().all(|member| member.source.is_none()) {
        return;
    }
    let candidate = candidate(first, &family);
    let ids = family.iter().flat_map(|member| member.known.iter().chain([&member.id]).chain(&member.parent));
    let regrades: BTreeSet<Digest> = ids.copied().filter(|id| *id != first).collect();

    // Clocks can disagree, so each is ranked above what it regrades.
    family.sort_by_key(|member| ancestors(member.id, parents).len());
    let mut revisions = BTreeMap::<Digest, i64>::new();
    for member in family {
        let earlier = ancestors(member.id, parents).into_iter().skip(1);
        let least_revision = earlier.filter_map(|id| revisions.get(&id)).max().map_or(0, |it| it + 1);
        let revision = revisions.entry(member.id).or_insert(member.revision);
        *revision = (*revision).max(member.revision).max(least_revision);
        if member.parent.is_none() {
            continue;
        }
        let others = regrades.iter().copied().filter(|id| *id != member.id);
        let former_origins = [member.id].into_iter().chain(others).collect();
        let lineage = Lineage { origin: first, former_origins, candidate: candidate.clone(), least_revision };
        match member.source {
            Some(source) => _ = findings.settled[source].lineages.insert(member.id, lineage),
            None => {
                findings.restated.entry(board.name.clone()).or_default().extend(restated(member, lineage))
            }
        }
    }
}

/// A regrade does not repeat all of its trial's settings. So the trial speaks first, and then what is held.
fn candidate(first: Digest, family: &[&Member<'_>]) -> Candidate {
    let standing = |member: &Member<'_>| match member.source {
        Some(_) if member.id == first => 0,
        None if member.offer.origin() == Some(first) => 1,
        _ if member.parent == Some(first) => 2,
        _ => 3,
    };
    let best = family.iter().min_by_key(|member| (standing(member), member.source.is_some(), member.id));
    best.expect("a family has members").offer.candidate().clone()
}

/// `None` if the experiment has it so already.
fn restated(held: &Member<'_>, lineage: Lineage) -> Option<Restated> {
    let Lineage { origin, former_origins, candidate, least_revision } = lineage;
    let is_same = held.offer.origin() == Some(origin)
        && *held.offer.candidate() == candidate
        && held.offer.rules().former_origins == former_origins
        && held.revision >= least_revision;
    let mut provenance = held.offer.provenance().filter(|_| !is_same)?;
    let held_origin = std::mem::replace(&mut provenance.origin, origin);
    provenance.revision = provenance.revision.max(least_revision);
    let rules = Arc::new(ImportRules { former_origins, ..held.offer.rules().clone() });
    Some(Restated { attempt: held.offer.scored()?.id, held_origin, candidate, provenance, rules })
}
