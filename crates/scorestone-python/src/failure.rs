//! Errors on their way to becoming exceptions.

use std::fmt::Display;

use pyo3::import_exception;
use pyo3::prelude::*;
use scorestone::compare::CompareError;
use scorestone::{Classify, Error, ErrorClass, ErrorKind};

import_exception!(scorestone._errors, CorruptError);
import_exception!(scorestone._errors, InputError);
import_exception!(scorestone._errors, NotFoundError);
import_exception!(scorestone._errors, RefusedError);
import_exception!(scorestone._errors, StorageError);
import_exception!(scorestone._errors, UsageError);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// One of our exceptions, which can be made without the GIL, or one that Python code raised.
pub(crate) enum Failure {
    Ours { class: ErrorClass, message: String },
    Raised(PyErr),
}

impl Failure {
    pub(crate) fn new(kind: ErrorKind, tag: &'static str, message: impl Display) -> Self {
        Self::Ours { class: kind.tagged(tag), message: message.to_string() }
    }

    /// A library's error, in other words.
    pub(crate) fn worded(error: &impl Classify, message: impl Display) -> Self {
        Self::Ours { class: error.class(), message: message.to_string() }
    }

    /// An error of a call that takes `unbounded`, with the keyword that gets past it.
    pub(crate) fn of_care(error: Error) -> Self {
        let hint = match error {
            Error::Over(_) => "verify() lists such records in .over, and unbounded=True reads them",
            Error::OtherDefinition => "replace=True drops the target's cells of the other definition",
            _ => return error.into(),
        };
        Self::worded(&error, format!("{error}; {hint}"))
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Usage, "invalid_argument", message)
    }

    /// A value that cannot be recorded.
    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Failed, "invalid", message)
    }

    /// Names what the failure is about.
    pub(crate) fn about(mut self, subject: impl Display) -> Self {
        if let Self::Ours { message, .. } = &mut self {
            *message = format!("{subject}: {message}");
        }
        self
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        let (kind, arguments) = match failure {
            Failure::Ours { class, message } => (class.kind, (message, class.tag, class.detail)),
            Failure::Raised(raised) => return raised,
        };
        match (kind, arguments.1) {
            (ErrorKind::Usage, _) => UsageError::new_err(arguments),
            (ErrorKind::NotFound, _) => NotFoundError::new_err(arguments),
            (ErrorKind::Refused, _) => RefusedError::new_err(arguments),
            (ErrorKind::Corrupt, _) => CorruptError::new_err(arguments),
            (ErrorKind::Failed, "storage" | "ledger") => StorageError::new_err(arguments),
            (ErrorKind::Failed, _) => InputError::new_err(arguments),
        }
    }
}

impl From<PyErr> for Failure {
    fn from(raised: PyErr) -> Self {
        Self::Raised(raised)
    }
}

macro_rules! in_their_own_words {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::worded(&error, &error)
            }
        }
    )*};
}

in_their_own_words!(
    Error,
    CompareError,
    scorestone::SelectError,
    scorestone::review::ReviewError,
    scorestone::search::SearchError,
    scorestone_render::viewer::Problem,
    scorestone_frame::FrameError,
    scorestone_run::Error,
    scorestone_sign::Error,
    scorestone_remote::OpenError
);
