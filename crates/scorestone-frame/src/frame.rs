//! The table of a selection's cells.

use std::collections::BTreeMap;
use std::io::Write;

use scorestone::explain::Decisions;
use scorestone::selection::{Batch, Described, Describer, Family};
use scorestone::{Error, Selection};

use crate::choice::Columns;
use crate::column::{Column, Source};
use crate::error::{FrameError, Result};
use crate::fixed::{CHECKS, EVIDENCE, Entry, FIXED, FromAttempt, Origin, Shown};
use crate::inference::typed;
use crate::parquet_file::{Field, ParquetFile};
use crate::row::Row;
use crate::survey::{ATTEMPTS_AT_ONCE, Survey, unless_withheld};
use crate::value::{Kind, Value};

/// A table with one row for each entry of a selection. It keeps the columns and not the rows, which are read and
/// verified each time that they are visited.
#[derive(Debug)]
pub struct Frame {
    selection: Selection,
    decisions: Decisions,
    columns: Vec<Column>,
    /// `None` if the Scorecards have every column.
    reading: Option<Reading>,
    withheld: u64,
}

/// What is read from each Attempt: first the fixed columns, and then the named ones.
#[derive(Debug)]
struct Reading {
    describer: Describer,
    fixed: Vec<FromAttempt>,
    /// The place and type of each name.
    named: BTreeMap<Family, BTreeMap<String, (usize, Kind)>>,
    width: usize,
    /// Whether a column says which Attempts have evidence withheld. If not, none may be.
    tells_withheld: bool,
}

/// Some entries, with what was read from their Attempts, row after row.
pub(crate) struct Chunk {
    batch: Batch,
    read: Vec<Value<'static>>,
}

