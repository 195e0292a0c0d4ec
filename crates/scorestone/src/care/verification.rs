//! The result of a verification.

use serde::Serialize;

use super::Damaged;
use crate::ContentId;

/// What was verified, and what was found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The Scorebook or Scorecard that was asked for; `None` for a whole Room.
    pub id: Option<ContentId>,
    /// Reviews whose board was worked out again.
    pub reviews: u64,
    /// Scorebooks checked.
    pub scorebooks: u64,
    /// Scorecards checked.
    pub scorecards: u64,
    /// Attempts checked.
    pub attempts: u64,
    /// Their payloads of Messages and their Attachments, and the reasons of Assessments, withheld ones included.
    pub evidence: u64,
    /// Evidence that was left out.
    pub omitted: u64,
    /// Evidence that was purged.
    pub purged: u64,
    /// Missing cells, as a summary counts them: beneath the reference, or in each experiment's current version.
    pub missing: u64,
    /// Signatures on the same versions. Counting them checks none.
    pub signatures: u64,
    /// Bytes of Attempts and evidence that were hashed.
    pub bytes: u64,
    /// Every damaged record, by kind and id.
    pub damaged: Vec<Damaged>,
    /// Every record that was not checked because it is over a ceiling.
    pub over: Vec<Damaged>,
}

impl Verification {
    /// Whether all was checked and nothing is damaged.
    pub fn is_sound(&self) -> bool {
        self.damaged.is_empty() && self.over.is_empty()
    }

    /// Whether, besides, nothing is withheld or missing.
    pub fn is_complete(&self) -> bool {
        self.is_sound() && self.omitted + self.purged + self.missing == 0
    }
}
