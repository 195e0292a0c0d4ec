//! Text with a separator between its cells.

use std::io::{BufRead, Chain, Read, Take};
use std::sync::Arc;

use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};

use super::cell::Mark;
use super::columns::{self, Columns, Field};
use super::row::{Row, Syntax};
use super::{HEAD_BYTES, MAX_ROW_BYTES, ROW_TOO_LARGE, Rows};
use crate::Options;
use crate::format::Unreadable;

/// How many rows of titles and notes may stand above the header.
const MOST_ABOVE: usize = 50;

/// A last line of our own, between line ends of either kind. If it turns up inside a cell, a quote was never
/// closed, which the CSV reader does not count as an error.
const END: &[u8] = b"\r\n\xff\xff\r\n";

#[derive(Clone, Copy)]
struct Dialect {
    separator: u8,
    line_end: u8,
}

impl Dialect {
    fn reader<R: Read>(self, text: R) -> Reader<R> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator);
        builder.terminator(Terminator::Any(self.line_end)).from_reader(text)
    }
}

/// Finds the separator and the header: the row that names the most fields.
pub(super) fn open<'a>(
    head: &[u8],
    text: Box<dyn BufRead>,
    options: &Options,
) -> Result<(bool, Rows<'a>), Unreadable> {
    let line_end = if head.contains(&b'\n') { b'\n' } else { b'\r' };
    let headers = b",;\t|".iter().flat_map(|&separator| {
        let dialect = Dialect { separator, line_end };
        let records = dialect.reader(head).into_byte_records().map_while(Result::ok).take(MOST_ABOVE + 1);
        records
            .enumerate()
            .map(move |(above, record)| (dialect, above, Columns::new(headers(&record), options)))
    });
    let merit = |(_, above, columns): &(_, usize, Columns)| {
        let width = if columns.count() == 0 { columns.headers.len() } else { 0 };
        std::cmp::Reverse((columns.count(), width, std::cmp::Reverse(*above)))
    };
    let (dialect, above, columns) = headers.min_by_key(merit).ok_or("the file has no header")?;

    let is_table = columns.has(Field::Environment) && columns.has_score();
    let mark = mark(dialect.reader(head), above, &columns, dialect.separator);
    let mut rows = Delimited {
        reader: dialect.reader(text.chain(END).take(u64::MAX)),
        record: ByteRecord::new(),
        columns: Arc::new(columns),
        line_end,
        mark,
        is_done: false,
    };
    let line = (0..=above).filter_map(|_| rows.advance()).last().map_or(1, |(line, _)| line);
    Ok(match refusal(&rows.columns, options) {
        Ok(()) => (is_table, Box::new(rows)),
        Err(cause) => (is_table, Box::new([(line, Err(cause))].into_iter())),
    })
}

fn headers(record: &ByteRecord) -> Vec<String> {
    let mut headers: Vec<String> =
        record.iter().map(|cell| String::from_utf8_lossy(cell).trim().into()).collect();
    headers.truncate(headers.iter().rposition(|header| !header.is_empty()).map_or(0, |last| last + 1));
    headers
}

/// What would be wrong with every row is said once, of the header.
fn refusal(columns: &Columns, options: &Options) -> Result<(), Unreadable> {
    let absent = |field: Field| Err(format!("{}; {}", field.absent(), columns.listed()).into());
    if !columns.has(Field::Environment) && !options.columns.contains_key(&Field::Environment) {
        return absent(Field::Environment);
    }
    columns::lacks(columns, options, |field| columns.has(field))?;
    if !columns.has_candidate() && options.candidate.is_none() {
        return absent(Field::Candidate);
    }
    columns.ambiguity.as_ref().map_or(Ok(()), |ambiguity| Err(ambiguity.into()))
}

/// The first reward or cost that shows a mark decides. Semicolons are for places that write a comma.
fn mark(head: Reader<&[u8]>, above: usize, columns: &Columns, separator: u8) -> Mark {
    let shown = head.into_byte_records().map_while(Result::ok).skip(above + 1).find_map(|record| {
        let cell = |field| str::from_utf8(record.get(columns.index(field)?)?).ok();
        [Field::Reward, Field::CostUsd].into_iter().find_map(|field| Mark::shown_by(cell(field)?))
    });
    shown.unwrap_or(if separator == b';' { Mark::Comma } else { Mark::Point })
}

type Text = Take<Chain<Box<dyn BufRead>, &'static [u8]>>;

struct Delimited {
    reader: Reader<Text>,
    record: ByteRecord,
    columns: Arc<Columns>,
    line_end: u8,
    mark: Mark,
    is_done: bool,
}

impl Delimited {
    /// Reads the next record, and returns the line that it starts on.
    fn advance(&mut self) -> Option<(u64, Result<(), Unreadable>)> {
        if self.is_done {
            return None;
        }
        self.reader.get_mut().set_limit((MAX_ROW_BYTES + HEAD_BYTES) as u64);
        let read = self.reader.read_byte_record(&mut self.record);
        let (bytes, end) = (self.record.as_slice(), self.reader.position());
        let inner_lines = memchr::memchr_iter(b'\n', bytes).count() as u64;
        let line =
            |ended: u64| if self.line_end == b'\n' { end.line() - inner_lines - ended } else { end.record() };
        let cause = match read {
            Err(error) => error.into(),
            Ok(more) if !more || bytes.trim_ascii() == END.trim_ascii() => return None,
            Ok(_) if bytes.ends_with(END) => "a quote opens in this row and never closes".into(),
            Ok(_) if bytes.len() > MAX_ROW_BYTES || self.reader.get_ref().limit() == 0 => {
                ROW_TOO_LARGE.into()
            }
            Ok(_) => return Some((line(1), Ok(()))),
        };
        self.is_done = true;
        Some((line(0), Err(cause)))
    }

    /// `None` for a blank row, and for the header again where files were joined.
    fn row(&self) -> Result<Option<Row>, Unreadable> {
        let (mut text, mut cells) =
            (String::with_capacity(self.record.as_slice().len() + self.record.len()), Vec::new());
        for cell in &self.record {
            let cell = str::from_utf8(cell).map_err(|_| "the text is not UTF-8; save the file as UTF-8")?;
            let start = text.len();
            text.push_str(cell.trim_start_matches('\u{feff}').trim());
            cells.push(start..text.len());
            text.push(',');
        }
        let headers = &self.columns.headers;
        let used = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        if used == 0 || cells[..used].iter().map(|cell| &text[cell.clone()]).eq(headers) {
            return Ok(None);
        }
        if used > headers.len() || cells.len() < headers.len() {
            let hint =
                if used > headers.len() { "; a cell with the separator in it needs quotes" } else { "" };
            let count = if used > headers.len() { used } else { cells.len() };
            return Err(
                format!("the header has {} cells and this row has {count}{hint}", headers.len()).into()
            );
        }
        cells.truncate(headers.len());
        Ok(Some(Row { columns: self.columns.clone(), text, cells, syntax: Syntax::Text(self.mark) }))
    }
}

impl Iterator for Delimited {
    type Item = (u64, Result<Row, Unreadable>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (line, read) = self.advance()?;
            if let Some(row) = read.and_then(|()| self.row()).transpose() {
                return Some((line, row));
            }
        }
    }
}
