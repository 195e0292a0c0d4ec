//! What fills a square of the heat map. Fuller is always better.

use scorestone::compare::Square;
use scorestone::summary::Summary;

use crate::numbers::figure;
use crate::score::Scores;

#[derive(Clone, Copy)]
pub(super) enum Fill {
    Passes,
    /// The mean reward, between those of an empty square and of a full one.
    Reward {
        empty: f64,
        full: f64,
    },
}

impl Fill {
    pub(super) fn of<'a>(summary: &Summary, squares: impl Iterator<Item = &'a Square>) -> Self {
        let rewards = squares.filter_map(|square| square.tally.mean_reward());
        let (low, high) = rewards.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), reward| {
            (reward.min(low), reward.max(high))
        });
        let (low, high) = match (low >= 0.0 && high <= 1.0, summary.has_pass_mark) {
            _ if Scores::of(summary).are_shares => return Self::Passes,
            (true, _) => (0.0, 1.0),
            (false, true) => return Self::Passes,
            (false, false) => (low, high),
        };
        if summary.lower_is_better {
            Self::Reward { empty: high, full: low }
        } else {
            Self::Reward { empty: low, full: high }
        }
    }

    /// How full a square is, if it has a verdict.
    pub(super) fn level(self, square: &Square) -> Option<f64> {
        let reward = square.tally.mean_reward()?;
        Some(match self {
            Self::Passes => f64::from(square.tally.passed) / f64::from(square.tally.verdicts),
            Self::Reward { full, .. } if reward == full => 1.0,
            Self::Reward { empty, full } => (reward - empty) / (full - empty),
        })
    }

    /// What a full square means, one that is partly full, and an empty one.
    pub(super) fn meanings(self) -> [String; 3] {
        let reward = |reward: f64| format!("reward {}", figure(reward));
        match self {
            Self::Passes => ["all passed", "some passed", "none passed"].map(String::from),
            Self::Reward { empty, full } => [reward(full), "in between".into(), reward(empty)],
        }
    }
}
