//! The metrics of a task that give each document a value.

use crate::base::{Better, Json};

/// Aggregations that work on the whole corpus, so that a document has no value of its own, and the metrics
/// that have one of them by default.
const OF_THE_CORPUS: &[&str] = &[
    "bits_per_byte",
    "bleu",
    "brier_score",
    "bypass",
    "byte_perplexity",
    "chrf",
    "f1",
    "matthews_corrcoef",
    "mcc",
    "perplexity",
    "ter",
    "weighted_perplexity",
    "word_perplexity",
];

#[derive(Clone)]
pub(super) struct Metric {
    /// `metric,filter`.
    pub(super) name: String,
    /// The task's figure.
    pub(super) figure: f64,
    pub(super) is_mean: bool,
    pub(super) better: Better,
}

impl Metric {
    pub(super) fn of_task(results: Json<'_>, config: Json<'_>, higher_is_better: Json<'_>) -> Vec<Self> {
        let mut metrics = Vec::new();
        for (name, figure) in figures(results) {
            let (key, _) = parts(&name);
            let declared = config.get("metric_list").items().find(|it| it.get("metric").text() == key);
            let declared = declared.unwrap_or(Json::NULL);
            let aggregation = declared.get("aggregation").name();
            if OF_THE_CORPUS.contains(&aggregation.as_deref().unwrap_or(key)) {
                continue;
            }
            let is_mean = matches!(aggregation.as_deref(), None | Some("mean" | "nanmean"));
            let better = match higher_is_better.get(key).or(declared.get("higher_is_better")).flag() {
                Some(true) => Better::Higher,
                Some(false) => Better::Lower,
                None => Better::Unknown,
            };
            metrics.push(Self { name, figure, is_mean, better });
        }
        metrics
    }

    /// Its key in a document's line.
    pub(super) fn key(&self) -> &str {
        parts(&self.name).0
    }

    /// Whether `--scorer` means it: by its whole name, its key or its filter.
    pub(super) fn answers_to(&self, wanted: &str) -> bool {
        let (key, filter) = parts(&self.name);
        [&self.name, key, filter].contains(&wanted)
    }
}

/// The first in which more is better, and among those the first mean.
pub(super) fn first<'a>(metrics: impl IntoIterator<Item = &'a Metric>) -> Option<&'a Metric> {
    metrics.into_iter().min_by_key(|metric| (metric.better == Better::Lower, !metric.is_mean))
}

fn parts(name: &str) -> (&str, &str) {
    name.rsplit_once(',').unwrap_or((name, ""))
}

/// The figures of a task or a group, under their names of the form `metric,filter`.
pub(super) fn figures(results: Json<'_>) -> Vec<(String, f64)> {
    let results = results.object();
    let named = results.iter().filter(|(name, _)| name.contains(',') && !name.contains("_stderr,"));
    named.map(|(name, figure)| (name.to_owned(), figure.number().unwrap_or(f64::NAN))).collect()
}
