//! Importing other tools' results.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use scorestone::Room;
use scorestone_import::{Error, Field, Flag, Options, Report};

use crate::failure::{Failure, Result};
use crate::views::{Summary, repr};
use crate::{calls, json};

/// One path, or any iterable of them.
pub(crate) struct Paths(Vec<PathBuf>);

impl FromPyObject<'_, '_> for Paths {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match given.extract() {
            Ok(path) => Ok(Self(vec![path])),
            Err(_) => given.try_iter()?.map(|path| path?.extract()).collect::<PyResult<_>>().map(Self),
        }
    }
}

#[derive(FromPyObject)]
pub(crate) enum Scorer {
    ForAll(String),
    ByTask(BTreeMap<String, String>),
}

fn keyword(flag: &Flag) -> String {
    let name = flag.name.replace('-', "_");
    match flag.value.as_deref().map(|value| (flag.name, value, value.split_once('='))) {
        None => format!("{name}=True"),
        Some(("column", _, Some((field, header)))) => format!("columns={{{field:?}: {header:?}}}"),
        Some(("pass-at", mark, _)) => format!("{name}={mark}"),
        Some((_, value, _)) => format!("{name}={value:?}"),
    }
}

pub(crate) fn columns(given: BTreeMap<String, String>) -> Result<BTreeMap<Field, String>> {
    let column = |(field, header): (String, String)| match field.parse() {
        Ok(field) => Ok((field, header)),
        Err(unknown) => Err(Failure::usage(unknown).about(format!("the column {field:?}"))),
    };
    given.into_iter().map(column).collect()
}

pub(crate) fn import(py: Python<'_>, room: &Room, paths: &Paths, options: &Options) -> Result<ImportReport> {
    let report = calls::long(py, room, |room| Ok(scorestone_import::import(room, &paths.0, options)?))?;
    warn(py, warnings(&report))?;
    Ok(ImportReport(report))
}

fn warnings(report: &Report) -> Vec<String> {
    scorestone_render::import_warnings(&report.warnings, &report.unpriced_models, &report.unreadable)
}

pub(crate) fn warn(py: Python<'_>, warnings: impl IntoIterator<Item = String>) -> PyResult<()> {
    for warning in warnings {
        let category = py.import("scorestone._errors")?.getattr("ResultsWarning")?;
        py.import("warnings")?.call_method1("warn", (warning, category))?;
    }
    Ok(())
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = match &error {
            Error::Nothing(report) => [vec![error.to_string()], warnings(report)].concat().join("\n"),
            Error::Conflict(_) => {
                format!(
                    "{error}; replace=True takes a correction, and append=True or a label adds another run"
                )
            }
            Error::Ambiguous(all) => all.iter().map(|one| one.text(keyword)).collect::<Vec<_>>().join("\n"),
            _ => error.to_string(),
        };
        Self::worded(&error, message)
    }
}

/// What an import did. It prints as the leaderboards of its experiments.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct ImportReport(Report);

#[pymethods]
impl ImportReport {
    /// The leaderboard of each experiment that it added to.
    #[getter]
    fn summaries(&self) -> Vec<Summary> {
        self.0.experiments.iter().map(|imported| Summary(imported.summary.clone())).collect()
    }

    /// All of it: what was added, the sources' own figures, and what was skipped, left behind or removed.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::to_python(py, &self.0)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        repr(py, |medium| {
            let boards =
                self.0.experiments.iter().map(|one| scorestone_render::summary(&one.summary, medium, None));
            boards.collect::<Vec<_>>().join("\n")
        })
    }

    fn _repr_html_(&self) -> String {
        self.0.experiments.iter().map(|one| scorestone_render::summary_html(&one.summary)).collect()
    }
}
