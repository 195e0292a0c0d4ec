//! One task of a run, and the metric that gives its rewards.

use std::sync::Arc;

use scorestone::Digest;
use scorestone::record::{Environment, Position, Slot};

use crate::base::{Contender, Json, Out, Unreadable, no_such_scorer};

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
pub(super) struct Shared {
    pub(super) id: Digest,
    pub(super) series: i64,
    pub(super) version: Option<String>,
    pub(super) contender: Contender,
}

pub(super) struct Metric {
    /// `metric,filter`.
    pub(super) name: String,
    /// The task's figure.
    pub(super) figure: f64,
    pub(super) is_mean: bool,
}

pub(super) struct Task {
    pub(super) run: Arc<Shared>,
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
    pub(super) fn new(
        name: &str,
        benchmark: &str,
        run: Arc<Shared>,
        config: Json<'_>,
        sizes: Json<'_>,
    ) -> Self {
        let mut filters: Vec<_> =
            config.get("filter_list").items().filter_map(|it| it.get("name").name()).collect();
        if filters.is_empty() {
            filters.push("none".into());
        }
        let size = sizes.get("effective").count();
        Self {
            run,
            name: name.into(),
            benchmark: benchmark.into(),
            size,
            filters,
            metrics: Vec::new(),
            metric: None,
        }
    }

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
        let index = match out.options().scorer.as_deref() {
            Some(wanted) => {
                let found = usable
                    .iter()
                    .position(|(metric, filter, it)| [*metric, filter, &it.name].contains(&wanted));
                Some(found.ok_or_else(|| {
                    let cause =
                        no_such_scorer(wanted, usable.iter().map(|(.., metric)| metric.name.as_str()));
                    format!("task {}: {}", self.name, cause.0)
                })?)
            }
            None => {
                let rises = |metric| higher_is_better.get(metric).flag() != Some(false);
                let rising = usable.iter().enumerate().filter(|(_, (metric, ..))| rises(metric));
                rising.min_by_key(|(_, (.., metric))| !metric.is_mean).map(|(index, _)| index)
            }
        };
        self.metric = index.map(|index| usable.swap_remove(index).2);
        if self.metric.is_none() {
            out.warn(format!(
                "task {} has no metric that rewards single documents, so they are unscored",
                self.name
            ));
        }
        Ok(())
    }

    pub(super) fn environment(&self, document: u64, digest: Option<Digest>) -> Environment {
        let name = if *self.benchmark == self.name {
            document.to_string()
        } else {
            format!("{}/{document}", self.name)
        };
        Environment { benchmark: Some(self.benchmark.clone()), name: name.into(), digest }
    }

    pub(super) fn slot(&self, document: u64) -> Slot {
        Slot {
            origin: Digest::of([self.run.id.as_ref(), self.name.as_bytes(), &document.to_le_bytes()]),
            position: Position { series: self.run.series, ordinal: 0 },
        }
    }

    pub(super) fn plan(&self, document: u64, out: &mut Out<'_>) {
        out.planned(
            self.run.contender.candidate.clone(),
            self.environment(document, None),
            self.slot(document),
        );
    }
}
