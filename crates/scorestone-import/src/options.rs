//! What the user asks of an import.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use scorestone::prices::Prices;
use scorestone::{Name, RunLabel};

use crate::Field;
use scorestone::record::MAX_NAME_BYTES;

/// How to import. The default needs no configuration, and loses nothing.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The one experiment for everything. Without it there is one for each benchmark or table.
    pub name: Option<Name>,
    /// Names the new version, and the run of the tables' rows: another label is another run.
    pub label: Option<RunLabel>,
    /// Whether the new version holds these results alone.
    pub fresh: bool,
    /// What a result means for a cell that the experiment already has.
    pub mode: Mode,
    /// How many repetitions were planned for every candidate and environment. Absent ones count as missing.
    pub repetitions: Option<NonZeroU32>,
    /// The scorer, reward key, metric or column that gives the reward. The default is the sources' own.
    pub scorer: Option<String>,
    /// The same for single tasks of a mixed run, by the names of their benchmarks.
    pub scorers: BTreeMap<String, String>,
    /// Prices for Attempts that have tokens and no cost.
    pub prices: Option<Prices>,
    /// Whether Messages and Attachments are left out. The ids are the same either way.
    pub scores_only: bool,
    /// Whether evidence that was purged is stored again.
    pub restore_purged: bool,
    /// Whether unreadable results are reported and passed over, where they would fail the import.
    pub skip_unreadable: bool,
    /// The headers of table columns that have none of the usual names.
    pub columns: BTreeMap<Field, String>,
    /// The one candidate of all results. In a table it serves the rows that name none.
    pub candidate: Option<String>,
    /// Whether each folder in the given ones is one candidate, of that name.
    pub candidate_per_folder: bool,
    /// The one benchmark of all results, whatever their labels and their tasks' `org/` prefixes.
    pub benchmark: Option<String>,
    /// The reward from which a result passes, or up to which where lower is better.
    pub pass_at: Option<f64>,
    /// Whether the lower reward is the better one.
    pub lower_is_better: bool,
    /// Whether the report only shows what the import would give, and nothing is written.
    pub dry_run: bool,
}

impl Options {
    /// What is wrong with them, if anything.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_name = |name: &String| (1..=MAX_NAME_BYTES).contains(&name.trim().len());
        if self.candidate.is_some() && self.candidate_per_folder {
            Some("name one candidate, or one for each folder, and not both")
        } else if !self.candidate.iter().chain(&self.benchmark).all(is_name) {
            Some("the name of a candidate or a benchmark has 1 to 4096 bytes")
        } else if self.pass_at.is_some_and(|mark| !mark.is_finite()) {
            Some("the reward that passes must be a finite number")
        } else {
            None
        }
    }
}

/// What a result means for a cell that the experiment already has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// It is the same execution, and the import is refused if the two contradict each other.
    #[default]
    Merge,
    /// It takes the place of the stored one. A table corrects the run of its label or of its file's name.
    Replace,
    /// Each table is a run of its own, which its file's name and content name. Its rows are further repetitions.
    Append,
}
