//! The run that a table's rows belong to.

use std::path::Path;

use scorestone::{ContentId, Digest, ImportedTable, RunKey, RunLabel};

use super::leading_bits;

/// How many bits of its content's digest order a run that is known by its content alone.
const CONTENT_BITS: u32 = 48;

/// The default is an experiment's first run without a label.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Run {
    pub(crate) key: RunKey,
    pub(crate) label: Option<RunLabel>,
}

/// What the reading of a table shows of its run.
#[derive(Clone, Debug)]
pub(crate) struct TableRows {
    /// The digest of the file's name.
    pub(crate) file: Digest,
    /// That of the rows, whatever their separators, quotes and line ends.
    pub(crate) content: Digest,
    /// Whether a column names the run of every row.
    pub(crate) name_their_runs: bool,
    /// The one run that they all name, if there is one.
    pub(crate) only_name: Option<RunLabel>,
    /// Each name with the digest of its rows, the earliest run first. Empty unless they all name their runs.
    pub(crate) parts: Vec<(String, Digest)>,
    /// The run that they were read as.
    pub(crate) run: RunKey,
}

impl Run {
    pub(crate) fn of(table: &ImportedTable) -> Self {
        Self { key: table.run, label: table.label.clone() }
    }

    pub(crate) fn labelled(label: &RunLabel) -> Self {
        Self { key: RunKey::labelled(label.as_str()), label: Some(label.clone()) }
    }

    /// That of an appended table. `file` is the digest of its name.
    pub(crate) fn appended(path: &Path, file: Digest, content: Digest) -> Self {
        let outer = RunKey { digest: Some(Digest::of([file, content])), series: 0 };
        Self { key: outer.part(&file_name(path)), label: Some(appended_label(path, content)) }
    }

    /// That of an appended table under the first rules, which took no notice of its name.
    pub(crate) fn by_content(path: &Path, content: Digest) -> Self {
        let key = RunKey { digest: Some(content), series: 1 + leading_bits(content, CONTENT_BITS) };
        Self { key, label: Some(appended_label(path, content)) }
    }

    pub(crate) fn is_by_content(series: i64) -> bool {
        (1..=1 << CONTENT_BITS).contains(&series)
    }

    pub(crate) fn is_by_label(series: i64) -> bool {
        series >= RunKey::FIRST_SERIES
    }

    /// Another run of the same name, which starts afresh after this Scorebook.
    pub(crate) fn after(self, previous: Option<ContentId>) -> Self {
        let Some(previous) = previous else { return self };
        let own = self.key.digest.as_ref().map_or(&[][..], Digest::as_ref);
        let digest = Digest::of([b"fresh", own, previous.0.as_bytes()]);
        Self { key: RunKey { digest: Some(digest), ..self.key }, ..self }
    }

    /// That of a row which gives its run this name.
    pub(crate) fn part(&self, name: &str) -> RunKey {
        match &self.label {
            None => self.key.part(name),
            Some(label) if label.as_str() == name => self.key,
            Some(_) => RunKey { series: self.key.series, ..self.key.part(name) },
        }
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// With a part of the content's digest, since many nights may come under one name.
fn appended_label(path: &Path, content: Digest) -> RunLabel {
    let name = file_name(path);
    let name = &name[..name.floor_char_boundary(128)];
    RunLabel::nearest(&format!("{name} #{:06x}", leading_bits(content, 24)))
}
