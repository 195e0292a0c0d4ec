//! Merging a group of offers into its experiment.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use scorestone::record::Environment;
use scorestone::summary::Summary;
use scorestone::{AttemptId, Merged, Merging, Name, Offer};

use super::grouping::Group;
use super::search::Claimed;
use crate::error::MAX_PLANNED_CELLS;

use crate::{Conflict, Error, Options, Uneven};

/// Merges the group's offers, and the plan that the user declared.
pub(crate) fn merge(
    merging: Merging<'_>,
    name: &Name,
    group: &mut Group,
    sources: &[Claimed],
    options: &Options,
) -> Result<(Merged, Option<Summary>), Error> {
    let mut offers = std::mem::take(&mut group.offers);
    let subjects: Vec<_> = (offers.iter())
        .map(|offer| {
            let id = offer.scored().map(|scored| scored.id);
            (id, offer.candidate().name.clone(), offer.environment().name.clone())
        })
        .collect();
    if let Some(repetitions) = options.repetitions {
        offers.extend(plan(&offers, repetitions.get())?);
    }
    let conflict = |index: usize, held: AttemptId| {
        let location =
            |index: usize| group.arrivals[index].place.within(&sources[group.arrivals[index].source].path);
        let (_, candidate, environment) = &subjects[index];
        Conflict {
            experiment: name.clone(),
            candidate: candidate.to_string(),
            environment: environment.to_string(),
            at: location(index),
            is_row: sources[group.arrivals[index].source].is_table(),
            held,
            held_at: subjects.iter().position(|(id, ..)| *id == Some(held)).map(location),
        }
    };
    merging.finish(offers).map_err(|error| match error {
        scorestone::Error::Conflict { offer: Some(index), held } => {
            Error::Conflict(conflict(index, held).into())
        }
        error => error.into(),
    })
}

/// That many repetitions of every candidate on every environment.
fn plan(offers: &[Offer], repetitions: u32) -> Result<Vec<Offer>, Error> {
    let candidates: BTreeSet<_> = offers.iter().map(Offer::candidate).collect();
    let environments: HashSet<_> =
        offers.iter().map(|offer| Environment { digest: None, ..offer.environment().clone() }).collect();
    let pairs = candidates.len() as u64 * environments.len() as u64;
    if pairs.saturating_mul(repetitions.into()) > MAX_PLANNED_CELLS {
        return Err(Error::PlanTooLarge);
    }
    let pairs = candidates.iter().flat_map(|&candidate| environments.iter().map(move |one| (candidate, one)));
    Ok(pairs.map(|(candidate, one)| Offer::at_least(candidate.clone(), one.clone(), repetitions)).collect())
}

/// Other formats state their plans. A table can only be seen to be uneven.
pub(crate) fn uneven(group: &Group, sources: &[Claimed], options: &Options) -> Option<Uneven> {
    let mut rows = HashMap::<_, u64>::default();
    let mut seen = HashSet::default();
    for (offer, arrival) in group.offers.iter().zip(&group.arrivals) {
        if sources[arrival.source].is_table() && seen.insert(offer.origin()) {
            *rows.entry((offer.candidate().digest, offer.environment())).or_default() += 1;
        }
    }
    let (&fewest, &most) = rows.values().min().zip(rows.values().max())?;
    let short_pairs = rows.values().filter(|&&count| count < most).count() as u64;
    let is_planned = options.repetitions.is_some_and(|planned| most <= planned.get().into());
    (fewest < most && !is_planned).then_some(Uneven { fewest, most, short_pairs })
}
