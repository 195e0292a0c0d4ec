//! One trial as an Attempt.

use std::path::PathBuf;
use std::sync::Arc;

use scorestone::record::{Facts, Grader, Position, Slot, Spend, Timing, Usage};
use scorestone::{Digest, Draft, NewAttachment};

use super::evidence::Evidence;
use super::outcome::{ending, exceptions, outcome, rewards};
use super::subject::{Subject, TOOL};
use crate::base::{
    Basis, Descent, ERROR_TEXT, Execution, Json, Object, Out, Place, Profile, Source, Unreadable, clock,
    instant, is_score, metadata_attachment, nanodollars, pack_revision, read_file,
};

/// Where a trial's result is.
pub(super) enum Stored {
    File(Arc<PathBuf>),
    /// In the job's own result, as early releases also wrote it.
    InJob(Vec<u8>),
}

/// A trial of which enough has been read to place it in its job.
pub(super) struct Trial {
    stored: Stored,
    pub(super) name: String,
    pub(super) subject: Subject,
    /// Whether the agent's version is taken from other trials of the job.
    pub(super) version_is_borrowed: bool,
    pub(super) reward_keys: Vec<String>,
    /// The key that gives its reward, once its job has chosen.
    pub(super) scorer: Option<String>,
    descent: Descent,
    pub(super) had_other_tries: bool,
    /// The id of the job that it is read with.
    pub(super) job: Option<Digest>,
    /// Whether a reward was written and does not stand.
    pub(super) is_voided: bool,
    steps: Vec<String>,
    bytes: usize,
}

impl Stored {
    fn read(&self) -> Result<Vec<u8>, Unreadable> {
        match self {
            Self::File(path) => read_file(path),
            Self::InJob(json) => Ok(json.clone()),
        }
    }
}

impl Trial {
    pub(super) fn open(stored: Stored) -> Result<Self, Unreadable> {
        let json = stored.read()?;
        let result = Object::parse(&json)?;
        let steps = result.get("step_results").items().filter_map(|step| step.get("step_name").name());
        let reward_keys: Vec<_> = rewards(&result).keys().map(str::to_owned).collect();
        Ok(Self {
            stored,
            name: result.get("trial_name").text().into_owned(),
            subject: Subject::of(&result)?,
            version_is_borrowed: false,
            is_voided: !reward_keys.is_empty() && outcome(&result, Some(0.0)).fault().is_some(),
            reward_keys,
            scorer: None,
            had_other_tries: false,
            job: None,
            descent: descent(&result),
            steps: steps.collect(),
            bytes: json.len(),
        })
    }

    pub(super) fn is_regrade(&self) -> bool {
        self.descent.parent.or(self.descent.parent_name).is_some()
    }

    /// Its own set-up, under the candidate of the trial that it regrades if that is known.
    pub(super) fn profile(&self, out: &Out<'_>) -> Profile {
        let mut profile = self.subject.profile();
        if let Some(lineage) = out.lineage(self.descent.id) {
            profile.candidate = lineage.candidate.clone();
        }
        profile
    }

    /// Queues its reading. `release` is Harbor's version, where the job states it.
    pub(super) fn queue(
        self,
        profile: Profile,
        release: Option<String>,
        source: &mut Source<'_>,
    ) -> Result<(), Unreadable> {
        let (place, evidence) = match &self.stored {
            Stored::File(path) => (Place::File(path.clone(), None), Evidence::beside(path, &self.steps)),
            Stored::InJob(_) => (Place::Part(self.name.as_str().into()), Vec::new()),
        };
        let bytes = self.bytes + evidence.iter().map(|evidence| evidence.bytes as usize).sum::<usize>();
        source.work(place, bytes, move |out| self.read(&profile, release, &evidence, out))
    }

