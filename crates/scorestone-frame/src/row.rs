//! One row of a table of cells.

use scorestone::Cell;
use scorestone::explain::Decision;
use serde::{Serialize, Serializer};

use crate::column::{Column, Source};
use crate::fixed::Entry;
use crate::value::Value;

/// One entry with its values. Serialised, it is an object with every column.
pub struct Row<'a> {
    pub(crate) columns: &'a [Column],
    pub(crate) entry: Entry<'a>,
    /// What was read from its Attempt.
    pub(crate) read: &'a [Value<'static>],
}

impl<'a> Row<'a> {
    /// The entry.
    pub fn cell(&self) -> Cell<'a> {
        self.entry.cell
    }

    /// The Assessment that gave it its outcome, if one did.
    pub fn decision(&self) -> Option<Decision> {
        self.entry.decision
    }

    /// Its values, in the order of the columns.
    pub fn values(&self) -> impl Iterator<Item = Value<'a>> {
        self.columns.iter().map(|column| self.value(column))
    }

    /// Its value in one of its table's columns.
    #[inline]
    pub fn value(&self, column: &Column) -> Value<'a> {
        match column.source {
            Source::Entry(read) => read(&self.entry),
            Source::Read(place) => self.read[place].borrowed(),
        }
    }
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.columns.iter().map(Column::name).zip(self.values()))
    }
}
