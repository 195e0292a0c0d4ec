//! How an Attempt ended.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::validity::{MAX_REWARD, Validity, require};
use crate::Field;

/// Why an Attempt says nothing about its candidate. The error's own text belongs in an Attachment.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray, serde::Serialize,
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

/// How an Attempt ended.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(into = "OutcomeFields")]
pub enum Outcome {
    /// It was graded.
    Verdict {
        /// Whether it passed.
        passed: bool,
        /// Its reward, at most [`MAX_REWARD`] in size.
        reward: f64,
    },
    /// It says nothing about the candidate.
    Fault(Fault),
}

impl Outcome {
    /// A verdict from a pass or a failure alone, which rewards 1 or 0.
    pub fn passed(passed: bool) -> Self {
        Self::Verdict { passed, reward: passed.into() }
    }

    /// What a source's figures mean: a reward alone passes at 1 or more, `passed` alone rewards 1 or 0, and
    /// neither is a fault. A reward of NaN counts as absent.
    pub fn from_scores(passed: Option<bool>, reward: Option<f64>) -> Self {
        match (passed, reward.filter(|reward| !reward.is_nan())) {
            (passed, Some(reward)) => Self::Verdict { passed: passed.unwrap_or(reward >= 1.0), reward },
            (Some(passed), None) => Self::passed(passed),
            (None, None) => Self::Fault(Fault::Unscored),
        }
    }

    /// Whether it passed and its reward, if it was graded.
    pub fn verdict(self) -> Option<(bool, f64)> {
        match self {
            Self::Verdict { passed, reward } => Some((passed, reward)),
            Self::Fault(_) => None,
        }
    }

    /// The reason, if it is a fault.
    pub fn fault(self) -> Option<Fault> {
        match self {
            Self::Verdict { .. } => None,
            Self::Fault(fault) => Some(fault),
        }
    }

    pub(crate) fn leaves_unit_range(self) -> bool {
        self.verdict().is_some_and(|(_, reward)| !(0.0..=1.0).contains(&reward))
    }

    pub(super) fn validate(self) -> Validity {
        require(self.verdict().is_none_or(|(_, reward)| reward.abs() <= MAX_REWARD), Field::Reward)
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
        let (passed, reward) = outcome.verdict().unzip();
        Self { passed, reward, fault: outcome.fault() }
    }
}
