//! Errors. They are `Copy`, which leaves no room for stored text or an underlying cause.

use strum::{Display, IntoStaticStr};

use crate::{AttemptId, Limit};

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Error {
    /// A limit's name is not one of this reader's.
    #[error("this reader has no limit of that name")]
    UnknownLimit,
    /// A limit was zero, negative or above its ceiling.
    #[error("{} must be a whole number from 1 to {}", .0, .0.ceiling())]
    InvalidLimit(Limit),
    /// An id is not a UUID.
    #[error("an id must be a UUID")]
    InvalidId,
    /// A name breaks the rules of [`Name`](crate::Name).
    #[error(
        "a name must be 1 to 200 bytes, without control characters or outer spaces, and may neither be a \
         UUID nor end in ~NUMBER"
    )]
    InvalidName,
    /// Several records start with the prefix.
    #[error("several ids start with that prefix")]
    AmbiguousId,
    /// What was to be changed or copied is not in the Room.
    #[error("not found")]
    NotFound,
    /// A record that was to be written is not valid.
    #[error("invalid {0}")]
    Invalid(Field),
    /// The Room holds another Attempt under the same id.
    #[error("another Attempt is certified under this id")]
    AttemptExists,
    /// Two different Attempts claim one origin at one revision.
    #[error("two different results claim to be the same execution")]
    Conflict {
        /// The index of the refused offer; `None` if it was a pending Attempt.
        offer: Option<usize>,
        /// The Attempt that it contradicts.
        held: AttemptId,
    },
    /// The target of a copy uses the name for other work.
    #[error("the target uses this name for other work")]
    NameTaken,
    /// The version to remove is its experiment's current one.
    #[error("that is the current version of an experiment")]
    CurrentVersion,
    /// The record is larger than a limit allows.
    #[error("over the limit {0}")]
    Over(Limit),
    /// The store or the record needs something that is not offered.
    #[error("unsupported: {0}")]
    Unsupported(Unsupported),
    /// The evidence was left out or removed on purpose.
    #[error("the evidence was {0}")]
    Withheld(Withheld),
    /// What is stored is not what was certified.
    #[error("corrupt: {0}")]
    Corrupt(Damage),
    /// The ledger as a whole cannot be used.
    #[error("{0}")]
    Ledger(LedgerFault),
    /// The store could not do its work.
    #[error("{0}")]
    Storage(StorageFault),
    /// The [`Watcher`](crate::Watcher) asked to stop.
    #[error("interrupted")]
    Interrupted,
}

/// The broad class of an [`Error`], for exit codes and exception types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Bad input, or a failure of I/O.
    Failed,
    /// A bad limit, id or name.
    Usage,
    /// No such ledger or record.
    NotFound,
    /// Over a limit, unsupported or withheld.
    Refused,
    /// Damaged.
    Corrupt,
}

impl Error {
    /// The fixed tag of the variant, such as `over` or `corrupt`.
    pub fn tag(self) -> &'static str {
        self.into()
    }

    /// The fixed tag that narrows [`tag`](Self::tag): a limit's name, a kind of damage, and so on.
    pub fn detail(self) -> Option<&'static str> {
        Some(match self {
            Self::InvalidLimit(limit) | Self::Over(limit) => limit.into(),
            Self::Invalid(field) => field.into(),
            Self::Unsupported(what) => what.into(),
            Self::Withheld(how) => how.into(),
            Self::Corrupt(damage) => damage.into(),
            Self::Ledger(fault) => fault.into(),
            Self::Storage(fault) => fault.into(),
            _ => return None,
        })
    }

    /// The broad class.
    pub fn kind(self) -> ErrorKind {
        use LedgerFault::{Absent, ChangedSchema, NewerFormat, Truncated};
        match self {
            Self::UnknownLimit | Self::InvalidLimit(_) => ErrorKind::Usage,
            Self::InvalidId | Self::InvalidName | Self::AmbiguousId => ErrorKind::Usage,
            Self::NotFound | Self::Ledger(Absent) => ErrorKind::NotFound,
            Self::Over(_) | Self::Unsupported(_) | Self::Withheld(_) => ErrorKind::Refused,
            Self::Ledger(NewerFormat) => ErrorKind::Refused,
            Self::Corrupt(_) | Self::Ledger(Truncated | ChangedSchema) => ErrorKind::Corrupt,
            _ => ErrorKind::Failed,
        }
    }
}

/// The only parts of a record that an error may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "each is the field of that name")]
#[non_exhaustive]
pub enum Field {
    Attachments,
    Candidate,
    Checks,
    Entries,
    Environment,
    Header,
    Id,
    Kind,
    Members,
    Messages,
    Outcome,
    Provenance,
    Repetitions,
    Retries,
    Reward,
    RootRun,
    Runs,
    Scores,
    Spend,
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
    #[error("a TLS connection could not be made, or the server's certificate was refused")]
    Tls,
}

impl From<Damage> for Error {
    fn from(damage: Damage) -> Self {
        Self::Corrupt(damage)
    }
}

impl From<scorestone_edn::Error> for Error {
    fn from(error: scorestone_edn::Error) -> Self {
        match error {
            scorestone_edn::Error::TooDeep => Self::Over(Limit::Depth),
            error => Damage::Encoding(error).into(),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::*;
        if let Some(ours) = error.get_ref().and_then(|inner| inner.downcast_ref::<Self>()) {
            return *ours;
        }
        Self::Storage(match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => StorageFault::Full,
            PermissionDenied | ReadOnlyFilesystem => StorageFault::Denied,
            TimedOut => StorageFault::Timeout,
            _ => StorageFault::Io,
        })
    }
}

impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}
