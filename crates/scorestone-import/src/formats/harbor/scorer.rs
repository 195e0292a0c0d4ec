//! Which reward key gives the reward: one for all of a job's trials on a dataset.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::trial::Trial;
use crate::base::{Out, ScorerChoice, Unreadable, no_such_scorer};
use crate::{Ambiguity, Flag};

/// The key of a verifier that writes one number.
const USUAL: &str = "reward";

pub(super) fn choose(trials: &mut [Trial], out: &mut Out<'_>) -> Result<(), Unreadable> {
    let mut benchmarks = BTreeMap::<_, Vec<&mut Trial>>::new();
    for trial in trials {
        benchmarks.entry(trial.subject.environment.benchmark.clone()).or_default().push(trial);
    }
    for (benchmark, trials) in benchmarks {
        let wanted = out.scorer(benchmark.as_deref());
        let rewarded: Vec<&[String]> =
            trials.iter().map(|trial| &*trial.reward_keys).filter(|keys| !keys.is_empty()).collect();
        let available: BTreeSet<String> = rewarded.iter().copied().flatten().cloned().collect();
        let chosen = match wanted {
            Some(wanted) if !available.is_empty() && !available.contains(wanted) => {
                return Err(no_such_scorer(wanted, available));
            }
            Some(wanted) => Some(wanted.to_owned()),
            None if available.contains(USUAL) => Some(USUAL.to_owned()),
            None => shared_key(&rewarded),
        };
        match chosen.clone() {
            _ if available.is_empty() => {}
            Some(chosen) => {
                let is_declared = available.contains(USUAL) && chosen == USUAL;
                let available = available.into_iter().collect();
                out.chose_scorer(ScorerChoice { benchmark, chosen, is_declared, available });
            }
            None => out.ambiguous(no_shared_key(&available)),
        }
        let is_stated = out.options.scorer.is_some();
        for trial in trials.into_iter().filter(|trial| is_stated || !trial.reward_keys.is_empty()) {
            trial.scorer.clone_from(&chosen);
        }
    }
    Ok(())
}

/// The first key of every trial, or else the only one that all have.
fn shared_key(rewarded: &[&[String]]) -> Option<String> {
    let is_in_all = |key: &&String| rewarded.iter().all(|keys| keys.contains(key));
    let first = rewarded.iter().map(|keys| &keys[0]).all_equal_value().ok();
    first.or_else(|| rewarded.first()?.iter().filter(is_in_all).exactly_one().ok()).cloned()
}

fn no_shared_key(available: &BTreeSet<String>) -> Ambiguity {
    const MOST_NAMED: usize = 6;
    let found =
        Ambiguity::new("the trials of a Harbor job have no `reward`, and agree on no other first key");
    available.iter().take(MOST_NAMED).fold(found, |ambiguity, key| {
        ambiguity.or(format!("if the reward is `{key}`"), [Flag::new("scorer", key)])
    })
}
