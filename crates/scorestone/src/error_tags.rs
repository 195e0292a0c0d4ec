//! The fixed tags that narrow an error.

use strum::{Display, IntoStaticStr};

/// The only parts of a record that an error may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "each is the field of that name")]
#[non_exhaustive]
pub enum Field {
    Action,
    Annexes,
    Assessments,
    Attachments,
    Author,
    Candidate,
    Checks,
    Direction,
    Entries,
    Environment,
    Header,
    Id,
    Kind,
    Members,
    Messages,
    Outcome,
    Provenance,
    Reason,
    Repetitions,
    Retries,
    Reward,
    RootRun,
    Runs,
    Scores,
    Spend,
    Subject,
    Tallies,
    Tiles,
    Timing,
    Value,
}

/// What is wrong with something stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum Damage {
    #[error("the database is damaged")]
    Database,
    #[error("a stored row holds a value of the wrong type or size")]
    Row,
    #[error("the payload reference is not a content id")]
    Reference,
    #[error("a payload is missing")]
    PayloadMissing,
    #[error("a record that another depends on is missing")]
    RecordMissing,
    #[error("a payload does not decompress")]
    Compression,
    #[error("a payload does not hash to its content id")]
    ContentId,
    #[error("a payload is not one well-formed record: {0}")]
    Encoding(scorestone_edn::Error),
    #[error("a payload is not canonical")]
    NotCanonical,
    #[error("a payload has invalid {0}")]
    Invalid(Field),
    #[error("the stored rows and the payload disagree on {0}")]
    Projection(Field),
    #[error("a member of {0} is not in this Room")]
    ForeignChild(Field),
    #[error("a Scorecard's entry differs from its Attempt")]
    Entry,
    #[error("the ledger holds Attempts, and its table `rooms` has no row that can be read")]
    RoomLost,
    #[error("a Review's board is not what its Scorebook and Assessments give")]
    Board,
}

/// Why a packed file cannot be shown to be free of secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum Unsearchable {
    #[error("its packed data is damaged")]
    Damaged,
    #[error("it unpacks to far more than its size")]
    TooLarge,
    #[error("it has too many layers of packing")]
    TooDeep,
    #[error("one of its zip entries hides another of the same name")]
    HiddenEntry,
}

impl Unsearchable {
    /// The one inside an error of [`Redactor::copy`](crate::secrets::Redactor::copy), if that is its cause.
    pub fn of(error: &std::io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().copied()
    }
}

impl From<Unsearchable> for std::io::Error {
    fn from(cause: Unsearchable) -> Self {
        Self::other(cause)
    }
}

/// What a store or a record would have needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum Unsupported {
    #[error("this store offers no bounded read of that record")]
    Capability,
    #[error("the payload's codec is unknown")]
    Codec,
    #[error("the store lent neither a stream nor a blob")]
    Handle,
    #[error("the record has a format that this release does not know")]
    Format,
    #[error("the Room has no store to write to")]
    NoStore,
    #[error("the store keeps no Annexes, or is of format 1 and needs a write by its owner first")]
    Annexes,
    #[error(
        "a result without a pass mark, or where lower is better, needs format 2; the ledger is of format 1 \
         and needs a write by its owner first"
    )]
    Scales,
    #[error("an Assessment needs format 2; the ledger is of format 1 and needs a write by its owner first")]
    Reviews,
}

/// How evidence came to be absent on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, serde::Serialize)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Withheld {
    /// Left out of an import or a copy. A later one fills it in.
    Omitted,
    /// Removed. It never comes back unasked.
    Purged,
}

/// Why a ledger cannot be used at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum LedgerFault {
    #[error("there is no ledger there")]
    Absent,
    #[error("that is not a Scorestone ledger")]
    NotALedger,
    #[error("the ledger is truncated or its first pages are damaged")]
    Truncated,
    #[error("the ledger has a newer format than this release reads")]
    NewerFormat,
    #[error("the ledger's schema has been changed")]
    ChangedSchema,
    #[error("the ledger keeps its payloads in an artifact store, and none was given")]
    ArtifactStoreNeeded,
    #[error("that artifact store does not carry this ledger's store id")]
    WrongArtifactStore,
    #[error("the ledger keeps its payloads in its database, and has no artifact store")]
    NoArtifactStore,
    #[error(
        "the artifact store belongs to another copy of this ledger; this one can only read until it takes over \
         that store or a copy of it"
    )]
    NotOwner,
    #[error(
        "the artifact store has seen later writes than this ledger holds, as after restoring a backup; it can \
         only read until it takes over that store or a copy of it"
    )]
    Outdated,
    #[error(
        "the payloads were stored before this ledger owned its artifact store, so another copy may need them; \
         they can be deleted once it takes the store over"
    )]
    OwnerUnproven,
}

/// Why a store could not do its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum StorageFault {
    #[error("the disk is full")]
    Full,
    #[error("the ledger is read-only, or permission was denied")]
    Denied,
    #[error("the ledger cannot be opened; its folder may be missing or closed to this user")]
    CannotOpen,
    #[error("another process holds the ledger")]
    Busy,
    #[error("the -wal and -shm files beside the ledger belong to another user, and cannot be replaced")]
    ForeignLog,
    #[error(
        "the ledger is on a network file system, and the -writer-host file beside it names another machine"
    )]
    OtherMachine,
    #[error("another program rewrote the ledger's file during this read; try again")]
    Changed,
    #[error("this write stood still for so long that gc freed what it had stored; try again")]
    Collected,
    #[error("reading or writing failed")]
    Io,
    #[error("the ledger was open when this process was forked")]
    Forked,
    #[error("the server cannot be reached, or the connection was lost")]
    Connection,
    #[error("the server did not answer in time")]
    Timeout,
    #[error("the server refused the credentials")]
    Authentication,
    #[error("the server asked for a way of logging in that is not allowed")]
    UnsafeLogin,
    #[error("a TLS connection could not be made, or the server's certificate was refused")]
    Tls,
}
