//! The text that is signed.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use scorestone::{ContentId, FullHash, Name};
use serde::{Serialize, Serializer};

/// What `ssh-keygen` takes after `-n`. It keeps a signature from serving any other purpose.
pub const NAMESPACE: &str = "scorestone";

const HEADING: &str = "scorestone statement 1";
const NO_LIST: &str = "none";

/// What a signer says of a version. It displays as the text that is signed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Statement {
    /// The name that it was published under.
    pub experiment: Name,
    /// Its Scorebook or Review.
    pub version: ContentId,
    /// When it was signed, by the signer's clock.
    #[serde(serialize_with = "as_text")]
    pub time: Timestamp,
    /// The digest of its records.
    #[serde(serialize_with = "as_text")]
    pub records: FullHash,
    /// The digest of their evidence.
    #[serde(serialize_with = "as_text")]
    pub evidence: FullHash,
    /// How many pieces of evidence there are.
    pub evidence_pieces: u64,
    /// How many of them the signer did not have.
    pub evidence_withheld: u64,
    /// The last Annex of the list of their hashes.
    pub evidence_list: Option<ContentId>,
}

fn as_text<S: Serializer>(value: &impl fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

impl fmt::Display for Statement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{HEADING}")?;
        writeln!(out, "experiment: {}", self.experiment)?;
        writeln!(out, "version: {}", self.version)?;
        writeln!(out, "time: {}", self.time)?;
        writeln!(out, "records: {}", self.records)?;
        writeln!(out, "evidence: {}", self.evidence)?;
        writeln!(out, "evidence-pieces: {}", self.evidence_pieces)?;
        writeln!(out, "evidence-withheld: {}", self.evidence_withheld)?;
        writeln!(out, "evidence-list: {}", self.evidence_list.map_or(NO_LIST.into(), |id| id.to_string()))
    }
}

impl Statement {
    /// `None` unless `text` is exactly what a statement displays as.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        fn field<T: FromStr>(lines: &mut std::str::Lines<'_>) -> Option<T> {
            lines.next()?.split_once(": ")?.1.parse().ok()
        }
        let lines = &mut text.lines();
        lines.next()?;
        let statement = Self {
            experiment: field(lines)?,
            version: field(lines)?,
            time: field(lines)?,
            records: field(lines)?,
            evidence: field(lines)?,
            evidence_pieces: field(lines)?,
            evidence_withheld: field(lines)?,
            evidence_list: field(lines),
        };
        (statement.to_string() == text).then_some(statement)
    }
}
