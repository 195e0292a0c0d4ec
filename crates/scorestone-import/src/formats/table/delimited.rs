//! Text with a separator between its cells.

use std::cmp::Reverse;
use std::io::{BufRead, Read};
use std::sync::Arc;

use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};

use super::cell::Mark;
use super::choices::Choices;
use super::columns::Columns;
use super::row::{NOT_UTF8, Row, Syntax, Visit};
use super::{lacking, nested, quoting};
use crate::Field;
use crate::base::{Json, MAX_RESULT_BYTES, Unreadable, too_large};
use crate::field::is_same;

/// How many rows of titles and notes may stand above the header.
const MOST_ABOVE: usize = 50;

/// A last line of our own, between line ends of either kind. If it turns up inside a cell, a quote was never
/// closed, which the CSV reader does not count as an error.
const END: &[u8] = b"\r\n\xff\xff\r\n";

#[derive(Clone, Copy)]
struct Dialect {
    separator: u8,
    /// One byte, so that the reader's count of lines is exact. The CR of a CRLF is trimmed off its cell.
    line_end: u8,
    has_quoting: bool,
}

impl Dialect {
    fn reader<R: Read>(self, text: R) -> Reader<R> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator).quoting(self.has_quoting);
        builder.terminator(Terminator::Any(self.line_end)).from_reader(text)
    }

    fn records(self, head: &[u8]) -> impl Iterator<Item = ByteRecord> {
        self.reader(head).into_byte_records().map_while(Result::ok)
    }
}

/// A table's header, and how the table is written.
pub(super) struct Header {
    dialect: Dialect,
    /// How many rows stand above it.
    above: usize,
    columns: Arc<Columns>,
    mark: Mark,
}

impl Header {
    /// Finds the separator and the header: those that give the most fields.
    pub(super) fn find(head: &[u8], choices: &Choices) -> Result<Self, Unreadable> {
        let line_end = if head.contains(&b'\n') { b'\n' } else { b'\r' };
        // Fallbacks take long to look for, and no header is known by them alone.
        let plain = &Choices { is_first_version: true, ..choices.clone() };
        let ways = b",;\t|".iter().flat_map(|&separator| {
            let dialect = Dialect { separator, line_end, has_quoting: true };
            let records = dialect.records(head).take(MOST_ABOVE + 1).enumerate();
            records.map(move |(above, record)| (dialect, above, columns(&record, plain)))
        });
        let rank = |(_, above, columns): &(_, usize, Columns)| {
            let width = if columns.count() == 0 { columns.headers.len() } else { 0 };
            (Reverse((columns.count(), width)), *above)
        };
        let (dialect, above, columns) = ways.min_by_key(rank).ok_or("the file has no header")?;
        let columns = Columns::new(columns.headers, columns.written, choices);

        // The first reward or cost that shows a mark decides. Semicolons are for places that write a comma.
        let shown = dialect.records(head).skip(above + 1).find_map(|record| {
            let cell = |field| str::from_utf8(record.get(columns.index(field)?)?).ok();
            let fields = [Field::Reward, Field::CostUsd].into_iter();
            fields.filter(|&field| !columns.is_guessed(field)).find_map(|field| Mark::shown_by(cell(field)?))
        });
        let mark = shown.unwrap_or(if dialect.separator == b';' { Mark::Comma } else { Mark::Point });
        Ok(Self { dialect, above, columns: columns.into(), mark })
    }

    pub(super) fn is_of_results(&self) -> bool {
        self.columns.has(Field::Environment) && self.columns.has_score()
    }

    /// Looks through the table for quotes that are only text.
    pub(super) fn find_quoting(&mut self, text: impl BufRead) -> Result<(), Unreadable> {
        let Dialect { separator, line_end, .. } = self.dialect;
        self.dialect.has_quoting =
            separator != b'\t' || !quoting::is_plain(text, line_end, self.columns.written)?;
        Ok(())
    }

