//! What a merge starts from: the plan, the current entries and the pending Attempts.

use foldhash::HashSet;

use super::merge::Merge;
use super::run_cells::not_of_run;
use super::standing::Standing;
use super::{Guests, Offer};
use crate::read::RecordReader;
use crate::store::Hold;
use crate::{AttemptId, ContentId, Digest, Name, Result};

/// How much of the current version a merge reads at its start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Everything,
    /// Of a large board, only what the pending Attempts touch.
    AsNeeded,
}

#[derive(Default)]
pub(super) struct Gathered {
    pub(super) pending: u64,
    /// The current Scorebook, if it was not read whole.
    pub(super) standing: Option<Standing>,
}

pub(super) fn gather(
    reader: &RecordReader<'_>,
    experiment: &Name,
    reach: Reach,
    merge: &mut Merge,
) -> Result<Gathered> {
    let mut planned: Option<HashSet<Option<Digest>>> = None;
    if let Some(plan) = reader.rows.held(&Hold::Plan(experiment.clone()))?.pop() {
        reader.each_offer(ContentId(plan), |offer| merge.add(offer, None).map(drop))?;
        planned = Some(merge.offers.iter().map(Offer::origin).collect());
    }
    let pending: Vec<_> =
        reader.rows.held(&Hold::Pending(experiment.clone()))?.into_iter().map(AttemptId).collect();
    let pending = reader.offers_of_attempts(&pending)?;

    let mut standing = None;
    if let Some(current) = reader.rows.version(experiment, 0)? {
        if reach == Reach::AsNeeded
            && planned.is_none()
            && !Guests::are_possible(&reader.current_log(experiment)?)
        {
            standing = Standing::of(reader, current.id)?;
        }
        match &mut standing {
            Some(standing) => {
                standing.want_rivals_of(reader, &pending)?;
                standing.open(reader, merge)?;
            }
            None => add_current(reader, (experiment, current.id), planned.as_ref(), merge)?,
        }
    }
    let count = pending.len() as u64;
    pending.into_iter().try_for_each(|offer| merge.add(offer, None).map(drop))?;
    Ok(Gathered { pending: count, standing })
}

/// A plan leaves out the cells of earlier runs that it does not name.
fn add_current(
    reader: &RecordReader<'_>,
    (experiment, current): (&Name, ContentId),
    planned: Option<&HashSet<Option<Digest>>>,
    merge: &mut Merge,
) -> Result<()> {
    let first = merge.offers.len();
    let mut unplanned = Vec::new();
    reader.each_offer(current, |offer| match planned {
        Some(planned) if !planned.contains(&offer.origin()) => {
            unplanned.push(offer);
            Ok(())
        }
        _ => merge.add(offer, None).map(drop),
    })?;
    not_of_run(unplanned).into_iter().try_for_each(|offer| merge.add(offer, None).map(drop))?;
    if merge.offers[first..].iter().any(|offer| offer.at_least_of_pair() > 0) {
        Guests::of(&merge.offers, &reader.current_log(experiment)?).leave(&mut merge.offers[first..]);
    }
    Ok(())
}
