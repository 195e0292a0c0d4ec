//! Recording Attempts from the user's own loop.

mod keywords;
mod passes;
mod repeats;
mod row;
mod values;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use scorestone::secrets::Redactor;
use scorestone::{Error, Field, Merged, Name, OnConflict, RunKey, RunLabel, Sealed, Sealer, parallel};

pub(crate) use self::repeats::Loops;
use self::repeats::Repeats;
use self::row::Row;
use crate::failure::{Failure, Result};
use crate::import::warn;
use crate::review::Review;
use crate::{arguments, calls, json};

/// Rows are sealed, which compresses them, once they hold this much.
const BATCH_BYTES: usize = 16 << 20;

/// Less than this is not worth a thread.
const SMALL_BYTES: usize = 256 << 10;

/// A name with a log of Scorebooks. As a context manager, it publishes when the block ends.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Experiment {
    room: scorestone::Room,
    /// The object whose `experiment` method makes it again when it is unpickled.
    parent: Py<PyAny>,
    name: Name,
    sealer: Sealer,
    prices_file: Option<PathBuf>,
    label: Option<RunLabel>,
    run: RunKey,
    repeats: Arc<Repeats>,
}

impl Experiment {
    pub(crate) fn new(
        parent: &Bound<'_, PyAny>,
        room: scorestone::Room,
        loops: &Loops,
        name: &str,
        prices: Option<PathBuf>,
        label: Option<RunLabel>,
    ) -> Result<Self> {
        Ok(Self {
            room,
            parent: parent.clone().unbind(),
            name: name.parse()?,
            sealer: Sealer::new(
                Redactor::default(),
                calls::short(parent.py(), || arguments::prices(prices.as_deref()))?,
            ),
            prices_file: prices.map(std::path::absolute).transpose().map_err(Error::from)?,
            run: label.as_ref().map(|label| RunKey::labelled(label.as_str())).unwrap_or_default(),
            repeats: loops.of(name, label.as_ref()),
            label,
        })
    }

    fn in_room(&self, room: &scorestone::Room) -> Result<scorestone::Experiment> {
        Ok(room.experiment(self.name.as_str())?.with_label(self.label.clone()))
    }

    fn publish_by(
        &self,
        py: Python<'_>,
        publish: impl FnOnce(scorestone::Experiment) -> scorestone::Result<Option<Merged>> + Send,
    ) -> Result<Option<String>> {
        self.repeats.publish();
        calls::long(py, &self.room, |room| {
            // Publishing is a write, which would create the ledger.
            if !room.experiments()?.iter().any(|listed| listed.name == self.name) {
                return Ok(None);
            }
            Ok(publish(self.in_room(room)?)?.map(|merged| merged.id.to_string()))
        })
    }

    /// Returns what to warn of.
    fn commit(&self, room: &scorestone::Room, sealed: &[Sealed]) -> Result<Option<String>> {
        let warning = self.repeats.check(&self.in_room(room)?, sealed)?;
        room.writing(|batch| batch.record_checked(&self.name, sealed).map(|()| warning.or(batch.warning())))
            .map_err(|error| match error {
                Error::Invalid(Field::Attachments) => {
                    Failure::worded(&error, "an attached file changed before it was stored")
                }
                _ => error.into(),
            })
    }

    /// Seals `rows` on all cores and adds them to `sealed`.
    fn seal_all(&self, room: &scorestone::Room, rows: Vec<Row>, sealed: &mut Vec<Sealed>) -> Result {
        let first = sealed.len();
        let seal = |(index, row): (usize, Row)| {
            room.check_interrupt()?;
            row.seal(&self.sealer, self.run).map_err(|failure| in_row(failure, first + index))
        };
        let results: Vec<_> = if rows.iter().map(Row::bytes).sum::<usize>() < SMALL_BYTES {
            rows.into_iter().enumerate().map(seal).collect()
        } else {
            // Every row is sealed, so that a failure names the first bad one.
            parallel::map(rows.into_iter().enumerate().collect(), |row| Ok(seal(row)))?
        };
        results.into_iter().try_for_each(|result| result.map(|one| sealed.push(one)))
    }
}

fn in_row(failure: Failure, index: usize) -> Failure {
    failure.about(format!("row {index}"))
}

#[pymethods]
impl Experiment {
    /// The experiment's name.
    #[getter]
    fn name(&self) -> &str {
        self.name.as_str()
    }

    /// Corrects its board: `experiment.review.exclude(environment="broken", reason="...")`.
    #[getter]
    fn review(&self) -> Review {
        Review { room: self.room.clone(), name: self.name.clone() }
    }

    /// Certifies one Attempt and returns its id. It is durable now, and pending until the next `publish`.
    ///
    /// It needs `candidate`, `environment`, and one of `reward`, `passed`, `fault` and `error`. It also takes
    /// `pass_at`, `lower_is_better`, `checks`, `scores`, `messages`, `attachments`, `metadata`, `config`,
    /// `benchmark`, `repetition`, `ending`, `started`, `duration`, and either `usage` by model or `model`, `cost_usd`,
    /// `input_tokens`, `output_tokens`, `cache_read_tokens`, `cache_write_tokens` and `reasoning_tokens`. Secrets
    /// are removed.
    #[pyo3(signature = (**fields))]
    fn record(&self, py: Python<'_>, fields: Option<Bound<'_, PyDict>>) -> Result<String> {
        let row = keywords::read(&fields.unwrap_or_else(|| PyDict::new(py)))?;
        let is_small = row.bytes() < BATCH_BYTES && !row.has_files();
        let record = |room: &scorestone::Room| {
            let sealed = [row.seal(&self.sealer, self.run)?];
            self.commit(room, &sealed).map(|warning| (sealed[0].id().to_string(), warning))
        };
        let (id, warning) = if is_small {
            calls::writing(py, &self.room, record)
        } else {
            calls::long(py, &self.room, record)
        }?;
        warn(py, warning)?;
        Ok(id)
    }

