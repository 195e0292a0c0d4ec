//! Listings that go on past damage, for a verification.

use uuid::Uuid;

use super::rows::{AnnexRow, Hold, Version};
use crate::{AttemptId, ContentId, Error, Name};

/// A table whose rows are listed. The rows of the others belong to records, and are checked with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "each is the table of that name")]
pub enum Surveyed {
    Ledger,
    Rooms,
    Versions,
    Holds,
    Matrices,
    Annexes,
    Attempts,
    Payloads,
    Runs,
    ImportRules,
    Writes,
}

/// A row that cannot be read, or a part of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are what their names say")]
pub struct UnreadableRow {
    pub table: Surveyed,
    /// Its `key`, if it has one that can be read.
    pub key: Option<i64>,
    pub error: Error,
}

/// What could be read of some tables, in no order, and what could not.
#[derive(Debug, Default)]
#[expect(missing_docs, reason = "each has the rows of that table")]
pub struct Survey {
    pub versions: Vec<(Name, Version)>,
    pub holds: Vec<(Hold, Uuid)>,
    pub matrices: Vec<ContentId>,
    pub annexes: Vec<AnnexRow>,
    pub attempts: Vec<AttemptId>,
    pub unreadable: Vec<UnreadableRow>,
}
