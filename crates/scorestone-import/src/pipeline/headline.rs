//! A source's own figure beside ours, and why they differ.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use scorestone::Offer;

use crate::Headline;
use crate::base::{Stated, shown};

/// Some tools round what they state.
const TOLERANCE: f64 = 5e-5;

pub(crate) fn covers(stated: &Stated, offer: &Offer) -> bool {
    offer.candidate().digest == stated.candidate.digest
        && (stated.benchmark.is_none() || stated.benchmark == offer.environment().benchmark)
}

/// `offers` are those of the source that `stated` covers.
pub(crate) fn compare(source: &Path, stated: &Stated, offers: &[&Offer]) -> Headline {
    let mut by_environment = BTreeMap::<_, Vec<f64>>::new();
    let mut faults = 0;
    let mut missing: HashSet<_> = offers.iter().filter_map(|offer| offer.origin()).collect();
    for offer in offers {
        let Some((scored, origin)) = offer.scored().zip(offer.origin()) else { continue };
        missing.remove(&origin);
        let environment = offer.environment();
        let passed = scored.outcome.has_passed().filter(|_| stated.of_passes);
        match scored.outcome.reward() {
            Some(reward) => (by_environment.entry((&environment.benchmark, &environment.name)))
                .or_default()
                .push(passed.map_or(reward, f64::from)),
            None => faults += 1,
        }
    }
    let means = by_environment.values().map(|values| values.iter().sum::<f64>() / values.len() as f64);
    let ours = (!by_environment.is_empty()).then(|| means.sum::<f64>() / by_environment.len() as f64);
    let sum: f64 = by_environment.values().flatten().sum();
    let verdicts: usize = by_environment.values().map(Vec::len).sum();
    let all = verdicts + faults;
    let planned = all + missing.len();

    let is_theirs = |figure: f64| (figure - stated.value).abs() <= TOLERANCE * stated.value.abs().max(1.0);
    let reason = if faults > 0 && is_theirs(sum / all as f64) {
        format!("the source counts faults as 0, in a mean of {all} Attempts")
    } else if is_theirs(sum / verdicts as f64) {
        "the source averages over Attempts, and we give each environment the same weight".into()
    } else if let Some(reason) = &stated.reason {
        shown(reason)
    } else if !missing.is_empty() {
        let held = format!("the files hold only {all} of the {planned} results that were planned");
        let rest = if faults > 0 { "faults and missing results" } else { "missing results" };
        if is_theirs(sum / planned as f64) {
            format!("{held}; its figure follows if {rest} are 0")
        } else {
            held
        }
    } else {
        "the source's figure does not follow from the results in the files".into()
    };
    Headline {
        source: source.display().to_string(),
        candidate: shown(&stated.candidate.name),
        benchmark: stated.benchmark.as_deref().map(shown),
        metric: shown(&stated.metric),
        theirs: stated.value,
        ours,
        faults: faults as u64,
        missing: missing.len() as u64,
        reason: if ours.is_some_and(is_theirs) { None } else { Some(reason) },
    }
}
