//! Why a result cannot be read.

use std::fmt::Display;

use scorestone::secrets::Redactor;

/// The most bytes in one result: a row, a sample or a trial's file.
pub(crate) const MAX_RESULT_BYTES: usize = 1 << 30;

/// Why a result cannot be read. `?` and `.into()` make one from any error or text.
#[derive(Debug)]
pub(crate) struct Unreadable(pub(crate) String);

impl<E: Display> From<E> for Unreadable {
    fn from(cause: E) -> Self {
        Self(cause.to_string())
    }
}

pub(crate) fn too_large() -> Unreadable {
    format!("it is larger than the limit of {} GiB for one result", MAX_RESULT_BYTES >> 30).into()
}

/// Messages may quote a source, and end up in logs.
pub(crate) fn shown(text: &str) -> String {
    Redactor::default().text(text).into_owned()
}
