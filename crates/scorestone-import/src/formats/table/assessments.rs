//! A table with one row for each Assessment.

use std::collections::BTreeSet;
use std::path::Path;

use scorestone::Filter;
use scorestone::review::{Act, Request, TableRow};

use super::assessment_row::{COLUMNS, Cells, id, numbers, whole};
use super::choices::Choices;
use super::objects;
use super::row::Visit;
use super::shape::Shape;
use crate::base::{Unreadable, read_head};
use crate::{Error, Location, Problem};

/// How many unreadable rows are reported.
const MOST_PROBLEMS: usize = 10;

/// The rows of a table of Assessments, for [`Proposal::of_table`](scorestone::review::Proposal::of_table).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AssessmentTable {
    /// Its rows, in order.
    pub rows: Vec<TableRow>,
    /// The headers of the columns that hold something and mean nothing here.
    pub unread: BTreeSet<String>,
}

impl AssessmentTable {
    /// Reads CSV, TSV, JSON Lines or a JSON array. One unreadable row refuses it whole.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::collect(&path.display().to_string(), |choices, visit| {
            // It is read more than once, which a pipe would not bear.
            read_head(path)?;
            Shape::of(path, choices)?.each_row(path, choices, visit)
        })
    }

    /// Reads JSON Lines, which errors call by `name`.
    pub fn from_json_lines(name: &str, lines: &[u8]) -> Result<Self, Error> {
        Self::collect(name, |choices, visit| objects::each_line(lines, choices, visit))
    }

    /// Gives this author and this reason to the rows that have none.
    pub fn with_defaults(mut self, author: Option<&str>, reason: &str) -> Self {
        for TableRow { request, .. } in &mut self.rows {
            request.author = request.author.take().or_else(|| author.map(String::from));
            if request.reason.is_empty() {
                request.reason = reason.into();
            }
        }
        self
    }

    fn collect(
        path: &str,
        each_row: impl FnOnce(&Choices, Visit<'_>) -> Result<(), Unreadable>,
    ) -> Result<Self, Error> {
        let problem =
            |line, Unreadable(cause)| Problem { at: Location { path: path.into(), line, part: None }, cause };
        let mut table = Self::default();
        let mut problems: Vec<Problem> = Vec::new();
        let choices = Choices { other_columns: COLUMNS, ..Choices::default() };
        let read = each_row(&choices, &mut |line, row| {
            match row.and_then(|row| table.add(line, &Cells::new(&row)?)) {
                Ok(()) => {}
                // What is wrong with the header is wrong with every row.
                Err(cause) if problems.iter().any(|known| known.cause == cause.0) => {}
                Err(cause) if problems.len() < MOST_PROBLEMS => problems.push(problem(Some(line), cause)),
                Err(_) => {}
            }
            Ok(())
        });
        read.map_err(|cause| Error::Path(problem(None, cause)))?;
        if problems.is_empty() && table.rows.is_empty() {
            problems.push(problem(None, "the table has no rows".into()));
        }
        if problems.is_empty() { Ok(table) } else { Err(Error::Unreadable(problems)) }
    }

    fn add(&mut self, line: u64, cells: &Cells<'_>) -> Result<(), Unreadable> {
        let mut filter = Filter::default();
        filter.attempts.extend(cells.value("attempt", id)?);
        filter.candidates.extend(cells.name("candidate")?);
        filter.environments.extend(cells.name("environment")?);
        let act = cells.act()?;

        // Under a misspelt header, the exclusion of one Attempt would become that of its whole candidate.
        let is_of_attempt =
            !filter.attempts.is_empty() || !filter.candidates.is_empty() && !filter.environments.is_empty();
        let may_widen = !is_of_attempt && matches!(act, Act::Exclude | Act::Tag(_) | Act::Adopt { .. });
        if may_widen {
            cells.check_nothing_narrows()?;
        }
        self.unread.extend(cells.unread().map(String::from));

        let mut request = Request::new(act, filter, cells.text("reason")?);
        request.author = cells.name("author")?;
        request.cites = cells.value("cites", numbers)?.unwrap_or_default();
        self.rows.push(TableRow { line, request, repetition: cells.value("repetition", whole)? });
        Ok(())
    }
}
