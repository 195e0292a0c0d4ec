//! Which tasks of a run are one benchmark, and the one metric that gives its rewards.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;

use super::metrics::{self, Metric};
use crate::Options;
use crate::base::{Better, Out, ScorerChoice, Unreadable, no_such_scorer};

/// A task as its results file lists it.
pub(super) struct Listed<'a> {
    pub(super) name: &'a str,
    /// Itself, and then its groups from the innermost.
    pub(super) lineage: Vec<&'a str>,
    pub(super) metrics: Vec<Metric>,
}

impl Listed<'_> {
    /// The scorer that the user named for it, for a group around it, or for all.
    fn stated<'o>(&self, options: &'o Options) -> Option<&'o str> {
        let own = self.lineage.iter().find_map(|name| options.scorers.get(*name));
        own.or(options.scorer.as_ref()).map(String::as_str)
    }

    fn eligible(&self, options: &Options) -> Vec<&Metric> {
        let stated = self.stated(options);
        self.metrics.iter().filter(|metric| stated.is_none_or(|stated| metric.answers_to(stated))).collect()
    }

    /// Whether the first rules, which took each task's first metric of those where more is better, took `metric`.
    pub(super) fn was_read_by(&self, metric: &Metric) -> bool {
        let first = metrics::first(&self.metrics).filter(|first| first.better != Better::Lower);
        first.is_some_and(|first| first.name == metric.name)
    }
}

/// The tasks of each benchmark. That is the outermost group whose tasks can all be read by one metric.
pub(super) fn benchmarks<'l, 'a>(
    tasks: &'l [Listed<'a>],
    out: &mut Out<'_>,
) -> BTreeMap<&'a str, Vec<&'l Listed<'a>>> {
    let options = out.options;
    let members = tasks.iter().flat_map(|task| task.lineage[1..].iter().map(move |group| (*group, task)));
    let mut whole_groups = members.into_group_map();
    whole_groups.retain(|group, tasks| {
        let mut within = tasks.iter().flat_map(|task| task.lineage.iter().take_while(|name| *name != group));
        let has_named_part = within.any(|name| options.scorers.contains_key(*name));
        let is_mixed = common(tasks, options).is_some_and(|common| common.is_empty());
        if is_mixed {
            out.warn("the tasks of a group share no metric, so its parts are benchmarks of their own");
        }
        !has_named_part && !is_mixed
    });
    let mut benchmarks = BTreeMap::<_, Vec<_>>::new();
    for task in tasks {
        let group = task.lineage.iter().rfind(|group| whole_groups.contains_key(*group));
        benchmarks.entry(*group.unwrap_or(&task.name)).or_default().push(task);
    }
    benchmarks
}

/// The metrics that all tasks have; `None` if no task has any.
fn common<'l>(tasks: &[&'l Listed<'_>], options: &Options) -> Option<Vec<&'l Metric>> {
    let lists = tasks.iter().map(|task| task.eligible(options)).filter(|metrics| !metrics.is_empty());
    lists.reduce(|mut common, own| {
        common.retain(|metric| own.iter().any(|it| it.name == metric.name));
        common
    })
}

/// The name of a benchmark's metric: the stated or settled one, else the first that its groups aggregate, from
/// the outermost, else the first of its tasks. `groups` has the figures of each group.
pub(super) fn choose(
    benchmark: &str,
    tasks: &[&Listed<'_>],
    groups: &HashMap<&str, Vec<(String, f64)>>,
    out: &mut Out<'_>,
) -> Result<Option<String>, Unreadable> {
    let options = out.options;
    let wanted = tasks.first().and_then(|task| task.stated(options)).or(out.scorer(Some(benchmark)));
    let mut common = common(tasks, options).unwrap_or_default();
    let mut available = common.iter().map(|metric| metric.name.clone()).collect_vec();
    if let Some(wanted) = wanted {
        common.retain(|metric| metric.answers_to(wanted));
        let lacks_it = |task: &&&Listed<'_>| {
            (common.is_empty() || !task.metrics.is_empty())
                && !task.metrics.iter().any(|it| it.answers_to(wanted))
        };
        if let Some(task) = tasks.iter().find(lacks_it) {
            let absent = no_such_scorer(wanted, task.metrics.iter().map(|metric| &metric.name));
            return Err(format!("task {}: {}", task.name, absent.0).into());
        }
    }
    let around = tasks.iter().flat_map(|task| task.lineage.iter().rev()).unique();
    let mut aggregated = around.filter_map(|group| groups.get(group)).flatten();
    let declared = aggregated.find_map(|(name, _)| common.iter().copied().find(|it| it.name == *name));
    let first = if wanted.is_some() { common.first().copied() } else { metrics::first(common) };
    let Some(chosen) = declared.or(first).map(|metric| metric.name.clone()) else { return Ok(None) };
    available.sort();
    let is_declared = declared.is_some() && wanted.is_none();
    out.chose_scorer(ScorerChoice {
        benchmark: Some(benchmark.into()),
        chosen: chosen.clone(),
        is_declared,
        available,
    });
    Ok(Some(chosen))
}
