//! Telling jobs and trials from other folders.

use std::path::Path;

use crate::base::{entries, has_keys, head_of, key_paths};

pub(super) const RESULT: &str = "result.json";
pub(super) const CONFIG: &str = "config.json";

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
