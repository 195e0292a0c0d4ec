//! A board by its environments, hardest first.

use serde::Serialize;

use super::{Matrix, Result, Source, Square, candidate_called};
use crate::record::Tally;
use crate::stats::Difference;

/// Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EnvironmentTable {
    /// The Scorebook.
    #[serde(flatten)]
    pub source: Source,
    /// Whether every verdict is a pass or a failure.
    pub has_pass_mark: bool,
    /// The labels of the candidates by rank, or those of the two that were asked for.
    pub candidates: Vec<String>,
    /// Whether it has only the environments where those two disagree.
    pub only_disagreements: bool,
    /// From the worst mean reward. Those without a verdict come last.
    pub rows: Vec<EnvironmentRow>,
}

/// What the table's candidates did in one environment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EnvironmentRow {
    /// Its name.
    pub environment: String,
    /// All of them together. Each that has a verdict weighs the same in the mean.
    #[serde(flatten)]
    pub all: Showing,
    /// Each that has an entry here, in the table's order.
    pub results: Vec<CandidateShowing>,
}

/// One candidate's entries in one environment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CandidateShowing {
    /// Its place among the table's candidates.
    pub candidate: usize,
    /// Its entries.
    #[serde(flatten)]
    pub showing: Showing,
}

/// Entries, counted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Showing {
    /// The mean reward of the verdicts, if there are any.
    pub reward_mean: Option<f64>,
    /// Verdicts that passed, if the board has a pass mark.
    pub passed: Option<u64>,
    /// Attempts that were graded.
    pub verdicts: u64,
    /// Attempts that say nothing about their candidate.
    pub faults: u64,
    /// Missing entries.
    pub missing: u64,
}

impl Showing {
    fn of(tallies: &[&Tally], has_pass_mark: bool) -> Self {
        let total = |count: fn(&Tally) -> u32| tallies.iter().map(|tally| u64::from(count(tally))).sum();
        let means: Vec<f64> = tallies.iter().filter_map(|tally| tally.mean_reward()).collect();
        Self {
            reward_mean: (!means.is_empty()).then(|| means.iter().sum::<f64>() / means.len() as f64),
            passed: has_pass_mark.then(|| total(|tally| tally.passed)),
            verdicts: total(|tally| tally.verdicts),
            faults: total(|tally| tally.faults),
            missing: total(|tally| tally.missing),
        }
    }
}

impl Matrix<'_> {
    /// Every environment, with what each candidate did there.
    pub fn hardest(&self) -> EnvironmentTable {
        let ranked = self.book.summary().candidates.iter().map(|row| row.index);
        self.environment_table(&Vec::from_iter(ranked))
    }

    /// The environments where both candidates have a verdict, and their mean rewards differ.
    pub fn disagreements(&self, [first, second]: [&str; 2]) -> Result<EnvironmentTable> {
        let pair = [candidate_called(self.book, first)?, candidate_called(self.book, second)?];
        let mut table = self.environment_table(&pair);
        table.only_disagreements = true;
        table.rows.retain(|row| {
            let [first, second] = &row.results[..] else { return false };
            let means = first.showing.reward_mean.zip(second.showing.reward_mean);
            means.is_some_and(|(first, second)| Difference::between(first, second).value != 0.0)
        });
        Ok(table)
    }

    fn environment_table(&self, candidates: &[usize]) -> EnvironmentTable {
        let summary = self.book.summary();
        let mut columns: Vec<Vec<(usize, &Square)>> = vec![Vec::new(); summary.environments as usize];
        for (place, &index) in candidates.iter().enumerate() {
            self.squares(index)
                .iter()
                .for_each(|square| columns[square.environment as usize].push((place, square)));
        }
        let row = |(index, column): (u32, Vec<(usize, &Square)>)| {
            let tallies: Vec<&Tally> = column.iter().map(|(_, square)| &square.tally).collect();
            let result = |&(candidate, square): &(usize, &Square)| CandidateShowing {
                candidate,
                showing: Showing::of(&[&square.tally], summary.has_pass_mark),
            };
            Some(EnvironmentRow {
                environment: self.environment(index)?.into(),
                all: Showing::of(&tallies, summary.has_pass_mark),
                results: column.iter().map(result).collect(),
            })
        };
        let mut rows: Vec<EnvironmentRow> = (0..).zip(columns).filter_map(row).collect();
        // Means that differ only by the order of addition are ties, which keep the order of the names.
        let ease = |row: &EnvironmentRow| {
            row.all.reward_mean.map_or(f64::INFINITY, |mean| (summary.sign() * mean * 1e12).round() + 0.0)
        };
        rows.sort_by(|left, right| ease(left).total_cmp(&ease(right)));
        EnvironmentTable {
            source: Source::of(self.book),
            has_pass_mark: summary.has_pass_mark,
            candidates: candidates.iter().map(|&index| self.book.labels()[index].clone()).collect(),
            only_disagreements: false,
            rows,
        }
    }
}
