//! Numbers, names and times as Python, NumPy and pandas hold them.

use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PyMemoryView, PyString};
use scorestone::record::{MAX_NAME_BYTES, MAX_REWARD, Usage};

use crate::arguments;
use crate::failure::{Failure, Result};
use crate::json::type_name;

pub(super) type Any<'py> = Bound<'py, PyAny>;

pub(super) fn expected(what: &str, value: &Any<'_>) -> Failure {
    Failure::invalid(format!("expected {what}, and this {} is not", type_name(value)))
}

pub(super) fn dict<'py>(value: &Any<'py>) -> Result<Bound<'py, PyDict>> {
    if let Ok(dict) = value.cast::<PyDict>() {
        return Ok(dict.clone());
    }
    let dict = PyDict::new(value.py());
    dict.update(value.cast::<PyMapping>().map_err(|_| expected("a dict", value))?)?;
    Ok(dict)
}

/// Visits each key with its value, or with `None` where that stands for "absent". A failure names its key.
pub(super) fn each<'py>(
    dict: &Bound<'py, PyDict>,
    mut visit: impl FnMut(&str, Option<&Any<'py>>) -> Result,
) -> Result {
    // A copy, since a value's own code, or another thread, may change the dict.
    for (key, value) in dict.iter().collect::<Vec<_>>() {
        let key = text(&key)?;
        visit(&key, Some(&value).filter(|value| !is_absent(value))).map_err(|failure| failure.about(key))?;
    }
    Ok(())
}

/// The entries of a dict, without the absent ones.
pub(super) fn entries<T>(
    value: Option<&Any<'_>>,
    read: fn(&Any<'_>) -> Result<T>,
) -> Result<Vec<(String, T)>> {
    let mut entries = Vec::new();
    if let Some(value) = value {
        each(&dict(value)?, |key, value| {
            entries.extend(value.map(read).transpose()?.map(|value| (key.into(), value)));
            Ok(())
        })?;
    }
    Ok(entries)
}

/// None, and the NaN, NA and NaT with which pandas fills gaps.
fn is_absent(value: &Any<'_>) -> bool {
    if let Ok(float) = value.cast::<PyFloat>() {
        return float.value().is_nan();
    }
    let is_plain = value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyInt>()
        || value.is_instance_of::<PyDict>()
        || value.is_instance_of::<PyList>();
    value.is_none()
        || !is_plain
            && match &*type_name(value) {
                "NAType" | "NaTType" => true,
                name => name.starts_with("float") && value.extract().is_ok_and(f64::is_nan),
            }
}

/// A string, or the whole number that many benchmarks have as a task's id.
fn text(value: &Any<'_>) -> Result<String> {
    match value.cast::<PyString>() {
        Ok(text) => text.to_str().map(Into::into).map_err(|_| expected("valid Unicode", value)),
        Err(_) => arguments::integer(value).map(|id| id.to_string()).ok_or_else(|| expected("text", value)),
    }
}

pub(super) fn name(value: &Any<'_>) -> Result<String> {
    let name = Some(text(value)?).filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()));
    name.ok_or_else(|| Failure::invalid(format!("a name has 1 to {MAX_NAME_BYTES} bytes")))
}

pub(super) fn number(value: &Any<'_>) -> Result<f64> {
    let number = value.extract().ok().filter(|number: &f64| number.abs() <= MAX_REWARD);
    number.ok_or_else(|| expected("a finite number of at most 1e100", value))
}

/// A whole float counts too, since pandas makes floats of a column with gaps.
pub(super) fn count(value: &Any<'_>) -> Result<u64> {
    let whole = || value.cast::<PyFloat>().ok().map(|float| float.value());
    let whole =
        || whole().filter(|float| float.fract() == 0.0 && float.abs() < 9e15).map(|float| float as i64);
    let count = arguments::integer(value).or_else(whole).and_then(|count| count.try_into().ok());
    count.ok_or_else(|| expected("a whole number from 0 up", value))
}

pub(super) fn truth(value: &Any<'_>) -> Result<bool> {
    let digit =
        || value.extract().ok().filter(|digit| [0.0, 1.0].contains(digit)).map(|digit: f64| digit > 0.0);
    arguments::truth(value).or_else(digit).ok_or_else(|| expected("True, False, 1 or 0", value))
}

pub(super) fn nanodollars(value: &Any<'_>) -> Result<u64> {
    Usage::nanodollars_from(number(value)?).ok_or_else(|| expected("dollars from 0 up", value))
}

/// Microseconds since 1970, from a `datetime` or the seconds of `time.time()`.
pub(super) fn moment(value: &Any<'_>) -> Result<i64> {
    const YEAR_10000: f64 = 253_402_300_800.0;
    microseconds(value, "timestamp", YEAR_10000)?
        .ok_or_else(|| expected("a datetime or seconds since 1970", value))
}

/// Microseconds, from a `timedelta` or seconds.
pub(super) fn duration(value: &Any<'_>) -> Result<u64> {
    let micros = microseconds(value, "total_seconds", 9e12)?.map(i64::cast_unsigned);
    micros.ok_or_else(|| expected("a timedelta or seconds from 0 up", value))
}

fn microseconds(value: &Any<'_>, method: &str, most_seconds: f64) -> Result<Option<i64>> {
    let converted = value.getattr_opt(method)?.map(|method| method.call0()).transpose()?;
    let seconds = converted.as_ref().unwrap_or(value).extract::<f64>().ok();
    Ok(seconds
        .filter(|seconds| (0.0..most_seconds).contains(seconds))
        .map(|seconds| (seconds * 1e6).round() as i64))
}

pub(super) fn bytes(value: &Any<'_>) -> Result<Option<Vec<u8>>> {
    Ok(if let Ok(bytes) = value.cast::<PyBytes>() {
        Some(bytes.as_bytes().into())
    } else if value.is_instance_of::<PyByteArray>() || value.is_instance_of::<PyMemoryView>() {
        Some(PyByteArray::from(value)?.to_vec())
    } else {
        None
    })
}

/// A string as it is, and an exception with its traceback.
pub(super) fn error_text(value: &Any<'_>) -> Result<String> {
    if value.is_instance_of::<PyBaseException>() {
        let lines = value.py().import("traceback")?.call_method1("format_exception", (value,))?;
        return lines.try_iter()?.map(|line| error_text(&line?)).collect();
    }
    let text = value.cast::<PyString>().map_err(|_| expected("text or an exception", value))?;
    Ok(text.to_string_lossy().into())
}
