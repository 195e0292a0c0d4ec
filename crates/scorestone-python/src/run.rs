//! Running an experiment file.

use std::path::PathBuf;

use pyo3::prelude::*;
use scorestone::Room;
use scorestone_run::{Event, Faults, Options, Report, Stopped, Suite};

use crate::failure::Result;
use crate::import::warn;
use crate::views::{Summary, repr};
use crate::{calls, json};
use scorestone_render::numbers;

/// Sends a run's notes to the logger. They are not kept for the end, since a run can last for hours.
pub(crate) fn logging(py: Python<'_>) -> PyResult<impl Fn(&str) + Sync + use<>> {
    let logger = py.import("logging")?.call_method1("getLogger", ("scorestone",))?.unbind();
    Ok(move |note: &str| {
        Python::try_attach(|py| logger.call_method1(py, "warning", ("%s", note)).map(drop).ok());
    })
}

fn observer(py: Python<'_>) -> PyResult<impl Fn(Event<'_>) + Sync + use<>> {
    let log = logging(py)?;
    Ok(move |event: Event<'_>| {
        if let Event::Note(note) = event {
            log(note);
        }
    })
}

fn load(file: PathBuf) -> scorestone_run::Result<Suite> {
    Suite::load(if file.is_dir() { file.join("experiment.toml") } else { file })
}

pub(crate) fn check<'py>(
    py: Python<'py>,
    room: &Room,
    file: PathBuf,
    options: Options<'_>,
) -> Result<Bound<'py, PyAny>> {
    let observer = observer(py)?;
    let checked = calls::long(py, room, |room| {
        Ok(load(file)?.check_environments(room, &Options { observer: &observer, ..options })?)
    })?;
    Ok(json::to_python(py, &checked)?)
}

pub(crate) fn run(py: Python<'_>, room: &Room, file: PathBuf, options: Options<'_>) -> Result<RunReport> {
    let observer = observer(py)?;
    let finished = calls::long(py, room, |room| {
        let suite = load(file)?;
        let report = suite.run(room, &Options { observer: &observer, ..options })?;
        let mut summary =
            room.scorebook(report.scorebook)?.ok_or(scorestone::Error::NotFound)?.summary().clone();
        summary.name = Some(suite.name().clone());
        Ok(RunReport { report, summary })
    })?;
    let Report { stopped, faults, over_budget, .. } = &finished.report;
    let why = |Stopped { candidate, reason, stderr, .. }: &Stopped| {
        format!("{candidate:?} was stopped: {reason}; its error output ends with {stderr:?}")
    };
    let budget = over_budget.then(|| "the budget is reached, and some cells did not start".into());
    let why_faults = |Faults { candidate, kind, count, reason, .. }: &Faults| {
        format!("{candidate:?} had {} of kind {kind}: {reason:?}", numbers::count(*count, "fault"))
    };
    let is_stopped = |name: &str| stopped.iter().any(|it| it.candidate == name);
    let faults = faults.iter().filter(|faults| !is_stopped(&faults.candidate));
    warn(py, stopped.iter().map(why).chain(faults.map(why_faults)).chain(budget))?;
    Ok(finished)
}

/// What a run did. It prints as the experiment's leaderboard.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct RunReport {
    report: Report,
    summary: scorestone::summary::Summary,
}

#[pymethods]
impl RunReport {
    /// The experiment's leaderboard after the run.
    #[getter]
    fn summary(&self) -> Summary {
        Summary(self.summary.clone())
    }

    /// What there was to do, what was done, which candidates were stopped and where worlds were kept.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::to_python(py, &self.report)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        repr(py, |medium| scorestone_render::summary(&self.summary, medium, None))
    }

    fn _repr_html_(&self) -> String {
        scorestone_render::summary_html(&self.summary)
    }
}
