//! One row, and the values in its cells.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use scorestone::Digest;

use super::cell::{Mark, Parsed, is_blank, quoted};
use super::columns::Columns;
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
        Digest::of((0..self.cells.len()).map(|index| self.raw(index)))
    }

    /// A cell as it is written.
    pub(super) fn raw(&self, index: usize) -> &str {
        &self.text[self.cells[index].clone()]
    }

    /// A field's cell as text, whatever JSON value it is. Empty if there is none.
    pub(super) fn any_text(&self, field: Field) -> Result<Cow<'_, str>, Unreadable> {
        let raw = self.columns.index(field).map_or("", |index| self.raw(index));
        Ok(match self.syntax {
            Syntax::Json if !raw.is_empty() => match Json::parse(raw.as_bytes())?.text() {
                Cow::Borrowed(text) => text.trim().into(),
                Cow::Owned(text) => text.trim().to_owned().into(),
            },
            _ => raw.into(),
        })
    }

    /// A field's cell, which must be a single value. Empty if there is none.
    pub(super) fn text(&self, field: Field) -> Result<Cow<'_, str>, Unreadable> {
        match (self.syntax, self.columns.index(field)) {
            (Syntax::Json, Some(index)) if self.raw(index).starts_with(['{', '[']) => {
                Err(self.refusal(field, self.raw(index), "is not a single value"))
            }
            _ => self.any_text(field),
        }
    }

    fn refusal(&self, field: Field, text: &str, why: &str) -> Unreadable {
        let header = self.columns.index(field).map_or("", |index| &self.columns.headers[index]);
        format!("{} in the column {header:?} {why}", quoted(text)).into()
    }

    pub(super) fn value<T>(
        &self,
        field: Field,
        parse: fn(Mark, &str) -> Parsed<T>,
    ) -> Result<Option<T>, Unreadable> {
        let text = self.text(field)?;
        let mark = if let Syntax::Text(mark) = self.syntax { mark } else { Mark::Point };
        if is_blank(&text) {
            return Ok(None);
        }
        parse(mark, &text).map(Some).map_err(|why| self.refusal(field, &text, why))
    }
}
