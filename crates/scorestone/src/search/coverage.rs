//! How much a search covered, and how the Attempts that match fared.

use serde::Serialize;

use crate::record::Outcome;

/// Counts of Attempts. Each one that was selected is either `searched` or `withheld`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// Those of which nothing that was asked for is withheld.
    pub searched: u64,
    /// Those with a match, even if some of their evidence is withheld.
    pub matching: u64,
    /// Those of which some or all of it is withheld. What is left of them was searched.
    pub withheld: u64,
    /// Those of the searched that have no transcript, nor an Attachment if these were asked for.
    pub empty: u64,
    /// Those of the searched without a match, where one of over 1 MiB within a line of over 4 MiB is not ruled out.
    pub uncertain: u64,
    /// Those with a binary Attachment. It was searched as it is, and not unpacked.
    pub binary: u64,
    /// How those with a match fared.
    pub with_match: Outcomes,
    /// How those fared that have something to search, and certainly no match in it.
    pub without_match: Outcomes,
}

/// The outcomes of some Attempts, each of which counts alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcomes {
    /// How many there are.
    pub attempts: u64,
    /// How many were graded. The others are faults.
    pub verdicts: u64,
    /// How many passed.
    pub passed: u64,
    /// The share of the verdicts that passed. `None` without verdicts, or if one has no pass mark.
    pub pass_rate: Option<f64>,
    /// The mean of their rewards.
    pub reward_mean: Option<f64>,
    #[serde(skip)]
    rewards: f64,
    #[serde(skip)]
    lacks_pass_mark: bool,
}

/// What the search of one Attempt came to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Finding {
    pub(super) has_match: bool,
    pub(super) has_evidence: bool,
    pub(super) is_withheld: bool,
    pub(super) is_uncertain: bool,
    pub(super) has_binary: bool,
}

impl Coverage {
    pub(super) fn add(&mut self, finding: Finding, outcome: Outcome) {
        if finding.is_withheld {
            self.withheld += 1;
        } else {
            self.searched += 1;
        }
        self.binary += u64::from(finding.has_binary);
        match finding {
            Finding { has_match: true, .. } => {
                self.matching += 1;
                self.with_match.add(outcome);
            }
            Finding { is_withheld: true, .. } => {}
            Finding { is_uncertain: true, .. } => self.uncertain += 1,
            Finding { has_evidence: false, .. } => self.empty += 1,
            _ => self.without_match.add(outcome),
        }
    }
}

impl Outcomes {
    fn add(&mut self, outcome: Outcome) {
        self.attempts += 1;
        let Some(reward) = outcome.reward() else { return };
        self.verdicts += 1;
        self.rewards += reward;
        self.passed += u64::from(outcome.has_passed() == Some(true));
        self.lacks_pass_mark |= outcome.has_passed().is_none();
        self.pass_rate = (!self.lacks_pass_mark).then(|| self.passed as f64 / self.verdicts as f64);
        self.reward_mean = Some(self.rewards / self.verdicts as f64);
    }
}
