//! What a call of `experiment.review` returns.

use pyo3::prelude::*;
use scorestone::review;

use crate::json;
use crate::views::{Summary, repr};

/// What Assessments did to a board, or would do. It prints the scores and ranks before and after.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Correction(pub(crate) review::Correction);

#[pymethods]
impl Correction {
    /// The id of the new version; None for a dry run.
    #[getter]
    fn id(&self) -> Option<String> {
        self.0.id.map(|id| id.to_string())
    }

    /// One dict for each Assessment.
    #[getter]
    fn assessments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::to_python(py, &self.0.assessments)
    }

    /// One dict for each candidate that moved, with where it stood `before` and stands `after`.
    #[getter]
    fn moved<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::to_python(py, &self.0.moved)
    }

    /// The leaderboard that results.
    fn summary(&self) -> Summary {
        Summary(self.0.after.clone())
    }

    /// The command line's JSON, as dicts and lists.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::to_python(py, &self.0)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        repr(py, |medium| scorestone_render::correction(&self.0, medium))
    }
}
