//! What a leaderboard holds.

use serde::Serialize;

use super::{Changed, Endings, RetrySummary, SpendSummary};
use crate::record::Effects;
use crate::stats::Interval;
use crate::{ContentId, Digest, Name};

/// A leaderboard. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The Review, Scorebook or Scorecard.
    pub id: ContentId,
    /// The experiment, if it was asked for by name.
    pub name: Option<Name>,
    /// The Scorecards, as they were certified.
    pub scorecards: Vec<ContentId>,
    /// How many environments there are.
    pub environments: u64,
    /// The most repetitions that any pair has.
    pub repetitions: u64,
    /// Whether a lower reward is the better one.
    pub lower_is_better: bool,
    /// Whether every verdict is a pass or a failure. If not, no row has any figure about passes.
    pub has_pass_mark: bool,
    /// What a fault or a missing cell counts as in a strict mean: the worst reward here, or 0 if that is worse.
    pub worst_reward: f64,
    /// The candidates, by rank.
    pub candidates: Vec<Row>,
    /// Environments whose name stood for more than one definition.
    pub changed_environments: Changed,
    /// The experiment's Attempts that wait to be published, and are not counted here.
    pub pending: u64,
    /// What the board's Review changed; `None` for a board as it was certified.
    pub review: Option<Reviewed>,
    /// Which of the board's entries these figures are of; `None` if they are of all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slice: Option<Sliced>,
}

/// A part of a board. Its figures are those of a board that has only these entries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sliced {
    /// What chose them, each as `--where` would say it.
    #[serde(rename = "where")]
    pub conditions: Vec<String>,
    /// How many Attempts it has.
    pub attempts: u64,
    /// How many the whole board has.
    pub attempts_on_board: u64,
    /// How many environments the whole board has.
    pub environments_on_board: u64,
    /// Pairs of its candidates and environments whose entries are all outside it. They count as missing.
    pub pairs_outside: u64,
}

/// What a Review made of a Scorebook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reviewed {
    /// The board as it was certified.
    pub scorebook: ContentId,
    /// How much changed.
    #[serde(flatten)]
    pub effects: Effects,
}

impl Summary {
    /// The verdicts and faults of all candidates.
    pub fn attempts(&self) -> u64 {
        self.candidates.iter().map(|row| row.verdicts + row.faults).sum()
    }

    /// 1, or -1 where lower is better. A reward times this is higher the better it is.
    pub fn sign(&self) -> f64 {
        if self.lower_is_better { -1.0 } else { 1.0 }
    }
}

/// One candidate's figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Its label: its name, with the start of its digest if another has the same name.
    pub name: String,
    /// The digest of its definition.
    pub digest: Digest,
    /// Its place among the candidates as they are stored.
    #[serde(skip)]
    pub index: usize,
    /// Attempts that were graded.
    pub verdicts: u64,
    /// Attempts that say nothing about it.
    pub faults: u64,
    /// Missing entries, and one for each environment where it has no entry.
    pub missing: u64,
    /// [`passes`](Self::passes), or 0 if the board has no pass mark.
    #[serde(skip)]
    pub passed: u64,
    /// Verdicts that passed, if the board has a pass mark.
    #[serde(rename = "passed")]
    pub passes: Option<u64>,
    /// The mean, over environments with a verdict, of the share passed.
    pub pass_rate: Option<f64>,
    /// The interval of `pass_rate`.
    pub pass_interval: Option<Interval>,
    /// The mean, over environments with a verdict, of the mean reward.
    pub reward_mean: Option<f64>,
    /// The interval of `reward_mean`.
    pub reward_interval: Option<Interval>,
    /// The mean reward over all environments with faults and missing cells as [`Summary::worst_reward`]. It
    /// decides the rank.
    pub strict_reward_mean: f64,
    /// The interval of `strict_reward_mean`.
    pub strict_interval: Option<Interval>,
    /// Dollars for each verdict or fault, if every one is priced.
    pub usd_per_attempt: Option<f64>,
    /// Dollars for each pass, if every Attempt is priced and one passed.
    pub usd_per_pass: Option<f64>,
    /// What its Attempts cost, faults included.
    pub spend: SpendSummary,
    /// Earlier tries, which are not in `spend`.
    pub retries: RetrySummary,
    /// How its Attempts ended, faults included.
    pub endings: Endings,
}
