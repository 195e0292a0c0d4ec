//! Files that list a run's instances by what became of them: the harness's report and a submission's results.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::{Json, Object, Unreadable, file_name, has_keys, key_paths};
use crate::formats::described::read_beside;

const BY_REPOSITORY: &str = "resolved_by_repo.json";

/// The newest `schema_version` of the harness's report.
const SCHEMA: u64 = 2;

/// Where several files speak of an instance, the later one here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    NotSubmitted,
    /// The harness gave no verdict.
    Errored,
    EmptyPatch,
    Failed,
    Resolved,
}

/// The lists of all versions. An instance can be in several, and the last says the most.
const LISTS: [(&str, Status); 20] = [
    ("none", Status::NotSubmitted),
    ("no_generation", Status::NotSubmitted),
    ("incomplete_ids", Status::NotSubmitted),
    ("pending_ids", Status::NotSubmitted),
    ("generated", Status::Errored),
    ("no_logs", Status::Errored),
    ("failed_ids", Status::Errored),
    ("with_logs", Status::Failed),
    ("completed_ids", Status::Failed),
    ("install_fail", Status::Errored),
    ("reset_failed", Status::Errored),
    ("test_errored", Status::Errored),
    ("test_timeout", Status::Errored),
    ("no_apply", Status::Failed),
    ("unresolved_ids", Status::Failed),
    ("error_ids", Status::Errored),
    ("infra_failure_ids", Status::Errored),
    ("empty_patch_ids", Status::EmptyPatch),
    ("resolved", Status::Resolved),
    ("resolved_ids", Status::Resolved),
];

#[derive(Default)]
pub(super) struct Summary {
    pub(super) statuses: BTreeMap<String, Status>,
    /// How many instances the run is scored on.
    pub(super) size: Option<u64>,
    /// Whether all that it does not list have failed. A submission's results say so.
    pub(super) rest_failed: bool,
}

/// The harness's report of a whole run.
pub(super) fn is_run_report(head: &[u8]) -> bool {
    has_keys(head, &[&["total_instances", "resolved_instances"], &["total_instances", "resolved_ids"]])
}

pub(super) fn is_summary(path: &Path, head: &[u8]) -> bool {
    is_run_report(head)
        || has_keys(head, &[&["no_generation"], &["generated", "with_logs"]])
        || (path.ends_with("results.json") && path.with_file_name(BY_REPOSITORY).is_file())
}

/// Whether a file is one instance's report, or an object of such by instance.
pub(super) fn has_reports(head: &[u8]) -> bool {
    let is_sign = |path: &String| {
        ["patch_is_None", "patch_successfully_applied"]
            .contains(&path.split_once('/').map_or(path, |it| it.1))
    };
    key_paths(head).iter().any(|path| is_sign(path) && !path.starts_with("[]"))
}

impl Summary {
    /// Adds a file. A run may have been evaluated in parts, and again after errors.
    pub(super) fn add(&mut self, path: &Path) -> Result<(), Unreadable> {
        let json = read_beside(path)?;
        let lists = Object::parse(&json)?;
        let name = file_name(path);
        if lists.get("schema_version").count() > Some(SCHEMA) {
            return Err(format!(
                "{name} has a schema_version above {SCHEMA}, which this release does not know"
            )
            .into());
        }
        if !lists.get("resolved_ids").or(lists.get("resolved")).is_array() {
            return Err(format!(
                "{name} does not list the resolved instances; it may be of an unknown version"
            )
            .into());
        }
        let listed =
            |(key, status)| lists.get(key).items().filter_map(Json::name).map(move |id| (id, status));
        let statuses: BTreeMap<String, Status> = LISTS.into_iter().flat_map(listed).collect();
        let mut size = lists.get("total_instances").count();
        if size.is_none() {
            let repositories = read_beside(&path.with_file_name(BY_REPOSITORY))?;
            let totals =
                Json::parse(&repositories)?.values().into_iter().filter_map(|it| it.get("total").count());
            // The first results listed every instance.
            size = totals
                .reduce(u64::saturating_add)
                .or(lists.get("generated").is_array().then_some(statuses.len() as u64));
            self.rest_failed = !lists.get("generated").is_array();
        }
        self.size = self.size.max(size);
        statuses.into_iter().try_for_each(|(id, status)| self.set(id, status, &name))
    }

    pub(super) fn set(&mut self, id: String, status: Status, file: &str) -> Result<(), Unreadable> {
        let earlier = self.statuses.get(&id).copied().unwrap_or(status);
        if (earlier.min(status), earlier.max(status)) == (Status::Failed, Status::Resolved) {
            return Err(format!("{file} and another file beside it disagree on whether {id} is resolved; import one of them by name").into());
        }
        self.statuses.insert(id, status.max(earlier));
        Ok(())
    }

    pub(super) fn resolved(&self) -> impl Iterator<Item = &String> {
        self.statuses.iter().filter(|(_, status)| **status == Status::Resolved).map(|(id, _)| id)
    }
}
