//! JSON objects as rows: one a line, or the items of an array.

use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::ops::Range;
use std::sync::Arc;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType};

use super::columns::{Columns, Field};
use super::row::{Row, Syntax};
use super::{HEAD_BYTES, MAX_ROW_BYTES, ROW_TOO_LARGE};
use crate::Options;
use crate::format::Unreadable;

/// How many sets of keys are remembered.
const MOST_LAYOUTS: usize = 256;

/// The keys of an object, and where their values are.
#[derive(Default)]
struct Members {
    keys: Vec<String>,
    values: Vec<Range<usize>>,
}

impl Members {
    /// Reads the object that `json` starts with, as far as it can, and returns its length.
    fn read(&mut self, json: &[u8]) -> Result<usize, JiterError> {
        let mut jiter = Jiter::new(json).with_allow_inf_nan();
        let mut next = jiter.next_object()?.map(|key| key.trim().to_owned());
        while let Some(key) = next {
            self.keys.push(key);
            let value = jiter.peek()?;
            let start = jiter.current_index();
            jiter.known_skip(value)?;
            self.values.push(start..jiter.current_index());
            next = jiter.next_key()?.map(|key| key.trim().to_owned());
        }
        Ok(jiter.current_index())
    }
}

/// Whether the first objects, even if damaged or cut short, have the keys of results.
pub(super) fn look_like_results(mut head: &[u8], options: &Options) -> bool {
    let (mut has_environment, mut has_score) = (false, false);
    while let Some(start) = memchr::memchr(b'{', head) {
        let mut members = Members::default();
        let read = members.read(&head[start..]);
        let columns = Columns::new(members.keys, options);
        has_environment |= columns.has(Field::Environment);
        // The score may come after a long transcript.
        has_score |=
            columns.has_score() || read.is_err() && (columns.has_candidate() || columns.has(Field::Messages));
        match read {
            Ok(length) if has_environment && !has_score => head = &head[start + length..],
            _ => break,
        }
    }
    has_environment && has_score
}

/// Makes rows of objects. Those with the same keys share their columns.
struct Layouts<'a> {
    options: &'a Options,
    known: HashMap<Vec<String>, Arc<Columns>>,
}

impl Layouts<'_> {
    fn row(&mut self, json: Vec<u8>, Members { keys, values }: Members) -> Result<Row, Unreadable> {
        let text = String::from_utf8(json).map_err(|_| "the text is not UTF-8; save the file as UTF-8")?;
        if self.known.len() > MOST_LAYOUTS {
            self.known.clear();
        }
        let columns =
            self.known.entry(keys).or_insert_with_key(|keys| Columns::new(keys.clone(), self.options).into());
        if let Some(ambiguity) = &columns.ambiguity {
            return Err(ambiguity.into());
        }
        Ok(Row { columns: columns.clone(), text, cells: values, syntax: Syntax::Json })
    }
}

fn invalid(error: &JiterError) -> Unreadable {
    format!("the row is not a valid JSON object: {}", error.error_type).into()
}

/// JSON Lines.
pub(super) struct Lines<'a> {
    text: Option<Box<dyn BufRead>>,
    layouts: Layouts<'a>,
    line: u64,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: Box<dyn BufRead>, options: &'a Options) -> Self {
        Self { text: Some(text), layouts: Layouts { options, known: HashMap::new() }, line: 0 }
    }

    fn row(&mut self) -> Result<Option<Row>, Unreadable> {
        let mut json = Vec::new();
        while json.trim_ascii().is_empty() {
            let Some(mut text) = self.text.take() else { return Ok(None) };
            json.clear();
            self.line += 1;
            match text.by_ref().take(MAX_ROW_BYTES as u64 + 1).read_until(b'\n', &mut json)? {
                0 => {}
                length if length > MAX_ROW_BYTES => return Err(ROW_TOO_LARGE.into()),
                _ => self.text = Some(text),
            }
        }
        if json.trim_ascii() == b"{" {
            self.text = None;
            return Err(
                "this is not a log of a known tool, and a table in JSON is an array or has an object a line"
                    .into(),
            );
        }
        let mut members = Members::default();
        let length = members.read(&json).map_err(|error| invalid(&error))?;
        if !json[length..].trim_ascii().is_empty() {
            return Err("the line goes on after its JSON object".into());
        }
        self.layouts.row(json, members).map(Some)
    }
}

