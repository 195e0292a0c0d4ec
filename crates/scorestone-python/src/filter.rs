//! The keywords that choose entries of a board.

use pyo3::prelude::*;
use pyo3::types::PyString;
use scorestone::Filter;

use crate::arguments;
use crate::failure::{Failure, Result};

/// Reads `attempt`, `candidate`, `environment` or `only`. Any other keyword is refused.
pub(crate) fn set(filter: &mut Filter, keyword: &str, value: &Bound<'_, PyAny>) -> Result {
    match keyword {
        "attempt" => filter.attempts = one_or_more(keyword, value, arguments::id)?,
        "candidate" => filter.candidates = one_or_more(keyword, value, name)?,
        "environment" => filter.environments = one_or_more(keyword, value, name)?,
        "only" => {
            for outcome in one_or_more(keyword, value, name)? {
                match outcome.as_str() {
                    "passed" => filter.passed = true,
                    "failed" => filter.failed = true,
                    "faulted" => filter.faulted = true,
                    _ => return Err(Failure::usage("only takes \"passed\", \"failed\" or \"faulted\"")),
                }
            }
        }
        _ => return Err(Failure::usage(format!("there is no keyword {keyword}"))),
    }
    Ok(())
}

/// One value, or those of an iterable. An empty one is refused, since a filter without it would admit everything.
pub(crate) fn one_or_more<T>(
    keyword: &str,
    given: &Bound<'_, PyAny>,
    read: fn(&Bound<'_, PyAny>) -> Result<T>,
) -> Result<Vec<T>> {
    let values = match given.try_iter() {
        Ok(items) if !given.is_instance_of::<PyString>() => items.map(|item| read(&item?)).collect(),
        _ => read(given).map(|only| vec![only]),
    };
    let values: Vec<T> = values.map_err(|failure| failure.about(keyword))?;
    if values.is_empty() { Err(Failure::usage(format!("{keyword} is empty"))) } else { Ok(values) }
}

/// A string, or the whole number that many benchmarks have as a task's id.
fn name(given: &Bound<'_, PyAny>) -> Result<String> {
    let text = given.extract().ok().or_else(|| arguments::integer(given).map(|id| id.to_string()));
    text.ok_or_else(|| Failure::usage("expected a name"))
}
