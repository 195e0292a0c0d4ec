//! The score: the strict mean, which ranks a board, as people are shown it.

use scorestone::stats::Interval;
use scorestone::summary::{Row, Summary};

use crate::axis::Axis;
use crate::numbers::{figure, percent, percent_interval};

/// Means that differ by no more than this differ only by the order of addition.
const TIE: f64 = 1e-12;

/// How the scores of one board are written and drawn.
pub(crate) struct Scores<'a> {
    summary: &'a Summary,
    /// Whether they are shares of passes, and so percentages.
    pub(crate) are_shares: bool,
}

impl<'a> Scores<'a> {
    pub(crate) fn of(summary: &'a Summary) -> Self {
        let only_passes = |row: &Row| row.reward_mean == row.pass_rate;
        let are_shares = summary.has_pass_mark
            && !summary.lower_is_better
            && summary.worst_reward == 0.0
            && summary.candidates.iter().all(only_passes);
        Self { summary, are_shares }
    }

    pub(crate) fn value(&self, score: f64) -> String {
        if self.are_shares { percent(score) } else { figure(score) }
    }

    pub(crate) fn interval(&self, [low, high]: Interval) -> String {
        if self.are_shares {
            percent_interval([low, high])
        } else {
            format!("{} to {}", figure(low), figure(high))
        }
    }

    /// A round value of an axis.
    pub(crate) fn tick(&self, score: f64) -> String {
        if self.are_shares {
            return format!("{:.0}%", score * 100.0);
        }
        let exact = if score.abs() < 1e7 { format!("{:.4}", score + 0.0) } else { format!("{score:.3e}") };
        exact
            .parse::<f64>()
            .map_or(exact, |round| if round.abs() < 1e7 { round.to_string() } else { format!("{round:e}") })
    }

    /// An axis for the scores of `rows` and their intervals. It is 0 to 1 if that holds them.
    pub(crate) fn axis(&self, rows: &[Row]) -> Axis {
        let values = rows.iter().flat_map(|row| reach(row).into_iter());
        if values.clone().all(|value| (0.0..=1.0).contains(&value)) {
            Axis::linear(0.0, 1.0)
        } else {
            Axis::around(values)
        }
    }

    /// Whether the pass rate over verdicts says anything that the score does not.
    pub(crate) fn differ_from_pass_rates(&self) -> bool {
        !self.are_shares && self.summary.has_pass_mark || self.differ_from(|row| row.pass_rate)
    }

    /// Whether the mean reward over verdicts says anything that the score and the pass rate do not.
    pub(crate) fn differ_from_rewards(&self) -> bool {
        !self.are_shares && self.differ_from(|row| row.reward_mean)
    }

    fn differ_from(&self, other: fn(&Row) -> Option<f64>) -> bool {
        let differs =
            |row: &Row| other(row).is_some_and(|other| (other - row.strict_reward_mean).abs() > TIE);
        self.summary.candidates.iter().any(differs)
    }

    /// What a reader must know of the score, unless it is plainly the pass rate.
    pub(crate) fn notes(&self) -> Vec<String> {
        let Summary { candidates, has_pass_mark, worst_reward, .. } = self.summary;
        let has_gaps = candidates.iter().any(|row| row.faults + row.missing > 0);
        let mut notes: Vec<String> = Vec::new();
        match (self.are_shares, has_gaps) {
            (true, false) => {}
            (true, true) => {
                notes.push("The score is the share passed, with faults and missing cells as failures.".into())
            }
            (false, false) => notes.push("The score is the mean reward.".into()),
            (false, true) => {
                notes.push(format!(
                    "The score is the mean reward, with faults and missing cells as {}.",
                    gap(*worst_reward)
                ));
            }
        }
        if has_gaps && self.differ_from_pass_rates() {
            notes[0] += " The pass rate leaves them out.";
        }
        if !has_pass_mark {
            notes.push("There is no pass rate, as nothing says which rewards pass.".into());
        }
        notes
    }
}

/// What a fault or a missing cell counts as.
pub(crate) fn gap(worst_reward: f64) -> String {
    if worst_reward == 0.0 { "0".into() } else { format!("the worst reward, {}", figure(worst_reward)) }
}

/// The ends of a row's interval, or its score where it has none.
pub(crate) fn reach(row: &Row) -> Interval {
    row.strict_interval.unwrap_or([row.strict_reward_mean; 2])
}
