//! JSON in both directions: the command line's shapes as Python objects, and users' objects as evidence.

use std::cell::Cell;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{
    PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PySequence, PyString, PyTuple,
};
use serde::ser::{Error as _, Serialize, Serializer};

use crate::failure::{Failure, Result};

/// How deep a user's value may nest. It also ends one that holds itself.
const MAX_DEPTH: usize = 100;

pub(crate) fn write(out: &mut Vec<u8>, value: &impl Serialize) -> Result {
    serde_json::to_writer(out, value).map_err(Failure::invalid)
}

pub(crate) fn load<'py>(py: Python<'py>, json: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    static LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    LOADS.import(py, "json", "loads")?.call1((PyBytes::new(py, json),))
}

/// Exactly what a script gets from `--json`. A direct conversion would make tuples of the intervals.
pub(crate) fn to_python<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    let mut json = Vec::new();
    write(&mut json, value)?;
    load(py, &json)
}

/// The JSON of a user's value.
pub(crate) fn from_python(value: &Bound<'_, PyAny>) -> Result<Vec<u8>> {
    let raised = Cell::new(None);
    let json = serde_json::to_vec(&Object { value: value.clone(), depth: 0, raised: &raised });
    json.map_err(|error| raised.take().map_or_else(|| Failure::invalid(error), Failure::Raised))
}

struct Object<'a, 'py> {
    value: Bound<'py, PyAny>,
    depth: usize,
    /// Where an exception, which may be Ctrl-C, waits while the serializer unwinds.
    raised: &'a Cell<Option<PyErr>>,
}

impl<'py> Object<'_, 'py> {
    fn within(&self, value: Bound<'py, PyAny>) -> Self {
        Self { value, depth: self.depth + 1, raised: self.raised }
    }

    /// The same value in plainer types; `None` if it offers no such form.
    fn plainer(&self) -> PyResult<Option<Bound<'py, PyAny>>> {
        let value = &self.value;
        let py = value.py();
        // pydantic, which the providers' clients use; NumPy; dates and times.
        for method in [intern!(py, "model_dump"), intern!(py, "tolist"), intern!(py, "isoformat")] {
            if let Some(method) = value.getattr_opt(method)? {
                return method.call0().map(Some);
            }
        }
        let is = |module: &str, class: &str| value.is_instance(&py.import(module)?.getattr(class)?);
        Ok(Some(if value.cast::<PyMapping>().is_ok() {
            py.get_type::<PyDict>().call1((value,))?
        } else if value.cast::<PySequence>().is_ok() && !value.hasattr("hex")? {
            py.get_type::<PyList>().call1((value,))?
        } else if value.hasattr("__dataclass_fields__")? {
            py.import("dataclasses")?.call_method1("asdict", (value,))?
        } else if is("enum", "Enum")? {
            value.getattr("value")?
        } else if is("uuid", "UUID")? || is("pathlib", "PurePath")? || is("numbers", "Number")? {
            value.str()?.into_any()
        } else {
            return Ok(None);
        }))
    }
}

impl Serialize for Object<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let value = &self.value;
        if self.depth > MAX_DEPTH {
            Err(S::Error::custom(format!("nested more than {MAX_DEPTH} deep")))
        } else if let Ok(text) = value.cast::<PyString>() {
            serializer.serialize_str(&text.to_string_lossy())
        } else if let Ok(dict) = value.cast::<PyDict>() {
            // A copy, since an item's own code may change the dict.
            let items: Vec<_> = dict.iter().collect();
            serializer.collect_map(items.into_iter().map(|(key, item)| (self.within(key), self.within(item))))
        } else if let Ok(list) = value.cast::<PyList>() {
            serializer.collect_seq(list.iter().map(|item| self.within(item)))
        } else if let Ok(tuple) = value.cast::<PyTuple>() {
            serializer.collect_seq(tuple.iter().map(|item| self.within(item)))
        } else if value.is_none() {
            serializer.serialize_none()
        } else if let Ok(truth) = value.cast::<PyBool>() {
            serializer.serialize_bool(truth.is_true())
        } else if let Ok(float) = value.cast::<PyFloat>() {
            // JSON has no number for these, and null would not say which it was.
            match float.value() {
                finite if finite.is_finite() => serializer.serialize_f64(finite),
                other => serializer.collect_str(&other),
            }
        } else if let Some(whole) = value.cast::<PyInt>().ok().and_then(|whole| whole.extract().ok()) {
            serializer.serialize_i128(whole)
        } else {
            match self.plainer() {
                Ok(Some(plainer)) => self.within(plainer).serialize(serializer),
                Ok(None) => Err(S::Error::custom(format!("{} has no JSON form", type_name(value)))),
                Err(error) => {
                    self.raised.set(Some(error));
                    Err(S::Error::custom("an exception was raised"))
                }
            }
        }
    }
}

/// For errors, which never show the value itself: it could hold a secret.
pub(crate) fn type_name(value: &Bound<'_, PyAny>) -> String {
    value.get_type().name().map(|name| name.to_string()).unwrap_or_default()
}
