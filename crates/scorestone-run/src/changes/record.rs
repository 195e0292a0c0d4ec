//! The two Attachments that tell what a candidate has changed: a list, and a diff.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use scorestone::secrets::Redactor;
use serde::Serialize;
use similar::TextDiff;

use super::compare::{Change, Edit, Kind};
use crate::untrusted::Untrusted;

/// The most bytes in the list, and in the diff.
const MAX_BYTES: usize = 16 << 20;
const MAX_FILE_BYTES: u64 = 2 << 20;

/// After this, a file's diff is still right but no longer the shortest.
const FILE_TIME: Duration = Duration::from_secs(1);
/// After this, the remaining files get none.
const TIME: Duration = Duration::from_secs(10);

/// Both are free of secrets.
pub(crate) struct Recorded {
    pub(crate) list: Vec<u8>,
    pub(crate) diff: Vec<u8>,
    /// How many changes the list had no room for.
    pub(crate) unlisted: usize,
}

/// One line of the list.
#[derive(Serialize)]
struct Line {
    path: String,
    change: Edit,
    kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_diff: Option<NoDiff>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum NoDiff {
    NotAFile,
    SameText,
    Binary,
    TooLarge,
    OverLimit,
    Unreadable,
}

impl From<io::Error> for NoDiff {
    fn from(_: io::Error) -> Self {
        Self::Unreadable
    }
}

/// Describes the `changes` of a `world` that was copied from `workspace`, with at most `room` bytes of diff.
pub(crate) fn record(
    changes: &[Change],
    world: &Untrusted,
    workspace: &Path,
    redactor: &Redactor,
    room: u64,
) -> io::Result<Recorded> {
    let room = room.min(MAX_BYTES as u64) as usize;
    let mut differ = Differ { world, workspace, redactor, room, deadline: Instant::now() + TIME };
    // Where not all fit, edits to the workspace's own files matter more than a tree of installed packages.
    let mut by_interest: Vec<(usize, &Change)> = changes.iter().enumerate().collect();
    by_interest.sort_by_cached_key(|(_, change)| (change.edit() == Edit::Added, change.path.iter().count()));
    let mut described = Vec::new();
    let mut list_bytes = 0;
    for (index, change) in by_interest {
        let clean = |path: &Path| redactor.text(&path.to_string_lossy()).into_owned();
        let path = clean(&change.path);
        let diff = differ.diff(change, &path);
        let link = (change.after == Some(Kind::Link)).then(|| world.path.join(&change.path));
        let mut line = serde_json::to_vec(&Line {
            path,
            change: change.edit(),
            kind: change.after.or(change.before),
            target: link.and_then(|link| link.read_link().ok()).as_deref().map(clean),
            no_diff: diff.as_ref().err().copied(),
        })?;
        line.push(b'\n');
        list_bytes += line.len();
        if list_bytes > MAX_BYTES {
            break;
        }
        described.push((index, line, diff.unwrap_or_default()));
    }
    described.sort_unstable_by_key(|(index, ..)| *index);
    let mut recorded =
        Recorded { list: Vec::new(), diff: Vec::new(), unlisted: changes.len() - described.len() };
    for (_, line, diff) in described {
        recorded.list.extend(line);
        recorded.diff.extend(diff.into_bytes());
    }
    Ok(recorded)
}

struct Differ<'a> {
    world: &'a Untrusted<'a>,
    workspace: &'a Path,
    redactor: &'a Redactor,
    room: usize,
    deadline: Instant,
}

impl Differ<'_> {
    fn diff(&mut self, change: &Change, name: &str) -> Result<String, NoDiff> {
        if [change.before, change.after].iter().flatten().any(|kind| *kind != Kind::File) {
            return Err(NoDiff::NotAFile);
        } else if self.room == 0 || Instant::now() > self.deadline {
            return Err(NoDiff::OverLimit);
        }
        let new = change.after.map(|_| self.text(self.world.regular(&change.path)?)).transpose()?;
        let original = || {
            let file = File::open(self.workspace.join(&change.path))?;
            file.metadata().map(|found| (file, found.len()))
        };
        let old = change.before.map(|_| self.text(original()?)).transpose()?;
        let old_lines: Vec<&str> = old.iter().flat_map(|text| text.split_inclusive('\n')).collect();
        let new_lines: Vec<&str> = new.iter().flat_map(|text| text.split_inclusive('\n')).collect();
        if old_lines == new_lines {
            return Err(NoDiff::SameText);
        }
        let header = |side: &str, text: &Option<String>| match text {
            Some(_) => quoted(format!("{side}/{name}")),
            None => "/dev/null".into(),
        };
        let lines = TextDiff::configure()
            .timeout(FILE_TIME)
            .newline_terminated(true)
            .diff_slices(&old_lines, &new_lines);
        let diff = lines.unified_diff().header(&header("a", &old), &header("b", &new)).to_string();
        self.room = self.room.checked_sub(diff.len()).ok_or(NoDiff::OverLimit)?;
        Ok(diff)
    }

    /// Secrets go before the diff is made, since its marks would break up one of several lines.
    fn text(&self, (file, size): (File, u64)) -> Result<String, NoDiff> {
        if size > MAX_FILE_BYTES {
            return Err(NoDiff::TooLarge);
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes)?;
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or(NoDiff::Binary)?;
        Ok(self.redactor.text(&text).into_owned())
    }
}

/// A name as git writes it, so that none can pass for a further line of the diff.
fn quoted(name: String) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    if name.bytes().all(is_plain) {
        return name;
    }
    let escape = |byte: u8| {
        if is_plain(byte) || byte == b' ' { char::from(byte).to_string() } else { format!("\\{byte:03o}") }
    };
    format!("\"{}\"", name.bytes().map(escape).collect::<String>())
}
