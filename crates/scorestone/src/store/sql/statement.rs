//! Statements, in the parts that a database needs to plan them well.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

/// A statement. Parameters are written `$1`, `$2`, and first appear in that order. In those that are run for
/// each element of a list, the list is the last parameter, and the text ends with the column that must equal
/// the element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each part is a piece of SQL")]
pub enum Statement {
    /// It returns rows.
    Query(&'static str),
    /// It returns none.
    Command(&'static str),
    /// The rows of each element, in the list's order.
    QueryEach { select: &'static str, order: &'static str },
    /// The same, for a list of keys, but no more than `limit` rows of each.
    QueryStartOfEach { select: &'static str, order: &'static str, limit: u64 },
    /// Removes the rows of each element.
    DeleteEach { table: &'static str, condition: &'static str },
    /// Each row of a table, with the row of `attempts` whose key is its column `attempt`.
    QueryWithAttempts { select: &'static str, rest: &'static str },
}

/// Each statement that was given to `Session::query`, with its text. There are a few dozen.
static PORTABLE: Mutex<Vec<(Statement, &str)>> = Mutex::new(Vec::new());

impl Statement {
    /// The statement that `Session::query` was given as `sql`, for a session that has its own `run`.
    pub fn of(sql: &'static str) -> Self {
        let known = PORTABLE.lock().unwrap_or_else(PoisonError::into_inner);
        known.iter().find(|(_, text)| *text == sql).map_or(Self::Query(sql), |(statement, _)| *statement)
    }

    pub(super) fn portable(self, parameters: usize) -> &'static str {
        let mut known = PORTABLE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, text)) = known.iter().find(|(statement, _)| *statement == self) {
            return text;
        }
        let text = self.text(parameters).replace('$', "?").leak();
        known.push((self, text));
        text
    }

    /// Its text with this many parameters, for a database that runs it once for each element of its list.
    pub(crate) fn text(self, parameters: usize) -> Cow<'static, str> {
        match self {
            Self::Query(text) | Self::Command(text) => text.into(),
            Self::QueryEach { select, order } => format!("{select} IN (${parameters}) {order}").into(),
            Self::QueryStartOfEach { select, order, limit } => {
                format!("{select} IN (${parameters}) {order} LIMIT {limit}").into()
            }
            Self::DeleteEach { table, condition } => {
                format!("DELETE FROM {table} WHERE {condition} IN (${parameters})").into()
            }
            // CROSS JOIN fixes the order of SQLite's loops.
            Self::QueryWithAttempts { select, rest } => {
                format!("{select} CROSS JOIN attempts WHERE key = attempt AND {rest}").into()
            }
        }
    }
}
