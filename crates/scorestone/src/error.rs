//! Errors: fixed tags, and outside the bounded readers the words of a cause that has no tag.

use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use strum::IntoStaticStr;

use crate::{
    AttemptId, Damage, Field, LedgerFault, Limit, StorageFault, Unsearchable, Unsupported, Withheld,
};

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
    /// A label breaks the rules of [`RunLabel`](crate::RunLabel).
    #[error("a label must be 1 to 200 bytes on one line, and hold no secret")]
    InvalidLabel,
    /// Several records start with the prefix.
    #[error("several ids start with that prefix")]
    AmbiguousId,
    /// Several candidates have the name, and one was wanted.
    #[error("several candidates have that name; add the #digest that the summary shows")]
    AmbiguousCandidate,
    /// What was to be changed or copied is not in the Room.
    #[error("not found")]
    NotFound,
    /// A record that was to be written is not valid.
    #[error("invalid {0}")]
    Invalid(Field),
    /// A packed Attachment cannot be shown to be free of secrets.
    #[error("an Attachment cannot be searched for secrets, since {0}; attach it unpacked, or leave it out")]
    Unsearchable(Unsearchable),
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
    /// A merge would put a run's cells beside the same cells under another task or verifier.
    #[error("the two ledgers ran a candidate under different definitions of its tasks or verifier")]
    OtherDefinition,
    /// A merge would add to a candidate that the board has, or bring new environments.
    /// [`Room::submit_to`](crate::Room::submit_to) says which, and can allow it.
    #[error("the merge would add to a candidate that the board has, or bring environments that it lacks")]
    NotAllowed,
    /// One board would hold verdicts of both directions.
    #[error("higher is better for some results and lower for others, so they cannot share an experiment")]
    MixedDirections,
    /// The Assessments would exclude every entry.
    #[error("the Assessments would leave nothing on the board")]
    EmptyBoard,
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
    /// The store failed in a way that has no tag, and these are its words. A bounded read gives
    /// [`StorageFault::Io`] in its place.
    #[error("{}: {}", StorageFault::Io, .0)]
    #[strum(serialize = "storage")]
    Underlying(&'static str),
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

/// What every front end reports of an error besides its words.
#[doc(hidden)]
pub struct ErrorClass {
    pub kind: ErrorKind,
    pub tag: &'static str,
    pub detail: Option<&'static str>,
}

impl ErrorKind {
    #[doc(hidden)]
    pub fn tagged(self, tag: &'static str) -> ErrorClass {
        ErrorClass { kind: self, tag, detail: None }
    }
}

/// An error of any of our crates.
#[doc(hidden)]
pub trait Classify: Display {
    fn class(&self) -> ErrorClass;
}

impl Classify for Error {
    fn class(&self) -> ErrorClass {
        ErrorClass { kind: self.kind(), tag: self.tag(), detail: self.detail() }
    }
}

/// An error is `Copy`, so the words of a cause last as long as the process. These two bound them.
const MOST_CAUSES: usize = 1024;
const LONGEST_CAUSE: usize = 512;

impl Error {
    /// A store's failure that has no tag of its own. `cause` must hold no credential.
    pub fn underlying(cause: impl Display) -> Self {
        static CAUSES: Mutex<Vec<&str>> = Mutex::new(Vec::new());
        let words = cause.to_string().replace(char::is_control, " ");
        let words = &words[..words.floor_char_boundary(LONGEST_CAUSE)];
        let mut causes = CAUSES.lock().unwrap_or_else(PoisonError::into_inner);
        if !causes.contains(&words) && causes.len() < MOST_CAUSES {
            causes.push(words.to_owned().leak());
        }
        let kept = causes.iter().find(|kept| **kept == words);
        kept.map_or(Self::Storage(StorageFault::Io), |kept| Self::Underlying(kept))
    }

    /// What a bounded read may say: a cause can quote what is stored.
    pub(crate) fn without_cause(self) -> Self {
        if let Self::Underlying(_) = self { Self::Storage(StorageFault::Io) } else { self }
    }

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
            Self::Unsearchable(why) => why.into(),
            Self::Withheld(how) => how.into(),
            Self::Corrupt(damage) => damage.into(),
            Self::Ledger(fault) => fault.into(),
            Self::Storage(fault) => fault.into(),
            Self::Underlying(_) => StorageFault::Io.into(),
            _ => return None,
        })
    }

    /// The broad class.
    pub fn kind(self) -> ErrorKind {
        use LedgerFault::{Absent, ChangedSchema, NewerFormat, NotOwner, Outdated, OwnerUnproven, Truncated};
        match self {
            Self::UnknownLimit | Self::InvalidLimit(_) | Self::InvalidLabel => ErrorKind::Usage,
            Self::InvalidId | Self::InvalidName | Self::AmbiguousId | Self::AmbiguousCandidate => {
                ErrorKind::Usage
            }
            Self::NotFound | Self::Ledger(Absent) => ErrorKind::NotFound,
            Self::Over(_) | Self::Unsupported(_) | Self::Withheld(_) => ErrorKind::Refused,
            Self::Ledger(NewerFormat | NotOwner | Outdated | OwnerUnproven) => ErrorKind::Refused,
            Self::Corrupt(_) | Self::Ledger(Truncated | ChangedSchema) => ErrorKind::Corrupt,
            _ => ErrorKind::Failed,
        }
    }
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
            _ => return Self::underlying(error),
        })
    }
}

impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

/// Separates damage to one record, which the caller deals with, from any other error, which ends the work.
pub(crate) fn separate_damage<T>(result: Result<T>) -> Result<Result<T, Error>> {
    let is_damage = |error: Error| {
        matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::Refused) && !matches!(error, Error::Ledger(_))
    };
    match result {
        Err(error) if !is_damage(error) => Err(error),
        result => Ok(result),
    }
}
