//! The store for SQL databases. The schema and every query are here; a [`Database`] only runs them.

mod codes;
mod queries;
mod schema;
mod updates;
mod value;

use std::path::Path;

pub use schema::{Column, FORMAT, INDEXES, TABLES, Table, Type};
pub use value::{Row, Value};

use super::{
    AttemptRows, Borrower, BoundedAttempts, BoundedScorecards, RoomKey, RowKey, ScorecardRows, Snapshot,
    Store, StreamRequest, Transaction,
};
use crate::{Damage, Name, Result};

/// A SQL database that holds [`TABLES`].
pub trait Database: Send + Sync {
    /// Starts a read-only snapshot, in which no query may load a value of unbounded length. `None` if no
    /// write has created the schema.
    fn read(&self) -> Result<Option<Box<dyn Session>>>;

    /// Starts a write as [`Store::transaction`] describes. It creates the schema with the one row of `ledger`,
    /// and the Room's row of `rooms` with a key from 1 to 2^27, as needed.
    fn write(&self, room: &Name) -> Result<Box<dyn Session>>;

    /// As [`Store::compact`].
    fn compact(&self) -> Result<bool>;

    /// As [`Store::path`].
    fn path(&self) -> Option<&Path> {
        None
    }
}

/// One transaction. Dropping it rolls back.
pub trait Session {
    /// Runs a statement and visits its rows. Parameters are written `?1`, `?2`. At most one is a list,
    /// written `IN (?N)`, and the statement means the same when it is run once for each element.
    fn query(&self, sql: &'static str, parameters: &[Value<'_>], visit: Visitor<'_>) -> Result<()>;

    /// Adds rows, given one after another with a value for each column.
    fn insert(&self, table: &'static Table, values: &[Value<'_>]) -> Result<()>;

    /// Lends the column `bytes` of a row of `payloads`, or fails with [`Damage::PayloadMissing`].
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

/// A [`Store`] with both bounded capabilities, over a [`Database`].
#[derive(Debug)]
pub struct SqlStore<D>(D);

impl<D: Database> SqlStore<D> {
    /// The store over `database`.
    pub fn new(database: D) -> Self {
        Self(database)
    }

    fn rows(&self, room: &Name) -> Result<Option<Box<Rows>>> {
        self.0.read()?.map_or(Ok(None), |session| Rows::open(session, room))
    }
}

impl<D: Database> Store for SqlStore<D> {
    fn rooms(&self) -> Result<Option<Vec<Name>>> {
        let names =
            |session: Box<dyn Session>| all(&*session, "SELECT name FROM rooms", &[], |row| row.name(0));
        let mut names = self.0.read()?.map(names).transpose()?;
        names.iter_mut().for_each(|names| names.sort());
        Ok(names)
    }

    fn snapshot(&self, room: &Name) -> Result<Option<Box<dyn Snapshot>>> {
        Ok(self.rows(room)?.map(|rows| rows as _))
    }

    fn transaction(&self, room: &Name) -> Result<Box<dyn Transaction>> {
        Ok(Rows::open(self.0.write(room)?, room)?.ok_or(Damage::Database)?)
    }

    fn compact(&self) -> Result<bool> {
        self.0.compact()
    }

    fn path(&self) -> Option<&Path> {
        self.0.path()
    }

    fn bounded_attempts(&self) -> Option<&dyn BoundedAttempts> {
        Some(self)
    }

    fn bounded_scorecards(&self) -> Option<&dyn BoundedScorecards> {
        Some(self)
    }
}

impl<D: Database> BoundedAttempts for SqlStore<D> {
    fn attempt_snapshot(&self, room: &Name) -> Result<Option<Box<dyn AttemptRows>>> {
        Ok(self.rows(room)?.map(|rows| rows as _))
    }
}

impl<D: Database> BoundedScorecards for SqlStore<D> {
    fn scorecard_snapshot(&self, room: &Name) -> Result<Option<Box<dyn ScorecardRows>>> {
        Ok(self.rows(room)?.map(|rows| rows as _))
    }
}

/// A session that sees one Room.
struct Rows {
    session: Box<dyn Session>,
    room: RoomKey,
}

/// A row's key is its Room's key followed by this many bits, so writers of two Rooms never meet.
const KEY_BITS: u32 = 36;

impl Rows {
    fn open(session: Box<dyn Session>, room: &Name) -> Result<Option<Box<Self>>> {
        let key =
            all(&*session, "SELECT key FROM rooms WHERE name = ?1", &[room.into()], |row| row.int(0))?.pop();
        match key {
            Some(key) if !(1..1 << (63 - KEY_BITS)).contains(&key) => Err(Damage::Row.into()),
            key => Ok(key.map(|key| Box::new(Self { session, room: RoomKey(key) }))),
        }
    }

    fn owner(&self) -> Value<'static> {
        Value::Int(self.room.0)
    }

    /// The lowest and the highest key of the Room.
    fn key_range(&self) -> [Value<'static>; 2] {
        let lowest = self.room.0 << KEY_BITS;
        [lowest.into(), (lowest + ((1 << KEY_BITS) - 1)).into()]
    }

    fn all<T>(
        &self,
        sql: &'static str,
        parameters: &[Value<'_>],
        read: impl FnMut(&dyn Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        all(&*self.session, sql, parameters, read)
    }
}

fn all<T>(
    session: &dyn Session,
    sql: &'static str,
    parameters: &[Value<'_>],
    mut read: impl FnMut(&dyn Row) -> Result<T>,
) -> Result<Vec<T>> {
    let mut rows = Vec::new();
    session.query(sql, parameters, &mut |row| read(row).map(|row| rows.push(row)))?;
    Ok(rows)
}
