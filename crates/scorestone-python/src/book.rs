//! Scorebooks and Scorecards that have been read.

use std::num::NonZeroUsize;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use scorestone::compare::{self, AttemptReads, Matching, Matrix, Pairs};
use scorestone::{Selection, Verified, record};
use scorestone_frame::{AttemptBatches, Frame};

use crate::entries::Entries;
use crate::failure::{Failure, Result};
use crate::search::{self, SearchResult};
use crate::table::{self, Table};
use crate::views::{Change, Comparison, Details, Environments, Groups, Power, Summary};
use crate::{arguments, calls, filter, import, json};

/// How much JSON is turned into cells at once. Signals are handled in between.
const CHUNK_BYTES: usize = 1 << 20;

/// An experiment's matrix, all of which has been read and verified. It keeps the summary and not the cells.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Scorebook(pub(crate) scorestone::Scorebook);

impl Scorebook {
    fn long<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&scorestone::Scorebook) -> Result<T> + Send,
    ) -> Result<T> {
        calls::watched(py, |watcher| work(&self.0.watched(watcher)))
    }

    fn on_slice<T: Send>(
        &self,
        py: Python<'_>,
        filter: Option<&Bound<'_, PyDict>>,
        work: impl FnOnce(&scorestone::Scorebook) -> Result<T> + Send,
    ) -> Result<T> {
        let filter = filter::of(filter)?;
        self.long(py, |book| work(&book.slice(&filter)?))
    }

    /// Works on the table that these keywords ask for, and warns of what it cannot show.
    fn on_frame<T: Send>(
        &self,
        py: Python<'_>,
        columns: Option<&Bound<'_, PyAny>>,
        filter: Option<&Bound<'_, PyDict>>,
        work: impl FnOnce(Frame) -> Result<T> + Send,
    ) -> Result<T> {
        let columns = table::columns(columns)?;
        let filter = filter::of(filter)?;
        let (warning, result) = self.long(py, |book| {
            let frame = Frame::new(Selection::new(book, &filter)?, &columns)?;
            Ok((frame.warning(), work(frame)?))
        })?;
        import::warn(py, warning)?;
        Ok(result)
    }
}

#[pymethods]
impl Scorebook {
    /// The id, which pins everything beneath it.
    #[getter]
    fn id(&self) -> String {
        self.0.id().to_string()
    }

    /// The ids of its Scorecards.
    #[getter]
    fn scorecards(&self) -> Vec<String> {
        self.0.summary().scorecards.iter().map(ToString::to_string).collect()
    }

    /// The book of only some entries: those of an `attempt`, a `candidate` or an `environment`, `only` those of
    /// some outcomes, or those `where` conditions hold. All that it gives is as for a board without the others.
    #[pyo3(signature = (**filter))]
    fn slice(&self, py: Python<'_>, filter: Option<&Bound<'_, PyDict>>) -> Result<Self> {
        self.on_slice(py, filter, |slice| Ok(Self(slice.clone())))
    }

    /// The leaderboard, or with the keywords of `slice` that of a slice.
    #[pyo3(signature = (**filter))]
    fn summary(&self, py: Python<'_>, filter: Option<&Bound<'_, PyDict>>) -> Result<Summary> {
        if filter.is_none() {
            return Ok(Summary(self.0.summary().clone()));
        }
        self.on_slice(py, filter, |book| Ok(Summary(book.summary().clone())))
    }

    /// A leaderboard for each value of the key `by`. It takes the keywords of `slice`.
    #[pyo3(signature = (by, **filter))]
    fn groups(&self, py: Python<'_>, by: &str, filter: Option<&Bound<'_, PyDict>>) -> Result<Groups> {
        self.on_slice(py, filter, |book| Ok(Groups(book.groups(&by.into())?)))
    }

