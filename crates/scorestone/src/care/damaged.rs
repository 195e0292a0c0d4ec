//! What is said of a damaged record.

use serde::Serialize;

use crate::store::Uuid;
use crate::{AttemptId, Error};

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
}

/// A record that a read would refuse, or could not find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Damaged {
    /// What it is.
    pub kind: RecordKind,
    /// Its id.
    pub id: Uuid,
    /// The Attempt that it is evidence of, or whose entry in it is wrong.
    pub attempt: Option<AttemptId>,
    /// What is wrong.
    #[serde(serialize_with = "as_message")]
    pub error: Error,
}

fn as_message<S: serde::Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(error)
}

impl Damaged {
    pub(super) fn new(kind: RecordKind, id: Uuid, error: Error) -> Self {
        Self { kind, id, attempt: None, error }
    }
}
