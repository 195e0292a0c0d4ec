//! What a search of a board's transcripts found.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use scorestone::search::{Coverage, Part, Query, Search, Wanted};
use scorestone::{Filter, Scorebook, Selection};
use scorestone_render::{HitLayout, HitWriter, Screen};

use crate::failure::{Failure, Result};
use crate::{arguments, calls, filter, json};

/// How many matches `repr` shows, and for how wide a screen.
const SHOWN: u64 = 20;
const WIDTH: usize = 120;

/// What a search found and how much it covered. It prints as its first matches and its counts.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct SearchResult {
    coverage: Coverage,
    matches: Py<PyList>,
    shown: String,
}

#[pymethods]
impl SearchResult {
    /// How many Attempts were searched whole.
    #[getter]
    fn searched(&self) -> u64 {
        self.coverage.searched
    }

    /// How many Attempts have a match.
    #[getter]
    fn matching(&self) -> u64 {
        self.coverage.matching
    }

    /// How many Attempts have evidence that is withheld, and so could not be searched.
    #[getter]
    fn withheld(&self) -> u64 {
        self.coverage.withheld
    }

    /// One dict for each matching line, ready for `pandas.DataFrame`.
    #[getter]
    fn matches(&self) -> &Py<PyList> {
        &self.matches
    }

    /// The command line's JSON, as dicts and lists.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let all = json::to_python(py, &self.coverage)?;
        all.set_item("matches", &self.matches)?;
        Ok(all)
    }

    fn __repr__(&self) -> String {
        let coverage = scorestone_render::coverage(&self.coverage, Screen::plain(WIDTH));
        format!("{}\n{coverage}", self.shown).trim().into()
    }
}

pub(crate) fn run(
    py: Python<'_>,
    book: &Scorebook,
    pattern: &str,
    keywords: Option<&Bound<'_, PyDict>>,
) -> Result<SearchResult> {
    let (query, filter) = request(pattern, keywords)?;
    let mut matches = b"[".to_vec();
    let mut shown = Vec::new();
    let mut hits = 0;
    let coverage = calls::watched(py, |watcher| {
        let search = Search::new(&query)?;
        let mut writer =
            HitWriter::new(Screen::plain(WIDTH), HitLayout::Headings, query.before + query.after > 0);
        search.run(&Selection::new(&book.watched(watcher), &filter)?, |hit| {
            if hits > 0 {
                matches.push(b',');
            }
            json::write(&mut matches, &hit)?;
            if hits < SHOWN {
                writer.hit(&mut shown, &hit).map_err(scorestone::Error::from)?;
            }
            hits += 1;
            Ok(Wanted::Hits)
        })
    })?;
    matches.push(b']');
    let mut shown = String::from_utf8_lossy(&shown).into_owned();
    if hits > SHOWN {
        shown += &format!("… and {} more in .matches\n", hits - SHOWN);
    }
    let matches = json::load(py, &matches)?.cast_into().map_err(PyErr::from)?.unbind();
    Ok(SearchResult { coverage, matches, shown })
}

fn request(pattern: &str, keywords: Option<&Bound<'_, PyDict>>) -> Result<(Query, Filter)> {
    let mut query = Query::new(pattern);
    let mut filter = Filter::default();
    let mut before = None;
    let mut after = None;
    let mut around = 0;
    let mut only_counts = false;
    for (keyword, value) in keywords.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
        let keyword: &str = keyword.extract()?;
        let truth = || {
            arguments::truth(&value).ok_or_else(|| Failure::usage(format!("{keyword} takes True or False")))
        };
        let number = || {
            let number = arguments::integer(&value).and_then(|number| usize::try_from(number).ok());
            number.ok_or_else(|| Failure::usage(format!("{keyword} takes a whole number, from 0")))
        };
        match keyword {
            "fixed" => query.fixed = truth()?,
            "ignore_case" => query.ignore_case = truth()?,
            "attachments" => query.attachments = truth()?,
            "count" => only_counts = truth()?,
            "context" => around = number()?,
            "before" => before = Some(number()?),
            "after" => after = Some(number()?),
            "limit" => query.limit = Some(number()? as u64),
            "role" => query.roles = filter::one_or_more(keyword, &value, role)?,
            "part" => query.parts = filter::one_or_more(keyword, &value, part)?,
            _ => filter::set(&mut filter, keyword, &value)?,
        }
    }
    query.before = before.unwrap_or(around);
    query.after = after.unwrap_or(around);
    if only_counts {
        query.limit = Some(0);
    }
    Ok((query, filter))
}

fn role(given: &Bound<'_, PyAny>) -> Result<String> {
    given.extract().map_err(|_| Failure::usage("expected a role, such as \"assistant\""))
}

fn part(given: &Bound<'_, PyAny>) -> Result<Part> {
    let part = given.extract::<&str>().ok().and_then(|name| name.parse().ok());
    part.ok_or_else(|| Failure::usage("expected \"text\", \"reasoning\", \"tool_call\" or \"tool_result\""))
}
