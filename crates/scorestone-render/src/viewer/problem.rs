//! Why a page, or a part of one, cannot be shown.

use std::fmt::{self, Display};
use std::io;

use maud::{Markup, html};
use scorestone::compare::CompareError;
use scorestone::review::ReviewError;
use scorestone::search::SearchError;
use scorestone::{Classify, Error, ErrorClass, ErrorKind, SelectError};

use crate::report::parts;

pub(super) type Result<T> = std::result::Result<T, Problem>;

/// Why a page cannot be shown, or an Assessment not be made.
#[derive(Clone, Debug)]
pub struct Problem {
    kind: ErrorKind,
    tag: &'static str,
    detail: Option<&'static str>,
    message: String,
}

impl Problem {
    fn new(ErrorClass { kind, tag, detail }: ErrorClass, message: impl Display) -> Self {
        Self { kind, tag, detail, message: message.to_string() }
    }

    pub(super) fn of(error: &impl Classify) -> Self {
        Self::new(error.class(), error)
    }

    pub(super) fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Usage.tagged("invalid_argument"), message)
    }

    pub(super) fn absent(message: impl Display) -> Self {
        Self::new(Error::NotFound.class(), message)
    }

    pub(super) fn is_withheld(&self) -> bool {
        self.tag == "withheld"
    }

    pub(super) fn title(&self) -> &'static str {
        match self.kind {
            _ if self.is_withheld() => "Withheld",
            ErrorKind::NotFound => "Not found",
            ErrorKind::Corrupt => "Damaged",
            ErrorKind::Refused => "Refused",
            ErrorKind::Usage | ErrorKind::Failed => "That did not work",
        }
    }

    fn hint(&self) -> Option<&'static str> {
        Some(match (self.tag, self.detail) {
            ("withheld", Some("omitted")) => {
                "Importing or copying it again without `--scores-only` fills it in."
            }
            ("withheld", _) => {
                "`scorestone copy --restore-purged` from a ledger that still has it brings it back."
            }
            ("corrupt", _) => {
                "Nothing of it is shown. `scorestone verify` lists what is damaged, and `scorestone copy` from a \
                 sound ledger repairs it."
            }
            ("over", _) => "The viewer keeps to the ceilings. The reading commands take `--unbounded`.",
            _ => return None,
        })
    }

    /// A box that stands where the content would have been.
    pub(super) fn notice(&self) -> Markup {
        let is_named = !matches!(self.kind, ErrorKind::Usage | ErrorKind::Failed);
        self.boxed(is_named.then(|| self.title()))
    }

    /// The same, for a page that has the title as its heading.
    pub(super) fn untitled_notice(&self) -> Markup {
        self.boxed(None)
    }

    fn boxed(&self, title: Option<&str>) -> Markup {
        html! {
            div.notice.problem.damage[self.kind == ErrorKind::Corrupt] role="alert" {
                p {
                    @if let Some(title) = title { strong { (title) ": " } }
                    bdi { (parts::label(&self.message, 2000)) }
                }
                (parts::notes(self.hint()))
            }
        }
    }
}

impl Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

impl Classify for Problem {
    fn class(&self) -> ErrorClass {
        ErrorClass { kind: self.kind, tag: self.tag, detail: self.detail }
    }
}

macro_rules! from_errors {
    ($($error:ty),*) => {$(
        impl From<$error> for Problem {
            fn from(error: $error) -> Self {
                Self::of(&error)
            }
        }
    )*};
}

from_errors!(Error, CompareError, ReviewError, SearchError, SelectError);

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        error
            .downcast::<Error>()
            .map_or_else(|other| Self::new(ErrorKind::Failed.tagged("io"), other), Self::from)
    }
}
