//! Why a result cannot be read.

use std::fmt::Display;

use itertools::Itertools;
use scorestone::secrets::Redactor;

/// The most bytes in one result: a row, a sample or a trial's file.
pub(crate) const MAX_RESULT_BYTES: usize = 1 << 30;

/// The most cells that one source may plan.
const MOST_PLANNED: u64 = 10_000_000;

/// Each cell takes memory, and a few bytes can plan any number. So a source may plan only this many, and more
/// for each result that it holds.
const PLANNED_FREELY: u64 = 250_000;
const PLANNED_PER_RESULT: u64 = 100;

/// The limits on the names of one result's scores, checks or models, which may repeat a long prefix.
const MOST_NAMES: usize = 250_000;
const MOST_NAME_BYTES: usize = 32 << 20;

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

pub(crate) fn check_plan(cells: u64, results: usize) -> Result<(), Unreadable> {
    let most = MOST_PLANNED.min(PLANNED_FREELY + PLANNED_PER_RESULT * results as u64);
    if cells > most {
        return Err(
            format!("it plans {cells} results and holds {results}, for which the limit is {most}").into()
        );
    }
    Ok(())
}

/// Refuses a result that would have too many names of `what`, or too long ones: each comes as its length.
pub(crate) fn check_names(what: &str, lengths: impl Iterator<Item = usize>) -> Result<(), Unreadable> {
    let (count, bytes) = lengths.fold((0, 0), |(count, bytes), length| (count + 1, bytes + length));
    if count > MOST_NAMES || bytes > MOST_NAME_BYTES {
        let mebibytes = MOST_NAME_BYTES >> 20;
        return Err(format!("its {what} are over the limit of {MOST_NAMES} names in {mebibytes} MiB").into());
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
