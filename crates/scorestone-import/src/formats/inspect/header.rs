//! What a log says about all of its samples.

use std::sync::Arc;

use scorestone::Digest;
use scorestone::record::{Environment, Position, Slot};

use super::scores::Scorer;
use crate::base::{
    Execution, Json, Object, Out, Place, Profile, RUN_WIDE, Setup, Stated, Unreadable, check_plan, instant,
    is_score, leading_bits,
};

pub(super) const TOOL: &str = "inspect";

/// The parts of `eval.config` that bound or steer the agent.
const LIMITS: &[&str] = &[
    "message_limit",
    "max_messages",
    "token_limit",
    "token_limit_type",
    "turn_limit",
    "time_limit",
    "working_limit",
    "cost_limit",
    "approval",
];

/// One sample in one epoch.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct SampleKey {
    pub(super) epoch: u32,
    pub(super) id: String,
}

impl SampleKey {
    pub(super) fn of(sample: &Object<'_>) -> Option<Self> {
        let epoch = sample.get("epoch");
        let epoch = if epoch.is_null() { 1 } else { epoch.count()?.try_into().ok()? };
        Some(Self { id: sample.get("id").name()?, epoch })
    }
}

impl From<&SampleKey> for Place {
    fn from(cell: &SampleKey) -> Self {
        Self::Part(format!("sample {}, epoch {}", cell.id, cell.epoch).into())
    }
}

pub(super) struct Log {
    pub(super) profile: Profile,
    pub(super) version: Option<String>,
    pub(super) scorer: Option<Scorer>,
    pub(super) created: Option<i64>,
    task: Arc<str>,
    /// Names the run, and is the same in the logs of its retries.
    run: Digest,
    sample_ids: Vec<String>,
    epochs: u32,
    total_samples: Option<u64>,
}

impl Log {
    /// Reads a header, and tells `out` its headline.
    pub(super) fn parse(header: &[u8], out: &mut Out<'_>) -> Result<Self, Unreadable> {
        let header = out.redactor.configuration(header);
        let header = Object::parse(&header)?;
        let [eval, results] = ["eval", "results"].map(|key| header.get(key).object());
        let named = |key| eval.get(key).name().ok_or_else(|| format!("its header names no {key}"));
        let task = named("task")?;
        let model = named("model")?;
        let task_id = eval.get("task_id").text();
        // Inspect draws a task id at random. Other writers derive it from the task, so that runs share it.
        let is_drawn = !task_id.bytes().all(|byte| byte.is_ascii_hexdigit()) || !eval.get("shards").is_null();
        let run = ["run_id", "created"].map(|key| if is_drawn { "".into() } else { eval.get(key).text() });
        let log = Self {
            profile: setup(&eval, header.get("plan")).profile(TOOL, &model),
            version: eval.get("packages").get("inspect_ai").name(),
            scorer: Scorer::choose(
                out.options.scorer.as_deref(),
                eval.get("scorers"),
                results.get("scores"),
            )?,
            created: instant(eval.get("created")),
            run: Digest::of([TOOL, &task, &task_id, &model, &run[0], &run[1]]),
            task: task.into(),
            sample_ids: eval.get("dataset").get("sample_ids").items().filter_map(Json::name).collect(),
            epochs: eval.get("config").get("epochs").count().unwrap_or(1).try_into()?,
            total_samples: results.get("total_samples").count(),
        };
        out.left_behind(RUN_WIDE);
        if let Some(headline) = log.headline(&header, &results) {
            out.stated(headline);
        }
        Ok(log)
    }

    /// Whether the log was written by Inspect 0.3.`patch` or later.
    pub(super) fn is_since(&self, patch: u32) -> bool {
        let numbers = self.version.iter().flat_map(|version| version.split('.'));
        numbers.map_while(|number| number.parse::<u32>().ok()).ge([0, 3, patch])
    }

    pub(super) fn execution(&self, cell: &SampleKey, digest: Option<Digest>) -> Execution {
        let origin = Digest::of([self.run.as_ref(), cell.id.as_bytes(), &cell.epoch.to_le_bytes()]);
        // A retry's log has a later start than the samples that it copies, so time cannot order runs.
        let position = Position { series: leading_bits(self.run, 48), ordinal: cell.epoch.into() };
        Execution {
            candidate: self.profile.candidate.clone(),
            environment: Environment {
                benchmark: Some(self.task.clone()),
                name: cell.id.as_str().into(),
                digest,
            },
            slot: Slot { origin, position },
        }
    }

