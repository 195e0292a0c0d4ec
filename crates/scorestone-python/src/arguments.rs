//! Ids, names and limits, as Python gives them. All are checked before a store is touched.

use std::num::NonZeroU32;
use std::path::Path;
use std::str::FromStr;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyInt, PyString, PyType};
use scorestone::prices::Prices;
use scorestone::{Error, ErrorKind, Limits, Name};

use crate::failure::{Failure, Result};

/// An id or a reference, from a `str` or a `uuid.UUID`.
pub(crate) fn id<T: FromStr<Err = Error>>(given: &Bound<'_, PyAny>) -> Result<T> {
    static UUID: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let text = match given.cast::<PyString>() {
        Ok(text) => text.clone(),
        Err(_) if given.is_instance(UUID.import(given.py(), "uuid", "UUID")?)? => given.str()?,
        Err(_) => return Err(Error::InvalidId.into()),
    };
    Ok(text.to_str().map_err(|_| Error::InvalidId)?.parse()?)
}

pub(crate) fn name(given: Option<&str>) -> Result<Option<Name>> {
    Ok(given.map(str::parse).transpose()?)
}

/// The defaults, lowered by each keyword.
pub(crate) fn limits<L: Limits>(keywords: Option<&Bound<'_, PyDict>>) -> Result<L> {
    keywords.into_iter().flatten().try_fold(L::default(), |limits, (name, value)| {
        // No limit may be 0, so whatever is not a count is refused in the library's own words.
        limits.with(&name.to_string(), integer(&value).unwrap_or(0)).map_err(|error| match error {
            Error::UnknownLimit => {
                let known: Vec<_> = L::LOWERABLE.iter().map(|limit| limit.name()).collect();
                Failure::worded(&error, format!("{error}; it has {}", known.join(", ")))
            }
            _ => error.into(),
        })
    })
}

/// An `int` or one of NumPy's, and never a `bool`.
pub(crate) fn integer(given: &Bound<'_, PyAny>) -> Option<i64> {
    let is_truth = !given.is_exact_instance_of::<PyInt>() && truth(given).is_some();
    if is_truth { None } else { given.extract().ok() }
}

/// A `bool` or one of NumPy's.
pub(crate) fn truth(given: &Bound<'_, PyAny>) -> Option<bool> {
    given.extract().ok()
}

/// A count from 1 up, if one is given.
pub(crate) fn positive(name: &str, given: Option<&Bound<'_, PyAny>>) -> Result<Option<NonZeroU32>> {
    let count = |given| NonZeroU32::new(integer(given)?.try_into().ok()?);
    let refusal = || Failure::usage(format!("{name} must be a whole number from 1 up"));
    given.map(|given| count(given).ok_or_else(refusal)).transpose()
}

pub(crate) fn prices(path: Option<&Path>) -> Result<Option<Prices>> {
    let load = |path: &Path| {
        Prices::load(path)
            .map_err(|error| Failure::new(ErrorKind::Failed, "prices", error).about(path.display()))
    };
    path.map(load).transpose()
}

/// The Room as the keyword `unbounded` asks for it.
pub(crate) fn ceilings(room: &scorestone::Room, unbounded: bool) -> scorestone::Room {
    if unbounded { room.unbounded() } else { room.clone() }
}

pub(crate) fn label(text: Option<&str>) -> Result<Option<scorestone::RunLabel>> {
    Ok(text.map(str::parse).transpose()?)
}
