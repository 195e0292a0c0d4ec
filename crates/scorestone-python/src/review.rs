//! Correcting an experiment's board.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyString};
use scorestone::record::{Fault, Scale};
use scorestone::review::{Act, Grade, Proposal, Request, ReviewError};
use scorestone::{Error, Filter, IdPrefix, Name};
use scorestone_import::AssessmentTable;
use strum::VariantArray;

use crate::correction::Correction;
use crate::failure::{Failure, Result};
use crate::{arguments, calls, filter, import, json};

/// Corrects an experiment's board without touching its evidence. Each call makes one version.
///
/// Subjects are chosen with `attempt`, `candidate` and `environment`, each one or a list, and with
/// `only="passed"`, `"failed"` or `"faulted"`. Names may be globs. Every call also takes `author`, `dry_run` and
/// `unbounded`, and one about a single Attempt takes `cites`: its Messages, counted from 1.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Review {
    pub(crate) room: scorestone::Room,
    pub(crate) name: Name,
}

/// The keywords that the calls share.
#[derive(Default)]
struct Options {
    filter: Filter,
    author: Option<String>,
    cites: Vec<u32>,
    dry_run: bool,
    unbounded: bool,
}

impl Options {
    fn read(keywords: Option<&Bound<'_, PyDict>>) -> Result<Self> {
        let mut options = Self::default();
        for (key, value) in keywords.into_iter().flatten() {
            match key.extract::<String>()?.as_str() {
                "author" => options.author = value.extract()?,
                "cites" => options.cites = value.extract()?,
                "dry_run" => options.dry_run = value.extract()?,
                "unbounded" => options.unbounded = value.extract()?,
                other => filter::set(&mut options.filter, other, &value)?,
            }
        }
        Ok(options)
    }
}

