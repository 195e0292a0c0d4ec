//! The typed projection: rows of scalars, none of unbounded length.
#![expect(missing_docs, reason = "only stores see these, and most fields are what their names say")]

use std::sync::Arc;

use strum::{FromRepr, VariantArray};
use uuid::Uuid;

use crate::record::{ImportRules, Outcome, Provenance, Tally};
use crate::{AttemptId, ContentId, Digest, Name, Withheld};

/// The store's own number for a Room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RoomKey(pub i64);

/// How far a Room with an artifact store has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriteCount {
    /// The tenure of the store's owner in which the last write was made.
    pub tenure: Uuid,
    /// The number of that write.
    pub number: i64,
}

/// The store's own number for a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowKey(pub i64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keyed<T> {
    pub key: RowKey,
    pub row: T,
}

/// What a payload is. Equal bytes in two classes are two payloads, so purging evidence never harms a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, VariantArray)]
#[repr(i64)]
pub enum Class {
    /// An Attempt, a Scorecard, a Scorebook or an Annex.
    Record = 1,
    /// Part of a transcript.
    Messages = 2,
    /// An Attachment, in parts of 1 MiB.
    Attachment = 3,
}

/// Names one payload row within a Room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PayloadKey {
    pub class: Class,
    /// The content id of the whole payload.
    pub id: ContentId,
    /// Counts an Attachment's parts from 0.
    pub part: u32,
}

/// How a payload's bytes are kept. It is a plain number so that the reader is the one to refuse unknown ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packing(pub i64);

impl Packing {
    pub(crate) const PLAIN: Self = Self(1);
    pub(crate) const ZSTD: Self = Self(2);
    /// zstd with the [`DICTIONARY`], since format 2.
    pub(crate) const ZSTD_WITH_DICTIONARY: Self = Self(3);
    const OMITTED: Self = Self(12);
    const PURGED: Self = Self(20);
    const LOST: Self = Self(28);
}

/// The words that all Attempts share, as a zstd dictionary. It is part of the format, and never changes.
pub(crate) static DICTIONARY: &[u8] = include_bytes!("attempts.dictionary");

/// Where and how one part of a payload is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PayloadRow {
    pub packing: Packing,
    /// How many bytes are said to be stored. No limit relies on it.
    pub size: u64,
    /// Its object in the artifact store; `None` if the bytes are in the row.
    pub object: Option<Uuid>,
}

impl PayloadRow {
    /// Stands for evidence that one Attempt has lost and a later one came without.
    pub(crate) const LOST: Self = Self { packing: Packing::LOST, size: 0, object: None };

    pub(crate) fn tombstone(withheld: Withheld) -> Self {
        let packing = if withheld == Withheld::Omitted { Packing::OMITTED } else { Packing::PURGED };
        Self { packing, size: 0, object: None }
    }

    pub(crate) fn withheld(&self) -> Option<Withheld> {
        [Withheld::Omitted, Withheld::Purged].into_iter().find(|&how| *self == Self::tombstone(how))
    }
}

/// How a record's payload is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Codec(pub i64);

impl Codec {
    pub(crate) const EDN: Self = Self(1);
}

/// The scalars of an Attempt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AttemptHeader {
    pub id: AttemptId,
    /// The reference to its payload.
    pub content_id: ContentId,
    pub codec: Codec,
    /// A hash of the candidate's name.
    pub candidate: i64,
    /// A hash of the environment's name.
    pub environment: i64,
    pub outcome: Outcome,
    /// Which execution it reports.
    pub provenance: Provenance,
    /// Its [`Reading`](crate::record::Reading).
    pub reading: i64,
    /// A hash of all that a Scorecard's entry or a merge takes from it.
    pub fingerprint: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, VariantArray)]
#[repr(i64)]
pub enum Relation {
    RootRun = 0,
    /// Each check's identity, with 1 if it passed.
    Checks = 1,
    Runs = 2,
    /// Each payload of Messages, with how many it holds.
    Messages = 3,
    /// Each Attachment, with its size.
    Attachments = 4,
}

impl Relation {
    /// The class of the payloads that a relation of evidence names.
    pub(crate) fn evidence_class(self) -> Class {
        if self == Self::Messages { Class::Messages } else { Class::Attachment }
    }
}

/// One member of a [`Relation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The child.
    pub target: Uuid,
    /// What the relation says of it.
    pub amount: u64,
}

/// All the rows of one Attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct AttemptProjection {
    pub header: AttemptHeader,
    /// Its relations, in the order of [`Relation`]'s variants.
    pub links: [Vec<Link>; 5],
    /// The rules that it was imported by. No read depends on them.
    pub import_rules: Option<Arc<ImportRules>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HeaderFilter {
    /// Only ids above this one.
    pub after: Option<AttemptId>,
    /// Only this hash of a candidate's name.
    pub candidate: Option<i64>,
    /// Only this hash of an environment's name.
    pub environment: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
#[repr(i64)]
pub enum MatrixKind {
    Scorecard = 1,
    Scorebook = 2,
    /// It has the rows of a Scorecard.
    ReviewedTile = 3,
    /// It has the rows of a Scorebook.
    Review = 4,
}

/// The scalars of a Scorecard or a Scorebook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixHeader {
    /// Its id, which is also the reference to its payload.
    pub id: ContentId,
    pub kind: MatrixKind,
    pub codec: Codec,
    pub candidates: u64,
    pub environments: u64,
    /// How many entries a Scorecard has, or how many Scorecards a Scorebook.
    pub parts: u64,
}

/// The part of an Attempt's header that a Scorecard is checked against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// The Room that owns the Attempt.
    pub room: RoomKey,
    pub id: AttemptId,
    /// The reference to its payload.
    pub content_id: ContentId,
}

/// The start of a Scorecard's relations.
#[derive(Clone, Debug, Default)]
pub struct ScorecardRelations {
    /// How many Attempts it names, those that are gone included.
    pub counted: u64,
    pub tallies: Vec<Tally>,
    pub members: Vec<Member>,
}

/// What an id's prefix is looked up among.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdKind {
    Attempt,
    Matrix,
    /// Payloads of any class.
    Payload,
}

/// One entry of an experiment's log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Version {
    /// Counts from 1. Removing a version leaves a gap.
    pub number: u64,
    /// The Scorebook, or the Review once anything was assessed.
    pub id: ContentId,
    /// When it became current, in milliseconds since 1970 in UTC.
    pub time_ms: i64,
}

/// A reason, other than an experiment's log, for retention to keep records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hold {
    /// Attempts that were stored outside any experiment.
    Attempts,
    /// Scorecards and Scorebooks that were stored outside any experiment.
    Matrices,
    /// An experiment's pending Attempts.
    Pending(Name),
    /// The Scorebook of missing entries that an experiment has declared and not yet published.
    Plan(Name),
    /// The Attempts and Scorecards that an unfinished copy of this Scorebook has claimed, stored yet or not.
    Copying(ContentId),
    /// Payloads of Assessments that have yet to join an experiment's log.
    Assessing(Name),
    /// No records, but a random mark for each write that has given way to others and not ended.
    Paused,
}

/// An Annex, with the record that it is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnnexRow {
    pub subject: Uuid,
    /// The Annex, and the reference to its payload.
    pub id: ContentId,
}

/// All the rows of one Scorecard.
#[derive(Clone, Copy, Debug)]
pub struct ScorecardProjection<'a> {
    /// Its header.
    pub header: MatrixHeader,
    /// Its Attempts, in order.
    pub members: &'a [RowKey],
    /// One for each candidate.
    pub tallies: &'a [Tally],
}
