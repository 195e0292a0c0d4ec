//! What the bounded readers count, and the ceiling of each.

use strum::{Display, EnumCount, IntoStaticStr, VariantArray};

/// Something that a bounded read counts. It displays as the limit's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case", prefix = "max_")]
#[non_exhaustive]
pub enum Limit {
    /// Bytes of one Attempt's or Scorecard's payload.
    Bytes,
    /// Candidates of a Scorecard.
    Candidates,
    /// Environments of a Scorecard.
    Environments,
    /// Repetitions of one pair.
    Repetitions,
    /// Candidates times environments times repetitions of a Scorecard.
    Cells,
    /// Checks of an Attempt.
    Checks,
    /// Evidence Runs of an Attempt.
    EvidenceRuns,
    /// Messages of an Attempt.
    EvidenceMessages,
    /// Attachments of an Attempt. It cannot be changed.
    Attachments,
    /// Nesting of a payload. It cannot be changed.
    Depth,
    /// Bytes of a Scorebook's list.
    ListBytes,
    /// Scorecards of a Scorebook.
    Scorecards,
    /// Candidates of a Scorebook.
    BookCandidates,
    /// Distinct models in a Scorebook's spend.
    Models,
    /// Bytes of a Scorebook's list and all its Scorecards.
    TotalBytes,
    /// Annexes of one record. It cannot be changed.
    Annexes,
    /// Bytes of all the Assessments of a Review. It cannot be changed.
    LogBytes,
}

impl Limit {
    /// The ceiling, which is also the default.
    pub const fn ceiling(self) -> u64 {
        match self {
            Self::Bytes | Self::ListBytes => 4 << 20,
            Self::Candidates => 32,
            Self::Environments | Self::Repetitions => 128,
            Self::Checks => 1024,
            Self::Cells | Self::EvidenceRuns | Self::EvidenceMessages | Self::Attachments => 4096,
            Self::BookCandidates | Self::Models | Self::Annexes => 4096,
            Self::Depth => scorestone_edn::MAX_DEPTH as u64,
            Self::Scorecards => 65_536,
            Self::TotalBytes => 4 << 30,
            Self::LogBytes => 256 << 20,
        }
    }

    /// The name in maps, keywords and errors, such as `max_bytes`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
