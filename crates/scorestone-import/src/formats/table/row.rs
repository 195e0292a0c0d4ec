//! One row, and the values in its cells.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use scorestone::Digest;

use super::cell::{Mark, Parsed, is_blank, quoted};
use super::choices::NONE;
use super::columns::Columns;
use super::listed::restored;
use crate::Field;
use crate::base::{Json, Unreadable};

pub(super) const NOT_UTF8: &str = "the text is not UTF-8; save the file as UTF-8";

/// Takes each row with its line. After an error that leaves the rest of the file in doubt there are no more.
pub(super) type Visit<'a> = &'a mut dyn FnMut(u64, Result<Row, Unreadable>) -> Result<(), Unreadable>;

/// How a row's cells are written.
#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Text(Mark),
    Json,
}

pub(super) struct Row {
    pub(super) columns: Arc<Columns>,
    pub(super) text: String,
    /// Where in the text each column's cell is.
    pub(super) cells: Vec<Range<usize>>,
    pub(super) syntax: Syntax,
}

impl Row {
    pub(super) fn digest(&self) -> Digest {
        Digest::of((0..self.columns.written).map(|index| self.raw(index)))
    }

    /// A cell as it is written.
    pub(super) fn raw(&self, index: usize) -> &str {
        &self.text[self.cells[index].clone()]
    }

    pub(super) fn mark(&self) -> Mark {
        if let Syntax::Text(mark) = self.syntax { mark } else { Mark::Point }
    }

    /// Where a field is in this row: in its column, or in a spare one if that says more.
    pub(super) fn index(&self, field: Field) -> Option<usize> {
        let first = self.columns.index(field)?;
        if self.columns.spares.is_empty() {
            return Some(first);
        }
        let mut spares = self.columns.spares.iter().filter(|(of, _)| *of == field).map(|(_, index)| *index);
        let is_empty = |index| is_blank(self.raw(index).trim_matches('"'));
        let is_zero = |index| self.mark().count(self.raw(index)) == Ok(0);
        let says_more = |&spare: &usize| {
            (is_empty(first) || is_zero(first))
                && self.mark().count(self.raw(spare)).is_ok_and(|count| count > 0)
        };
        spares.find(says_more).or(Some(first))
    }

    /// A cell as text, whatever JSON value it is.
    pub(super) fn text_at(&self, index: usize) -> Result<Cow<'_, str>, Unreadable> {
        let raw = self.raw(index);
        Ok(match self.syntax {
            Syntax::Json if !raw.is_empty() => match Json::parse(raw.as_bytes())?.text() {
                Cow::Borrowed(text) => text.trim().into(),
                Cow::Owned(text) => text.trim().to_owned().into(),
            },
            Syntax::Text(_) if self.columns.listed.is_some() => restored(raw),
            _ => raw.into(),
        })
    }

    /// The same for a field. Empty if there is none.
    pub(super) fn any_text(&self, field: Field) -> Result<Cow<'_, str>, Unreadable> {
        self.index(field).map_or(Ok("".into()), |index| self.text_at(index))
    }

    pub(super) fn is_nested(&self, index: usize) -> bool {
        matches!(self.syntax, Syntax::Json) && self.raw(index).starts_with(['{', '['])
    }

    /// A field's cell, which must be a single value. Empty if there is none.
    pub(super) fn text(&self, field: Field) -> Result<Cow<'_, str>, Unreadable> {
        match self.index(field) {
            Some(index) if !self.is_nested(index) => self.text_at(index),
            Some(index) if !self.columns.is_guessed(field) => {
                Err(self.refusal(field, self.raw(index), "is not a single value"))
            }
            _ => Ok("".into()),
        }
    }

    fn refusal(&self, field: Field, text: &str, why: &str) -> Unreadable {
        let header = self.index(field).map_or("", |index| &self.columns.headers[index]);
        let is_optional =
            field != Field::Environment && (field != Field::Reward || self.columns.has(Field::Passed));
        let way_out =
            if is_optional { format!("; --column {field}={NONE} leaves it unread") } else { String::new() };
        format!("{} in the column {header:?} {why}{way_out}", quoted(text)).into()
    }

    pub(super) fn value<T>(
        &self,
        field: Field,
        parse: impl Fn(Mark, &str) -> Parsed<T>,
    ) -> Result<Option<T>, Unreadable> {
        if !self.columns.has(field) {
            return Ok(None);
        }
        let text = self.text(field)?;
        if is_blank(&text) {
            return Ok(None);
        }
        parse(self.mark(), &text).map(Some).map_err(|why| self.refusal(field, &text, why))
    }
}