    /// The environments, hardest first, or those in which two candidates `disagree`. It takes the keywords of
    /// `slice`.
    #[pyo3(signature = (*, disagree = None, **filter))]
    fn environments(
        &self,
        py: Python<'_>,
        disagree: Option<[String; 2]>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> Result<Environments> {
        self.on_slice(py, filter, |book| {
            let matrix = Matrix::read(book)?;
            Ok(Environments(match &disagree {
                Some([first, second]) => matrix.disagreements([first, second])?,
                None => matrix.hardest(),
            }))
        })
    }

    /// The entries as Arrow data, for pandas, Polars and DuckDB. The Scorecards are read and verified again.
    ///
    /// `columns` names further ones, as `scorestone cells --columns` does. It takes the keywords of `slice`.
    #[pyo3(signature = (columns = None, **filter))]
    fn table(
        &self,
        py: Python<'_>,
        columns: Option<&Bound<'_, PyAny>>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> Result<Table> {
        self.on_frame(py, columns, filter, Table::read)
    }

    /// The Attempts with their whole transcripts, as lists of `batch_size` entries, or of fewer where the
    /// transcripts are long. It takes the keywords of `table`.
    #[pyo3(signature = (*, batch_size = 256, columns = None, **filter))]
    fn attempts(
        &self,
        py: Python<'_>,
        batch_size: i64,
        columns: Option<&Bound<'_, PyAny>>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> Result<Entries> {
        let size = usize::try_from(batch_size).ok().and_then(NonZeroUsize::new);
        let size = size.ok_or_else(|| Failure::usage("batch_size is at least 1"))?;
        let batches = self.on_frame(py, columns, filter, |frame| Ok(AttemptBatches::new(frame, size)?))?;
        Ok(Entries { batches, room: self.0.room().clone() })
    }

    /// The rows of `table`, whose keywords it takes, as one dict each.
    #[pyo3(signature = (columns = None, **filter))]
    fn cells<'py>(
        &self,
        py: Python<'py>,
        columns: Option<&Bound<'py, PyAny>>,
        filter: Option<&Bound<'py, PyDict>>,
    ) -> Result<Bound<'py, PyList>> {
        let chunks = self.on_frame(py, columns, filter, |frame| {
            let mut chunks: Vec<Vec<u8>> = Vec::new();
            frame.for_each_row(|row| {
                match chunks.last_mut().filter(|chunk| chunk.len() < CHUNK_BYTES) {
                    Some(chunk) => chunk.push(b','),
                    None => chunks.push(vec![b'[']),
                }
                chunks.last_mut().into_iter().try_for_each(|chunk| json::write(chunk, &row))
            })?;
            Ok(chunks)
        })?;
        let cells = PyList::empty(py);
        for mut chunk in chunks {
            chunk.push(b']');
            cells.call_method1("extend", (json::load(py, &chunk)?,))?;
            py.check_signals()?;
        }
        Ok(cells)
    }

    /// Finds the lines of its transcripts that match a regular expression, or with `fixed` plain text.
    ///
    /// It takes `ignore_case`; `context`, `before` and `after`, in lines; a `role` and a `part`, or several;
    /// `attachments`; `limit`, or `count` for no matches at all; and the keywords of `slice`.
    #[pyo3(signature = (pattern, **options))]
    fn search(
        &self,
        py: Python<'_>,
        pattern: &str,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Result<SearchResult> {
        search::run(py, &self.0, pattern, options)
    }

    /// Compares its candidates in pairs: all of them, or each against the one called `baseline`. It takes the
    /// keywords of `slice`.
    #[pyo3(signature = (*, baseline = None, **filter))]
    fn compare(
        &self,
        py: Python<'_>,
        baseline: Option<&str>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> Result<Comparison> {
        let pairs = baseline.map_or(Pairs::All, Pairs::Against);
        self.on_slice(py, filter, |book| Ok(Comparison(Matrix::read(book)?.compare(pairs)?)))
    }

    /// What changed since `old`. With `gate`, `passed` says whether no candidate dropped by more than noise
    /// explains, and with `max_drop` whether none dropped by more than that. With both, a drop must be both to fail.
    ///
    /// Candidates are matched by name: all of them, or the `candidates` given. `pair` instead names one
    /// candidate of `old` and one of this book.
    #[pyo3(signature = (old, *, gate = false, max_drop = None, candidates = None, pair = None))]
    fn change_from(
        &self,
        py: Python<'_>,
        old: &Self,
        gate: bool,
        max_drop: Option<f64>,
        candidates: Option<Vec<String>>,
        pair: Option<(String, String)>,
    ) -> Result<Change> {
        let matching = match (&candidates, &pair) {
            (None, None) => Matching::ByName,
            (Some(labels), None) if !labels.is_empty() => Matching::Only(labels),
            (None, Some((old, new))) => Matching::Chosen { old, new },
            _ => return Err(Failure::usage("give one or more candidates, or a pair, and not both")),
        };
        calls::watched(py, |watcher| {
            let old = old.0.watched(watcher.clone());
            let change = compare::Change::between(&old, &self.0.watched(watcher), matching)?;
            Ok(Change(match max_drop {
                _ if gate => change.gated_beyond_noise(max_drop.unwrap_or(0.0))?,
                Some(max_drop) => change.gated(max_drop)?,
                None => change,
            }))
        })
    }

    /// How many environments and repetitions it takes to detect a difference of `detect` in mean reward, going
    /// by the variance of all candidates, or of the `candidates` given.
    #[pyo3(signature = (detect, *, candidates = None))]
    fn power(&self, py: Python<'_>, detect: f64, candidates: Option<Vec<String>>) -> Result<Power> {
        self.long(py, |book| Ok(Power(Matrix::read(book)?.power(detect, &candidates.unwrap_or_default())?)))
    }

    /// pass@k, times, other scores, faults, checks and the environments worth a look. It reads every Attempt with
    /// the bounded reader, whose limits it takes.
    #[pyo3(signature = (**limits))]
    fn details(&self, py: Python<'_>, limits: Option<&Bound<'_, PyDict>>) -> Result<Details> {
        let limits = arguments::limits(limits)?;
        self.long(py, |book| Ok(Details(Matrix::read(book)?.details(AttemptReads::Bounded(limits))?)))
    }

    /// Each candidate with the rules that it breaks, as `scorestone check --json` prints it. `rules` is a path.
    fn check<'py>(&self, py: Python<'py>, rules: std::path::PathBuf) -> Result<Bound<'py, PyAny>> {
        let rules = crate::terms::rules(&rules)?;
        Ok(json::to_python(py, &self.long(py, |book| Ok(book.check(&rules)?))?)?)
    }

    /// The text of one self-contained HTML page, as `scorestone report` writes it.
    fn report(&self, py: Python<'_>) -> Result<String> {
        let reads = AttemptReads::Bounded(Default::default());
        self.long(py, |book| Ok(scorestone_render::report(book, None, reads)?))
    }

    /// Writes the viewer's pages of this board to `folder`, as `scorestone report --site` does.
    #[pyo3(signature = (folder, *, with_evidence = false))]
    fn write_site(&self, py: Python<'_>, folder: std::path::PathBuf, with_evidence: bool) -> Result {
        let options = scorestone_render::viewer::SiteOptions { with_evidence, baseline: None };
        self.long(py, |book| Ok(scorestone_web::write_site(book, options, &folder).map(drop)?))
    }

    fn __repr__(&self) -> String {
        format!("<scorestone.Scorebook {}>", self.0.id())
    }
}

/// One matrix of candidates, environments and repetitions, read and verified.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Scorecard(pub(crate) Verified<record::Scorecard>);

#[pymethods]
impl Scorecard {
    /// Its content id. `Room.scorebook_bounded` takes it too, and gives its cells.
    #[getter]
    fn id(&self) -> String {
        self.0.content_id().to_string()
    }

    /// The bytes of its payload.
    #[getter]
    fn size(&self) -> u64 {
        self.0.size()
    }

    /// The leaderboard. It is a pure function of the Scorecard.
    fn summary(&self, py: Python<'_>) -> Summary {
        Summary(calls::short(py, || self.0.summary()))
    }

    fn __repr__(&self) -> String {
        format!("<scorestone.Scorecard {}>", self.0.content_id())
    }
}
