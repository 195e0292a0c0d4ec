//! Two candidates on the environments where both have a verdict.

use std::sync::Arc;

use serde::Serialize;

use super::Square;
pub(super) use crate::stats::TIE;
use crate::stats::{Difference, Holm, Interval, Moments, sign_flip_test, sign_test, wins_and_losses};

/// A difference counts as detected when Holm's p is below this.
pub const SIGNIFICANCE: f64 = 0.05;

/// What the evidence says of a pair. It never says that the two are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// `a`'s mean reward is significantly better.
    ABetter,
    /// `b`'s is.
    BBetter,
    /// Never given, since the test is on the mean reward itself.
    Mixed,
    /// The difference could well be chance.
    NoDetectableDifference,
    /// Nothing is detected, and nothing would be even had one side won every disagreement.
    TooFewDisagreements,
    /// There is no environment where both have a verdict.
    NothingInCommon,
}

/// The comparison of two candidates.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The label of the one that ranks higher or, in a [`Change`](super::Change), of the new one.
    pub a: Arc<str>,
    /// The label of the other.
    pub b: Arc<str>,
    /// Environments where both have a verdict.
    pub environments: u64,
    /// The other environments.
    pub left_out: u64,
    /// Environments where `a` has the better mean reward.
    pub a_better: u32,
    /// Environments where `b` has.
    pub b_better: u32,
    /// The mean over environments of `a`'s mean reward minus `b`'s, whichever way is better.
    pub difference: Option<f64>,
    /// Student's interval of `difference`, not adjusted for the number of pairs.
    pub interval: Option<Interval>,
    /// The two-sided sign-flip test on the environments' differences.
    pub p: f64,
    /// The exact two-sided sign test on wins and losses, which decides nothing.
    pub sign_p: f64,
    /// `p` after Holm's adjustment over all pairs, listed or not.
    pub p_holm: f64,
    /// The conclusion.
    pub verdict: Verdict,
    /// In a [`Comparison`](super::Comparison), the environments where the two were graded on different content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub different_content: Option<u32>,
}

/// One candidate's mean rewards, packed for the loop over all pairs.
pub(super) struct Rewards {
    label: Arc<str>,
    /// In the order of the environments, for those with a verdict. Each is times `sign`, so higher is better.
    means: Vec<(u32, f64)>,
    sign: f64,
    leaves_unit_range: bool,
}

impl Rewards {
    pub(super) fn new(label: &str, squares: &[Square], sign: f64) -> Self {
        Self {
            sign,
            label: label.into(),
            means: squares
                .iter()
                .filter_map(|square| Some((square.environment, sign * square.tally.mean_reward()?)))
                .collect(),
            leaves_unit_range: squares.iter().any(|square| square.leaves_unit_range),
        }
    }

    /// Sets `differences` to our mean minus `other`'s, for each environment that both have.
    pub(super) fn subtract(&self, other: &Self, differences: &mut Vec<Difference>) {
        differences.clear();
        let mut theirs = other.means.iter().peekable();
        for &(environment, ours) in &self.means {
            while theirs.next_if(|next| next.0 < environment).is_some() {}
            if let Some(next) = theirs.next_if(|next| next.0 == environment) {
                differences.push(Difference::between(ours, next.1));
            }
        }
    }
}

impl Pair {
    /// Compares `a` and `b` in an experiment of `environments`. It is unfinished until [`among`](Self::among).
    pub(super) fn test(a: &Rewards, b: &Rewards, environments: u64) -> Self {
        let mut differences = Vec::new();
        a.subtract(b, &mut differences);
        Self::alone([a, b], &differences, sign_flip_test(&differences), environments)
    }

    /// As [`test`](Self::test), where the `differences` and their `p` are known.
    pub(super) fn alone(
        [a, b]: [&Rewards; 2],
        differences: &[Difference],
        p: f64,
        environments: u64,
    ) -> Self {
        let moments: Moments = differences.iter().map(|difference| a.sign * difference.value).collect();
        let (a_better, b_better) = wins_and_losses(differences);
        let bound = if a.leaves_unit_range || b.leaves_unit_range { f64::INFINITY } else { 1.0 };
        Self {
            a: a.label.clone(),
            b: b.label.clone(),
            environments: moments.count(),
            left_out: environments - moments.count(),
            a_better,
            b_better,
            difference: moments.mean(),
            interval: moments.t_interval().map(|ends| ends.map(|end| end.clamp(-bound, bound))),
            p,
            sign_p: sign_test(a_better, b_better),
            p_holm: p,
            verdict: match moments.mean() {
                None => Verdict::NothingInCommon,
                Some(mean) if a.sign * mean > 0.0 => Verdict::ABetter,
                Some(_) => Verdict::BBetter,
            },
            different_content: None,
        }
    }

    /// Adjusts the test as one of `family`, and keeps the lead as the verdict only if it is significant.
    pub(super) fn among(self, family: &Holm) -> Self {
        let p_holm = family.adjust(self.p);
        let verdict = if p_holm < SIGNIFICANCE || self.environments == 0 {
            self.verdict
        } else if family.adjust(sign_test(self.a_better + self.b_better, 0)) >= SIGNIFICANCE {
            Verdict::TooFewDisagreements
        } else {
            Verdict::NoDetectableDifference
        };
        Self { p_holm, verdict, ..self }
    }
}
