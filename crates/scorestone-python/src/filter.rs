//! The keywords that choose entries of a board.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyString};
use scorestone::Filter;
use scorestone::selection::Condition;

use crate::arguments;
use crate::failure::{Failure, Result};

/// The filter that some keywords make up.
pub(crate) fn of(keywords: Option<&Bound<'_, PyDict>>) -> Result<Filter> {
    let mut filter = Filter::default();
    for (keyword, value) in keywords.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
        set(&mut filter, keyword.extract()?, &value)?;
    }
    Ok(filter)
}

/// Reads `attempt`, `candidate`, `environment`, `only` or `where`. Any other keyword is refused.
pub(crate) fn set(filter: &mut Filter, keyword: &str, value: &Bound<'_, PyAny>) -> Result {
    match keyword {
        "attempt" => filter.attempts = one_or_more(keyword, value, arguments::id)?,
        "candidate" => filter.candidates = one_or_more(keyword, value, name)?,
        "environment" => filter.environments = one_or_more(keyword, value, name)?,
        "where" => filter.conditions = conditions(value)?,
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

/// Conditions as `--where` takes them, or a dict of each key's value or values.
fn conditions(given: &Bound<'_, PyAny>) -> Result<Vec<Condition>> {
    let Ok(dict) = given.cast::<PyDict>() else {
        let texts = one_or_more("where", given, |one| {
            one.extract::<String>()
                .map_err(|_| Failure::usage("expected text such as \"ending=timeout\", or a dict"))
        })?;
        return texts.iter().map(|text| Ok(text.parse()?)).collect();
    };
    if dict.is_empty() {
        return Err(Failure::usage("where is empty"));
    }
    let mut conditions = Vec::new();
    for (key, values) in dict {
        let key = name(&key).map_err(|failure| failure.about("where"))?;
        for value in one_or_more(&key, &values, value_text)? {
            conditions.push(Condition::equal(&key, &value)?);
        }
    }
    Ok(conditions)
}

fn value_text(given: &Bound<'_, PyAny>) -> Result<String> {
    if given.is_none() {
        Ok(String::new())
    } else if let Ok(flag) = given.cast::<PyBool>() {
        Ok(flag.is_true().to_string())
    } else if let Ok(number) = given.cast::<PyFloat>() {
        Ok(number.value().to_string())
    } else {
        name(given).map_err(|_| Failure::usage("expected text, a number, True, False or None"))
    }
}
