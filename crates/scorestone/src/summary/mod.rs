//! The leaderboard: a pure, fixed function of verified Scorecards, whose ranking every other view uses.

mod spend;
mod summing;

use serde::Serialize;
pub use spend::{Dollars, Measure, RetrySummary, SpendSummary, Totals};
pub(crate) use summing::Summing;

use crate::limits::Caps;
use crate::read::scorebook::Columns;
use crate::record::{Scorecard, Tiling};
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

/// Environments whose name stood for more than one definition.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Changed {
    /// How many there are.
    pub count: u64,
    /// The first five.
    pub examples: Vec<String>,
}

impl Changed {
    pub(crate) fn add(&mut self, name: &str) {
        self.count += 1;
        if self.examples.len() < 5 {
            self.examples.push(name.into());
        }
    }
}

impl Summary {
    pub(crate) fn of_scorecard(id: ContentId, card: &Scorecard) -> Self {
        let (list, mut columns) = (Tiling::of_one(id, card), Columns::default());
        let mut summing = Summing::new(&card.candidates, list.environments);
        let summed =
            columns.fit(&list, &list.tiles[0], card).and_then(|()| summing.add(card, 0, &Caps::ORDINARY));
        summed.expect("a valid Scorecard fits a book of itself");
        summing.finish(id, vec![id], columns.finish())
    }
}