    pub(super) fn each_row(
        &self,
        text: impl Read,
        choices: &Choices,
        visit: Visit<'_>,
    ) -> Result<(), Unreadable> {
        let mut reader = self.dialect.reader(text.chain(END).take(0));
        let mut record = ByteRecord::new();
        let mut unfilled: Vec<usize> = (self.columns.written..self.columns.headers.len()).collect();
        for index in 0.. {
            reader.get_mut().set_limit(MAX_RESULT_BYTES as u64 + 1);
            let is_over = !reader.read_byte_record(&mut record)?;
            let bytes = record.as_slice();
            let end = reader.position();
            let inner_lines = memchr::memchr_iter(b'\n', bytes).count() as u64;
            let line = |ended: u64| match self.dialect.line_end {
                b'\n' => end.line() - inner_lines - ended,
                _ => end.record(),
            };
            if is_over || bytes.trim_ascii() == END.trim_ascii() {
                break;
            } else if bytes.ends_with(END) {
                return visit(line(0), Err("a quote opens in this row and never closes".into()));
            } else if reader.get_ref().limit() == 0 {
                return visit(line(0), Err(too_large()));
            } else if index == self.above
                && let Err(cause) = self.check(choices)
            {
                return visit(line(1), Err(cause));
            } else if index > self.above
                && let Some(row) = self.row(&record).transpose()
            {
                unfilled.retain(|&index| row.as_ref().is_ok_and(|row| row.raw(index).is_empty()));
                visit(line(1), row)?;
            }
        }
        let mut fields =
            unfilled.into_iter().filter_map(|index| Some((self.columns.field_at(index)?, index)));
        fields.next().map_or(Ok(()), |(field, index)| {
            Err(lacking::not_called(&self.columns, field, &self.columns.headers[index]))
        })
    }

    /// What would be wrong with every row is said once, of the header.
    fn check(&self, choices: &Choices) -> Result<(), Unreadable> {
        let columns = &self.columns;
        if !choices.other_columns.is_empty() {
            return Ok(());
        } else if !columns.has(Field::Environment) && !choices.columns.contains_key(&Field::Environment) {
            return Err(lacking::absent(columns, Field::Environment));
        }
        lacking::check(columns, choices, |field| columns.has(field))?;
        if !columns.has_candidate() && choices.candidate.is_none() {
            return Err(lacking::absent(columns, Field::Candidate));
        }
        columns.ambiguity.as_ref().map_or(Ok(()), |ambiguity| Err(ambiguity.into()))
    }

    /// `None` for a blank row, and for the header again where files were joined.
    fn row(&self, record: &ByteRecord) -> Result<Option<Row>, Unreadable> {
        let mut text = String::with_capacity(record.as_slice().len() + record.len());
        let mut cells = Vec::new();
        for cell in record {
            let start = text.len();
            text.push_str(str::from_utf8(cell).map_err(|_| NOT_UTF8)?.trim_start_matches('\u{feff}').trim());
            cells.push(start..text.len());
            text.push(',');
        }
        let (headers, paths) = self.columns.headers.split_at(self.columns.written);
        let used = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        if used == 0 || cells[..used].iter().map(|cell| &text[cell.clone()]).eq(headers) {
            return Ok(None);
        }
        let ragged = |count| format!("the header has {} cells and this row has {count}", headers.len());
        if used > headers.len() {
            return Err(format!("{}; a cell with the separator in it needs quotes", ragged(used)).into());
        } else if cells.len() < headers.len() {
            return Err(ragged(cells.len()).into());
        }
        cells.truncate(headers.len());
        for path in paths.iter().map(|path| nested::dotted(path)) {
            let value = headers.iter().zip(&cells).find_map(|(header, cell)| {
                let rest = nested::after(&path, header)?;
                nested::at(Json::parse(text[cell.clone()].as_bytes()).ok()?, rest)?.name()
            });
            let start = text.len();
            text.push_str(value.unwrap_or_default().trim());
            cells.push(start..text.len());
        }
        Ok(Some(Row { columns: self.columns.clone(), text, cells, syntax: Syntax::Text(self.mark) }))
    }
}

/// The columns of a header, and after them the paths that lead into its cells.
fn columns(record: &ByteRecord, choices: &Choices) -> Columns {
    let mut headers: Vec<String> =
        record.iter().map(|cell| String::from_utf8_lossy(cell).trim().into()).collect();
    headers.truncate(headers.iter().rposition(|header| !header.is_empty()).map_or(0, |last| last + 1));
    let written = headers.len();
    for (_, path) in choices.paths() {
        let leads_into = |header: &String| nested::after(&nested::dotted(path), header).is_some();
        if headers.iter().any(leads_into) && !headers.iter().any(|header| is_same(header, path)) {
            headers.push(path.into());
        }
    }
    Columns::new(headers, written, choices)
}
