//! Harbor's jobs and trials. Each is a folder that is claimed whole, so what an agent left in it is never
//! taken for a result.

mod evidence;
mod job;
mod outcome;
mod plan;
mod subject;
mod trajectory;
mod trial;

use std::path::Path;

use crate::format::{Claim, Format, Probe, Unreadable};
use crate::harness::entries;
use crate::json::{head_of, key_paths};
use crate::source::Source;

const TOOL: &str = "harbor";
const RESULT: &str = "result.json";
const CONFIG: &str = "config.json";

pub(crate) struct Harbor;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Job,
    Trial,
}

impl Format for Harbor {
    fn name(&self) -> &'static str {
        "Harbor"
    }

    fn claims_folder(&self, folder: &Path) -> bool {
        kind_of_folder(folder).is_some()
    }

    fn claims_file(&self, file: &Probe<'_>) -> Claim {
        if file.extension == "json" && kind_of_result(file.head).is_some() {
            Claim::Source
        } else {
            Claim::No
        }
    }

    fn read(&self, path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
        let (kind, result) = match path.is_dir() {
            true => (kind_of_folder(path), path.join(RESULT)),
            false => (kind_of_result(&head_of(path)), path.to_owned()),
        };
        match kind {
            Some(Kind::Job) => job::read(&result, source),
            _ => job::read_lone_trial(&result, source),
        }
    }
}

fn kind_of_result(head: &[u8]) -> Option<Kind> {
    let keys = key_paths(head);
    let has = |key: &str| keys.contains(key);
    if has("task_name") && has("trial_name") || has("agent_info/model_info") && has("agent_result") {
        Some(Kind::Trial)
    } else {
        (has("n_total_trials") && has("stats")).then_some(Kind::Job)
    }
}

fn kind_of_folder(folder: &Path) -> Option<Kind> {
    own_kind(folder).or_else(|| {
        // A job's configuration may also lie among other files, as the input of a run.
        let keys = key_paths(&head_of(&folder.join(CONFIG)));
        let is_of_job = ["agents", "jobs_dir", "n_attempts"].iter().any(|key| keys.contains(*key));
        let has_trial = || entries(folder).is_ok_and(|entries| entries.iter().any(|entry| is_trial(entry)));
        (is_of_job && has_trial()).then_some(Kind::Job)
    })
}

/// Where a trial's result is damaged or not yet written, its configuration or its layout tells.
fn own_kind(folder: &Path) -> Option<Kind> {
    kind_of_result(&head_of(&folder.join(RESULT))).or_else(|| {
        let keys = key_paths(&head_of(&folder.join(CONFIG)));
        let has_name = folder.file_name().is_some_and(|name| name.to_string_lossy().contains("__"));
        let has_layout = has_name && folder.join("agent").is_dir() && folder.join("verifier").is_dir();
        (keys.contains("trial_name") && keys.contains("task") || has_layout).then_some(Kind::Trial)
    })
}

fn is_trial(folder: &Path) -> bool {
    own_kind(folder) == Some(Kind::Trial)
}
