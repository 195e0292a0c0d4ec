//! Two candidates on the environments where both have a verdict.

use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

use super::Square;
pub(super) use crate::stats::TIE;
use crate::stats::{
    Difference, Holm, Interval, Moments, Shuffle, sign_flip_test, sign_test, wins_and_losses,
};

/// A difference counts as detected when Holm's p is below this.
pub const SIGNIFICANCE: f64 = 0.05;

/// With up to this many times the other's verdicts, as after a few faults, differences are nearly symmetric.
const NEARLY_EVEN: f64 = 1.25;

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
    /// Where one has many more repetitions, the p of shuffling each environment's verdicts between the two, if
    /// `p` is below [`SIGNIFICANCE`]. A verdict then needs the larger of the two, adjusted likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shuffled_p: Option<f64>,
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
    /// The rewards of each of those environments.
    rewards: Vec<Moments>,
    sign: f64,
    leaves_unit_range: bool,
}

/// The tests of all pairs, for Holm's adjustment.
pub(super) struct Family {
    pub(super) flipped: Holm,
    /// Of each pair's [`guarded`] p.
    pub(super) guarded: Holm,
}

/// The p that a verdict rests on.
pub(super) fn guarded(p: f64, shuffled_p: Option<f64>) -> f64 {
    p.max(shuffled_p.unwrap_or(0.0))
}

impl Family {
    pub(super) fn of<'a>(pairs: impl Iterator<Item = &'a Pair> + Clone) -> Self {
        Self {
            flipped: Holm::new(pairs.clone().map(|pair| (pair.p, 1))),
            guarded: Holm::new(pairs.map(|pair| (guarded(pair.p, pair.shuffled_p), 1))),
        }
    }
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
            rewards: squares.iter().map(Square::rewards).filter(|rewards| rewards.count() > 0).collect(),
            leaves_unit_range: squares.iter().any(|square| square.leaves_unit_range),
        }
    }

    /// The two-sided shuffle test, where `p` could give a verdict and one side has many more repetitions.
    pub(super) fn shuffled_p(&self, other: &Self, p: f64) -> Option<f64> {
        if p >= SIGNIFICANCE {
            return None;
        }
        let common = || {
            let both = self.by_environment().merge_join_by(other.by_environment(), |a, b| a.0.cmp(&b.0));
            both.filter_map(EitherOrBoth::both).map(|(ours, theirs)| [ours.1, theirs.1])
        };
        let [ours, theirs] =
            common().fold([0.0; 2], |sums, sides| [0, 1].map(|side| sums[side] + sides[side].count() as f64));
        if ours.max(theirs) <= NEARLY_EVEN * ours.min(theirs) {
            return None;
        }
        let mut shuffle = Shuffle::default();
        let mut lead = 0.0;
        for [ours, theirs] in common() {
            shuffle.add(*ours, *theirs);
            lead += ours.mean()? - theirs.mean()?;
        }
        Some(2.0 * shuffle.drop_test(-f64::abs(lead))?)
    }

    fn by_environment(&self) -> impl Iterator<Item = (u32, &Moments)> {
        self.means.iter().map(|mean| mean.0).zip(&self.rewards)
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
        let p = sign_flip_test(&differences);
        Self { shuffled_p: a.shuffled_p(b, p), ..Self::alone([a, b], &differences, p, environments) }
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
            shuffled_p: None,
            verdict: match moments.mean() {
                None => Verdict::NothingInCommon,
                Some(mean) if a.sign * mean > 0.0 => Verdict::ABetter,
                Some(_) => Verdict::BBetter,
            },
            different_content: None,
        }
    }

    /// Adjusts the test as one of `family`, and keeps the lead as the verdict only if it is significant.
    pub(super) fn among(self, family: &Family) -> Self {
        let p_holm = family.flipped.adjust(self.p);
        let is_detected = family.guarded.adjust(guarded(self.p, self.shuffled_p)) < SIGNIFICANCE;
        let verdict = if is_detected || self.environments == 0 {
            self.verdict
        } else if family.flipped.adjust(sign_test(self.a_better + self.b_better, 0)) >= SIGNIFICANCE {
            Verdict::TooFewDisagreements
        } else {
            Verdict::NoDetectableDifference
        };
        Self { p_holm, verdict, ..self }
    }
}
