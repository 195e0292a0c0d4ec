//! What a SQL database offers.

use std::path::Path;

use super::{Row, Statement, Table, Value};
use crate::store::{Borrower, Identity, RowKey, StreamRequest};
use crate::{Name, Result};

/// A SQL database that holds `TABLES`.
pub trait Database: Send + Sync {
    /// Starts a read-only snapshot, in which no query may load a value of unbounded length. `None` if no
    /// write has created the schema.
    fn read(&self) -> Result<Option<Box<dyn Session>>>;

    /// Starts a write as `Store::transaction` describes. It creates the schema with the one row of `ledger`,
    /// and the Room's row of `rooms` with a key from 1 to 2^27, as needed. It adds the tables
    /// that an older format lacks, within the same transaction.
    fn write(&self, room: &Name) -> Result<Box<dyn Session>>;

    /// As [`Store::compact`](crate::store::Store::compact).
    fn compact(&self) -> Result<bool>;

    /// As [`Store::path`](crate::store::Store::path).
    fn path(&self) -> Option<&Path> {
        None
    }
}

/// One transaction. Dropping it rolls back.
pub trait Session {
    /// Runs a statement and visits its rows. Parameters are written `?1`, `?2`. At most one is a list,
    /// written `IN (?N)`, and the statement means the same when it is run once for each element.
    fn query(&self, sql: &'static str, parameters: &[Value<'_>], visit: Visitor<'_>) -> Result<()>;

    /// The same with the statement in parts, for a database that spells them in its own way.
    #[doc(hidden)]
    fn run(&self, statement: Statement, parameters: &[Value<'_>], visit: Visitor<'_>) -> Result<()> {
        let sql = statement.portable(parameters.len());
        match (statement, parameters) {
            // With a longer list, the limit would be taken for that of all its rows together.
            (Statement::QueryStartOfEach { .. }, [fixed @ .., Value::Ints(keys)]) => keys
                .chunks(1)
                .try_for_each(|key| self.query(sql, &[fixed, &[Value::Ints(key)]].concat(), visit)),
            _ => self.query(sql, parameters, visit),
        }
    }

    /// Whether each statement is a round trip.
    fn is_remote(&self) -> bool {
        false
    }

    /// The ledger's format as this transaction sees it. Tables whose `since` is above it are left alone.
    fn format(&self) -> Result<i64> {
        Ok(1)
    }

    /// What tells this database from a copy of it, unless it is a file. It is asked only of a write.
    #[doc(hidden)]
    fn identity(&self) -> Result<Identity> {
        Ok(Identity::default())
    }

    /// Whether another writer is known to wait for this write.
    fn is_awaited(&self) -> Result<bool> {
        Ok(false)
    }

    /// Adds rows, given one after another with a value for each column.
    fn insert(&self, table: &'static Table, values: &[Value<'_>]) -> Result<()>;

    /// Lends the column `bytes` of a row of `payloads`, or fails with `Damage::PayloadMissing`.
    fn lend(&self, payload: RowKey, request: StreamRequest, borrower: Borrower<'_>) -> Result<()>;

    /// Lends several in turn, in their order. A remote store can ask for them all at once.
    fn lend_each(&self, payloads: &[RowKey], request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        payloads.iter().try_for_each(|&payload| self.lend(payload, request, borrower))
    }

    /// Commits durably.
    fn commit(self: Box<Self>) -> Result<()>;
}

/// The callback that sees each row of a query.
pub type Visitor<'a> = &'a mut dyn FnMut(&dyn Row) -> Result<()>;
