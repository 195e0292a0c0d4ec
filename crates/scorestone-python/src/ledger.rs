//! Opening a ledger.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use scorestone_remote::Location;

use crate::calls;
use crate::failure::{Failure, Result};
use crate::room::Room;

/// A store of Rooms, as `scorestone.open` returns it. Threads and forked processes can share one.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Ledger {
    ledger: scorestone::Ledger,
    /// Where it and its artifact store are, in a form that holds in any working directory.
    places: (OsString, Option<OsString>),
}

/// Opens the ledger at a path or a `postgres://` URL. Nothing is created until the first write.
///
/// `artifacts` is the folder or `s3://` URL of its payloads, if they are not in the database. Without a
/// `location`, both default as in the command: to SCORESTONE_LEDGER or scorestone.db, and SCORESTONE_ARTIFACTS.
#[pyfunction]
#[pyo3(signature = (location = None, artifacts = None))]
pub(crate) fn open(py: Python<'_>, location: Option<PathBuf>, artifacts: Option<PathBuf>) -> Result<Ledger> {
    let (location, artifacts) = match location {
        Some(location) => (location, artifacts),
        None => (
            variable("SCORESTONE_LEDGER").unwrap_or_else(|| "scorestone.db".into()),
            artifacts.or_else(|| variable("SCORESTONE_ARTIFACTS")),
        ),
    };
    let places = (absolute(location.clone())?, artifacts.map(absolute).transpose()?);
    let artifacts = places.1.as_ref().map(Location::from);
    let ledger = calls::short(py, || scorestone_remote::open(&(&places.0).into(), artifacts.as_ref()));
    let ledger = ledger.map_err(|error| Failure::from(error).about(Location::from(location)))?;
    Ok(Ledger { ledger, places })
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn absolute(place: PathBuf) -> Result<OsString> {
    Ok(match Location::from(&place).path() {
        Some(path) => std::path::absolute(path).map_err(Failure::usage)?.into(),
        None => place.into(),
    })
}

#[pymethods]
impl Ledger {
    /// The Room called `name`. The first write creates it.
    #[pyo3(signature = (name = "default"))]
    fn room(this: Py<Self>, name: &str) -> Result<Room> {
        let ledger = this.get().ledger.clone();
        Ok(Room { room: ledger.room(name)?, ledger, parent: this.into_any(), loops: Default::default() })
    }

    /// The names of the Rooms that have been written to.
    fn rooms(&self, py: Python<'_>) -> Result<Vec<String>> {
        Ok(calls::short(py, || self.ledger.rooms())?.iter().map(ToString::to_string).collect())
    }

    /// Makes this ledger the owner of its artifact store, and returns whether anything changed.
    ///
    /// Every other copy of it can then only read, and loses the payloads that this one frees or purges. The
    /// objects that only other copies name stay, unless `discard_others` leaves them to the next `gc`.
    #[pyo3(signature = (*, discard_others = false))]
    fn take_over(&self, py: Python<'_>, discard_others: bool) -> Result<bool> {
        let room = self.ledger.room("default")?;
        calls::writing(py, &room, |room| Ok(room.take_over_artifacts(discard_others)?))
    }

    /// Closes idle connections to ledger files, so that this one can be moved or sent. Later calls reconnect.
    fn close(&self, py: Python<'_>) {
        crate::fork::close_idle(py);
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: &Bound<'_, PyTuple>) {
        self.close(py);
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.import("scorestone")?.getattr("open")?, self.places.clone()).into_pyobject(py)
    }
}
