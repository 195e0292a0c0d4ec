//! Why a version cannot be signed, or a signature is not accepted.

use std::path::PathBuf;

use scorestone::{Classify, ContentId, ErrorClass, ErrorKind, Name};

/// The result of signing or checking.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why signing or checking failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each has its message")]
pub enum Error {
    #[error(transparent)]
    Ledger(#[from] scorestone::Error),
    #[error("{}: {error}", path.display())]
    File { path: PathBuf, error: std::io::Error },
    #[error("{}: {why}", path.display())]
    Key { path: PathBuf, why: String },
    #[error("{}: the key has a passphrase, and there is no terminal to ask for it", .0.display())]
    PassphraseNeeded(PathBuf),
    #[error("{}: {why}", path.display())]
    Signers { path: PathBuf, why: String },
    #[error("\"{0}\" is not a time; write YYYYMMDD or YYYYMMDDHHMM[SS], with Z after it for UTC")]
    Time(String),
    #[error("{0} is not a version of any experiment, and only a version can be signed")]
    NoVersion(ContentId),
    #[error("{0} is a version of several experiments; sign it by its name, which the statement gives")]
    SeveralNames(ContentId),
    #[error("it is not sound: {0}")]
    Unsound(scorestone::Error),
    #[error("this version has no signature")]
    Unsigned,
    #[error("this version has no signature; another version has one, {0}")]
    OnlyOtherVersionSigned(ContentId),
    #[error("{0}")]
    Rejected(Rejection),
}

/// Why one signature is not accepted. A later one got further through the checks, and so says more.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each has its message")]
pub enum Rejection {
    #[error("the signature is not in OpenSSH's format")]
    Malformed,
    #[error("the signature is by a key that is not in the signers file, {0}")]
    UnknownKey(String),
    #[error("the signature does not match its statement, so one of them was changed")]
    Changed,
    #[error("the signature was made for another purpose: its namespace is not \"scorestone\"")]
    OtherNamespace,
    #[error("the signed text is not a statement that this release can read")]
    UnknownStatement,
    #[error("the signers file has the signature's key, but {0}")]
    NotAllowed(String),
    #[error("the signature is over another version, {0}")]
    OtherVersion(ContentId),
    #[error("this version was signed as \"{signed}\", not as \"{asked}\"")]
    OtherName { signed: Name, asked: Name },
    #[error("the evidence cannot be checked: the signature's list of its hashes is missing or changed")]
    NoEvidenceList,
    #[error("the evidence has the signed ids, but it is not the evidence that was signed")]
    OtherEvidence,
    #[error("the records have the signed id, but they are not the records that were signed")]
    OtherRecords,
}

impl Rejection {
    /// A fixed word for programs.
    pub fn tag(&self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::UnknownKey(_) => "unknown_key",
            Self::Changed => "changed",
            Self::OtherNamespace => "other_namespace",
            Self::UnknownStatement => "unknown_statement",
            Self::NotAllowed(_) => "not_allowed",
            Self::OtherVersion(_) => "other_version",
            Self::OtherName { .. } => "other_name",
            Self::NoEvidenceList => "no_evidence_list",
            Self::OtherEvidence => "other_evidence",
            Self::OtherRecords => "other_records",
        }
    }

    fn kind(&self) -> ErrorKind {
        match self {
            Self::UnknownKey(_) | Self::UnknownStatement | Self::NotAllowed(_) | Self::OtherName { .. } => {
                ErrorKind::Refused
            }
            _ => ErrorKind::Corrupt,
        }
    }
}

impl Classify for Error {
    fn class(&self) -> ErrorClass {
        let signature = |kind, detail| ErrorClass { kind, tag: "signature", detail: Some(detail) };
        match self {
            Self::Ledger(error) | Self::Unsound(error) => error.class(),
            Self::File { .. } => ErrorKind::Failed.tagged("file"),
            Self::Key { .. } => ErrorKind::Failed.tagged("key"),
            Self::PassphraseNeeded(_) => ErrorKind::Failed.tagged("passphrase"),
            Self::Signers { .. } => ErrorKind::Failed.tagged("signers"),
            Self::Time(_) | Self::NoVersion(_) | Self::SeveralNames(_) => {
                ErrorKind::Usage.tagged("invalid_argument")
            }
            Self::Unsigned | Self::OnlyOtherVersionSigned(_) => signature(ErrorKind::Refused, "unsigned"),
            Self::Rejected(rejection) => signature(rejection.kind(), rejection.tag()),
        }
    }
}

impl Error {
    pub(crate) fn about_file(path: &std::path::Path) -> impl Fn(std::io::Error) -> Self {
        move |error| Self::File { path: path.into(), error }
    }
}
