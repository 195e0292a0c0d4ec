//! A results file: the model, its settings, the tasks and their figures.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use scorestone::Digest;

use super::task::{RunHeader, TOOL, Task, filters};
use crate::base::{
    FileScanner, Json, Object, Out, Profile, RUN_WIDE, Setup, Stated, Unreadable, check_plan, is_score,
    object_of, quoted,
};

const WANTED: &[&str] = &[
    "results",
    "group_subtasks",
    "configs",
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

/// The seeds, with their defaults.
const SEEDS: [(&str, f64); 4] =
    [("random_seed", 0.0), ("numpy_seed", 1234.0), ("torch_seed", 1234.0), ("fewshot_seed", 1234.0)];

/// The arguments that can name the model.
const MODEL_NAMES: [&str; 5] = ["peft", "delta", "pretrained", "model", "path"];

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
        let file = out.redactor.configuration(&file);
        let file = Object::parse(&file)?;
        let when = file.get("date").or(file.get("results")).canonical();
        let started = file.get("start_time").canonical();
        let header = Arc::new(RunHeader {
            id: Digest::of([TOOL, &file.get("model_name").text(), &when, &started]),
            series: file.get("date").number().map_or(0, |seconds| (seconds * 1e6) as i64),
            version: file.get("lm_eval_version").name(),
            profile: profile(&file)?,
        });

        let members = file.get("group_subtasks").object();
        let groups =
            members.iter().flat_map(|(group, tasks)| tasks.items().map(move |it| (it.text(), group)));
        let parents: HashMap<_, _> = groups.collect();
        let tables =
            ["results", "configs", "n-samples", "higher_is_better"].map(|key| file.get(key).object());
        let [results, configs, sizes, directions] =
            tables.each_ref().map(|it| it.iter().collect::<HashMap<_, _>>());
        let mut run = Self { tasks: Vec::new(), groups: HashMap::default() };
        for name in tables[0].keys().filter(|name| only.is_none_or(|only| only == *name)) {
            let of = |table: &HashMap<&str, _>| table.get(name).copied().unwrap_or(Json::NULL);
            if of(&configs).is_null() && of(&sizes).is_null() {
                run.groups.insert(name.into(), figures(of(&results)));
                continue;
            }
            let ancestors = std::iter::successors(Some(name), |name| parents.get(*name).copied());
            let benchmark = ancestors.take(32).last().unwrap_or(name);
            let mut task = Task {
                run: header.clone(),
                name: name.into(),
                benchmark: benchmark.into(),
                size: of(&sizes).get("effective").count(),
                filters: filters(of(&configs)),
                metrics: Vec::new(),
                metric: None,
            };
            task.choose_metric(&figures(of(&results)), of(&configs), of(&directions), out)?;
            run.tasks.push(Arc::new(task));
        }
        check_plan(run.tasks.iter().filter_map(|task| task.size).fold(0, u64::saturating_add))?;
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
        let is_common = metrics.iter().all(|metric| metric.name == first.name);
        let own = self.groups.get(&**benchmark).into_iter().flatten().find(|(name, _)| *name == first.name);
        let sizes = tasks.iter().map(|task| task.size.unwrap_or(1) as f64);
        let sum: f64 = metrics.iter().zip(sizes.clone()).map(|(metric, size)| metric.figure * size).sum();
        let weighted = sum / sizes.sum::<f64>();
        let (metric, value) = match (own.filter(|_| is_common), tasks.len()) {
            (Some((name, figure)), _) => (name.clone(), *figure),
            (None, 1) => (first.name.clone(), first.figure),
            (None, count) if is_common => (format!("{} over {count} tasks", first.name), weighted),
            (None, count) => (format!("first metric over {count} tasks"), weighted),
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

/// The figures of a task or a group, under their names of the form `metric,filter`.
fn figures(results: Json<'_>) -> Vec<(String, f64)> {
    let results = results.object();
    let named = results.iter().filter(|(name, _)| name.contains(',') && !name.contains("_stderr,"));
    named.map(|(name, figure)| (name.to_owned(), figure.number().unwrap_or(f64::NAN))).collect()
}

fn profile(file: &Object<'_>) -> Result<Profile, Unreadable> {
    let config = file.get("config").object();
    let [arguments, generation] = ["model_args", "gen_kwargs"].map(|key| settings(config.get(key)));
    let arguments = Json::parse(&arguments)?;
    let named = || MODEL_NAMES.iter().find_map(|key| arguments.get(key).name());
    let model = file.get("model_name").name().or_else(named).or_else(|| config.get("model").name());
    let model = model.ok_or("it names no model")?;

    let mut setup = Setup::default();
    let shots: BTreeSet<_> =
        file.get("n-shot").object().iter().filter_map(|(_, shots)| shots.count()).collect();
    let has_shots = shots.iter().any(|shots| *shots > 0);
    if has_shots {
        setup.set_text("shots", &shots.iter().join("/"));
    }
    setup.set_all("", Json::parse(&generation)?, &[]);
    let mut ignored = vec!["timeout", "parallelize", "tensor_parallel_size", "data_parallel_size"];
    ignored.extend(MODEL_NAMES.iter().filter(|key| arguments.get(key).text() == model));
    setup.set_all("", arguments, &ignored);
    for (key, stated) in [("system", "system_instruction_sha"), ("chat_template", "chat_template_sha")] {
        setup.set(key, file.get(stated));
    }
    if file.get("fewshot_as_multiturn").flag() == Some(true) && has_shots {
        setup.set("fewshot_as_multiturn", file.get("fewshot_as_multiturn"));
    }
    for (seed, _) in SEEDS.iter().filter(|(seed, default)| config.get(seed).number() != Some(*default)) {
        setup.set(seed, config.get(seed));
    }
    setup.set_unnamed("backend", config.get("model"));
    Ok(setup.profile(TOOL, &model))
}

/// Arguments as an object, whether they were given as one or as `name=value,name=value`.
fn settings(arguments: Json<'_>) -> Vec<u8> {
    let Some(text) = arguments.string() else { return arguments.bytes().to_vec() };
    let mut pairs: Vec<(&str, String)> = Vec::new();
    for piece in text.split(',').filter(|piece| !piece.trim().is_empty()) {
        match (piece.split_once('='), pairs.last_mut()) {
            (Some((name, value)), _) => pairs.push((name.trim(), value.trim().into())),
            (None, Some((_, value))) => value.extend([",", piece]),
            (None, None) => pairs.push(("arguments", piece.into())),
        }
    }
    object_of(pairs.into_iter().map(|(name, value)| {
        let literal = value.to_lowercase();
        let is_figure = Json::parse(literal.as_bytes()).is_ok_and(|json| json.figure().is_some());
        (name, if is_figure { literal } else { quoted(&value) })
    }))
}
