//! A board's Attempts in batches, with their transcripts.

use pyo3::prelude::*;
use scorestone::record::Message;
use scorestone::{Error, Room, Withheld};
use scorestone_frame::{AttemptBatches, Transcribed};

use crate::attempt::Attempt;
use crate::failure::Result;
use crate::{calls, json};

/// An iterator over lists of `Entry`.
#[pyclass(module = "scorestone")]
pub(crate) struct Entries {
    pub(crate) batches: AttemptBatches,
    pub(crate) room: Room,
}

#[pymethods]
impl Entries {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> Result<Option<Vec<Entry>>> {
        py.check_signals()?;
        let Some(batch) = calls::short(py, || self.batches.next()).transpose()? else { return Ok(None) };
        let entry = |Transcribed { row, attempt, messages, .. }| {
            Ok(Entry { row, attempt: Py::new(py, Attempt { attempt, room: self.room.clone() })?, messages })
        };
        batch.into_iter().map(entry).collect::<Result<_>>().map(Some)
    }
}

/// One Attempt of a board, with its whole transcript.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Entry {
    row: String,
    /// The Attempt, as it was certified.
    #[pyo3(get)]
    attempt: Py<Attempt>,
    messages: std::result::Result<Vec<Message>, Withheld>,
}

#[pymethods]
impl Entry {
    /// Its dict of `Scorebook.cells`, which has its names and outcome as the board has them.
    #[getter]
    fn cell<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::load(py, self.row.as_bytes())
    }

    /// All its Messages, uncut. If they are withheld, this is a `RefusedError`.
    #[getter]
    fn messages<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let messages = self.messages.as_ref().map_err(|how| Error::Withheld(*how))?;
        Ok(pythonize::pythonize(py, messages).map_err(PyErr::from)?)
    }

    /// "omitted" or "purged" if its Messages are withheld, and otherwise None.
    #[getter]
    fn withheld(&self) -> Option<&'static str> {
        self.messages.as_ref().err().map(|how| (*how).into())
    }

    fn __repr__(&self) -> String {
        format!("<scorestone.Entry {}>", self.attempt.get().attempt.id)
    }
}
