//! One task of a run, and the metric that gives its rewards.

use std::sync::Arc;

use scorestone::Digest;
use scorestone::record::{Environment, Position, Slot};

use crate::base::{Execution, Json, Out, Profile, Unreadable, no_such_scorer};

pub(super) const TOOL: &str = "lm-eval";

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

/// What all the tasks of a run share.
pub(super) struct RunHeader {
    pub(super) id: Digest,
    pub(super) series: i64,
    pub(super) version: Option<String>,
    pub(super) profile: Profile,
}

#[derive(Clone)]
pub(super) struct Metric {
    /// `metric,filter`.
    pub(super) name: String,
    /// The task's figure.
    pub(super) figure: f64,
    pub(super) is_mean: bool,
}

pub(super) struct Task {
    pub(super) run: Arc<RunHeader>,
    pub(super) name: String,
    /// Its outermost group, or itself.
    pub(super) benchmark: Arc<str>,
    /// How many documents it evaluated.
    pub(super) size: Option<u64>,
    /// Its filters, in the order of their lines.
    pub(super) filters: Vec<String>,
    /// The metrics of which each document has a value.
    pub(super) metrics: Vec<String>,
    /// The one that gives the reward.
    pub(super) metric: Option<Metric>,
}

impl Task {
    /// Takes the metric that the user named, or else the first mean in which more is better.
    pub(super) fn choose_metric(
        &mut self,
        figures: &[(String, f64)],
        config: Json<'_>,
        higher_is_better: Json<'_>,
        out: &mut Out<'_>,
    ) -> Result<(), Unreadable> {
        let mut usable = Vec::new();
        for (name, figure) in figures {
            let (metric, filter) = name.rsplit_once(',').unwrap_or((name, ""));
            let declared = config.get("metric_list").items().find(|it| it.get("metric").text() == metric);
            let aggregation = declared.and_then(|declared| declared.get("aggregation").name());
            if OF_THE_CORPUS.contains(&aggregation.as_deref().unwrap_or(metric)) {
                continue;
            }
            if !self.metrics.iter().any(|known| known == metric) {
                self.metrics.push(metric.into());
            }
            let is_mean =
                aggregation.is_none_or(|aggregation| aggregation == "mean" || aggregation == "nanmean");
            usable.push((metric, filter, Metric { name: name.clone(), figure: *figure, is_mean }));
        }
        self.metric = if let Some(wanted) = out.options.scorer.as_deref() {
            let found =
                usable.iter().find(|(metric, filter, it)| [*metric, filter, &it.name].contains(&wanted));
            let absent = || no_such_scorer(wanted, usable.iter().map(|(.., metric)| &metric.name));
            Some(found.ok_or_else(|| format!("task {}: {}", self.name, absent().0))?.2.clone())
        } else {
            usable.retain(|(metric, ..)| higher_is_better.get(metric).flag() != Some(false));
            usable.into_iter().map(|(.., metric)| metric).min_by_key(|metric| !metric.is_mean)
        };
        if self.metric.is_none() {
            out.warn(format!(
                "task {} has no metric that rewards single documents, so they are unscored",
                self.name
            ));
        }
        Ok(())
    }

    pub(super) fn execution(&self, document: u64, digest: Option<Digest>) -> Execution {
        let is_alone = *self.benchmark == self.name;
        let name = if is_alone { document.to_string() } else { format!("{}/{document}", self.name) };
        let origin = Digest::of([self.run.id.as_ref(), self.name.as_bytes(), &document.to_le_bytes()]);
        Execution {
            candidate: self.run.profile.candidate.clone(),
            environment: Environment { benchmark: Some(self.benchmark.clone()), name: name.into(), digest },
            slot: Slot { origin, position: Position { series: self.run.series, ordinal: 0 } },
        }
    }
}

/// The filters of the task that has this configuration.
pub(super) fn filters(config: Json<'_>) -> Vec<String> {
    let filters: Vec<_> = config.get("filter_list").items().filter_map(|it| it.get("name").name()).collect();
    if filters.is_empty() { vec!["none".into()] } else { filters }
}
