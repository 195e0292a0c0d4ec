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
    /// What a result's figures mean on this scale. The pass mark decides wherever there is a reward, and else
    /// `passed`. With neither, only a reward within 0 to 1 where higher is better has a pass mark, which is 1.
    ///
    /// `passed` alone rewards 1 or 0, the better of them for a pass. A reward of NaN counts as absent, and a
    /// result without any figure is a fault.
    pub fn outcome(self, passed: Option<bool>, reward: Option<f64>) -> Outcome {
        let Self { pass_at, lower_is_better } = self;
        match (passed, reward.filter(|reward| !reward.is_nan())) {
            (passed, Some(reward)) => {
                let meets = |mark: f64| if lower_is_better { reward <= mark } else { reward >= mark };
                let is_share = !lower_is_better && (0.0..=1.0).contains(&reward);
                let passed = pass_at.map(meets).or(passed).or(is_share.then_some(reward == 1.0));
                Outcome::graded(reward, passed, lower_is_better)
            }
            (Some(passed), None) => {
                Outcome::graded(f64::from(passed != lower_is_better), Some(passed), lower_is_better)
            }
            (None, None) => Outcome::Fault(Fault::Unscored),
        }
    }
}
