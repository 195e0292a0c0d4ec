//! What the user asks of an import.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use scorestone::Name;
use scorestone::prices::Prices;

use crate::Field;

/// How to import. The default needs no configuration, and loses nothing.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The one experiment for everything. Without it there is one for each benchmark or table.
    pub name: Option<Name>,
    /// Whether the new version holds these results alone.
    pub fresh: bool,
    /// What a result means for a cell that the experiment already has.
    pub mode: Mode,
    /// How many repetitions were planned for every candidate and environment. Absent ones count as missing.
    pub repetitions: Option<NonZeroU32>,
    /// The scorer, reward key, metric or column that gives the reward. The default is each source's first.
    pub scorer: Option<String>,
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
    /// The candidate of a table that names none.
    pub candidate: Option<String>,
}

/// What a result means for a cell that the experiment already has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// It is the same execution, and the import is refused if the two contradict each other.
    #[default]
    Merge,
    /// It takes the place of the stored one.
    Replace,
    /// Each row of a table is a further repetition, once however often that table is imported.
    Append,
}
