//! All that an experiment's runs have cost: under any definition, and whether or not the result still stands.

use std::collections::{HashMap, HashSet};

use scorestone::edn::Value;
use scorestone::record::{Annex, Scored, Spend};
use scorestone::{ContentId, Digest, Experiment, Offer, Result, Room};

/// The kind of Annex that says what a redo cost that ended in a fault, and so is in no version. Its subject is
/// the Scorebook that was current, and its value is `[ATTEMPT-ID CANDIDATE ENVIRONMENT NANODOLLARS]`.
const FAILED_REDO: &str = "failed-redo";

pub(crate) fn known_nanodollars(spend: &Spend) -> u64 {
    spend.by_model().iter().filter_map(|(_, usage)| usage.nanodollars).fold(0, u64::saturating_add)
}

/// The dollars of an Attempt and of the faults that it retried.
pub(crate) fn dollars_with_retries(scored: &Scored) -> f64 {
    let retries = scored.retries.and_then(|retries| retries.nanodollars).unwrap_or(0);
    known_nanodollars(&scored.spend).saturating_add(retries) as f64 / 1e9
}

pub(crate) fn record_failed_redo(room: &Room, current: ContentId, redo: &Offer) -> Result<()> {
    let Some(scored) = redo.scored().filter(|scored| known_nanodollars(&scored.spend) > 0) else {
        return Ok(());
    };
    let value = Value::Vector(vec![
        Value::Uuid(scored.id.0),
        Value::String(redo.candidate().name.to_string()),
        Value::String(redo.environment().name.to_string()),
        Value::Int(known_nanodollars(&scored.spend).try_into().unwrap_or(i64::MAX)),
    ]);
    room.attach(Annex::new(current.0, FAILED_REDO.parse()?, value.canonical()?)).map(drop)
}

/// The dollars spent on the pairs, by the names of candidate and environment, that `counts`.
pub(crate) fn ever(room: &Room, experiment: &Experiment, counts: impl Fn(&str, &str) -> bool) -> Result<f64> {
    let mut dollars = 0.0;
    // A later try carries the cost of the faults before it, so a fault counts only as the last of its cell.
    let mut last_tries: HashMap<Digest, (i64, f64)> = HashMap::new();
    experiment.each_ever_run(|offer| {
        let (Some(scored), Some(provenance)) = (offer.scored(), offer.provenance()) else { return };
        if !counts(&offer.candidate().name, &offer.environment().name) {
            return;
        }
        let cost = dollars_with_retries(scored);
        let (settled, open) = if scored.outcome.fault().is_some() { (0.0, cost) } else { (cost, 0.0) };
        dollars += settled;
        let last = last_tries.entry(provenance.origin).or_insert((i64::MIN, 0.0));
        if provenance.revision >= last.0 {
            *last = (provenance.revision, open);
        }
    })?;
    dollars += last_tries.values().map(|(_, open)| open).sum::<f64>();

    let scorebooks: HashSet<ContentId> = experiment.versions()?.iter().map(|version| version.id).collect();
    for scorebook in scorebooks {
        let annexes = room.annexes_bounded(scorebook.0)?;
        for annex in annexes.iter().filter(|annex| annex.kind.as_str() == FAILED_REDO) {
            if let Value::Vector(fields) = annex.value.to_value()?
                && let [_, Value::String(candidate), Value::String(environment), Value::Int(cost)] =
                    &fields[..]
                && counts(candidate, environment)
            {
                dollars += *cost as f64 / 1e9;
            }
        }
    }
    Ok(dollars)
}
