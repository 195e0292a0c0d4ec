//! What repetitions, timings, checks and other scores say of each candidate.

use std::collections::BTreeMap;

use serde::Serialize;

use super::gather::{AttemptReads, Seen, gather};
use super::{Inverted, Matrix, Result, Source, Unsolved};
use crate::record::{Fault, Tally};
use crate::stats::pass_k;
use crate::summary::{Endings, Row};

/// Figures that the summary leaves out. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Details {
    /// The Scorebook.
    #[serde(flatten)]
    pub source: Source,
    /// The most repetitions that any pair has.
    pub repetitions: u64,
    /// Whether every verdict is a pass or a failure. If not, pass@k and pass^k are all `None`.
    pub has_pass_mark: bool,
    /// The candidates, by rank.
    pub candidates: Vec<CandidateDetails>,
    /// The environments that nobody passes, by name.
    pub unsolved: Vec<Unsolved>,
    /// Those where weaker candidates do better than stronger ones, from the widest gap.
    pub inverted: Vec<Inverted>,
}

/// One candidate's figures. Times, checks and scores are those of its verdicts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CandidateDetails {
    /// Its label.
    pub name: String,
    /// For each k from 1 to the experiment's repetitions.
    pub pass_k: Vec<PassK>,
    /// `None` if no verdict states how long it took.
    pub time: Option<Time>,
    /// Its checks: those that failed most often first, and then by name.
    pub checks: Vec<Check>,
    /// Its scores other than the reward, by name.
    pub scores: Vec<Score>,
    /// How its Attempts ended, faults included.
    pub endings: Endings,
    /// How many faults it has of each kind that it has.
    pub faults: BTreeMap<Fault, u64>,
    /// Its missing cells, as the summary counts them.
    pub missing: u64,
}

/// A score other than the reward.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// Its name.
    pub name: String,
    /// The mean, over the environments that have it, of its mean there.
    pub mean: f64,
    /// Verdicts that have it.
    pub verdicts: u64,
}

/// What k tries achieve. A figure is `None` if an environment has some tries, but fewer than k.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PassK {
    /// How many tries.
    pub k: u64,
    /// The chance that at least one of k verdicts is a pass.
    pub pass_at_k: Option<f64>,
    /// The chance that all are.
    pub pass_hat_k: Option<f64>,
    /// `pass_at_k` over all environments, with each fault and missing cell as a failed try.
    pub strict_pass_at_k: Option<f64>,
    /// `pass_hat_k`, likewise.
    pub strict_pass_hat_k: Option<f64>,
}

/// How long Attempts took. Quantiles interpolate linearly between neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Time {
    /// How many verdicts state a duration.
    pub timed: u64,
    /// The median.
    pub median_seconds: f64,
    /// The 90th percentile.
    pub p90_seconds: f64,
}

/// How often one check failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// Its name.
    pub name: String,
    /// Verdicts in which it failed.
    pub failed: u64,
    /// Verdicts that have it.
    pub ran: u64,
}

impl Matrix<'_> {
    /// The figures that the summary leaves out. Unless skipped, every verdict's Attempt is read, on all cores.
    pub fn details(&self, reads: AttemptReads) -> Result<Details> {
        let summary = self.book.summary();
        let mut seen = gather(self.book, reads)?;
        let candidates =
            summary.candidates.iter().map(|row| self.of_row(row, std::mem::take(&mut seen[row.index])));
        let (unsolved, inverted) = self.suspects();
        Ok(Details {
            source: Source::of(self.book),
            repetitions: summary.repetitions,
            has_pass_mark: summary.has_pass_mark,
            candidates: candidates.collect(),
            unsolved,
            inverted,
        })
    }

    fn of_row(&self, row: &Row, Seen { durations_us, checks, scores }: Seen) -> CandidateDetails {
        let mut checks: Vec<Check> =
            checks.into_iter().map(|(name, [failed, ran])| Check { name, failed, ran }).collect();
        checks.sort_unstable_by(|a, b| b.failed.cmp(&a.failed).then_with(|| a.name.cmp(&b.name)));
        let scores =
            scores.into_iter().map(|(name, sum)| Score { name, mean: sum.mean(), verdicts: sum.verdicts });
        CandidateDetails {
            name: row.name.clone(),
            pass_k: self.pass_k(row),
            time: Time::of(durations_us),
            checks,
            scores: scores.collect(),
            endings: row.endings,
            faults: self.faults[row.index].clone(),
            missing: row.missing,
        }
    }

    fn pass_k(&self, row: &Row) -> Vec<PassK> {
        let summary = self.book.summary();
        let squares = if summary.has_pass_mark { self.squares(row.index) } else { &[] };
        let over = |tries: fn(&Tally) -> u32| {
            let counts = squares.iter().map(move |square| (square.tally.passed, tries(&square.tally)));
            pass_k(counts.filter(|&(_, tries)| tries > 0)).into_iter()
        };
        let mut of_verdicts = over(|tally| tally.verdicts);
        let mut of_entries = over(|tally| tally.verdicts + tally.faults + tally.missing);
        // An environment without any entry fails however often it is tried.
        let present = squares.len() as f64 / summary.environments as f64;
        let figures = |k| {
            let (pass_at_k, pass_hat_k) = of_verdicts.next().unzip();
            let strict = of_entries.next().map(|(any, all)| (any * present, all * present));
            let (strict_pass_at_k, strict_pass_hat_k) = strict.unzip();
            PassK { k, pass_at_k, pass_hat_k, strict_pass_at_k, strict_pass_hat_k }
        };
        (1..=summary.repetitions).map(figures).collect()
    }
}

impl Time {
    fn of(mut durations_us: Vec<u64>) -> Option<Self> {
        let last = durations_us.len().checked_sub(1)?;
        durations_us.sort_unstable();
        let quantile = |level: f64| {
            let place = level * last as f64;
            let [below, above] =
                [place.floor(), place.ceil()].map(|index| durations_us[index as usize] as f64);
            (below + (above - below) * place.fract()) / 1e6
        };
        Some(Self { timed: last as u64 + 1, median_seconds: quantile(0.5), p90_seconds: quantile(0.9) })
    }
}