impl Frame {
    /// Works out the columns. For scores, checks, tags and metadata that takes a pass over the entries. Where
    /// some of those are in withheld evidence, the table has the column `evidence`, asked for or not.
    pub fn new(selection: Selection, asked: &Columns) -> Result<Self> {
        let book = selection.book();
        let summary = book.summary();
        let reads_attempts = !asked.picks.is_empty()
            || FIXED
                .iter()
                .any(|one| matches!(one.origin, Origin::Attempt(_)) && asked.fixed.contains(one.name));
        let describer = reads_attempts.then(|| Describer::new(book)).transpose()?;
        let survey = match &describer {
            Some(describer) => Survey::of(&selection, describer, &asked.picks, asked.fixed.contains(CHECKS))?,
            None => Survey::default(),
        };

        let mut columns = Vec::new();
        let mut fixed = Vec::new();
        for one in FIXED {
            let is_shown = match one.shown {
                Shown::Always => true,
                Shown::IfReviewed => summary.review.is_some() || asked.fixed.contains(one.name),
                Shown::IfLowerIsBetter => summary.lower_is_better,
                Shown::Under(_) => {
                    asked.fixed.contains(one.name) || (one.name == EVIDENCE && survey.withheld > 0)
                }
            };
            match one.origin {
                _ if !is_shown => {}
                Origin::Entry(read) => columns.push(Column::fixed(one, Source::Entry(read))),
                Origin::Attempt(read) => {
                    columns.push(Column::fixed(one, Source::Read(fixed.len())));
                    fixed.push(read);
                }
            }
        }
        let tells_withheld = columns.iter().any(|column| column.name() == EVIDENCE);
        let mut named: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        let mut width = fixed.len();
        for (family, name, kind) in survey.names() {
            columns.push(Column::named(family, name, kind, width));
            named.entry(family).or_default().insert(name.into(), (width, kind));
            width += 1;
        }

        Ok(Self {
            decisions: Decisions::read(book)?,
            columns,
            reading: describer.map(|describer| Reading { describer, fixed, named, width, tells_withheld }),
            withheld: survey.withheld,
            selection,
        })
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// How many Attempts have values that were asked for in withheld evidence. Those values are null.
    pub fn withheld(&self) -> u64 {
        self.withheld
    }

    /// What whoever shows the table must say of that, if anything.
    pub fn warning(&self) -> Option<String> {
        (self.withheld > 0).then(|| {
            format!(
                "the evidence of {} of the Attempts is withheld, so values from it are empty, and its columns may \
                 be absent; the column \"{EVIDENCE}\" says which Attempts",
                self.withheld
            )
        })
    }

    /// Visits the rows in the board's order. Where the Scorecards have every column, all come from one snapshot.
    /// Otherwise the Attempts are read on all cores, and one that is collected meanwhile is an error.
    pub fn for_each_row<E: From<Error> + From<FrameError>>(
        &self,
        mut visit: impl FnMut(Row<'_>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut each = |chunk| self.rows(&chunk).try_for_each(&mut visit);
        match &self.reading {
            None => self.selection.for_each_scorecard(|batch| {
                self.selection.book().room().check_interrupt()?;
                each(self.chunk(batch)?)
            }),
            Some(_) => self.selection.map_batches(ATTEMPTS_AT_ONCE, |batch| self.chunk(batch), each),
        }
    }

    /// Works on a few thousand of them at a time on all cores, and visits the results in order.
    pub fn map_rows<T: Send, E: From<Error> + From<FrameError>>(
        &self,
        work: impl Fn(&[Row<'_>]) -> Result<T> + Sync,
        visit: impl FnMut(T) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let work = |batch| work(&self.rows(&self.chunk(batch)?).collect::<Vec<_>>());
        match &self.reading {
            None => self.selection.map_scorecards(work, visit),
            Some(_) => self.selection.map_batches(ATTEMPTS_AT_ONCE, work, visit),
        }
    }

    /// Writes it as Parquet, and returns how many rows it has.
    pub fn write_parquet(&self, out: impl Write + Send) -> Result<u64> {
        let fields: Vec<_> = self.columns.iter().map(|one| Field::Single(one.name(), one.kind())).collect();
        let mut file = ParquetFile::new(out, &fields, self.selection.book().id())?;
        let mut rows = 0;
        self.for_each_row(|row| -> Result {
            rows += 1;
            file.values(row.values());
            Ok(file.end_row()?)
        })?;
        file.finish()?;
        Ok(rows)
    }

    /// The entries that it has a row for.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// Reads what the columns need of these entries' Attempts.
    pub(crate) fn chunk(&self, batch: Batch) -> Result<Chunk> {
        let read = self.reading.as_ref().map(|reading| reading.values(&batch)).transpose()?;
        Ok(Chunk { batch, read: read.unwrap_or_default() })
    }

    pub(crate) fn rows<'a>(&'a self, chunk: &'a Chunk) -> impl Iterator<Item = Row<'a>> {
        let width = self.reading.as_ref().map_or(0, |reading| reading.width);
        let board = self.selection.book().id();
        chunk.batch.cells().enumerate().map(move |(index, cell)| {
            let entry = Entry { cell, usage: cell.usage(), decision: self.decisions.of(&cell), board };
            Row { columns: &self.columns, entry, read: &chunk.read[index * width..][..width] }
        })
    }
}

impl Reading {
    fn values(&self, batch: &Batch) -> Result<Vec<Value<'static>>> {
        let mut read = Vec::with_capacity(batch.len() * self.width);
        self.describer.each(batch, |entry| {
            let start = read.len();
            read.resize(start + self.width, Value::Null);
            self.fill(entry, &mut read[start..])
        })?;
        Ok(read)
    }

    fn fill(&self, entry: &mut Described<'_, '_>, values: &mut [Value<'static>]) -> Result {
        let mut is_withheld = false;
        for (read, value) in self.fixed.iter().zip(&mut *values) {
            match unless_withheld(read(entry))? {
                Ok(read) => *value = read,
                Err(_) => is_withheld = true,
            }
        }
        for (&family, names) in &self.named {
            let Ok(fields) = unless_withheld(entry.fields(family))? else {
                is_withheld = true;
                continue;
            };
            for (name, value) in fields.iter() {
                if let Some(&(place, kind)) = names.get(name) {
                    values[place] = typed(value, kind).ok_or(FrameError::Changed)?;
                }
            }
        }
        if is_withheld && !self.tells_withheld { Err(FrameError::Changed) } else { Ok(()) }
    }
}
