//! What a verifier decides.

use std::collections::BTreeMap;

use scorestone::record::{Fault, MAX_REWARD, Outcome};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Faulted;

/// A verifier's decision.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Verdict {
    /// Whether it passed. Without this, a reward passes at 1 or more; without both, no check may be false.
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
    pub(crate) fn parse(json: &[u8]) -> Result<Self, Faulted> {
        let keys: BTreeMap<String, IgnoredAny> = serde_json::from_slice(json).map_err(malformed)?;
        let verdict: Self = serde_json::from_slice(json).map_err(malformed)?;
        // Further keys are the verifier's own notes, unless one may be a misspelt decision.
        let unknown = keys.keys().find(|key| !["checks", "scores"].contains(&key.as_str()));
        match unknown.filter(|_| verdict.passed.is_none() && verdict.reward.is_none()) {
            Some(key) => Err(malformed(format!("it has `{key}`, but no value for `passed` or `reward`"))),
            None => Ok(verdict),
        }
    }

    /// The verdict of a verifier that exited with an error: never a pass, whatever it wrote.
    pub(crate) fn failed(self) -> Self {
        let claims_pass = self.passed.unwrap_or(self.reward.is_some_and(|reward| reward >= 1.0));
        Self { passed: Some(false), reward: self.reward.filter(|_| !claims_pass), ..self }
    }

    pub(crate) fn outcome(&self) -> Result<Outcome, Faulted> {
        if !self.reward.iter().chain(self.scores.values()).all(|score| score.abs() <= MAX_REWARD) {
            return Err(malformed("a reward or score is not a number of at most 1e100"));
        }
        Ok(match (self.passed, self.reward) {
            (None, None) => Outcome::passed(self.checks.values().all(|passed| *passed)),
            (passed, reward) => Outcome::from_scores(passed, reward),
        })
    }
}

pub(crate) fn malformed(why: impl std::fmt::Display) -> Faulted {
    Faulted::new(Fault::Verifier, format!("the verdict is malformed: {why}"))
}
