//! Which score gives the reward: what a header declares and reports of its scorers and their metrics.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::base::{Better, Json, Object, Unreadable, no_such_scorer};

/// The metrics that Inspect itself exports as better when lower. A log states no direction.
const LOSSES: &[&str] = &["perplexity_per_token", "perplexity_per_seq"];

/// The metrics that read one entry of a dictionary, which their argument `key` names.
const OF_ONE_KEY: &[&str] = &["aggregate", "mean_of"];

/// A score of each sample.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Scorer {
    pub(super) name: String,
    /// Which entry counts, where the score's value is a dictionary.
    pub(super) key: Option<String>,
}

impl std::fmt::Display for Scorer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.name)?;
        self.key.iter().try_for_each(|key| write!(formatter, ".{key}"))
    }
}

/// A metric over the samples' scores.
pub(super) struct Metric<'j> {
    pub(super) scorer: Scorer,
    pub(super) name: String,
    /// Its entry in `results.scores`; null where it is only declared.
    pub(super) entry: Json<'j>,
}

impl<'j> Metric<'j> {
    pub(super) fn reported(results: &Object<'j>) -> Vec<Self> {
        let mut metrics = Vec::new();
        for entry in results.get("scores").items() {
            let Some(scorer) = scorer_of(entry) else { continue };
            for (name, metric) in entry.get("metrics").object().iter() {
                let key = scorer.key.clone().or_else(|| key_read_by(name, metric.get("params")));
                metrics.push(Self { scorer: Scorer { key, ..scorer.clone() }, name: name.into(), entry });
            }
        }
        metrics
    }

    /// Metrics are declared as a list, as lists by key, or as a list with both. A key can be a pattern, which
    /// only the samples resolve; it stands for `headline_key` here.
    fn declared(scorer: &Scorer, metrics: Json<'j>, headline_key: Option<&str>) -> Vec<Self> {
        if let Some(name) = metrics.get("name").string() {
            let name = unqualified(&name);
            let key = scorer.key.clone().or_else(|| key_read_by(&name, metrics.get("options")));
            return vec![Self { scorer: Scorer { key, ..scorer.clone() }, name, entry: Json::NULL }];
        }
        let mut all: Vec<_> =
            metrics.items().flat_map(|item| Self::declared(scorer, item, headline_key)).collect();
        for (key, list) in metrics.object().iter() {
            let key = if key.contains(['*', '?', '[']) { headline_key } else { Some(key) };
            let scorer = Scorer { name: scorer.name.clone(), key: key.map(str::to_owned) };
            all.extend(Self::declared(&scorer, list, None));
        }
        all
    }

    /// Whether a headline, in which each field narrows the choice, can mean this metric.
    pub(super) fn is_meant_by(&self, headline: Json<'_>) -> bool {
        let agrees = |field, own: &str| headline.get(field).name().is_none_or(|wanted| wanted == own);
        let score = self.scorer.key.as_ref().unwrap_or(&self.scorer.name);
        headline.is_object()
            && agrees("scorer", &self.scorer.name)
            && (agrees("score", score) || agrees("score", &self.entry.get("name").text()))
            && agrees("metric", &self.name)
            && (self.entry.is_null() || agrees("reducer", &self.entry.get("reducer").text()))
    }
}

fn unqualified(name: &str) -> String {
    name.rsplit('/').next().unwrap_or(name).into()
}

fn key_read_by(metric: &str, arguments: Json<'_>) -> Option<String> {
    arguments.get("key").name().filter(|_| OF_ONE_KEY.iter().any(|name| metric.starts_with(name)))
}

fn scorer_of(entry: Json<'_>) -> Option<Scorer> {
    let name = entry.get("scorer").or(entry.get("name")).name()?;
    Some(Scorer { key: entry.get("name").name().filter(|key| *key != name), name })
}

/// The scorer of a log, as far as its header tells. Where it names none, or no key, the samples do.
pub(super) struct Choice {
    pub(super) scorer: Option<Scorer>,
    pub(super) is_declared: bool,
    pub(super) known: Vec<Scorer>,
    /// The names of the chosen scorer's metrics, its headline first.
    pub(super) metrics: Vec<String>,
}

