//! The local viewer.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use scorestone::{Error, Room};
use scorestone_web::{Options, Server};

use crate::calls::short;
use crate::failure::{Failure, Result};

/// How often a wait lets Python handle signals.
const POLL: Duration = Duration::from_millis(50);

/// A running viewer. It serves from other threads until it is closed or the process ends.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Viewer {
    /// The address to open. Its token lets anyone on this machine in.
    #[pyo3(get)]
    url: String,
    server: Mutex<Option<Server>>,
    /// A forked child has none of the server's threads.
    process: u32,
}

impl Viewer {
    pub(crate) fn start(py: Python<'_>, room: &Room, options: Options, open: bool) -> Result<Self> {
        let server = short(py, || Server::start(room, options)).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => Failure::from(Error::NotFound).about("the board to view"),
            _ => error.downcast::<Error>().map_or_else(|error| PyErr::from(error).into(), Failure::from),
        })?;
        if open && let Err(error) = py.detach(|| server.open_browser()) {
            let words = format!("no browser could be opened ({error}); open the viewer's url in one");
            py.import("warnings")?.call_method1("warn", (words,))?;
        }
        Ok(Self { url: server.url().into(), server: Some(server).into(), process: std::process::id() })
    }

    fn server(&self) -> std::sync::MutexGuard<'_, Option<Server>> {
        self.server.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Viewer {
    /// Stops serving, and frees the port.
    fn close(&self, py: Python<'_>) {
        let server = self.server().take_if(|_| self.process == std::process::id());
        py.detach(|| server.map(Server::stop));
    }

    /// Blocks until it is closed or Ctrl-C is pressed, which keeps a script from ending.
    fn wait(&self, py: Python<'_>) -> PyResult<()> {
        while self.server().is_some() {
            py.detach(|| std::thread::sleep(POLL));
            py.check_signals()?;
        }
        Ok(())
    }

    fn __enter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: &Bound<'_, PyTuple>) {
        self.close(py);
    }

    /// It leaves out the token, since a notebook keeps what it shows.
    fn __repr__(&self) -> String {
        let address = self.url.split('?').next().unwrap_or_default();
        format!(
            "<scorestone.Viewer at {address}, {}>",
            if self.server().is_some() { "serving" } else { "closed" }
        )
    }
}
