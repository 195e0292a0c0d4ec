//! A sample's scores: which gives the reward, and what their values mean.

use std::collections::{BTreeMap, BTreeSet};

use scorestone::record::{Fault, Outcome};

use crate::base::{Json, Object, Out, Unreadable, is_score, no_such_scorer, outcome_of};

/// The score that gives the reward.
#[derive(Clone)]
pub(super) struct Scorer {
    name: String,
    /// Which entry counts, where the score's value is a dictionary. Without one the first does.
    key: Option<String>,
}

impl Scorer {
    /// The `wanted` scorer or else the first, among those that a header declares and those that it reports.
    pub(super) fn choose(
        wanted: Option<&str>,
        declared: Json<'_>,
        reported: Json<'_>,
    ) -> Result<Option<Self>, Unreadable> {
        let mut known: Vec<Self> = reported.items().filter_map(Self::reported_by).collect();
        let declared: Vec<_> = declared.items().filter_map(Self::declared_by).collect();
        // The declared order is there before the run ends too, so it keeps the choice the same throughout.
        if let Some(first) =
            declared.first().and_then(|first| known.iter().position(|it| it.name == first.name))
        {
            known[..=first].rotate_right(1);
        }
        known.extend(declared);
        let Some(wanted) = wanted else { return Ok(known.into_iter().next()) };

        let whole = known.iter().find(|it| it.name == wanted || it.to_string() == wanted);
        let by_key = || known.iter().find(|it| it.key.as_deref() == Some(wanted));
        let unreported = || {
            let (name, key) = wanted.split_once('.')?;
            let open = known.iter().all(|it| it.name != name || it.key.is_none());
            (open && known.iter().any(|it| it.name == name))
                .then(|| Self { name: name.into(), key: Some(key.into()) })
        };
        match whole.or_else(by_key).cloned().or_else(unreported) {
            None if known.is_empty() => Ok(Some(Self { name: wanted.into(), key: None })),
            None => Err(no_such_scorer(wanted, known.iter().map(Self::to_string).collect::<BTreeSet<_>>())),
            found => Ok(found),
        }
    }

    fn declared_by(scorer: Json<'_>) -> Option<Self> {
        let unqualified = || Some(scorer.get("name").name()?.rsplit('/').next()?.to_owned());
        Some(Self { name: scorer.get("score_name").name().or_else(unqualified)?, key: None })
    }

    fn reported_by(score: Json<'_>) -> Option<Self> {
        let name = score.get("scorer").or(score.get("name")).name()?;
        Some(Self { key: score.get("name").name().filter(|key| *key != name), name })
    }

    /// Whether an entry of `results.scores` is about this score.
    pub(super) fn is_reported_by(&self, score: Json<'_>) -> bool {
        Self::reported_by(score).is_some_and(|it| it.name == self.name && it.key == self.key)
    }
}

impl std::fmt::Display for Scorer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.name)?;
        self.key.iter().try_for_each(|key| write!(formatter, ".{key}"))
    }
}

/// What a sample's scores say.
pub(super) struct Scores {
    pub(super) outcome: Outcome,
    /// The name of the score that gave the reward, or would have.
    pub(super) scorer: Option<String>,
    pub(super) checks: BTreeMap<String, bool>,
    pub(super) others: BTreeMap<String, f64>,
}

impl Scores {
    pub(super) fn read(scores: &Object<'_>, chosen: Option<&Scorer>, out: &mut Out<'_>) -> Self {
        let first = || scores.keys().next().map(|name| Scorer { name: name.into(), key: None });
        let mut chosen = chosen.cloned().or_else(first);
        let mut outcome = Outcome::Fault(Fault::Unscored);
        let mut checks = BTreeMap::new();
        let mut others = BTreeMap::new();
        for (name, score) in scores.iter() {
            let value = score.get("value");
            if let Some(chosen) = chosen.as_mut().filter(|chosen| chosen.name == name) {
                if chosen.key.is_none() {
                    chosen.key = value.object().keys().next().map(str::to_owned);
                }
                let value =
                    chosen.key.as_ref().filter(|_| value.is_object()).map_or(value, |key| value.get(key));
                outcome = reward(value, score, out);
            }
            for (key, entry) in value.object().iter() {
                let name = format!("{name}.{key}");
                let Some(figure) = figure(entry).filter(is_score) else { continue };
                if matches!(figure, 0.0 | 1.0) && entry.text().parse::<f64>().is_err() {
                    checks.insert(name.clone(), figure == 1.0);
                }
                others.insert(name, figure);
            }
            others.extend(figure(value).filter(is_score).map(|figure| (name.to_owned(), figure)));
        }
        let scorer = chosen.map(|chosen| chosen.to_string());
        scorer.iter().for_each(|scorer| _ = others.remove(scorer));
        Self { outcome, scorer, checks, others }
    }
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
