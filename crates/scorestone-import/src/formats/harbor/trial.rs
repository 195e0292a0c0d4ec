//! One trial as an Attempt.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use scorestone::record::{Facts, Grader, Position, Slot, Spend, Timing, Usage};
use scorestone::{Digest, Draft, NewAttachment};

use super::evidence::Evidence;
use super::outcome::{exceptions, outcome, reward_key, rewards};
use super::subject::{Subject, TOOL};
use crate::base::{
    Basis, ERROR_TEXT, Execution, Json, Object, Out, Place, Profile, Source, Unreadable, instant, is_score,
    nanodollars, pack_revision, read_file,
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
            steps: steps.collect(),
            bytes: json.len(),
        })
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
        let key = reward_key(out.options.scorer.as_deref(), &self.reward_keys);
        let others = rewards.iter().filter(|(name, _)| Some(*name) != key);
        let scores =
            others.filter_map(|(name, value)| Some((name.to_owned(), value.figure().filter(is_score)?)));
        let [started, finished] = ["started_at", "finished_at"].map(|key| clock(result.get(key)));
        // A regrade is a new verdict on the execution of another trial.
        let id = result.get("config").get("source_trial").get("trial_id").or(result.get("id")).name();
        let id = id.unwrap_or_else(|| format!("{} {}", self.name, result.get("started_at").text()));
        let outcome = outcome(&result, key.and_then(|key| rewards.get(key).figure()));
        let position = Position { series: started.unwrap_or(0), ordinal: 0 };
        let slot = Slot { origin: Digest::of([TOOL, &id]), position };
        let execution =
            Execution { candidate: profile.candidate.clone(), environment: self.subject.environment, slot };
        let known_of_job = usize::from(self.version_is_borrowed) + usize::from(release.is_some());
        let grader = Grader::Tool { name: TOOL.into(), version: release, scorer: key.map(str::to_owned) };
        let mut draft = Draft::new(Facts {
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
        draft.attachments.extend([profile.attachment(), out.json_attachment("source.json", json)]);
        evidence.iter().for_each(|evidence| evidence.add_to(&mut draft, out));
        let ended_ms = finished.or(started).unwrap_or(0) / 1000;
        let completeness = (draft.attachments.len() + known_of_job) as i64;
        draft.facts.provenance.revision = Revision { ended_ms, completeness }.packed();
        out.attempt(draft, Basis::default())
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

/// A time that can be compared with the trial's others. Early releases wrote local time without a zone.
fn clock(time: Json<'_>) -> Option<i64> {
    instant(time).or_else(|| {
        let local = time.string()?.parse::<DateTime>().ok()?;
        Some(TimeZone::UTC.to_timestamp(local).ok()?.as_microsecond())
    })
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
