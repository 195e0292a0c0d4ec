//! Transcripts and Attachments, which stream.

use std::io::Read;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use scorestone::record::{Attempt, Message};
use scorestone::{Error, Room, Verified};

use crate::calls;
use crate::failure::Result;

/// How much text is fetched for each release of the GIL.
const BATCH_BYTES: usize = 4 << 20;

/// An iterator over an Attempt's Messages, each a dict as `scorestone transcript --json` prints it.
#[pyclass(module = "scorestone")]
pub(crate) struct Transcript {
    fetched: std::vec::IntoIter<scorestone::Result<Message>>,
    rest: Option<scorestone::Transcript>,
}

impl Transcript {
    pub(crate) fn open(room: &Room, attempt: &Verified<Attempt>) -> Result<Self> {
        let mut transcript = Self { fetched: Default::default(), rest: Some(room.transcript(attempt)?) };
        transcript.fetch();
        Ok(transcript)
    }

    fn fetch(&mut self) {
        let mut batch = Vec::new();
        let mut bytes = 0;
        while bytes < BATCH_BYTES {
            let Some(mut message) = self.rest.as_mut().and_then(Iterator::next) else {
                self.rest = None;
                break;
            };
            let texts = message.iter_mut().flat_map(Message::texts_mut);
            bytes += size_of::<Message>() + texts.map(|text| text.len()).sum::<usize>();
            batch.push(message);
        }
        self.fetched = batch.into_iter();
    }
}

#[pymethods]
impl Transcript {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> Result<Option<Bound<'py, PyAny>>> {
        if self.fetched.len() == 0 && self.rest.is_some() {
            py.check_signals()?;
            calls::short(py, || self.fetch());
        }
        let Some(message) = self.fetched.next().transpose()? else { return Ok(None) };
        Ok(Some(pythonize::pythonize(py, &message).map_err(PyErr::from)?))
    }
}

/// Verified bytes, beneath the streams of `Room.attachment` and `Room.content`.
#[pyclass(module = "scorestone._native")]
pub(crate) struct Content(scorestone::Content);

impl Content {
    pub(crate) fn stream(py: Python<'_>, content: scorestone::Content) -> Result<Bound<'_, PyAny>> {
        Ok(py.import("scorestone._stream")?.call_method1("buffered", (Self(content),))?)
    }
}

#[pymethods]
impl Content {
    /// Up to `size` bytes, and none only at the end.
    fn read<'py>(&mut self, py: Python<'py>, size: usize) -> Result<Bound<'py, PyBytes>> {
        py.check_signals()?;
        let mut part = vec![0; size.min(BATCH_BYTES)];
        let taken = calls::short(py, || self.0.read(&mut part)).map_err(Error::from)?;
        Ok(PyBytes::new(py, &part[..taken]))
    }
}
