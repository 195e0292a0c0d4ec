//! The proofs, in their order.

use std::collections::BTreeMap;

use foldhash::HashSet;
use scorestone::{Digest, Merging, Name, Offer};

use super::board::{Board, Findings};
use super::{
    candidates, collisions, labels, names, namesakes, positions, regrades, replays, retries, scales, scorers,
};
use crate::pipeline::grouping::Group;
use crate::pipeline::search::Claimed;
use crate::{Error, Options};
use scorestone::record::Grader;

/// Each relies on what those before it have settled.
const PROOFS: &[fn(&Board<'_>, &mut Findings)] = &[
    collisions::prove,
    regrades::prove,
    candidates::prove,
    labels::prove,
    positions::prove,
    namesakes::prove,
    names::prove,
    scorers::prove,
    scales::prove,
    replays::prove,
    retries::prove,
];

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
    let mut offered = HashSet::<Digest>::default();
    if !merging.held().is_empty() {
        for offer in group.offers.iter().filter(|offer| offer.scored().is_some()) {
            offered.extend(offer.origin().iter().chain(&offer.rules().former_origins));
        }
    }
    let is_offered = |held: &&Offer| held.origin().is_some_and(|origin| offered.contains(&origin));
    // The experiment has one scorer for each benchmark, so one verdict of each tells which.
    let mut samples = BTreeMap::new();
    for held in merging.held().iter().filter(|held| !is_offered(held)) {
        if let Some(scored) = held.scored().filter(|scored| scored.outcome.fault().is_none()) {
            samples.entry(held.environment().benchmark.clone()).or_insert(scored.id);
        }
    }
    let mut kept_scorers = BTreeMap::new();
    for (label, attempt) in samples {
        if let Some(Grader::Tool { scorer: Some(scorer), .. }) = merging.grader(attempt)? {
            kept_scorers.insert(label, scorer);
        }
    }

    let (offered_again, kept) = merging.held().iter().partition(is_offered);
    let board = Board { name, options, sources, group, kept, offered_again, kept_scorers };

    let before = findings.settled.clone();
    for prove in PROOFS {
        prove(&board, findings);
        if findings.settled != before {
            break;
        }
    }
    Ok(())
}