/// A row with None in each cell that pandas has left empty, which it does with NaN, also among texts.
fn without_nan(row: Bound<'_, PyAny>) -> PyResult<Bound<'_, PyAny>> {
    let Ok(cells) = row.cast::<PyDict>() else { return Ok(row) };
    let copy = cells.copy()?;
    for (column, value) in cells {
        if value.cast::<PyFloat>().is_ok_and(|float| float.value().is_nan()) {
            copy.set_item(column, row.py().None())?;
        }
    }
    Ok(copy.into_any())
}

impl Review {
    fn request(&self, py: Python<'_>, act: Act, reason: &str, options: Options) -> Result<Correction> {
        let mut request = Request::new(act, options.filter.clone(), reason);
        request.author = options.author.clone();
        request.cites = options.cites.clone();
        self.carry_out(py, &options, |experiment| Proposal::new(experiment, request))
    }

    fn carry_out(
        &self,
        py: Python<'_>,
        options: &Options,
        propose: impl FnOnce(&scorestone::Experiment) -> std::result::Result<Proposal, ReviewError> + Send,
    ) -> Result<Correction> {
        calls::long(py, &arguments::ceilings(&self.room, options.unbounded), |room| {
            let proposal = propose(&room.experiment(self.name.as_str())?).map_err(|error| match error {
                ReviewError::Ledger(Error::NotFound) => self.no_version(),
                other => other.into(),
            })?;
            Ok(Correction(if options.dry_run { proposal.preview() } else { proposal.commit() }?))
        })
    }

    fn no_version(&self) -> Failure {
        Failure::worded(&Error::NotFound, format!("the experiment \"{}\" has no version", self.name))
    }
}

#[pymethods]
impl Review {
    /// Gives Attempts another outcome: `passed`, a `reward`, both, or a `fault`.
    #[pyo3(signature = (attempt = None, *, reason, passed = None, reward = None, fault = None, **options))]
    #[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn overrule(
        &self,
        py: Python<'_>,
        attempt: Option<&Bound<'_, PyAny>>,
        reason: &str,
        passed: Option<bool>,
        reward: Option<f64>,
        fault: Option<&str>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Result<Correction> {
        let mut options = Options::read(options)?;
        attempt.into_iter().try_for_each(|ids| filter::set(&mut options.filter, "attempt", ids))?;
        let fault = fault.map(str::parse::<Fault>).transpose().map_err(|_| {
            let faults: Vec<&str> = Fault::VARIANTS.iter().map(Into::into).collect();
            Failure::usage(format!("the faults are {}", faults.join(", ")))
        })?;
        self.request(py, Act::Overrule(Grade { passed, reward, fault }), reason, options)
    }

    /// Takes Attempts, candidates or environments off the board.
    #[pyo3(signature = (*, reason, **options))]
    fn exclude(
        &self,
        py: Python<'_>,
        reason: &str,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Result<Correction> {
        self.request(py, Act::Exclude, reason, Options::read(options)?)
    }

    /// Gives a `candidate` or an `environment` the name `to`. Those of one name become one.
    #[pyo3(signature = (*, to, reason, **options))]
    fn rename(
        &self,
        py: Python<'_>,
        to: String,
        reason: &str,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Result<Correction> {
        self.request(py, Act::Rename(to), reason, Options::read(options)?)
    }

    /// Tags Attempts, candidates or environments with a dict of keys and values. None takes a tag away.
    #[pyo3(signature = (tags, *, reason = "", **options))]
    fn tag(
        &self,
        tags: &Bound<'_, PyDict>,
        reason: &str,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Result<Correction> {
        let tag = |(key, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| -> Result<(String, String)> {
            Ok((key.extract()?, if value.is_none() { String::new() } else { value.str()?.extract()? }))
        };
        let act = Act::Tag(tags.iter().map(tag).collect::<Result<_>>()?);
        self.request(tags.py(), act, reason, Options::read(options)?)
    }

    /// Gives Attempts a named score. It changes no outcome until it is adopted.
    #[pyo3(signature = (name, value = None, *, passed = None, reason = "", **options))]
    fn score(
        &self,
        py: Python<'_>,
        name: String,
        value: Option<f64>,
        passed: Option<bool>,
        reason: &str,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Result<Correction> {
        self.request(py, Act::Score { name, value, passed }, reason, Options::read(options)?)
    }

    /// Scores stored Attempts with a shell command, or with a function of a `Case`. It returns the command line's JSON.
    ///
    /// The keywords are the flags of `scorestone review judge`. A function takes `version`, and not `env`, `inputs`,
    /// `writable` or `timeout`. Each score is kept as it arrives, and the same call goes on after Ctrl-C.
    #[pyo3(signature = (score, judge, **options))]
    fn judge<'py>(
        &self,
        score: &str,
        judge: &Bound<'py, PyAny>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> Result<Bound<'py, PyAny>> {
        crate::judge::judge(&self.room, &self.name, score, judge, options)
    }

    /// Makes a score the reward, for the whole board or a selection. An Attempt without it keeps its verdict.
    #[pyo3(signature = (score, *, reason, pass_at = None, lower_is_better = false, **options))]
    fn adopt(
        &self,
        py: Python<'_>,
        score: String,
        reason: &str,
        pass_at: Option<f64>,
        lower_is_better: bool,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Result<Correction> {
        let act = Act::Adopt { score, scale: Scale { pass_at, lower_is_better } };
        self.request(py, act, reason, Options::read(options)?)
    }

    /// Takes back one Assessment, or a list of them, by id. They stay in the log.
    #[pyo3(signature = (assessment, *, reason, **options))]
    fn retract(
        &self,
        assessment: &Bound<'_, PyAny>,
        reason: &str,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Result<Correction> {
        let ids: Vec<IdPrefix> = filter::one_or_more("assessment", assessment, arguments::id)?;
        self.request(assessment.py(), Act::Retract(ids), reason, Options::read(options)?)
    }

    /// Makes a table of Assessments one version, all of them or none. `table` is the path of a file, or dicts with
    /// its columns as keys, which errors count as lines from 1. `reason` and `author` serve the rows that have none.
    #[pyo3(signature = (table, *, reason = "", author = None, dry_run = false, unbounded = false))]
    fn apply(
        &self,
        table: &Bound<'_, PyAny>,
        reason: &str,
        author: Option<&str>,
        dry_run: bool,
        unbounded: bool,
    ) -> Result<Correction> {
        let py = table.py();
        let read = if table.is_instance_of::<PyString>() || table.hasattr("__fspath__")? {
            let path: PathBuf = table.extract()?;
            calls::short(py, || AssessmentTable::read(&path))
        } else if table.hasattr("keys")? {
            return Err(Failure::usage(
                "table is a path or dicts; for a DataFrame, pass to_dict(\"records\")",
            ));
        } else {
            let mut lines = Vec::new();
            for row in table.try_iter()? {
                lines.extend(json::from_python(&without_nan(row?)?)?);
                lines.push(b'\n');
            }
            calls::short(py, || AssessmentTable::from_json_lines("table", &lines))
        };
        let table = read?.with_defaults(author, reason);
        import::warn(py, table.unread.iter().map(|header| format!("the column {header:?} was not read")))?;
        let options = Options { dry_run, unbounded, ..Options::default() };
        self.carry_out(py, &options, |experiment| Proposal::of_table(experiment, table.rows))
    }

    /// One dict for each Assessment of the current version, oldest first. It takes `scorebook_bounded`'s limits.
    #[pyo3(signature = (**limits))]
    fn log<'py>(&self, py: Python<'py>, limits: Option<&Bound<'_, PyDict>>) -> Result<Bound<'py, PyAny>> {
        let limits = arguments::limits(limits)?;
        let entries = calls::long(py, &self.room, |room| {
            let book =
                room.scorebook_bounded(self.name.clone(), &limits)?.ok_or_else(|| self.no_version())?;
            let mut entries = Vec::new();
            book.for_each_log_entry(0, |entry| -> Result {
                entries.push(entry);
                Ok(())
            })?;
            Ok(entries)
        })?;
        Ok(json::to_python(py, &entries)?)
    }

    fn __repr__(&self) -> String {
        format!("<scorestone.Review of {:?}>", self.name.as_str())
    }
}
