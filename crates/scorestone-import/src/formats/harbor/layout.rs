//! Telling jobs and trials from other folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::{entries, has_keys, head_of, key_paths};

pub(super) const RESULT: &str = "result.json";
pub(super) const CONFIG: &str = "config.json";
pub(super) const LOCK: &str = "lock.json";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Job,
    Trial,
}

pub(super) fn kind_of_result(head: &[u8]) -> Option<Kind> {
    let keys = key_paths(head);
    let has = |key: &str| keys.contains(key);
    if has("task_name") && has("trial_name") || has("agent_info/model_info") && has("agent_result") {
        Some(Kind::Trial)
    } else {
        (has("n_total_trials") && has("stats")).then_some(Kind::Job)
    }
}

/// Whether this is a job's result from which all but its id and its times were removed.
pub(super) fn is_bare_job_result(head: &[u8]) -> bool {
    let keys = key_paths(head);
    keys.len() == 3 && ["id", "started_at", "finished_at"].iter().all(|key| keys.contains(*key))
}

pub(super) fn kind_of_folder(folder: &Path) -> Option<Kind> {
    own_kind(folder).or_else(|| {
        // A job's configuration may also lie among other files, as the input of a run.
        let is_of_job =
            has_keys(&head_of(&folder.join(CONFIG)), &[&["agents"], &["jobs_dir"], &["n_attempts"]]);
        let has_trial = || entries(folder).is_ok_and(|entries| entries.iter().any(|entry| is_trial(entry)));
        (is_of_job && has_trial()).then_some(Kind::Job)
    })
}

/// Where a trial's result is damaged or not yet written, its configuration or its layout tells.
fn own_kind(folder: &Path) -> Option<Kind> {
    kind_of_result(&head_of(&folder.join(RESULT))).or_else(|| {
        let has_config = has_keys(&head_of(&folder.join(CONFIG)), &[&["trial_name", "task"]]);
        let has_name = folder.file_name().is_some_and(|name| name.to_string_lossy().contains("__"));
        let has_layout = has_name && folder.join("agent").is_dir() && folder.join("verifier").is_dir();
        (has_config || has_layout).then_some(Kind::Trial)
    })
}

pub(super) fn is_trial(folder: &Path) -> bool {
    own_kind(folder) == Some(Kind::Trial)
}

/// What a job's folder holds, at any depth. People move trials into folders of their own, and jobs into jobs.
#[derive(Default)]
pub(super) struct Contents {
    pub(super) trials: Vec<PathBuf>,
    pub(super) jobs: Vec<PathBuf>,
    /// Files that look like results, and are not read.
    pub(super) strays: Vec<PathBuf>,
}

impl Contents {
    /// `seen` has the folders that were searched before, since links may lead in a circle.
    pub(super) fn of(job: &Path, seen: &mut BTreeSet<PathBuf>) -> std::io::Result<Self> {
        let mut contents = Self::default();
        let mut pending = entries(job)?;
        seen.extend(job.canonicalize());
        pending.reverse();
        while let Some(entry) = pending.pop() {
            let name = entry.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let is_hidden = name.starts_with('.');
            if !entry.is_dir() {
                if !is_hidden && looks_like_results(&name) {
                    contents.strays.push(entry);
                }
                continue;
            }
            let has_result = entry.join(RESULT).is_file();
            match kind_of_folder(&entry) {
                // Copying a folder onto its namesake puts it inside.
                Some(Kind::Trial) if !has_result && is_trial(&entry.join(&name)) && !entry.is_symlink() => {
                    contents.trials.push(entry.join(name));
                }
                Some(Kind::Trial) => contents.trials.push(entry),
                None if has_result && name.contains("__") => contents.trials.push(entry),
                _ if is_hidden || !seen.insert(entry.canonicalize()?) => {}
                Some(Kind::Job) => contents.jobs.push(entry),
                None if is_remnant(&entry, &name) => {}
                None => pending.extend(entries(&entry)?.into_iter().rev()),
            }
        }
        Ok(contents)
    }
}

/// Whether only an agent's or a verifier's files are left of a trial. No result in there is Harbor's.
fn is_remnant(folder: &Path, name: &str) -> bool {
    name.contains("__")
        && ["agent", "artifacts", "steps", "verifier"].iter().any(|it| folder.join(it).exists())
}

fn looks_like_results(name: &str) -> bool {
    let is_data = [".eval", ".json", ".jsonl", ".csv", ".tsv"].iter().any(|end| name.ends_with(end));
    is_data && ![RESULT, CONFIG, LOCK].contains(&name)
}