impl Choice {
    /// The `wanted` scorer, or else the headline's, or else the first.
    pub(super) fn of(
        wanted: Option<&str>,
        eval: &Object<'_>,
        results: &Object<'_>,
    ) -> Result<Self, Unreadable> {
        let mut metrics = Metric::reported(results);
        let mut listed: Vec<_> = results.get("scores").items().filter_map(scorer_of).collect();
        let mut first_declared = None;
        for scorer in eval.get("scorers").items() {
            let own_name = || Some(unqualified(&scorer.get("name").name()?));
            let Some(name) = scorer.get("score_name").name().or_else(own_name) else { continue };
            let declared = eval.get("metrics").or(scorer.get("metrics"));
            let scorer = Scorer { name, key: None };
            let headline = eval.get("headline_metric");
            let is_open = results.get("scores").is_null()
                && headline.get("scorer").name().is_none_or(|name| name == scorer.name);
            let headline_key = headline.get("score").name().filter(|_| is_open);
            metrics.extend(Metric::declared(&scorer, declared, headline_key.as_deref()));
            // The declared order is there before the run ends too, so it keeps the choice the same throughout.
            first_declared.get_or_insert(listed.iter().position(|it| it.name == scorer.name));
            listed.push(scorer);
        }
        if let Some(first) = first_declared.flatten() {
            listed[..=first].rotate_right(1);
        }

        let meant_by = |headline| metrics.iter().position(|metric| metric.is_meant_by(headline));
        // Inspect always writes a headline into the results. It is the first metric unless another was declared.
        let resolved =
            meant_by(results.get("headline")).filter(|at| metrics[*at].scorer != metrics[0].scorer);
        let headline = meant_by(eval.get("headline_metric")).or(resolved);
        if let Some(at) = headline {
            metrics[..=at].rotate_right(1);
            listed.insert(0, metrics[0].scorer.clone());
        }

        let mut known = Vec::new();
        for name in listed.iter().map(|it| &it.name).unique() {
            let all = metrics.iter().map(|metric| &metric.scorer).chain(&listed);
            let keys: Vec<_> = all.filter(|it| it.name == *name && it.key.is_some()).unique().collect();
            if keys.is_empty() {
                known.push(Scorer { name: name.clone(), key: None });
            }
            known.extend(keys.into_iter().cloned());
        }
        let scorer = match wanted {
            Some(wanted) => Some(find(wanted, &known)?),
            None => known.first().cloned(),
        };
        let has_one_key = matches!(known[..], [Scorer { key: Some(_), .. }]);
        let own = metrics.into_iter().filter(|metric| Some(&metric.scorer) == scorer.as_ref());
        let metrics = own.map(|metric| metric.name).collect();
        let is_declared = (headline.is_some() || has_one_key) && scorer.as_ref() == known.first();
        Ok(Self { scorer, is_declared, known, metrics })
    }

    pub(super) fn better(&self) -> Better {
        let is_loss = self.metrics.first().is_some_and(|metric| LOSSES.contains(&&**metric));
        if is_loss { Better::Lower } else { Better::Unknown }
    }
}

fn find(wanted: &str, known: &[Scorer]) -> Result<Scorer, Unreadable> {
    let whole = known.iter().find(|it| it.name == wanted || it.to_string() == wanted);
    let by_key = || known.iter().find(|it| it.key.as_deref() == Some(wanted));
    let unreported = || {
        known.iter().filter(|it| it.key.is_none()).find_map(|it| {
            let key = wanted.strip_prefix(&it.name)?.strip_prefix('.')?;
            Some(Scorer { name: it.name.clone(), key: Some(key.into()) })
        })
    };
    match whole.or_else(by_key).cloned().or_else(unreported) {
        Some(found) => Ok(found),
        None if known.is_empty() => Ok(Scorer { name: wanted.into(), key: None }),
        None => Err(no_such_scorer(wanted, known.iter().map(Scorer::to_string).collect::<BTreeSet<_>>())),
    }
}
