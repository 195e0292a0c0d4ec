//! A results file: the model, its settings, the tasks and their figures.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use scorestone::Digest;

use super::benchmarks::{Listed, benchmarks, choose};
use super::metrics::{Metric, figures};
use super::setup;
use super::task::{RunHeader, TOOL, Task, filters, version};
use crate::base::{FileScanner, Json, Object, Out, RUN_WIDE, Stated, Unreadable, for_origin, is_score};

const WANTED: &[&str] = &[
    "results",
    "group_subtasks",
    "configs",
    "versions",
    "n-shot",
    "n-samples",
    "higher_is_better",
    "config",
    "date",
    "start_time",
    "lm_eval_version",
    "model_name",
    "system_instruction_sha",
    "chat_template_sha",
    "fewshot_as_multiturn",
];

pub(super) struct Run {
    pub(super) tasks: Vec<Arc<Task>>,
    /// The figures of each group.
    groups: HashMap<String, Vec<(String, f64)>>,
}

impl Run {
    /// Reads all its tasks, or `only` one.
    pub(super) fn read(path: &Path, only: Option<&str>, out: &mut Out<'_>) -> Result<Self, Unreadable> {
        let mut json = FileScanner::open(path)?;
        let file = json.fields_among(WANTED)?;
        json.finish()?;
        let model = for_origin(Object::parse(&file)?.get("model_name"));
        let file = out.redactor.configuration(&file);
        let file = Object::parse(&file)?;
        let when = file.get("date").or(file.get("results")).canonical();
        let started = file.get("start_time").canonical();
        let (profile, lacks_model) = setup::profile(&file)?;
        let folder = path.parent().and_then(Path::file_name);
        let header = Arc::new(RunHeader {
            id: Digest::of([TOOL, &model, &when, &started]),
            series: file.get("date").number().map_or(0, |seconds| (seconds * 1e6) as i64),
            version: file.get("lm_eval_version").name(),
            profile,
            lacks_model,
            has_drawn_folder: lacks_model
                && folder.is_some_and(|folder| *folder == *file.get("model_name").text()),
        });

        let members = file.get("group_subtasks").object();
        let groups =
            members.iter().flat_map(|(group, tasks)| tasks.items().map(move |it| (it.text(), group)));
        let parents: HashMap<_, _> = groups.collect();
        let tables = ["results", "configs", "n-samples", "higher_is_better", "versions"];
        let tables = tables.map(|key| file.get(key).object());
        let [results, configs, sizes, directions, versions] =
            tables.each_ref().map(|it| it.iter().collect::<HashMap<_, _>>());
        let mut listed = Vec::new();
        let mut groups = HashMap::default();
        for name in tables[0].keys() {
            let of = |table: &HashMap<&str, _>| table.get(name).copied().unwrap_or(Json::NULL);
            if of(&configs).is_null() && of(&sizes).is_null() {
                groups.insert(name, figures(of(&results)));
                continue;
            }
            let lineage = std::iter::successors(Some(name), |name| parents.get(*name).copied());
            let metrics = Metric::of_task(of(&results), of(&configs), of(&directions));
            listed.push(Listed { name, lineage: lineage.take(32).collect(), metrics });
        }

        let mut run = Self { tasks: Vec::new(), groups: HashMap::default() };
        let is_wanted = |task: &&&Listed<'_>| only.is_none_or(|only| only == task.name);
        for (benchmark, tasks) in benchmarks(&listed, out) {
            if !tasks.iter().any(|task| is_wanted(&task)) {
                continue;
            }
            let chosen = choose(benchmark, &tasks, &groups, out)?;
            for task in tasks.iter().filter(is_wanted) {
                let of = |table: &HashMap<&str, _>| table.get(task.name).copied().unwrap_or(Json::NULL);
                let metric = task.metrics.iter().find(|metric| Some(&metric.name) == chosen.as_ref());
                if metric.is_none() {
                    out.warn("a task has no metric that rewards single documents, so they are unscored");
                }
                run.tasks.push(Arc::new(Task {
                    run: header.clone(),
                    name: task.name.into(),
                    version: version(of(&versions).or(of(&configs).get("metadata").get("version"))),
                    benchmark: benchmark.into(),
                    size: of(&sizes).get("effective").count(),
                    filters: filters(of(&configs)),
                    metrics: task.metrics.iter().map(Metric::key).unique().map(str::to_owned).collect(),
                    metric: metric.cloned(),
                    has_new_metric: metric.is_some_and(|metric| !task.was_read_by(metric)),
                }));
            }
        }
        if only.is_none() {
            run.groups.extend(groups.into_iter().map(|(name, figures)| (name.into(), figures)));
        }

        out.left_behind(RUN_WIDE);
        Ok(run)
    }

    pub(super) fn headlines(&self) -> Vec<Stated> {
        let mut benchmarks: BTreeMap<_, Vec<&Task>> = BTreeMap::new();
        self.tasks.iter().for_each(|task| benchmarks.entry(&task.benchmark).or_default().push(task));
        benchmarks.values().filter_map(|tasks| self.headline(tasks)).collect()
    }

    /// A benchmark's own figure, or else that of its tasks, weighted by their sizes.
    fn headline(&self, tasks: &[&Task]) -> Option<Stated> {
        let metrics: Vec<_> = tasks.iter().map(|task| task.metric.as_ref()).collect::<Option<_>>()?;
        let first = metrics[0];
        let benchmark = &tasks[0].benchmark;
        let own = self.groups.get(&**benchmark).into_iter().flatten().find(|(name, _)| *name == first.name);
        let sizes = tasks.iter().map(|task| task.size.unwrap_or(1) as f64);
        let sum: f64 = metrics.iter().zip(sizes.clone()).map(|(metric, size)| metric.figure * size).sum();
        let weighted = sum / sizes.sum::<f64>();
        let (metric, value) = match (own, tasks.len()) {
            (Some((name, figure)), _) => (name.clone(), *figure),
            (None, 1) => (first.name.clone(), first.figure),
            (None, count) => (format!("{} over {count} tasks", first.name), weighted),
        };
        let reason = if metrics.iter().any(|metric| !metric.is_mean) {
            Some("lm-eval aggregates this metric with a function of the task's own")
        } else {
            ((value - weighted).abs() > 1e-9).then_some("lm-eval does not weight this group's tasks by size")
        };
        is_score(&value).then(|| Stated {
            candidate: tasks[0].run.profile.candidate.clone(),
            benchmark: Some(benchmark.clone()),
            metric,
            value,
            of_passes: false,
            reason: reason.map(str::to_owned),
        })
    }
}
