//! One column of a table of cells.

use scorestone::selection::Family;

use crate::fixed::{Fixed, FromEntry, Shown};
use crate::value::Kind;

/// One column of a [`Frame`](crate::Frame).
#[derive(Clone, Debug)]
pub struct Column {
    name: String,
    kind: Kind,
    is_asked_for: bool,
    pub(crate) source: Source,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    Entry(FromEntry),
    /// Its place among the values that were read from the entry's Attempt.
    Read(usize),
}

impl Column {
    pub(crate) fn fixed(fixed: &Fixed, source: Source) -> Self {
        let is_asked_for = matches!(fixed.shown, Shown::Under(_));
        Self { name: fixed.name.into(), kind: fixed.kind, is_asked_for, source }
    }

    pub(crate) fn named(family: Family, name: &str, kind: Kind, place: usize) -> Self {
        Self { name: format!("{family}.{name}"), kind, is_asked_for: true, source: Source::Read(place) }
    }

    /// Its name, which no other column of the table has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is one of those that [`Columns`](crate::Columns) adds.
    pub fn is_asked_for(&self) -> bool {
        self.is_asked_for
    }

    /// What its values are.
    pub fn kind(&self) -> Kind {
        self.kind
    }
}
