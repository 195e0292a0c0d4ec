//! What a check finds.

use std::fmt::{self, Display};

use serde::Serialize;

/// How many names a message lists.
const MOST_NAMED: usize = 5;

/// What a check found. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// Every candidate that was checked, by name.
    pub candidates: Vec<CheckedCandidate>,
}

/// One candidate, and the rules that it breaks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CheckedCandidate {
    /// What views call it.
    pub name: String,
    /// At most one for each rule.
    pub violations: Vec<Violation>,
}

/// One rule that a candidate breaks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The rule.
    pub rule: Rule,
    /// How, in words. It can quote names and settings.
    pub detail: String,
}

/// A key of the rules file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "each is the key of that name")]
#[non_exhaustive]
pub enum Rule {
    Environments,
    MinRepetitions,
    MaxFaults,
    Transcripts,
    Settings,
}

impl Checked {
    /// The candidates that break a rule.
    pub fn offenders(&self) -> impl Iterator<Item = &CheckedCandidate> {
        self.candidates.iter().filter(|candidate| !candidate.violations.is_empty())
    }
}

impl Display for CheckedCandidate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}", self.name)?;
        self.violations.iter().try_for_each(|Violation { rule, detail }| write!(out, "; {rule}: {detail}"))
    }
}

/// `"a", "b" and 3 more`.
pub(crate) fn some_of(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST_NAMED).map(|name| format!("{:?}", name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 Attempt`, `2 Attempts`.
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
