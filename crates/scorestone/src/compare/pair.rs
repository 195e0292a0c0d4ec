//! Two candidates on the environments where both have a verdict.

use std::sync::Arc;

use serde::Serialize;

use super::Square;
use crate::stats::{Holm, Interval, Moments, sign_test};

/// A difference counts as detected when Holm's p is below this.
pub const SIGNIFICANCE: f64 = 0.05;

/// Mean rewards that differ by no more than this are tied.
pub(super) const TIE: f64 = 1e-12;

/// What the evidence says of a pair. It never says that the two are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// `a` wins significantly more often.
    ABetter,
    /// `b` wins significantly more often.
    BBetter,
    /// One wins significantly more often, and the other has the better mean reward.
    Mixed,
    /// The wins and losses could well be chance.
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
    /// The exact two-sided sign test.
    pub p: f64,
    /// `p` after Holm's adjustment over all pairs, listed or not.
    pub p_holm: f64,
    /// The conclusion.
    pub verdict: Verdict,
}

/// One candidate's mean rewards, packed for the loop over all pairs.
pub(super) struct Rewards {
    pub(super) label: Arc<str>,
    /// In the order of the environments, for those with a verdict. Each is times `sign`, so higher is better.
    pub(super) means: Vec<(u32, f64)>,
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

    /// Our mean minus `other`'s, for each environment that both have.
    fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = f64> + 'a {
        let mut theirs = other.means.iter().peekable();
        self.means.iter().filter_map(move |&(environment, ours)| {
            while theirs.next_if(|next| next.0 < environment).is_some() {}
            theirs.next_if(|next| next.0 == environment).map(|next| ours - next.1)
        })
    }

    pub(super) fn wins_against(&self, other: &Self) -> Wins {
        Wins::among(self.differences(other))
    }
}

/// How often each of two candidates had the better mean reward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Wins {
    a: u32,
    b: u32,
}

impl Wins {
    /// NaN counts for neither.
    pub(super) fn among(differences: impl Iterator<Item = f64>) -> Self {
        differences.fold(Self::default(), |Self { a, b }, difference| Self {
            a: a + u32::from(difference > TIE),
            b: b + u32::from(difference < -TIE),
        })
    }

    pub(super) fn p(self) -> f64 {
        sign_test(self.a, self.b)
    }
}

impl Pair {
    /// Compares `a` and `b`, whose test is one of `family`, in an experiment of `environments`.
    pub(super) fn new(a: &Rewards, b: &Rewards, environments: u64, family: &Holm) -> Self {
        let mut moments = Moments::default();
        let wins = Wins::among(a.differences(b).inspect(|&difference| moments.add(a.sign * difference)));
        let bound = if a.leaves_unit_range || b.leaves_unit_range { f64::INFINITY } else { 1.0 };
        let p = wins.p();
        let p_holm = family.adjust(p);
        let verdict = match moments.mean().map(|mean| a.sign * mean) {
            None => Verdict::NothingInCommon,
            Some(mean) if p_holm < SIGNIFICANCE => match wins.a > wins.b {
                true if mean >= -TIE => Verdict::ABetter,
                false if mean <= TIE => Verdict::BBetter,
                _ => Verdict::Mixed,
            },
            _ if family.adjust(sign_test(wins.a + wins.b, 0)) >= SIGNIFICANCE => Verdict::TooFewDisagreements,
            _ => Verdict::NoDetectableDifference,
        };
        Self {
            a: a.label.clone(),
            b: b.label.clone(),
            environments: moments.count(),
            left_out: environments - moments.count(),
            a_better: wins.a,
            b_better: wins.b,
            difference: moments.mean(),
            interval: moments.t_interval().map(|ends| ends.map(|end| end.clamp(-bound, bound))),
            p,
            p_holm,
            verdict,
        }
    }
}
