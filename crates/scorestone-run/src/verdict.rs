//! What a verifier decides.

use std::collections::BTreeMap;

use scorestone::record::{Fault, MAX_REWARD, Outcome, Scale};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Faulted;

/// A verifier's decision.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Verdict {
    /// Whether it passed. Without this, the experiment's [`Scale`] decides; without a reward too,
    /// no check may be false.
    pub passed: Option<bool>,
    /// The reward. Without it, a pass earns 1 and a failure 0.
    pub reward: Option<f64>,
    /// Named tests, and whether each passed.
    pub checks: BTreeMap<String, bool>,
    /// Scores other than the reward.
    pub scores: BTreeMap<String, f64>,
}

impl Verdict {
    /// A pass or a failure, and no more.
    pub fn passed(passed: bool) -> Self {
        Self { passed: Some(passed), ..Self::default() }
    }

    /// Reads the file at `$SCORESTONE_VERDICT`.
    pub(crate) fn parse(json: &[u8]) -> Result<Self, Unusable> {
        let unreadable = |error: serde_json::Error| Unusable::Unreadable(error.to_string());
        let keys: BTreeMap<String, IgnoredAny> = serde_json::from_slice(json).map_err(unreadable)?;
        let verdict: Self = serde_json::from_slice(json).map_err(unreadable)?;
        verdict.check_numbers()?;
        // Further keys are the verifier's own notes, unless one may be a misspelt decision.
        let unknown = keys.into_keys().find(|key| !["checks", "scores"].contains(&key.as_str()));
        match unknown.filter(|_| verdict.passed.is_none() && verdict.reward.is_none()) {
            Some(key) => Err(Unusable::Undecided(key)),
            None => Ok(verdict),
        }
    }

    pub(crate) fn check_numbers(&self) -> Result<(), Unusable> {
        if self.reward.iter().chain(self.scores.values()).all(|score| score.abs() <= MAX_REWARD) {
            return Ok(());
        }
        Err(Unusable::Unreadable("a reward or score is not a number of at most 1e100".into()))
    }

    /// The verdict of a verifier that exited with an error: never a pass, whatever it wrote.
    pub(crate) fn failed(self, scale: Scale) -> Self {
        // Without a pass mark, any loss and any reward from 1 up could be the best on the board.
        let could_lead = scale.lower_is_better || self.reward.is_some_and(|reward| reward >= 1.0);
        let claims_pass = scale.outcome(self.passed, self.reward).has_passed().unwrap_or(could_lead);
        Self { passed: Some(false), reward: self.reward.filter(|_| !claims_pass), ..self }
    }

    pub(crate) fn outcome(&self, scale: Scale) -> Result<Outcome, Faulted> {
        self.check_numbers().map_err(|error| Faulted::new(Fault::Verifier, error.to_string()))?;
        let by_checks = self.reward.is_none().then(|| self.checks.values().all(|passed| *passed));
        match scale.outcome(self.passed.or(by_checks), self.reward) {
            Outcome::Fault(fault) => {
                Err(Faulted::new(fault, "lower is better, and the verifier gave no reward"))
            }
            graded => Ok(graded),
        }
    }
}

/// Why a verdict cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unusable {
    #[error("the verdict is malformed: {0}")]
    Unreadable(String),
    /// It has this key, which is the choice of the verifier's author and of no candidate.
    #[error("the verdict is malformed: it has `{0}`, but no value for `passed` or `reward`")]
    Undecided(String),
}
