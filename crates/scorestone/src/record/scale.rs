//! What a reward means: where it passes, and which way is better.

use super::{Fault, Outcome};

/// The scale that someone states for their rewards. The default states nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scale {
    /// A reward passes if it is this or better.
    pub pass_at: Option<f64>,
    /// Whether a reward is a loss, such as a perplexity.
    pub lower_is_better: bool,
}

impl Scale {
    /// What a result's figures mean on this scale. `passed` decides, and else the pass mark. With neither, only
    /// a reward within 0 to 1 where higher is better has a pass mark, which is 1.
    ///
    /// `passed` alone rewards 1 or 0. Where lower is better it is a fault, as no loss follows from it, and so is
    /// a result without any figure. A reward of NaN counts as absent.
    pub fn outcome(self, passed: Option<bool>, reward: Option<f64>) -> Outcome {
        let Self { pass_at, lower_is_better } = self;
        match (passed, reward.filter(|reward| !reward.is_nan())) {
            (passed, Some(reward)) => {
                let meets = |mark: f64| if lower_is_better { reward <= mark } else { reward >= mark };
                let is_share = !lower_is_better && (0.0..=1.0).contains(&reward);
                let passed = passed.or(pass_at.map(meets)).or(is_share.then_some(reward == 1.0));
                Outcome::graded(reward, passed, lower_is_better)
            }
            (Some(passed), None) if !lower_is_better => Outcome::passed(passed),
            (_, None) => Outcome::Fault(Fault::Unscored),
        }
    }
}

impl Outcome {
    /// What a source's figures mean where it states no scale. A reward alone passes at 1 if it is within 0 to 1,
    /// and otherwise has no pass mark. `passed` alone rewards 1 or 0, and neither is a fault. A reward of NaN
    /// counts as absent.
    pub fn from_scores(passed: Option<bool>, reward: Option<f64>) -> Self {
        Scale::default().outcome(passed, reward)
    }
}

/// Whether higher is better for some of these verdicts, and lower for others.
pub(crate) fn mixes_directions(outcomes: impl IntoIterator<Item = Outcome>) -> bool {
    let graded = outcomes.into_iter().filter(|outcome| outcome.reward().is_some());
    let mut directions = graded.map(Outcome::is_lower_better);
    directions.next().is_some_and(|first| directions.any(|other| other != first))
}
