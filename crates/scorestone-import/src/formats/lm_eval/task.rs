//! One task of a run.

use std::sync::Arc;

use scorestone::Digest;
use scorestone::record::{Environment, Position, Slot};

use super::metrics::Metric;
use crate::base::{Execution, Json, Profile};

pub(super) const TOOL: &str = "lm-eval";

/// What all the tasks of a run share.
pub(super) struct RunHeader {
    pub(super) id: Digest,
    pub(super) series: i64,
    pub(super) version: Option<String>,
    pub(super) profile: Profile,
    pub(super) lacks_model: bool,
    /// Whether its folder has the name that lm-eval made up for its model.
    pub(super) has_drawn_folder: bool,
}

pub(super) struct Task {
    pub(super) run: Arc<RunHeader>,
    pub(super) name: String,
    /// Its version, unless it states none or 0.
    pub(super) version: Option<String>,
    /// A group around it, or itself.
    pub(super) benchmark: Arc<str>,
    /// How many documents it evaluated.
    pub(super) size: Option<u64>,
    /// Its filters, in the order of their lines.
    pub(super) filters: Vec<String>,
    /// The metrics of which each document has a value.
    pub(super) metrics: Vec<String>,
    /// The one that gives the reward.
    pub(super) metric: Option<Metric>,
    /// Whether the first rules took the reward from another.
    pub(super) has_new_metric: bool,
}

impl Task {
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

/// A task's version in one spelling. lm-eval writes `Yaml` or `N/A` for a task that has none.
pub(super) fn version(stated: Json<'_>) -> Option<String> {
    let text = stated.name()?;
    let text = text.strip_suffix(".0").unwrap_or(&text);
    (!["0", "Yaml", "N/A"].contains(&text)).then(|| text.into())
}
