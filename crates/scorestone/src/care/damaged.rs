//! What is said of a damaged record.

use serde::Serialize;

use crate::store::{UnreadableRow, Uuid};
use crate::{AttemptId, Error, Limit};

/// What a damaged record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the record of that name")]
#[non_exhaustive]
pub enum RecordKind {
    Scorebook,
    Scorecard,
    Attempt,
    Messages,
    Attachment,
    Annex,
    Review,
    /// A tile of a reviewed board.
    Tile,
    /// A stretch of a Review's log.
    Assessments,
    /// An Assessment's reason.
    Reason,
    /// A stretch of the log of an experiment's tables.
    TablesPage,
    /// A row that cannot be read, so that there is no telling which record it is of.
    Row,
}

/// A record that a read would refuse, or could not find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Damaged {
    /// What it is.
    pub kind: RecordKind,
    /// Its id, which is nil for a row.
    pub id: Uuid,
    /// The Attempt that it is evidence of, or whose entry in it is wrong.
    pub attempt: Option<AttemptId>,
    /// The table of a row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<&'static str>,
    /// The column `key` of a row, if it has one that can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<i64>,
    /// What is wrong.
    #[serde(serialize_with = "as_message")]
    pub error: Error,
}

fn as_message<S: serde::Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(error)
}

impl Damaged {
    pub(super) fn new(kind: RecordKind, id: Uuid, error: Error) -> Self {
        Self { kind, id, attempt: None, table: None, key: None, error }
    }

    /// Whether a read without the ceilings might accept it. No valid payload is deeper than the ceiling.
    pub(super) fn is_over_a_ceiling(&self) -> bool {
        matches!(self.error, Error::Over(limit) if limit != Limit::Depth)
    }
}

impl From<UnreadableRow> for Damaged {
    fn from(UnreadableRow { table, key, error }: UnreadableRow) -> Self {
        Self { table: Some(table.into()), key, ..Self::new(RecordKind::Row, Uuid::nil(), error) }
    }
}
