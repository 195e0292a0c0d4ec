//! A sample's scores: which gives the reward, and what their values mean.

use std::collections::{BTreeMap, BTreeSet};

use scorestone::record::{Fault, Outcome};

use super::scorer::{Choice, Scorer};
use crate::base::{Json, Object, Out, Unreadable, check_names, is_score, outcome_of};

/// What a sample's scores say.
pub(super) struct Scores {
    pub(super) outcome: Outcome,
    /// Whether the value is a grade or a yes or no, and no number.
    pub(super) has_verdict: bool,
    /// The name of the score that gave the reward, or would have.
    pub(super) scorer: Option<String>,
    pub(super) checks: BTreeMap<String, bool>,
    pub(super) others: BTreeMap<String, f64>,
}

impl Scores {
    pub(super) fn read(scores: &Object<'_>, choice: &Choice, out: &mut Out<'_>) -> Result<Self, Unreadable> {
        check_names("scores", name_lengths(scores))?;
        let chosen = chosen_among(scores, choice);
        let mut outcome = Outcome::Fault(Fault::Unscored);
        let mut has_verdict = false;
        let mut checks = BTreeMap::new();
        let mut others = BTreeMap::new();
        for (name, score) in scores.iter() {
            let value = score.get("value");
            if let Some(chosen) = chosen.as_ref().filter(|chosen| chosen.name == name) {
                let value =
                    chosen.key.as_ref().filter(|_| value.is_object()).map_or(value, |key| value.get(key));
                outcome = reward(value, score, out);
                has_verdict = is_verdict(value);
            }
            for (key, entry) in value.object().iter() {
                let name = format!("{name}.{key}");
                let Some(figure) = figure(entry).filter(is_score) else { continue };
                if matches!(figure, 0.0 | 1.0) && is_verdict(entry) {
                    checks.insert(name.clone(), figure == 1.0);
                }
                others.insert(name, figure);
            }
            others.extend(figure(value).filter(is_score).map(|figure| (name.to_owned(), figure)));
        }
        let scorer = chosen.map(|chosen| chosen.to_string());
        scorer.iter().for_each(|scorer| _ = others.remove(scorer));
        Ok(Self { outcome, has_verdict, scorer, checks, others })
    }
}

fn name_lengths(scores: &Object<'_>) -> impl Iterator<Item = usize> {
    scores.iter().flat_map(|(name, score)| {
        let keys: Vec<_> = score.get("value").object().keys().map(|key| name.len() + key.len()).collect();
        keys.into_iter().chain([name.len()])
    })
}

/// The header's choice, with what only the sample can tell: the first scorer, or the key of a dictionary.
fn chosen_among(scores: &Object<'_>, choice: &Choice) -> Option<Scorer> {
    let first = || scores.keys().next().map(|name| Scorer { name: name.into(), key: None });
    let chosen = choice.scorer.clone().or_else(first)?;
    if chosen.key.is_some() {
        return Some(chosen);
    }
    if scores.get(&chosen.name).is_null() {
        let spelled = entries(scores).find(|entry| entry.to_string() == chosen.name);
        return spelled.or(Some(chosen));
    }
    let value = scores.get(&chosen.name).get("value").object();
    let measured = choice.metrics.iter().find(|metric| value.keys().any(|key| key == *metric));
    let key = measured.cloned().or_else(|| value.keys().next().map(str::to_owned));
    Some(Scorer { key, ..chosen })
}

/// Each score of a sample, and for a dictionary each of its entries.
fn entries(scores: &Object<'_>) -> impl Iterator<Item = Scorer> {
    scores.iter().flat_map(|(name, score)| {
        let keys: Vec<_> = score.get("value").object().keys().map(|key| Some(key.to_owned())).collect();
        let keys = if keys.is_empty() { vec![None] } else { keys };
        keys.into_iter().map(|key| Scorer { name: name.into(), key })
    })
}

/// The names that `--scorer` takes for this sample.
pub(super) fn available(scores: &Object<'_>, choice: &Choice) -> Vec<String> {
    let has_keys = |name: &str| choice.known.iter().any(|it| it.name == name && it.key.is_some());
    let own = entries(scores).filter(|it| !has_keys(&it.name));
    let known = choice.known.iter().filter(|it| it.key.is_some() || scores.get(&it.name).is_null()).cloned();
    known.chain(own).map(|it| it.to_string()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn is_verdict(value: Json<'_>) -> bool {
    figure(value).is_some() && value.text().trim().parse::<f64>().is_err()
}

fn reward(value: Json<'_>, score: Json<'_>, out: &mut Out<'_>) -> Outcome {
    let mut reward = figure(value);
    if reward.is_none() && !value.is_null() {
        out.warn("a score is no number, grade or yes or no, and counts as 0, as it does in Inspect");
        reward = Some(0.0);
    }
    match (outcome_of(None, reward), &*score.get("reason").text()) {
        (Outcome::Fault(_), "excluded") => Outcome::Fault(Fault::Excluded),
        (Outcome::Fault(_), "grader_failed" | "scoring_failed") => Outcome::Fault(Fault::Verifier),
        (outcome, _) => outcome,
    }
}

/// A value as Inspect's metrics read it.
fn figure(value: Json<'_>) -> Option<f64> {
    let Some(text) = value.string() else { return value.figure() };
    match (&*text, text.to_lowercase().as_str()) {
        ("C", _) | (_, "yes" | "true") => Some(1.0),
        ("P", _) => Some(0.5),
        ("I" | "N", _) | (_, "no" | "false") => Some(0.0),
        _ => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
    }
}