    /// Tells `out` the cells that were planned and are not among the `count` that the log holds.
    pub(super) fn plan<'a>(
        &'a self,
        count: usize,
        holds: impl Fn(&SampleKey) -> bool,
        out: &mut Out<'_>,
    ) -> Result<(), Unreadable> {
        check_plan(self.sample_ids.len() as u64 * u64::from(self.epochs))?;
        let planned = || {
            let epochs = |id: &'a String| (1..=self.epochs).map(|epoch| SampleKey { id: id.clone(), epoch });
            self.sample_ids.iter().flat_map(epochs)
        };
        // The R package vitals lists positions here, and not the ids of its samples.
        let is_named = !self.sample_ids.is_empty() && (count == 0 || planned().any(|cell| holds(&cell)));
        planned()
            .filter(|cell| is_named && !holds(cell))
            .for_each(|cell| out.planned(self.execution(&cell, None)));
        match self.total_samples {
            Some(1..) if count == 0 => out.warn("the log holds no samples, as with --no-log-samples"),
            Some(total) if !is_named && total > count as u64 => {
                out.warn(format!("the log holds {count} of {total} samples, and does not name the others"));
            }
            _ if count == 0 && !is_named => out.warn("the log holds no samples"),
            _ => {}
        }
        Ok(())
    }

    fn headline(&self, header: &Object<'_>, results: &Object<'_>) -> Option<Stated> {
        let scorer = self.scorer.as_ref()?;
        let named = results.get("headline");
        let agrees = |score: &Json<'_>, key| {
            named.get(key).is_null() || named.get(key).text() == score.get(key).text()
        };
        let scores: Vec<_> =
            results.get("scores").items().filter(|score| scorer.is_reported_by(*score)).collect();
        let score = *scores.iter().find(|score| agrees(score, "reducer")).or(scores.first())?;
        let metrics = score.get("metrics").object();
        let named = named.get("metric").name().filter(|_| agrees(&score, "scorer"));
        let mut preferred = named.as_deref().into_iter().chain(["accuracy", "mean"]).chain(metrics.keys());
        let metric = preferred.find(|name| !metrics.get(name).is_null())?;
        let mut value = metrics.get(metric).get("value").number().filter(is_score)?;
        // The R package vitals gives its arguments as positions, and its accuracy in percent.
        if metric == "accuracy" && !metrics.get(metric).get("params").get("1").is_null() {
            value /= 100.0;
        }
        let reason = match score.get("reducer").name() {
            _ if !["accuracy", "mean"].contains(&metric) => {
                Some(format!("Inspect's `{metric}` is not a mean"))
            }
            Some(reducer) if reducer != "mean" => Some(format!("Inspect reduces epochs with `{reducer}`")),
            _ if header.get("invalidated").flag() == Some(true) => {
                Some("Inspect still counts invalidated samples".into())
            }
            _ => None,
        };
        Some(Stated {
            candidate: self.profile.candidate.clone(),
            benchmark: Some(self.task.clone()),
            metric: metric.into(),
            value,
            of_passes: false,
            reason,
        })
    }
}

fn setup(eval: &Object<'_>, plan: Json<'_>) -> Setup {
    let mut setup = Setup::default();
    for config in [eval.get("model_generate_config"), plan.get("config")] {
        setup.set_all("", config, &["timeout", "cache"]);
    }
    setup.set_all("", eval.get("model_args"), &["base_url", "custom_outputs"]);
    let config = eval.get("config").object();
    LIMITS.iter().for_each(|key| setup.set(key, config.get(key)));
    setup.set("task", eval.get("task_args_passed").or(eval.get("task_args")));
    setup.set_unnamed("task", eval.get("task_args"));
    for (role, models) in eval.get("model_roles").object().iter() {
        let models = if models.is_object() { vec![models] } else { models.items().collect() };
        for (index, model) in models.into_iter().enumerate() {
            let role = if index == 0 { role.into() } else { format!("{role}{}", index + 1) };
            setup.set(&role, model.get("model"));
            setup.set_all(&role, model.get("config"), &["timeout", "cache"]);
        }
    }

    let solver = |step: Json<'_>| {
        let name = step.get("solver").text();
        let is_qualified = |(package, _): &(&str, &str)| !package.contains('(');
        name.split_once('/').filter(is_qualified).map_or(&*name, |(_, name)| name).to_owned()
    };
    let steps: Vec<_> = plan.get("steps").items().map(|step| (solver(step), step)).collect();
    let names: Vec<_> = steps.iter().map(|(name, _)| name.as_str()).collect();
    if !matches!(names[..], [] | ["generate"]) {
        setup.set_text("solver", &names.join("+"));
    }
    let mut uses = foldhash::HashMap::default();
    for (name, step) in &steps {
        let count = uses.entry(name).and_modify(|count| *count += 1).or_insert(1);
        let key = if *count == 1 { name.clone() } else { format!("{name}{count}") };
        setup.set(&key, step.get("params_passed").or(step.get("params")));
    }
    setup
}
