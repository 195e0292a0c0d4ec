//! What an import did, as plain data.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use scorestone::summary::Summary;
use scorestone::{Merged, Name};
use serde::Serialize;

/// What an import did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The experiments that it added to, by name.
    pub experiments: Vec<Imported>,
    /// How many sources of each format were read.
    pub sources: BTreeMap<&'static str, u64>,
    /// Results that were skipped because they cannot be read.
    pub unreadable: Vec<Problem>,
    /// What went wrong without costing a score.
    pub warnings: Vec<Warning>,
    /// Files in the folders that could have been tables or logs, and are neither.
    pub ignored: Vec<String>,
    /// Kinds of things that the sources have and the ledger does not.
    pub left_behind: BTreeSet<&'static str>,
    /// Models with tokens and no cost that the price table does not know.
    pub unpriced_models: BTreeSet<String>,
    /// How many occurrences of secrets were removed.
    pub secrets_removed: u64,
}

/// What an import did to one experiment.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// The experiment.
    pub name: Name,
    /// Its versions before and after, and what became of the Attempts.
    pub merged: Merged,
    /// The leaderboard of the new version.
    pub summary: Summary,
    /// The scorers that gave the rewards, where the sources have names for them.
    pub scorers: BTreeSet<String>,
    /// Whether a source has another scorer that could give them.
    #[serde(skip)]
    pub has_other_scorers: bool,
    /// The figures that the sources state, beside ours.
    pub headlines: Vec<Headline>,
    /// Set if the tables' pairs differ in their number of rows, and no plan explains it.
    pub uneven: Option<Uneven>,
}

/// A figure that a source states, beside ours for the same results.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Headline {
    /// The file or folder.
    pub source: String,
    /// Whose figure it is.
    pub candidate: String,
    /// The benchmark that it covers, if it is not for the whole source.
    pub benchmark: Option<String>,
    /// The source's word for it.
    pub metric: String,
    /// The source's figure.
    pub theirs: f64,
    /// Our mean reward or pass rate over the source's verdicts; `None` without a verdict.
    pub ours: Option<f64>,
    /// The faults that `ours` leaves out.
    pub faults: u64,
    /// The planned results that the source lacks, which `ours` leaves out too.
    pub missing: u64,
    /// Why the two differ; `None` if they agree.
    pub reason: Option<String>,
}

/// How the number of rows varies between the pairs of a candidate and an environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Uneven {
    /// The fewest that a pair has.
    pub fewest: u64,
    /// The most that a pair has.
    pub most: u64,
    /// How many pairs have fewer than the most.
    pub short_pairs: u64,
}

/// Where a result is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The file or folder.
    pub path: String,
    /// The line, from 1.
    pub line: Option<u64>,
    /// A named part of the file, such as a member of an archive.
    pub part: Option<String>,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path)?;
        self.line.map_or(Ok(()), |line| write!(formatter, ", line {line}"))?;
        self.part.as_ref().map_or(Ok(()), |part| write!(formatter, ", {part}"))
    }
}

/// A result that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Where it is.
    pub at: Location,
    /// What is wrong with it.
    pub cause: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.at, self.cause)
    }
}

/// Something that went wrong without costing a score.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// Where it first happened.
    pub at: Location,
    /// What happened.
    pub message: String,
    /// How often.
    pub count: u64,
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            1 => write!(formatter, "{}: {}", self.at, self.message),
            count => write!(formatter, "{} and {} more: {}", self.at, count - 1, self.message),
        }
    }
}