    /// Certifies an Attempt for each dict of `record`'s keywords, and returns their ids.
    ///
    /// They are committed together when `rows` ends: all of them, or none.
    fn record_many(&self, rows: &Bound<'_, PyAny>) -> Result<Vec<String>> {
        let py = rows.py();
        if rows.hasattr("keys")? {
            return Err(Failure::usage(
                "rows is an iterable of dicts; for a DataFrame, pass to_dict(\"records\")",
            ));
        }
        let mut sealed = Vec::new();
        let mut batch = Vec::new();
        let mut bytes = 0;
        for (index, row) in rows.try_iter()?.enumerate() {
            let row = values::dict(&row?).and_then(|row| keywords::read(&row));
            let row = row.map_err(|failure| in_row(failure, index))?;
            bytes += row.bytes();
            // A small file is read before a generator gets the chance to reuse it.
            let is_due = bytes >= BATCH_BYTES || row.has_files();
            batch.push(row);
            if is_due {
                calls::long(py, &self.room, |room| {
                    self.seal_all(room, std::mem::take(&mut batch), &mut sealed)
                })?;
                bytes = 0;
            }
            py.check_signals()?;
        }
        let (ids, warning) = calls::long(py, &self.room, move |room| {
            self.seal_all(room, batch, &mut sealed)?;
            let warning = if sealed.is_empty() { None } else { self.commit(room, &sealed)? };
            Ok((sealed.iter().map(|one| one.id().to_string()).collect(), warning))
        })?;
        warn(py, warning)?;
        Ok(ids)
    }

    /// How many Attempts it has of each `(candidate, environment)`, published or pending.
    ///
    /// With a label, only those of that run count. With `benchmark`, only that benchmark's do.
    #[pyo3(signature = (*, benchmark = None))]
    fn recorded(&self, py: Python<'_>, benchmark: Option<&str>) -> Result<BTreeMap<(String, String), u64>> {
        let offers = calls::long(py, &self.room, |room| Ok(self.in_room(room)?.recorded()?))?;
        self.repeats.acknowledge();
        let mut counts = BTreeMap::new();
        for offer in offers {
            let environment = offer.environment();
            if benchmark.is_none() || environment.benchmark.as_deref() == benchmark {
                *counts
                    .entry((offer.candidate().name.to_string(), environment.name.to_string()))
                    .or_default() += 1;
            }
        }
        Ok(counts)
    }

    /// Folds in what is pending, and returns the id of the new version. Returns None if nothing was.
    ///
    /// `label` names the version, in place of the experiment's own label.
    #[pyo3(signature = (*, label = None))]
    fn publish(&self, py: Python<'_>, label: Option<&str>) -> Result<Option<String>> {
        let label = arguments::label(label)?.or_else(|| self.label.clone());
        self.publish_by(py, |experiment| experiment.with_label(label).publish(OnConflict::Refuse))
    }

    /// Its log with the labels, newest first.
    fn versions<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(json::to_python(py, &calls::short(py, || self.room.experiment(self.name())?.log())?)?)
    }

    /// Makes an earlier version current, as a new entry of the log, and returns its id.
    ///
    /// `reference` is `"name~1"` for the version before, or a Scorebook's id.
    #[pyo3(signature = (reference, *, unbounded = false))]
    fn restore(&self, reference: &Bound<'_, PyAny>, unbounded: bool) -> Result<String> {
        let wanted: scorestone::Reference = arguments::id(reference)?;
        calls::long(reference.py(), &arguments::ceilings(&self.room, unbounded), |room| {
            Ok(room.experiment(self.name())?.restore(wanted).map_err(Failure::of_care)?.id.to_string())
        })
    }

    /// Removes the name, with all its versions and pending Attempts. `Room.gc` frees the space.
    fn remove(&self, py: Python<'_>) -> Result {
        calls::long(py, &self.room, |room| Ok(room.experiment(self.name())?.remove()?))
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this.get().repeats.enter();
        this
    }

    #[pyo3(signature = (*exception))]
    fn __exit__(&self, py: Python<'_>, exception: &Bound<'_, PyTuple>) -> Result {
        let has_recorded = self.repeats.leave();
        if exception.iter().all(|part| part.is_none()) {
            return self.publish(py, None).map(drop);
        }
        self.publish_by(py, |experiment| experiment.publish_unfinished(has_recorded)).map(drop)
    }

    fn __repr__(&self) -> String {
        format!("<scorestone.Experiment {:?}>", self.name())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let arguments = (self.name(), self.prices_file.as_deref(), self.label.as_ref().map(RunLabel::as_str));
        (self.parent.getattr(py, "experiment")?, arguments, true).into_pyobject(py)
    }

    /// An unpickled copy is a worker's, and what it finds pending is its fellows' work.
    fn __setstate__(&self, _state: &Bound<'_, PyAny>) {
        self.repeats.acknowledge();
    }
}
