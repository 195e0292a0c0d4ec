//! Why a command failed, what to try next, and the exit code that says so.

use std::fmt::Display;
use std::io;

use scorestone::{
    Absence, Classify, Error, ErrorClass, ErrorKind, LedgerFault, SelectError, Sought, StorageFault, Withheld,
};
use scorestone_frame::FrameError;
use serde::Serialize;

use crate::output::{self, style};

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// The exit codes other than 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Exit {
    /// Bad input, or a failure of I/O.
    Failed = 1,
    Usage = 2,
    NotFound = 3,
    /// Over a limit, unsupported or withheld.
    Refused = 4,
    Corrupt = 5,
    /// A comparison's gate failed, or a board's rules are broken.
    Gate = 6,
}

#[derive(Debug, Serialize)]
pub(crate) struct Failure {
    kind: Exit,
    /// The library's fixed tags, where the failure is one of its errors.
    tag: Option<&'static str>,
    detail: Option<&'static str>,
    message: String,
    hints: Vec<String>,
    #[serde(skip)]
    pub(crate) is_closed_pipe: bool,
}

impl Failure {
    pub(crate) fn new(kind: Exit, message: impl Display) -> Self {
        let message = message.to_string();
        Self { kind, tag: None, detail: None, message, hints: Vec::new(), is_closed_pipe: false }
    }

    /// A library's error without any hint.
    pub(crate) fn bare(error: &impl Classify) -> Self {
        let ErrorClass { kind, tag, detail } = error.class();
        Self { tag: Some(tag), detail, ..Self::new(kind.into(), error) }
    }

    /// Names the file or record that the failure is about.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    pub(crate) fn with_exit(self, kind: Exit) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn hint(mut self, hint: impl Display) -> Self {
        self.hints.push(hint.to_string());
        self
    }

    /// Prints it on stderr, and returns the exit code.
    pub(crate) fn report(&self, json: bool) -> u8 {
        if json {
            let _ = output::json_line(&mut io::stderr().lock(), &serde_json::json!({ "error": self }));
        } else {
            output::labelled("error", style::BAD.bold(), &self.message);
            self.hints.iter().for_each(|hint| output::labelled("hint", style::ACCENT, hint));
        }
        self.kind as u8
    }
}

impl From<ErrorKind> for Exit {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Failed => Self::Failed,
            ErrorKind::Usage => Self::Usage,
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::Refused => Self::Refused,
            ErrorKind::Corrupt => Self::Corrupt,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { hints: usual_hint(error).map(String::from).into_iter().collect(), ..Self::bare(&error) }
    }
}

impl From<SelectError> for Failure {
    fn from(error: SelectError) -> Self {
        let hint = match &error {
            SelectError::Ledger(error) => return (*error).into(),
            SelectError::Absent { absence: Absence::Excluded(_) | Absence::Renamed(_), .. }
            | SelectError::Absent { sought: Sought::Assessment | Sought::Score, .. } => {
                "`scorestone review log NAME` lists the Assessments"
            }
            SelectError::Absent { sought: Sought::Candidate, .. } => "`scorestone summary REF` lists them",
            SelectError::Withheld { .. } => {
                "import or copy the evidence too, or leave those Attempts out with --where evidence=present"
            }
            SelectError::Empty(_) => "`scorestone summary REF --by KEY` shows the values that a key has",
            SelectError::TooManyGroups { .. } => {
                "narrow it with --where; `scorestone environments REF` lists the environments"
            }
            SelectError::UnknownKey { .. } | SelectError::Condition { .. } => return Self::bare(&error),
            _ => "`scorestone cells REF` lists the entries",
        };
        Self::bare(&error).hint(hint)
    }
}

impl From<FrameError> for Failure {
    fn from(error: FrameError) -> Self {
        match error {
            FrameError::Select(error) => error.into(),
            FrameError::Write(error) => error.into(),
            other => Self::bare(&other),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.downcast::<Error>() {
            Ok(ours) => ours.into(),
            Err(error) => Self {
                is_closed_pipe: error.kind() == io::ErrorKind::BrokenPipe,
                ..Self::new(Exit::Failed, error)
            },
        }
    }
}

fn usual_hint(error: Error) -> Option<&'static str> {
    Some(match error {
        Error::AmbiguousId => "give more of the id",
        Error::Over(_) => "the reading commands take --unbounded, which reads without the ceilings",
        Error::Corrupt(_) => {
            "`scorestone verify` lists what is damaged, and `scorestone copy` from a sound ledger repairs it"
        }
        Error::Withheld(Withheld::Omitted) => {
            "importing or copying it again without --scores-only fills it in"
        }
        Error::Withheld(Withheld::Purged) => {
            "`scorestone copy --restore-purged` from a ledger that still has it brings it back"
        }
        Error::Ledger(LedgerFault::Absent) => {
            "`scorestone import` creates one; --ledger or SCORESTONE_LEDGER names another"
        }
        Error::Ledger(LedgerFault::NewerFormat) => {
            "use a newer release of Scorestone; the ledger is untouched"
        }
        Error::Ledger(LedgerFault::Truncated | LedgerFault::ChangedSchema) => {
            "the ledger is untouched; get a fresh copy from where it came"
        }
        Error::Ledger(LedgerFault::ArtifactStoreNeeded | LedgerFault::WrongArtifactStore) => {
            "give the ledger's own folder or bucket with --artifacts or SCORESTONE_ARTIFACTS, or for a copy's \
             target with --to-artifacts"
        }
        Error::Storage(StorageFault::OtherMachine) => {
            "delete that file once nothing there uses the ledger; for several machines at once, use PostgreSQL"
        }
        Error::Storage(StorageFault::ForeignLog) => {
            "have their owner or root give them to you with chown, or copy the ledger with its -wal file to a \
             folder of your own; do not delete a -wal file that is not empty"
        }
        Error::Ledger(LedgerFault::NotOwner | LedgerFault::Outdated) => {
            "if this ledger replaces the other, run `scorestone take-over` on it; to keep both, copy the folder \
             or bucket and run `scorestone take-over --artifacts COPY`"
        }
        Error::Ledger(LedgerFault::OwnerUnproven) => {
            "nothing was changed; unless another copy of this ledger uses the same folder or bucket, run \
             `scorestone take-over` and repeat the command"
        }
        Error::Storage(StorageFault::Timeout) => "SCORESTONE_TIMEOUT=SECONDS waits longer",
        Error::Storage(StorageFault::Full) => {
            "free some space and repeat the command; earlier work is intact"
        }
        _ => return None,
    })
}
