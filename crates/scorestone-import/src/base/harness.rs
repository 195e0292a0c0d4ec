//! What the formats of evaluation harnesses have in common.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;
use scorestone::record::{MAX_REWARD, Outcome};
use scorestone::{Digest, NewAttachment};

use super::{Json, Out, Unreadable};

/// The most cells that one source may plan.
const MOST_PLANNED: u64 = 10_000_000;

/// The name of the Attachment that holds an error's text.
pub(crate) const ERROR_TEXT: &str = "error.txt";

/// What no Attempt keeps of a log's header, a job's files or a results file.
pub(crate) const RUN_WIDE: &str = "the configuration of whole runs, but for the candidates' settings";

/// The name of a folder, or that of a file without its extension.
pub(crate) fn stem(path: &Path) -> String {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let name = if path.is_dir() { whole.file_name() } else { whole.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// What is in a folder, by name.
pub(crate) fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let listed = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let entries = fs::read_dir(listed)?.map(|entry| Ok(folder.join(entry?.file_name())));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable();
    Ok(entries)
}

pub(crate) fn check_plan(cells: u64) -> Result<(), Unreadable> {
    if cells > MOST_PLANNED {
        return Err(format!("it plans {cells} results, and the limit is {MOST_PLANNED}").into());
    }
    Ok(())
}

pub(crate) fn no_such_scorer<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Unreadable {
    let known: Vec<_> = known.into_iter().map(|name| format!("`{name}`")).collect();
    format!("it has no scorer `{wanted}`, only {}", known.join(", ")).into()
}

/// Whether a figure can be a reward or a score.
pub(crate) fn is_score(figure: &f64) -> bool {
    figure.abs() <= MAX_REWARD
}

/// A verdict, or a fault if the reward is absent, NaN or infinite.
pub(crate) fn outcome_of(passed: Option<bool>, reward: Option<f64>) -> Outcome {
    Outcome::from_scores(passed, reward.filter(is_score))
}

/// A time with a zone, in microseconds since 1970.
pub(crate) fn instant(time: Json<'_>) -> Option<i64> {
    Some(time.string()?.parse::<Timestamp>().ok()?.as_microsecond())
}

pub(crate) fn microseconds(seconds: f64) -> Option<u64> {
    (0.0..1e12).contains(&seconds).then(|| (seconds * 1e6).round() as u64)
}

/// The first `bits` bits of a digest, of which there may be 48.
pub(crate) fn leading_bits(digest: Digest, bits: u32) -> i64 {
    (digest.0.as_u64_pair().0 >> (64 - bits)).cast_signed()
}

/// An Attachment of JSON that may hold configuration.
pub(crate) fn json_attachment(out: &mut Out<'_>, name: impl Into<String>, json: Vec<u8>) -> NewAttachment {
    let cleaned = match out.without_credentials(&json) {
        std::borrow::Cow::Owned(cleaned) => Some(cleaned),
        std::borrow::Cow::Borrowed(_) => None,
    };
    NewAttachment::bytes(name, cleaned.unwrap_or(json))
}
