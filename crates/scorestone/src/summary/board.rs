//! What a leaderboard holds.

use serde::Serialize;

use super::{Changed, RetrySummary, SpendSummary};
use crate::stats::Interval;
use crate::{ContentId, Digest, Name};

/// A leaderboard. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The Scorebook or Scorecard.
    pub id: ContentId,
    /// The experiment, if it was asked for by name.
    pub name: Option<Name>,
    /// The Scorecards.
    pub scorecards: Vec<ContentId>,
    /// How many environments there are.
    pub environments: u64,
    /// The most repetitions that any pair has.
    pub repetitions: u64,
    /// The candidates, by rank.
    pub candidates: Vec<Row>,
    /// Environments whose name stood for more than one definition.
    pub changed_environments: Changed,
    /// The experiment's Attempts that wait to be published, and are not counted here.
    pub pending: u64,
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
    /// Verdicts that passed.
    pub passed: u64,
    /// The mean, over environments with a verdict, of the share passed.
    pub pass_rate: Option<f64>,
    /// The interval of `pass_rate`.
    pub pass_interval: Option<Interval>,
    /// The mean, over environments with a verdict, of the mean reward.
    pub reward_mean: Option<f64>,
    /// The interval of `reward_mean`.
    pub reward_interval: Option<Interval>,
    /// The mean reward over all environments with faults and missing cells as 0, which decides the rank.
    pub strict_reward_mean: f64,
    /// Dollars for each verdict or fault, if every one is priced.
    pub usd_per_attempt: Option<f64>,
    /// Dollars for each pass, if every Attempt is priced and one passed.
    pub usd_per_pass: Option<f64>,
    /// What its Attempts cost, faults included.
    pub spend: SpendSummary,
    /// Earlier tries, which are not in `spend`.
    pub retries: RetrySummary,
}
