//! Why a result cannot be read.

use std::fmt::Display;

use itertools::Itertools;
use scorestone::secrets::Redactor;

/// The most bytes in one result: a row, a sample or a trial's file.
pub(crate) const MAX_RESULT_BYTES: usize = 1 << 30;

/// The most cells that one source may plan.
const MOST_PLANNED: u64 = 10_000_000;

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

pub(crate) fn check_plan(cells: u64) -> Result<(), Unreadable> {
    if cells > MOST_PLANNED {
        return Err(format!("it plans {cells} results, and the limit is {MOST_PLANNED}").into());
    }
    Ok(())
}

pub(crate) fn no_such_scorer(wanted: &str, known: impl IntoIterator<Item = impl Display>) -> Unreadable {
    let known = known.into_iter().map(|name| format!("`{name}`")).join(", ");
    format!("it has no scorer `{wanted}`, only {known}").into()
}

/// Messages may quote a source, and end up in logs.
pub(crate) fn shown(text: &str) -> String {
    Redactor::default().text(text).into_owned()
}