    fn read(
        self,
        profile: &Profile,
        release: Option<String>,
        evidence: &[Evidence],
        out: &mut Out<'_>,
    ) -> Result<(), Unreadable> {
        let json = self.stored.read()?;
        let result = Object::parse(&json)?;
        let rewards = rewards(&result);
        let key = self.scorer.as_deref();
        let others = rewards.iter().filter(|(name, _)| Some(*name) != key);
        let scores =
            others.filter_map(|(name, value)| Some((name.to_owned(), value.figure().filter(is_score)?)));
        let [started, finished] = ["started_at", "finished_at"].map(|key| clock(result.get(key)));
        let Descent { id, parent, .. } = self.descent;
        let lineage = out.lineage(id);
        let fingerprint = ["trial_name", "task_name", "started_at"].map(|key| result.get(key).canonical());
        let basis = Basis {
            lacks_model: self.subject.model.as_deref().is_none_or(|model| model == "unknown")
                && lineage.is_none(),
            former_origins: match lineage {
                Some(lineage) => lineage.former_origins.clone(),
                None => parent.map(|_| vec![id]).unwrap_or_default(),
            },
            fingerprint: (!self.is_regrade()).then(|| Digest::of(fingerprint)),
            had_other_tries: self.had_other_tries,
            job: self.job.filter(|_| !self.is_regrade()),
            may_be_run_again: exceptions(&result).next().is_some(),
            descent: Some(self.descent),
            ..Basis::default()
        };
        let outcome = outcome(&result, key.and_then(|key| rewards.get(key).figure()));
        let position = Position { series: started.unwrap_or(0), ordinal: 0 };
        // A regrade is a new verdict on the execution of another trial.
        let slot = Slot { origin: lineage.map(|it| it.origin).or(parent).unwrap_or(id), position };
        let execution =
            Execution { candidate: profile.candidate.clone(), environment: self.subject.environment, slot };
        let known_of_job = usize::from(self.version_is_borrowed) + usize::from(release.is_some());
        let grader = Grader::Tool { name: TOOL.into(), version: release, scorer: key.map(str::to_owned) };
        let mut draft = Draft::new(Facts {
            ending: ending(&result),
            scores: scores.collect(),
            spend: spend(&result, self.subject.model.as_deref()),
            timing: Timing {
                started_us: instant(result.get("started_at")),
                duration_us: finished.zip(started).and_then(|(end, start)| (end - start).try_into().ok()),
            },
            ..execution.facts(outcome, grader, 0)
        });
        let errors: Vec<_> = exceptions(&result).map(error_text).collect();
        if !errors.is_empty() {
            draft.attachments.push(NewAttachment::bytes(ERROR_TEXT, errors.join("\n\n")));
        }
        let exception_type = exceptions(&result).next().map(|first| first.get("exception_type"));
        let metadata = metadata_attachment(exception_type.map(|name| ("exception_type", name)));
        draft.attachments.extend([profile.attachment(), NewAttachment::json("source.json", json)]);
        evidence.iter().for_each(|evidence| evidence.add_to(&mut draft, out));
        let ended_ms = finished.or(started).unwrap_or(0) / 1000;
        let completeness = (draft.attachments.len() + known_of_job) as i64;
        draft.attachments.extend(metadata);
        let revision = Revision { ended_ms, completeness }.packed();
        draft.facts.provenance.revision = lineage.map_or(revision, |it| revision.max(it.least_revision));
        out.attempt(draft, basis)
    }
}

fn descent(result: &Object<'_>) -> Descent {
    let digest = |text: &str| Digest::of([TOOL, text]);
    let name = result.get("trial_name").text();
    let id = result.get("id").name().unwrap_or_else(|| format!("{name} {}", result.get("started_at").text()));
    let source = result.get("config").get("source_trial");
    let path = source.get("path").text();
    Descent {
        id: digest(&id),
        name: digest(&name),
        parent: source.get("trial_id").name().filter(|parent| *parent != id).as_deref().map(digest),
        parent_name: path.rsplit(['/', '\\']).find(|part| !part.is_empty()).map(digest),
    }
}

/// Orders the copies and regrades of one trial, by each field in turn.
struct Revision {
    ended_ms: i64,
    /// How much it has of its files and of its job.
    completeness: i64,
}

impl Revision {
    fn packed(self) -> i64 {
        pack_revision(self.ended_ms, &[(self.completeness, 12)])
    }
}

fn error_text(exception: Json<'_>) -> String {
    let [kind, message, traceback] =
        ["exception_type", "exception_message", "exception_traceback"].map(|key| exception.get(key).text());
    format!("{kind}: {message}\n\n{traceback}").trim_end().to_owned()
}

fn spend(result: &Object<'_>, model: Option<&str>) -> Spend {
    let of_steps = result.get("step_results").items().map(|step| step.get("agent_result"));
    let own = result.get("agent_result");
    let contexts: Vec<_> =
        if own.is_null() { of_steps.map(Json::object).collect() } else { vec![own.object()] };
    let parts = contexts.iter().flat_map(|context| by_model(context, model.unwrap_or_default()));
    parts.filter(|(_, usage)| *usage != Usage::default()).collect()
}

/// An agent's usage by model where the parts add up to the whole, and otherwise all under its own `model`.
fn by_model(context: &Object<'_>, model: &str) -> Vec<(String, Usage)> {
    let whole = usage(context);
    let stated = context.get("model_usage").object();
    let parts: Vec<_> = stated.iter().map(|(name, part)| (name.to_owned(), usage(&part.object()))).collect();
    let sum = |measure: fn(&Usage) -> Option<u64>| {
        parts.iter().try_fold(0_u64, |sum, (_, part)| sum.checked_add(measure(part)?))
    };
    let near = |whole: u64| sum(|part| part.nanodollars).is_some_and(|parts| parts.abs_diff(whole) < 1000);
    let tokens_agree = (sum(|part| part.input), sum(|part| part.output)) == (whole.input, whole.output);
    let adds_up = parts.len() > 1 && tokens_agree && whole.nanodollars.is_none_or(near);
    if adds_up { parts } else { vec![(model.to_owned(), whole)] }
}

fn usage(context: &Object<'_>) -> Usage {
    Usage {
        nanodollars: nanodollars(context.get("cost_usd")),
        input: context.get("n_input_tokens").count(),
        output: context.get("n_output_tokens").count(),
        cache_read: context.get("n_cache_tokens").count(),
        ..Usage::default()
    }
}
