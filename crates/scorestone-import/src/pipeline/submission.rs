//! The folder of a submission to Terminal-Bench.

use std::path::Path;

use crate::base::head_of;

/// Terminal-Bench has one in each submission's folder.
const SUBMISSION_FILE: &str = "metadata.yaml";
const SUBMISSION_KEYS: &[&str] = &["agent_url", "agent_display_name", "agent_org_display_name"];

/// How far above a job or a trial its submission's folder may be.
const SUBMISSION_DEPTH: usize = 4;

/// The name of the submission that `source` is in.
pub(super) fn submission(source: &Path) -> Option<String> {
    let source = std::path::absolute(source).ok()?;
    let folder = source.ancestors().take(SUBMISSION_DEPTH + 1).find(|folder| is_submission(folder))?;
    Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned())
}

/// Other tools write files of that name too.
fn is_submission(folder: &Path) -> bool {
    let head = head_of(&folder.join(SUBMISSION_FILE));
    SUBMISSION_KEYS.iter().any(|key| memchr::memmem::find(&head, key.as_bytes()).is_some())
}