impl Iterator for Lines<'_> {
    type Item = (u64, Result<Row, Unreadable>);

    fn next(&mut self) -> Option<Self::Item> {
        self.row().transpose().map(|row| (self.line, row))
    }
}

/// A JSON array, of which only the current item is in memory.
pub(super) struct Array<'a> {
    text: Box<dyn BufRead>,
    layouts: Layouts<'a>,
    buffer: Vec<u8>,
    /// How much of the buffer is used up.
    done: usize,
    /// The line at `done`.
    line: u64,
    /// What must come before the next item; `None` once nothing more will be read.
    separator: Option<u8>,
}

impl<'a> Array<'a> {
    pub(super) fn new(text: Box<dyn BufRead>, options: &'a Options) -> Self {
        let layouts = Layouts { options, known: HashMap::new() };
        Self { text, layouts, buffer: Vec::new(), done: 0, line: 1, separator: Some(b'[') }
    }

    /// At least doubles what is buffered, so that parsing an item again takes linear time in all.
    fn fill(&mut self) -> Result<bool, Unreadable> {
        self.buffer.drain(..std::mem::take(&mut self.done));
        let room = (MAX_ROW_BYTES + 1)
            .checked_sub(self.buffer.len())
            .filter(|&room| room > 0)
            .ok_or(ROW_TOO_LARGE)?;
        let wanted = self.buffer.len().max(HEAD_BYTES).min(room);
        Ok(self.text.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)? > 0)
    }

    fn skip(&mut self, length: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.buffer[self.done..][..length]).count() as u64;
        self.done += length;
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Result<Option<u8>, Unreadable> {
        loop {
            let rest = &self.buffer[self.done..];
            self.skip(rest.len() - rest.trim_ascii_start().len());
            if self.done < self.buffer.len() || !self.fill()? {
                return Ok(self.buffer.get(self.done).copied());
            }
        }
    }

    /// The next item, which stays unskipped so that `line` is its first.
    fn item(&mut self, separator: u8) -> Result<Option<(usize, Members)>, Unreadable> {
        let is_separated = self.peek()? == Some(separator);
        self.skip(is_separated.into());
        match self.peek()? {
            None => return Err("the file ends before its array does".into()),
            Some(b']') => {
                self.skip(1);
                return self.peek()?.map_or(Ok(None), |_| Err("the file goes on after its array".into()));
            }
            Some(_) if !is_separated => return Err("a comma is missing between two rows".into()),
            Some(_) => {}
        }
        loop {
            let (mut members, rest) = (Members::default(), &self.buffer[self.done..]);
            let error = match members.read(rest) {
                Ok(length) => return Ok(Some((length, members))),
                Err(error) => error,
            };
            // A word, an escape or a character that the buffer cuts is reported at its start.
            let is_cut = error.index + 16 >= rest.len()
                || error.error_type == JiterErrorType::JsonError(JsonErrorType::EofWhileParsingString);
            if !is_cut || !self.fill()? {
                self.skip(error.index.min(self.buffer.len() - self.done));
                return Err(invalid(&error));
            }
        }
    }
}

impl Iterator for Array<'_> {
    type Item = (u64, Result<Row, Unreadable>);

    fn next(&mut self) -> Option<Self::Item> {
        let separator = self.separator.take()?;
        let (length, members) = match self.item(separator) {
            Ok(item) => item?,
            Err(cause) => return Some((self.line, Err(cause))),
        };
        let (line, json) = (self.line, self.buffer[self.done..][..length].to_vec());
        self.skip(length);
        self.separator = Some(b',');
        Some((line, self.layouts.row(json, members)))
    }
}
