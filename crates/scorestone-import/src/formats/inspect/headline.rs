//! The figure that a log states for the scorer that gives its rewards.

use super::scorer::{Metric, Scorer};
use crate::base::{Object, is_score};

const MEANS: &[&str] = &["accuracy", "mean"];
const SPREADS: &[&str] = &["stderr", "bootstrap_stderr", "std", "var"];

pub(super) struct Headline {
    pub(super) metric: String,
    pub(super) value: f64,
    /// Why it may differ from the mean of the rewards.
    pub(super) reason: Option<String>,
}

impl Headline {
    /// The log's headline. If that is another scorer's, this scorer's figure, under the scorer's name.
    pub(super) fn of(scorer: &Scorer, header: &Object<'_>, results: &Object<'_>) -> Option<Self> {
        let metrics = Metric::reported(results);
        let meant_by = |headline| metrics.iter().find(|metric| metric.is_meant_by(headline));
        let declared = || meant_by(header.get("eval").get("headline_metric"));
        let first = || metrics.iter().find(|metric| !SPREADS.contains(&&*metric.name));
        let headline = meant_by(results.get("headline")).or_else(declared).or_else(first)?;

        let own = || metrics.iter().filter(|metric| metric.scorer == *scorer);
        let is_own = headline.scorer.name == scorer.name
            && headline.scorer.key.as_ref().is_none_or(|key| Some(key) == scorer.key.as_ref());
        let (metric, label) = if is_own {
            (headline, headline.name.clone())
        } else {
            let metric = own().find(|metric| MEANS.contains(&&*metric.name)).or_else(|| own().next())?;
            (metric, format!("{} of {scorer}", metric.name))
        };

        let reported = metric.entry.get("metrics").get(&metric.name);
        let mut value = reported.get("value").number().filter(is_score)?;
        // The R package vitals gives its arguments as positions, and its accuracy in percent.
        if metric.name == "accuracy" && !reported.get("params").get("1").is_null() {
            value /= 100.0;
        }
        let reason = match metric.entry.get("reducer").name() {
            _ if !MEANS.contains(&&*metric.name) => {
                Some(format!("Inspect's `{}` is not a mean", metric.name))
            }
            Some(reducer) if reducer != "mean" => Some(format!("Inspect reduces epochs with `{reducer}`")),
            _ if header.get("invalidated").flag() == Some(true) => {
                Some("Inspect still counts invalidated samples".into())
            }
            _ => None,
        };
        Some(Self { metric: label, value, reason })
    }
}
