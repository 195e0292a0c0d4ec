//! The proofs, in their order.

use std::collections::BTreeMap;

use foldhash::HashSet;
use scorestone::{Digest, Merging, Name, Offer};

use super::board::{Board, Findings, Sample};
use super::{
    candidates, collisions, labels, names, namesakes, positions, regrades, replays, resumed, retries, scales,
    scorers, shards, unnamed, variants,
};
use crate::base::unnamed_place;
use crate::pipeline::grouping::Group;
use crate::pipeline::search::Claimed;
use crate::{Error, Options};
use scorestone::record::ImportRules;

/// Each relies on what those before it have settled.
const PROOFS: &[fn(&Board<'_>, &mut Findings)] = &[
    collisions::prove,
    regrades::prove,
    candidates::prove,
    variants::prove,
    labels::prove,
    positions::prove,
    namesakes::prove,
    names::prove,
    unnamed::prove,
    scorers::prove,
    scales::prove,
    replays::prove,
    retries::prove,
    resumed::prove,
    shards::prove,
];

/// Of a large board, a merge holds the rows that are akin to a table's, and examples of the rest. Those are enough,
/// unless a proof has to ask who ran what: for a new benchmark, or for tasks that look alike or have no names.
fn needs_every_entry(group: &Group, held: &[Offer]) -> bool {
    let labels: HashSet<_> = held
        .iter()
        .filter(|held| held.scored().is_some())
        .map(|held| &held.environment().benchmark)
        .collect();
    let environments: HashSet<_> = held.iter().chain(&group.offers).map(Offer::environment).collect();
    group.offers.iter().any(|offer| !labels.contains(&offer.environment().benchmark))
        || environments.iter().any(|environment| unnamed_place(&environment.name).is_some())
        || names::could_be_confused(environments.into_iter())
}

pub(crate) fn examine(
    name: &Name,
    group: &Group,
    merging: &mut Merging<'_>,
    (sources, options): (&[Claimed], &Options),
    findings: &mut Findings,
) -> Result<(), Error> {
    // Only their rules tell which entries are regrades and replays, and a table has neither.
    if !merging.held().is_empty() && !sources.iter().all(Claimed::is_table) {
        merging.load_all_rules()?;
    }
    if !merging.holds_all() && needs_every_entry(group, merging.held()) {
        merging.hold_all()?;
    }
    let mut offered = HashSet::<Digest>::default();
    if !merging.held().is_empty() {
        for offer in group.offers.iter().filter(|offer| offer.scored().is_some()) {
            offered.extend(offer.origin().iter().chain(&offer.rules().former_origins));
        }
    }
    let is_offered = |held: &&Offer| held.origin().is_some_and(|origin| offered.contains(&origin));
    // The experiment has one scorer for each benchmark, so one verdict of each tells which.
    let mut verdicts = BTreeMap::new();
    for held in merging.held().iter().filter(|held| !is_offered(held)) {
        if let Some(scored) = held.scored().filter(|scored| scored.outcome.fault().is_none()) {
            verdicts.entry(held.environment().benchmark.clone()).or_insert(scored.id);
        }
    }
    let mut samples = BTreeMap::new();
    let ids: HashSet<_> = verdicts.values().copied().collect();
    let is_sample = |held: &Offer| held.scored().is_some_and(|scored| ids.contains(&scored.id));
    if !ids.is_empty() {
        merging.load_rules(is_sample)?;
    }
    let held = merging.held().iter().filter(|held| is_sample(held));
    let rules: BTreeMap<_, _> =
        held.map(|held| (held.environment().benchmark.clone(), ImportRules::clone(held.rules()))).collect();
    for (label, rules) in rules {
        let Some(grader) = merging.grader(verdicts[&label])? else { continue };
        samples.insert(label, Sample { grader, rules });
    }

    let log = merging.assessments()?;
    let (offered_again, kept) = merging.held().iter().partition(is_offered);
    let board = Board { name, options, sources, group, kept, offered_again, log, samples };

    let before = findings.settled.clone();
    for prove in PROOFS {
        prove(&board, findings);
        if findings.settled != before {
            break;
        }
    }
    Ok(())
}
