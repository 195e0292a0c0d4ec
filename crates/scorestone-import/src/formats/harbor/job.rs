//! A job: its trials, and what only all of them together can tell.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use scorestone::Digest;

use super::layout::{CONFIG, Contents, LOCK, RESULT};
use super::plan::Plan;
use super::scorer;
use super::subject::{Configured, TOOL, without_organisation};
use super::trial::{Stored, Trial};
use crate::base::{Json, Object, Out, Place, Profile, Source, Stated, Unreadable, is_score, read_file};

pub(super) fn read_lone_trial(result: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    if !result.is_file() {
        source.warn("the trial has not finished: it has no result.json");
        return Ok(());
    }
    let mut trials = [Trial::open(Stored::File(Arc::new(result.to_owned())))?];
    prepare(&mut trials, source)?;
    let [trial] = trials;
    let profile = trial.profile(source);
    trial.queue(profile, None, source)
}

/// Reads the job whose own result is, or will be, at `result`, and the jobs inside it.
pub(super) fn read(result: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    let mut seen = BTreeSet::new();
    let mut pending = vec![result.to_owned()];
    while let Some(result) = pending.pop() {
        let folder = result.parent().ok_or("it is in no folder")?;
        // Under another name the file is a copy, and the folder around it is not its job.
        let contents =
            if result.ends_with(RESULT) { Contents::of(folder, &mut seen)? } else { Contents::default() };
        pending.extend(contents.jobs.iter().rev().map(|job| job.join(RESULT)));
        read_one(&result, contents, source)?;
    }
    Ok(())
}

fn read_one(result: &Path, contents: Contents, source: &mut Source<'_>) -> Result<(), Unreadable> {
    let files = [result, &result.with_file_name(CONFIG), &result.with_file_name(LOCK)];
    let files = files.map(|path| job_file(path, source));
    let [own, config, lock] = files.each_ref().map(|json| Object::parse(json).unwrap_or_default());
    for stray in contents.strays {
        let warning = "a file in a Harbor job is no trial and was not read; name it to import it";
        source.found.warnings.push((Place::File(stray.into(), None), warning.into()));
    }
    let (mut trials, unfinished) = open_trials(contents.trials, source);
    let held: BTreeSet<_> = trials.iter().map(|trial| trial.name.clone()).collect();
    let inline = own.get("trial_results").items().filter(|_| contents.jobs.is_empty());
    for inline in inline.filter(|it| !held.contains(&*it.get("trial_name").text())) {
        trials.push(Trial::open(Stored::InJob(inline.bytes().into()))?);
    }
    if trials.is_empty() {
        let has_statistics = own.get("stats").get("evals").object().keys().next().is_some();
        if !contents.jobs.is_empty() {
            return Ok(());
        }
        // A submission is its trials, whatever summaries lie beside them.
        if unfinished.is_empty() && has_statistics && source.candidate().is_none() {
            return Err("the job's result is here without the folders of its trials".into());
        }
        source.warn("no trial of the job has a result");
        return Ok(());
    }
    prepare(&mut trials, source)?;
    let job = own.get("id").name().map(|id| Digest::of([TOOL, "job", &id]));
    trials.iter_mut().for_each(|trial| trial.job = job);

    let profiles: Vec<_> = trials.iter().map(|trial| trial.profile(source)).collect();
    // What a job failed to regrade is not missing: its earlier verdict stands.
    if !trials.iter().all(Trial::is_regrade) {
        let is_one_candidate = source.candidate().is_some();
        let plan = Plan::of(&trials, is_one_candidate, [&config, &lock, &own], &unfinished)?;
        let known = trials.len() as u64 + plan.tell_missing(&profiles, source);
        let total = own.get("n_total_trials").count().unwrap_or((trials.len() + unfinished.len()) as u64);
        if total > known {
            source.warn("a job planned more trials than it has, and its files do not say which");
        }
        zip(plan.had_other_tries(), &mut trials).for_each(|(had, trial)| trial.had_other_tries = had);
    }
    state_headlines(&own, &trials, &profiles, source);
    let release = lock.get("harbor").get("version").name();
    source.expect(trials.len() as u64);
    zip(trials, profiles).try_for_each(|(trial, profile)| trial.queue(profile, release.clone(), source))
}

/// Settles what the trials of one source must agree on.
fn prepare(trials: &mut [Trial], out: &mut Out<'_>) -> Result<(), Unreadable> {
    borrow_versions(trials);
    if out.options.benchmark.is_some() {
        drop_organisations(trials);
    }
    scorer::choose(trials, out)
}

/// A task keeps its `org/` only where the job has another of that name.
fn drop_organisations(trials: &mut [Trial]) {
    let names: BTreeSet<_> = trials.iter().map(|trial| trial.subject.environment.name.clone()).collect();
    let uses = names.iter().counts_by(|name| without_organisation(name));
    for environment in trials.iter_mut().map(|trial| &mut trial.subject.environment) {
        let bare = without_organisation(&environment.name);
        if uses[bare] == 1 {
            environment.name = bare.into();
        }
    }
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
fn open_trials(folders: Vec<PathBuf>, out: &mut Out<'_>) -> (Vec<Trial>, Vec<Vec<u8>>) {
    let mut trials = Vec::new();
    let mut unfinished = Vec::new();
    for entry in folders {
        let result = Arc::new(entry.join(RESULT));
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

/// Harbor gives a figure for each reward key, and calls it `mean` where there is only one.
fn headline<'a>(statistics: Json<'_>, covered: &[&'a Trial]) -> Option<(&'a str, f64)> {
    let figure = |metric: &'a str| {
        let value = statistics.get("metrics").items().find_map(|metrics| metrics.get(metric).number());
        Some((metric, value.filter(is_score)?))
    };
    let scorer = covered.iter().find_map(|trial| trial.scorer.as_deref());
    let is_only_key = covered.iter().flat_map(|trial| &trial.reward_keys).all(|key| Some(&**key) == scorer);
    scorer.and_then(figure).or_else(|| figure("mean").filter(|_| is_only_key))
}

fn state_headlines(job: &Object<'_>, trials: &[Trial], profiles: &[Profile], out: &mut Out<'_>) {
    for (key, statistics) in job.get("stats").get("evals").object().iter() {
        let (covered, candidates): (Vec<&Trial>, BTreeSet<_>) = zip(trials, profiles)
            .filter(|(trial, _)| trial.subject.statistics_key == key)
            .map(|(trial, profile)| (trial, &profile.candidate))
            .unzip();
        let Some((metric, value)) = headline(statistics, &covered) else { continue };
        let counted = statistics.get("n_trials").count().unwrap_or(0);
        let reason = if candidates.len() > 1 && out.candidate().is_none() {
            Some("Harbor pools the set-ups of one agent and model")
        } else if counted > covered.len() as u64 {
            Some("it counts trials whose results are not here")
        } else if job.get("finished_at").is_null() {
            Some("the job had not finished when Harbor wrote it")
        } else if job.get("n_total_trials").count().is_some_and(|total| total < trials.len() as u64) {
            Some("the folder holds more trials than the job ran")
        } else {
            let voided = covered.iter().any(|trial| trial.is_voided);
            voided.then_some("it counts rewards that were written after an API or environment error")
        };
        let rows = if out.candidate().is_some() { 1 } else { candidates.len() };
        for candidate in candidates.into_iter().take(rows) {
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
