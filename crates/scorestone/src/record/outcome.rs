//! An Attempt's grade, or why it has none.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::validity::{MAX_REWARD, Validity, require};
use crate::Field;

/// Why an Attempt says nothing about its candidate. The error's own text belongs in an Attachment.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    serde::Serialize,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fault {
    /// An error of no more specific kind.
    Error = 1,
    /// It ended without a score.
    Unscored = 2,
    /// It was cancelled.
    Cancelled = 3,
    /// The provider's rate limit or quota stopped it.
    RateLimit = 4,
    /// The provider refused the credentials.
    Authentication = 5,
    /// The provider failed in another way.
    Api = 6,
    /// The environment or the candidate could not be set up or started.
    Setup = 7,
    /// The verifier failed, or its verdict was malformed.
    Verifier = 8,
    /// It ran out of time and was not graded.
    Timeout = 9,
    /// Someone excluded or invalidated it afterwards.
    Excluded = 10,
    /// The candidate or the verifier asked to be tried again.
    Temporary = 11,
}

/// An Attempt's grade, or why it has none.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(into = "OutcomeFields")]
#[non_exhaustive]
pub enum Outcome {
    /// It passed or failed, and a higher reward is better.
    Verdict {
        /// Whether it passed.
        passed: bool,
        /// Its reward, at most [`MAX_REWARD`] in size.
        reward: f64,
    },
    /// It was graded without a pass mark, or a lower reward is better. Any other grade is a `Verdict`, and
    /// [`Outcome::graded`] picks between the two.
    Measured {
        /// Its reward, at most [`MAX_REWARD`] in size.
        reward: f64,
        /// Whether it passed, if there is a pass mark.
        passed: Option<bool>,
        /// Whether the reward is a loss, such as a perplexity.
        lower_is_better: bool,
    },
    /// It says nothing about the candidate.
    Fault(Fault),
}

impl Outcome {
    /// A verdict from a pass or a failure alone, which rewards 1 or 0.
    pub fn passed(passed: bool) -> Self {
        Self::Verdict { passed, reward: passed.into() }
    }

    /// A reward on any scale. `passed` is `None` where there is no pass mark.
    pub fn graded(reward: f64, passed: Option<bool>, lower_is_better: bool) -> Self {
        match passed {
            Some(passed) if !lower_is_better => Self::Verdict { passed, reward },
            _ => Self::Measured { reward, passed, lower_is_better },
        }
    }

    /// Its reward, unless it is a fault.
    #[inline]
    pub fn reward(self) -> Option<f64> {
        match self {
            Self::Verdict { reward, .. } | Self::Measured { reward, .. } => Some(reward),
            Self::Fault(_) => None,
        }
    }

    /// Whether it passed, unless it is a fault or has no pass mark.
    #[inline]
    pub fn has_passed(self) -> Option<bool> {
        match self {
            Self::Verdict { passed, .. } => Some(passed),
            Self::Measured { passed, .. } => passed,
            Self::Fault(_) => None,
        }
    }

    /// Whether it was graded on a scale where a lower reward is better.
    #[inline]
    pub fn is_lower_better(self) -> bool {
        matches!(self, Self::Measured { lower_is_better: true, .. })
    }

    /// Whether it passed and its reward, if it has both.
    #[deprecated(
        note = "a result without a pass mark looks like a fault here; use `reward` and `has_passed`"
    )]
    pub fn verdict(self) -> Option<(bool, f64)> {
        self.has_passed().zip(self.reward())
    }

    /// The reason, if it is a fault.
    pub fn fault(self) -> Option<Fault> {
        match self {
            Self::Verdict { .. } | Self::Measured { .. } => None,
            Self::Fault(fault) => Some(fault),
        }
    }

    pub(crate) fn is_measured(self) -> bool {
        matches!(self, Self::Measured { .. })
    }

    pub(crate) fn leaves_unit_range(self) -> bool {
        self.reward().is_some_and(|reward| !(0.0..=1.0).contains(&reward))
    }

    pub(super) fn validate(self) -> Validity {
        // Each grade has one spelling, and so one id.
        let is_a_verdict = matches!(self, Self::Measured { passed: Some(_), lower_is_better: false, .. });
        require(!is_a_verdict, Field::Outcome)?;
        require(self.reward().is_none_or(|reward| reward.abs() <= MAX_REWARD), Field::Reward)
    }
}

/// An outcome as JSON has it. A missing entry has the default, in which all are null.
#[doc(hidden)]
#[derive(Default, serde::Serialize)]
pub struct OutcomeFields {
    pub passed: Option<bool>,
    pub reward: Option<f64>,
    pub fault: Option<Fault>,
}

impl From<Outcome> for OutcomeFields {
    fn from(outcome: Outcome) -> Self {
        Self { passed: outcome.has_passed(), reward: outcome.reward(), fault: outcome.fault() }
    }
}
