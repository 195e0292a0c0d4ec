//! Merging a group of offers into its experiment.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use scorestone::record::Environment;
use scorestone::{AttemptId, Batch, MergeOptions, Merged, Name, Offer, OnConflict};

use super::grouping::Group;
use super::search::Claimed;
use crate::error::MAX_PLANNED_CELLS;
use crate::formats::table;
use crate::{Conflict, Error, Mode, Options, Uneven};

/// Merges the group's offers, and the plan that the user declared.
pub(crate) fn merge(
    batch: &Batch,
    name: &Name,
    group: &mut Group,
    sources: &[Claimed],
    options: &Options,
) -> Result<Merged, Error> {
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
        let location = |index: usize| group.places[index].1.within(&sources[group.places[index].0].path);
        let (_, candidate, environment) = &subjects[index];
        Conflict {
            experiment: name.clone(),
            candidate: candidate.to_string(),
            environment: environment.to_string(),
            at: location(index),
            is_row: is_table(&sources[group.places[index].0]),
            held,
            held_at: subjects.iter().position(|(id, ..)| *id == Some(held)).map(location),
        }
    };
    let on_conflict =
        if options.mode == Mode::Replace { OnConflict::Replace } else { OnConflict::TakeNewReading };
    batch.merge(name, offers, MergeOptions { fresh: options.fresh, on_conflict }).map_err(|error| match error
    {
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
    for (offer, (source, _)) in group.offers.iter().zip(&group.places) {
        if is_table(&sources[*source]) && seen.insert(offer.origin()) {
            *rows.entry((offer.candidate().digest, &offer.environment().name)).or_default() += 1;
        }
    }
    let (&fewest, &most) = rows.values().min().zip(rows.values().max())?;
    let short_pairs = rows.values().filter(|&&count| count < most).count() as u64;
    let is_planned = options.repetitions.is_some_and(|planned| most <= planned.get().into());
    (fewest < most && !is_planned).then_some(Uneven { fewest, most, short_pairs })
}

fn is_table(source: &Claimed) -> bool {
    source.format.name == table::NAME
}
