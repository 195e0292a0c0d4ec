//! What a log says about all of its samples.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use scorestone::Digest;
use scorestone::record::{Environment, Position, Slot};

use super::headline::Headline;
use super::ids::{Id, Ids, SampleKey, epoch_of};
use super::scorer::Choice;
use super::setup::{lacks_model, setup};
use crate::base::{
    Execution, Object, Out, Profile, RUN_WIDE, ScorerChoice, Stated, Unreadable, check_plan, for_origin,
    instant, leading_bits,
};

pub(super) const TOOL: &str = "inspect";

pub(super) struct Log {
    pub(super) profile: Profile,
    pub(super) version: Option<String>,
    pub(super) lacks_model: bool,
    pub(super) merges_shards: bool,
    /// The task's version, unless it is Inspect's default.
    pub(super) task_version: Option<String>,
    pub(super) choice: Choice,
    pub(super) ids: Ids,
    pub(super) created: Option<i64>,
    task: Arc<str>,
    /// Names the run, and is the same in the logs of its retries.
    run: Digest,
    sample_ids: Vec<String>,
    epochs: u32,
    total_samples: Option<u64>,
    /// For each origin that the first rules gave to twins, the later twin, which is the one that they kept.
    kept_twins: HashMap<Digest, SampleKey>,
    /// The scorers that samples were read by, each with those that it had.
    used_scorers: Mutex<BTreeSet<(String, Vec<String>)>>,
}

impl Log {
    /// Reads the header of a log that holds samples with these ids, and tells `out` its headline.
    pub(super) fn parse(header: &[u8], held: &[Id], out: &mut Out<'_>) -> Result<Self, Unreadable> {
        // As the samples have them. Secrets are removed from the names that they become.
        let written = Object::parse(header)?.get("eval").object();
        let dataset = written.get("dataset");
        let [first_task, first_model] = ["task", "model"].map(|key| for_origin(written.get(key)));
        let planned: Vec<_> = dataset.get("sample_ids").items().filter_map(Id::of).collect();
        let header = out.redactor.configuration(header);
        let header = Object::parse(&header)?;
        let [eval, results] = ["eval", "results"].map(|key| header.get(key).object());
        let named = |key| eval.get(key).name().ok_or_else(|| format!("its header names no {key}"));
        let task = named("task")?;
        let model = named("model")?;
        let task_id = eval.get("task_id").text();
        // Inspect draws a task id at random. Other writers derive it from the task, so that runs share it.
        let merges_shards = !eval.get("shards").is_null();
        let is_drawn = !task_id.bytes().all(|byte| byte.is_ascii_hexdigit()) || merges_shards;
        let run = ["run_id", "created"].map(|key| if is_drawn { "".into() } else { eval.get(key).text() });
        let ids = Ids::new(&planned, held);
        let log = Self {
            profile: setup(&eval, header.get("plan")).profile(TOOL, &model),
            version: eval.get("packages").get("inspect_ai").name(),
            lacks_model: lacks_model(&eval),
            merges_shards,
            task_version: eval.get("task_version").name().filter(|version| version != "0"),
            choice: Choice::of(out.scorer(Some(&task)), &eval, &results)?,
            created: instant(eval.get("created")),
            run: Digest::of([TOOL, &first_task, &task_id, &first_model, &run[0], &run[1]]),
            task: task.into(),
            sample_ids: planned.iter().map(|id| ids.key(id)).collect(),
            ids,
            epochs: eval.get("config").get("epochs").count().unwrap_or(1).try_into()?,
            total_samples: results.get("total_samples").count(),
            kept_twins: HashMap::default(),
            used_scorers: Mutex::default(),
        };
        out.left_behind(RUN_WIDE);
        let headline = log.choice.scorer.as_ref().and_then(|scorer| Headline::of(scorer, &header, &results));
        if let Some(Headline { metric, value, reason }) = headline {
            let candidate = log.profile.candidate.clone();
            let benchmark = Some(log.task.clone());
            out.stated(Stated { candidate, benchmark, metric, value, of_passes: false, reason });
        }
        Ok(log)
    }

    /// The cell of a sample, or of its summary.
    pub(super) fn cell(&self, sample: &Object<'_>) -> Option<SampleKey> {
        Some(SampleKey { id: self.ids.key(&Id::of(sample.get("id"))?), epoch: epoch_of(sample)? })
    }

    /// Tells `out` of a sample's scorer, once. Samples that disagree are then settled as sources are.
    pub(super) fn report_scorer(&self, chosen: String, available: Vec<String>, out: &mut Out<'_>) {
        let mut used = self.used_scorers.lock().unwrap_or_else(PoisonError::into_inner);
        if used.insert((chosen.clone(), available.clone())) {
            let benchmark = Some(self.task.clone());
            out.chose_scorer(ScorerChoice {
                benchmark,
                chosen,
                is_declared: self.choice.is_declared,
                available,
            });
        }
    }

    /// Whether the log was written by Inspect 0.3.`patch` or later.
    pub(super) fn is_since(&self, patch: u32) -> bool {
        let numbers = self.version.iter().flat_map(|version| version.split('.'));
        numbers.map_while(|number| number.parse::<u32>().ok()).ge([0, 3, patch])
    }

    /// Takes note of the samples that the log holds, in its order.
    pub(super) fn hold<'a>(&mut self, cells: impl IntoIterator<Item = &'a SampleKey>) {
        for cell in cells {
            if let Some(shared) = self.shared_origin(cell) {
                self.kept_twins.insert(shared, cell.clone());
            }
        }
    }

    /// The origin that the first rules gave both of two twins.
    fn shared_origin(&self, cell: &SampleKey) -> Option<Digest> {
        self.ids.has_twin(&cell.id).then(|| self.origin(cell.id.trim_matches('"'), cell.epoch))
    }

    pub(super) fn former_origins(&self, cell: &SampleKey) -> Vec<Digest> {
        let is_ours = |shared: &Digest| self.kept_twins.get(shared).is_none_or(|kept| kept == cell);
        self.shared_origin(cell).into_iter().filter(is_ours).collect()
    }

    fn origin(&self, id: &str, epoch: u32) -> Digest {
        Digest::of([self.run.as_ref(), id.as_bytes(), &epoch.to_le_bytes()])
    }

    pub(super) fn execution(&self, cell: &SampleKey, digest: Option<Digest>) -> Execution {
        let origin = match self.shared_origin(cell) {
            Some(shared) => Digest::of([shared.as_ref(), cell.id.as_bytes()]),
            None => self.origin(&cell.id, cell.epoch),
        };
        // A retry's log has a later start than the samples that it copies, so time cannot order runs.
        let position = Position { series: leading_bits(self.run, 48), ordinal: cell.epoch.into() };
        Execution {
            candidate: self.profile.candidate.clone(),
            environment: Environment {
                benchmark: Some(self.task.clone()),
                name: self.ids.name(&cell.id).into(),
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
        check_plan(self.sample_ids.len() as u64 * u64::from(self.epochs), count)?;
        let planned = || {
            let epochs = |id: &'a String| (1..=self.epochs).map(|epoch| SampleKey { id: id.clone(), epoch });
            self.sample_ids.iter().flat_map(epochs)
        };
        // The R package vitals lists positions here, and not the ids of its samples.
        let is_named = !self.sample_ids.is_empty() && (count == 0 || planned().any(|cell| holds(&cell)));
        planned()
            .filter(|cell| is_named && !holds(cell))
            .for_each(|cell| out.planned_formerly(self.execution(&cell, None), self.former_origins(&cell)));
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
}
