//! A job: its trials, and what only all of them together can tell.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layout::{CONFIG, RESULT, is_trial};
use super::outcome::reward_key;
use super::plan::Plan;
use super::subject::Configured;
use super::trial::{Stored, Trial};
use crate::base::{
    Object, Out, Place, Profile, Source, Stated, Unreadable, entries, is_score, no_such_scorer, read_file,
};

const LOCK: &str = "lock.json";

pub(super) fn read_lone_trial(result: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    if !result.is_file() {
        source.warn("the trial has not finished: it has no result.json");
        return Ok(());
    }
    let trial = Trial::open(Stored::File(Arc::new(result.to_owned())))?;
    check_scorer(std::slice::from_ref(&trial), source)?;
    let profile = trial.subject.profile();
    trial.queue(profile, None, source)
}

/// Reads the job whose own result is, or will be, at `result`.
pub(super) fn read(result: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    let folder = result.parent().ok_or("it is in no folder")?;
    let files = [result, &folder.join(CONFIG), &folder.join(LOCK)].map(|path| job_file(path, source));
    let [own, config, lock] = files.each_ref().map(|json| Object::parse(json).unwrap_or_default());
    // Under another name the file is a copy, and the folder around it is not its job.
    let listed = if result.ends_with(RESULT) { entries(folder)? } else { Vec::new() };
    let (mut trials, unfinished) = open_trials(listed, source);
    let held: BTreeSet<_> = trials.iter().map(|trial| trial.name.clone()).collect();
    for inline in own.get("trial_results").items().filter(|it| !held.contains(&*it.get("trial_name").text()))
    {
        trials.push(Trial::open(Stored::InJob(inline.bytes().into()))?);
    }
    if trials.is_empty() {
        if unfinished.is_empty() && own.get("stats").get("evals").object().keys().next().is_some() {
            return Err("the job's result is here without the folders of its trials".into());
        }
        source.warn("no trial of the job has a result");
        return Ok(());
    }
    check_scorer(&trials, source)?;
    borrow_versions(&mut trials);

    let profiles: Vec<_> = trials.iter().map(|trial| trial.subject.profile()).collect();
    let known = trials.len() as u64
        + Plan::of(&trials, &config, &lock, &own, &unfinished)?.tell_missing(&profiles, source);
    let total = own.get("n_total_trials").count().unwrap_or(0).max((trials.len() + unfinished.len()) as u64);
    if total > known {
        let lost = total - known;
        source.warn(format!("{lost} of the job's {total} trials have no result and cannot be placed"));
    }
    state_headlines(&own, &trials, &profiles, source);
    let release = lock.get("harbor").get("version").name();
    source.expect(trials.len() as u64);
    zip(trials, profiles).try_for_each(|(trial, profile)| trial.queue(profile, release.clone(), source))
}

/// A file about the job as a whole, or nothing. The trials can be read without it.
fn job_file(path: &Path, out: &mut Out<'_>) -> Vec<u8> {
    if !path.is_file() {
        return Vec::new();
    }
    let json = read_file(path).and_then(|json| Object::parse(&json).map(drop).map(|()| json));
    json.unwrap_or_else(|cause| {
        let name = path.file_name().unwrap_or_default().display();
        out.warn(format!("the job's {name} is ignored: {}", cause.0));
        Vec::new()
    })
}

/// The trials that have a result, and the configurations of those that have none that can be read.
fn open_trials(entries: Vec<PathBuf>, out: &mut Out<'_>) -> (Vec<Trial>, Vec<Vec<u8>>) {
    let mut trials = Vec::new();
    let mut unfinished = Vec::new();
    for entry in entries {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        let result = Arc::new(entry.join(RESULT));
        if !(name.contains("__") && result.is_file() || is_trial(&entry)) {
            if !name.starts_with('.') && could_hold_results(&entry, &name) {
                out.warn(format!("`{name}` in the job is no trial and was not read; name it to import it"));
            }
            continue;
        }
        if result.is_file() {
            match Trial::open(Stored::File(result.clone())) {
                Ok(trial) => {
                    trials.push(trial);
                    continue;
                }
                Err(cause) => out.unreadable(Place::File(result, None), cause),
            }
        }
        unfinished.push(job_file(&entry.join(CONFIG), out));
    }
    (trials, unfinished)
}

fn could_hold_results(entry: &Path, name: &str) -> bool {
    let is_data =
        [".eval", ".json", ".jsonl", ".csv", ".tsv"].iter().any(|extension| name.ends_with(extension));
    is_data && ![RESULT, CONFIG, LOCK].contains(&name)
        || entries(entry).is_ok_and(|inside| !inside.is_empty())
}

fn reward_keys<'a>(trials: impl IntoIterator<Item = &'a Trial>) -> BTreeSet<&'a str> {
    trials.into_iter().flat_map(|trial| &trial.reward_keys).map(String::as_str).collect()
}

fn check_scorer(trials: &[Trial], out: &Out<'_>) -> Result<(), Unreadable> {
    let keys = reward_keys(trials);
    match out.options.scorer.as_deref() {
        Some(wanted) if !keys.is_empty() && !keys.contains(wanted) => Err(no_such_scorer(wanted, keys)),
        _ => Ok(()),
    }
}

/// A trial that failed before its agent was installed knows no version. Its fault belongs to the candidate of
/// the job's other trials, if they agree on one.
fn borrow_versions(trials: &mut [Trial]) {
    let mut versions: BTreeMap<Configured, BTreeSet<String>> = BTreeMap::new();
    for subject in trials.iter().map(|trial| &trial.subject) {
        versions.entry(subject.configured.clone()).or_default().extend(subject.version.clone());
    }
    for trial in trials.iter_mut().filter(|trial| trial.subject.version.is_none()) {
        let known = &versions[&trial.subject.configured];
        trial.subject.version = known.first().filter(|_| known.len() == 1).cloned();
        trial.version_is_borrowed = trial.subject.version.is_some();
    }
}

fn state_headlines(job: &Object<'_>, trials: &[Trial], profiles: &[Profile], out: &mut Out<'_>) {
    for (key, statistics) in job.get("stats").get("evals").object().iter() {
        let (covered, candidates): (Vec<&Trial>, BTreeSet<_>) = zip(trials, profiles)
            .filter(|(trial, _)| trial.subject.statistics_key == key)
            .map(|(trial, profile)| (trial, &profile.candidate))
            .unzip();
        let has_several = reward_keys(covered.iter().copied()).len() > 1;
        let key =
            covered.iter().find_map(|trial| reward_key(out.options.scorer.as_deref(), &trial.reward_keys));
        let metric = key.filter(|_| has_several).unwrap_or("mean");
        let value = statistics.get("metrics").items().find_map(|metrics| metrics.get(metric).number());
        let Some(value) = value.filter(is_score) else { continue };
        let counted = statistics.get("n_trials").count().unwrap_or(0);
        let reason = if candidates.len() > 1 {
            Some("Harbor pools the set-ups of one agent and model")
        } else if counted > covered.len() as u64 {
            Some("it counts trials whose results are not here")
        } else if job.get("finished_at").is_null() {
            Some("the job had not finished when Harbor wrote it")
        } else {
            let voided = covered.iter().any(|trial| trial.is_voided);
            voided.then_some("it counts rewards that were written after an API or environment error")
        };
        for candidate in candidates {
            out.stated(Stated {
                candidate: candidate.clone(),
                benchmark: covered[0].subject.environment.benchmark.clone(),
                metric: metric.into(),
                value,
                of_passes: false,
                reason: reason.map(str::to_owned),
            });
        }
    }
}
