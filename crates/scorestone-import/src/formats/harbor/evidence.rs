//! The files of a trial beside its result. None of them can cost it its score.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use scorestone::{Draft, NewAttachment};

use super::layout::RESULT;
use super::trajectory::Trajectory;
use crate::base::{Object, Out, Unreadable, entries, read_file};

/// These keep a trial's Attachments below the ceiling of an Attempt.
const MOST_FILES: usize = 64;
const MOST_STEPS: usize = 30;

/// The most bytes that are kept of one verifier's files.
const MOST_VERIFIER_BYTES: u64 = 256 << 20;

const TRAJECTORY: &str = "trajectory.json";
const TEST_REPORT: &str = "ctrf.json";

/// The evidence of a trial, or of one of its steps.
pub(super) struct Evidence {
    /// What the names of its Attachments and checks start with.
    step: Option<String>,
    trajectories: Vec<PathBuf>,
    verifier: Vec<PathBuf>,
    left_behind: Vec<&'static str>,
    /// The size of all its files.
    pub(super) bytes: u64,
}

impl Evidence {
    /// That of the trial whose result is this file, then that of its `steps`.
    pub(super) fn beside(result: &Path, steps: &[String]) -> Vec<Self> {
        let Some(trial) = result.parent().filter(|_| result.ends_with(RESULT)) else { return Vec::new() };
        // An agent can leave a link to any file of the host's. It cannot make the result one, as a download
        // cache does with every file.
        let follow_links = result.is_symlink();
        let mut all = vec![Self::of(trial, None, follow_links)];
        let mut folders = entries(&trial.join("steps")).unwrap_or_default();
        for step in steps.iter().take(MOST_STEPS) {
            let folder = folders.extract_if(.., |folder| name_of(folder) == *step).next();
            all.extend(folder.map(|folder| Self::of(&folder, Some(step.clone()), follow_links)));
        }
        if steps.len() > MOST_STEPS {
            all[0].left_behind.push("the files of steps after the 30th");
        }
        all
    }

    fn of(folder: &Path, step: Option<String>, follow_links: bool) -> Self {
        let metadata =
            |path: &Path| if follow_links { path.metadata() } else { path.symlink_metadata() }.ok();
        let size = |path: &Path| metadata(path).filter(fs::Metadata::is_file).map(|file| file.len());
        let mut left_behind = Vec::new();
        let mut keep = |name: &str, what, wanted: &mut dyn FnMut(&str, u64) -> bool| {
            let folder =
                Some(folder.join(name)).filter(|folder| metadata(folder).is_some_and(|it| it.is_dir()));
            let mut files = folder.and_then(|folder| entries(&folder).ok()).unwrap_or_default();
            let count = files.len();
            files.sort_by_key(|file| !file.ends_with(TRAJECTORY) && !file.ends_with(TEST_REPORT));
            files.retain(|file| size(file).is_some_and(|size| wanted(&name_of(file), size)));
            files.truncate(MOST_FILES);
            if files.len() < count {
                left_behind.push(what);
            }
            files
        };
        let mut is_trajectory = |name: &str, _| name.starts_with("trajectory") && name.ends_with(".json");
        let trajectories = keep("agent", "agents' own logs and recordings", &mut is_trajectory);
        let mut room = MOST_VERIFIER_BYTES;
        let mut fits = |_: &str, size| room.checked_sub(size).map(|rest| room = rest).is_some();
        let verifier = keep("verifier", "verifiers' folders, links and files past the limits", &mut fits);
        keep("artifacts", "the artifacts of trials", &mut |_, _| false);
        let bytes = trajectories.iter().chain(&verifier).filter_map(|file| size(file)).sum();
        Self { step, trajectories, verifier, left_behind, bytes }
    }

    pub(super) fn add_to(&self, draft: &mut Draft, out: &mut Out<'_>) {
        self.left_behind.iter().for_each(|what| out.left_behind(what));
        let folder = self.step.as_ref().map(|step| format!("steps/{step}/")).unwrap_or_default();
        self.add_transcript(&folder, draft, out);
        for file in &self.verifier {
            let name = name_of(file);
            if name == TEST_REPORT
                && let Err(cause) = self.add_checks(file, &mut draft.facts.checks)
            {
                out.warn(format!("verifier/{name} gives no checks: {}", cause.0));
            }
            let path = format!("{folder}verifier/{name}");
            match fs::read(file) {
                Ok(bytes) => draft.attachments.push(NewAttachment::bytes(path, bytes)),
                Err(cause) => out.warn(format!("verifier/{name} is left out: {cause}")),
            }
        }
    }

    /// The main trajectory and its continuations become Messages. Those of subagents are only attached.
    fn add_transcript(&self, folder: &str, draft: &mut Draft, out: &mut Out<'_>) {
        let mut parts = BTreeMap::new();
        for file in &self.trajectories {
            let name = name_of(file);
            let part = read_file(file).and_then(|json| {
                let part = Trajectory::parse(&json);
                draft.attachments.push(NewAttachment::json(format!("{folder}agent/{name}"), json));
                part
            });
            match part {
                Ok(part) => _ = parts.insert(name, part),
                Err(cause) => out.warn(format!("agent/{name} is not in the transcript: {}", cause.0)),
            }
        }
        let mut next = parts.remove(TRAJECTORY);
        while let Some(Trajectory { messages, continued_in }) = next {
            draft.messages.extend(messages);
            next = continued_in.as_ref().and_then(|name| parts.remove(name.trim_start_matches("./")));
            if continued_in.is_some() && next.is_none() {
                out.warn("a trajectory goes on in a file that is not beside it");
            }
        }
    }

    /// A test that was skipped is no check, and a name that occurs twice passes only if both did.
    fn add_checks(&self, report: &Path, checks: &mut BTreeMap<String, bool>) -> Result<(), Unreadable> {
        let report = read_file(report)?;
        let step = self.step.as_ref().map(|step| format!("{step}/")).unwrap_or_default();
        for test in Object::parse(&report)?.get("results").get("tests").items() {
            let status = test.get("status").text();
            if let (Some(name), "passed" | "failed") = (test.get("name").name(), &*status) {
                *checks.entry(format!("{step}{name}")).or_insert(true) &= status == "passed";
            }
        }
        Ok(())
    }
}

/// A file's name. Bytes that are not text are escaped, so that different names stay different.
fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_str().map_or_else(|| format!("{}/", name.as_encoded_bytes().escape_ascii()), str::to_owned)
}
