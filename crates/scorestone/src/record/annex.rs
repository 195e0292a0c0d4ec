//! The Annex: a later record about another.

use scorestone_edn::Canonical;
use uuid::Uuid;

use crate::Name;

/// Something said afterwards about a record, which itself never changes. It is verified, copied and kept with
/// its subject, whatever its kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Annex {
    /// The id of the Attempt, Scorecard, Scorebook or Annex that it is about.
    pub subject: Uuid,
    /// What it is, such as `label`.
    pub kind: Name,
    /// The version of that kind, from 1.
    pub version: u32,
    /// What it says, in the form that its kind and version define.
    pub value: Canonical,
}

impl Annex {
    /// An Annex of version 1 of its kind.
    pub fn new(subject: Uuid, kind: Name, value: Canonical) -> Self {
        Self { subject, kind, version: 1, value }
    }
}
