//! Statements, in the parts that a database needs to plan them well.

use std::borrow::Cow;

/// A statement. Parameters are written `$1`, `$2`, and first appear in that order. In those that are run for
/// each element of a list, the list is the last parameter, and the text ends with the column that must equal
/// the element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "`text` shows where each part goes")]
pub enum Statement {
    /// It returns rows.
    Query(&'static str),
    /// It returns none.
    Command(&'static str),
    /// The rows of each element, in the list's order.
    QueryEach { select: &'static str, order: &'static str },
    /// Removes the rows of each element.
    DeleteEach { table: &'static str, condition: &'static str },
    /// Each row of a table, with the row of `attempts` whose key is its column `attempt`.
    QueryWithAttempts { select: &'static str, rest: &'static str },
}

impl Statement {
    /// Its text with this many parameters, for a database that runs it once for each element of its list.
    pub fn text(self, parameters: usize) -> Cow<'static, str> {
        match self {
            Self::Query(text) | Self::Command(text) => text.into(),
            Self::QueryEach { select, order } => format!("{select} = ${parameters} {order}").into(),
            Self::DeleteEach { table, condition } => {
                format!("DELETE FROM {table} WHERE {condition} = ${parameters}").into()
            }
            // CROSS JOIN fixes the order of SQLite's loops.
            Self::QueryWithAttempts { select, rest } => {
                format!("{select} CROSS JOIN attempts WHERE key = attempt AND {rest}").into()
            }
        }
    }
}
