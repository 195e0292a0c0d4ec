//! An Attempt that has been read. Its fields become Python objects only when they are asked for.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use scorestone::summary::SpendSummary;
use scorestone::{Room, Verified, record};
use scorestone_render::AttemptView;

use crate::calls;
use crate::failure::Result;
use crate::json::to_python;

/// The immutable certification of one finished Run, read and verified.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Attempt {
    pub(crate) attempt: Verified<record::Attempt>,
    pub(crate) room: Room,
}

#[pymethods]
impl Attempt {
    /// Its id.
    #[getter]
    fn id(&self) -> String {
        self.attempt.id.to_string()
    }

    /// The content id of its payload.
    #[getter]
    fn content_id(&self) -> String {
        self.attempt.content_id().to_string()
    }

    /// The name of what was evaluated.
    #[getter]
    fn candidate(&self) -> &str {
        &self.attempt.facts.candidate.name
    }

    /// The name of the task.
    #[getter]
    fn environment(&self) -> &str {
        &self.attempt.facts.environment.name
    }

    /// Whether it passed; None for a fault, and where there is no pass mark.
    #[getter]
    fn passed(&self) -> Option<bool> {
        self.attempt.facts.outcome.has_passed()
    }

    /// Its reward; None for a fault.
    #[getter]
    fn reward(&self) -> Option<f64> {
        self.attempt.facts.outcome.reward()
    }

    /// Whether it was graded on a scale where a lower reward is better.
    #[getter]
    fn lower_is_better(&self) -> bool {
        self.attempt.facts.outcome.is_lower_better()
    }

    /// Why it says nothing about its candidate; None for a verdict.
    #[getter]
    fn fault(&self) -> Option<&'static str> {
        self.attempt.facts.outcome.fault().map(Into::into)
    }

    /// How the candidate's work stopped: "finished", "timeout", "limit" or "crashed"; None if that is not known.
    #[getter]
    fn ending(&self) -> Option<&'static str> {
        self.attempt.facts.ending.map(Into::into)
    }

    /// Named tests, and whether each passed.
    #[getter]
    fn checks(&self) -> &BTreeMap<String, bool> {
        &self.attempt.facts.checks
    }

    /// Scores other than the reward.
    #[getter]
    fn scores(&self) -> &BTreeMap<String, f64> {
        &self.attempt.facts.scores
    }

    /// Dollars and tokens, in all and by model.
    #[getter]
    fn spend<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &SpendSummary::from(&self.attempt.facts.spend))
    }

    /// The name, id and size of each Attachment. `Room.attachment` opens one.
    #[getter]
    fn attachments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.attempt.evidence.attachments)
    }

    /// One dict for each reviewed experiment that has it, with what that made of it. All else here is as certified.
    fn reviews<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(to_python(py, &calls::short(py, || self.room.reviews_of(&self.attempt))?)?)
    }

    /// The command line's JSON, as dicts and lists. It asks the Room which evidence is withheld.
    fn to_dict<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(to_python(py, &calls::short(py, || AttemptView::new(&self.room, &self.attempt))?)?)
    }

    fn __repr__(&self) -> String {
        format!("<scorestone.Attempt {} of {:?} on {:?}>", self.id(), self.candidate(), self.environment())
    }
}
