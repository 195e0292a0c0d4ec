//! One transaction on one connection.

use std::cell::Cell;
use std::time::Duration;

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{MAIN_DB, ToSql};
use uuid::Uuid;

use super::connection::{READER_PATIENCE, allow_long_values};
use super::open::Opened;
use super::pool::Lease;
use super::{schema, waiting};
use crate::store::sql::{ATTEMPTS, Row, Session, Statement, Table, Value, Visitor};
use crate::store::{Borrower, Handle, RowKey, StreamRequest};
use crate::{Damage, Error, Name, Result};

/// How long a writer waits before its caller gets the chance to stop.
const WRITER_PATIENCE: Duration = Duration::from_millis(100);

/// What each Attempt takes in the indexes that a write goes through at random.
const INDEX_BYTES_PER_ATTEMPT: usize = 112;
const LARGEST_CACHE: usize = 96 << 20;

/// A write that has added this many Attempts has its cache sized anew.
const MANY_ATTEMPTS: usize = 32_768;

pub(super) struct SqliteSession {
    lease: Lease,
    new_attempts: Cell<usize>,
}

impl SqliteSession {
    pub(super) fn read(lease: Lease) -> Result<Self> {
        let connection = &lease.connection;
        allow_long_values(connection, false)?;
        // Some read-only connections come with their snapshot.
        if connection.is_autocommit() {
            connection.prepare_cached("BEGIN")?.execute([])?;
        }
        Ok(Self { lease, new_attempts: Cell::new(0) })
    }

    pub(super) fn write(lease: Lease, room: &Name) -> Result<Self> {
        let connection = &lease.connection;
        allow_long_values(connection, true)?;
        lease.prepare_to_write()?;
        let begin = |patience| {
            connection.busy_timeout(patience)?;
            connection.prepare_cached("BEGIN IMMEDIATE")?.execute([])
        };
        let begun = begin(Duration::ZERO).or_else(|_| {
            let _announcement = lease.path().and_then(waiting::announce);
            begin(WRITER_PATIENCE)
        });
        connection.busy_timeout(READER_PATIENCE)?;
        begun?;
        lease.allow_checkpoints(lease.path())?;
        schema::migrate(connection)?;
        connection
            .prepare_cached("INSERT INTO rooms (name) VALUES (?1) ON CONFLICT DO NOTHING")?
            .execute([room.as_str()])?;
        Ok(Self { lease, new_attempts: Cell::new(0) })
    }

    /// A page that leaves the cache is written and read again, so a large write gets room for the indexes.
    fn make_room_for(&self, attempts: usize) -> Result<()> {
        self.new_attempts.update(|count| count + attempts);
        if self.new_attempts.get() < MANY_ATTEMPTS {
            return Ok(());
        }
        let count = |row: &rusqlite::Row<'_>| row.get::<_, u32>(0);
        let stored = self.lease.connection.query_row("SELECT count(*) FROM attempts", [], count)?;
        let expected = stored as usize + self.new_attempts.take();
        self.lease.raise_cache(expected.saturating_mul(INDEX_BYTES_PER_ATTEMPT).min(LARGEST_CACHE))
    }
}

impl Session for SqliteSession {
    fn format(&self) -> Result<i64> {
        self.lease.confirm(schema::format(&self.lease.connection))
    }

    fn is_awaited(&self) -> Result<bool> {
        Ok(self.lease.path().is_some_and(waiting::is_announced))
    }

    fn query(&self, sql: &'static str, parameters: &[Value<'_>], visit: Visitor<'_>) -> Result<()> {
        self.run(Statement::of(sql), parameters, visit)
    }

    fn run(&self, statement: Statement, parameters: &[Value<'_>], visit: Visitor<'_>) -> Result<()> {
        let mut statement = self.lease.connection.prepare_cached(&statement.text(parameters.len()))?;
        let mut list = None;
        for (index, parameter) in (1_usize..).zip(parameters) {
            // SQLite numbers parameters as they first appear.
            debug_assert!(statement.parameter_name(index).is_none_or(|name| name[1..] == index.to_string()));
            match parameter {
                Value::Ids(_) | Value::Ints(_) => list = Some((index, parameter)),
                _ => statement.raw_bind_parameter(index, parameter)?,
            }
        }
        let mut run_with = |index, element: Value<'_>| {
            statement.raw_bind_parameter(index, element)?;
            run(&mut statement, visit)
        };
        let ran = match list {
            Some((index, Value::Ids(ids))) => ids.iter().try_for_each(|&id| run_with(index, id.into())),
            Some((index, Value::Ints(ints))) => ints.iter().try_for_each(|&int| run_with(index, int.into())),
            _ => run(&mut statement, visit),
        };
        self.lease.confirm(ran)
    }

    fn insert(&self, table: &'static Table, values: &[Value<'_>]) -> Result<()> {
        let columns = table.columns.len();
        if table.name == ATTEMPTS.name {
            self.make_room_for(values.len() / columns)?;
        }
        // For a statement of several rows, SQLite copies each page that it touches to a journal on disk.
        let sql = format!("INSERT INTO {} VALUES ({})", table.name, vec!["?"; columns].join(","));
        let mut statement = self.lease.connection.prepare_cached(&sql)?;
        for row in values.chunks(columns) {
            statement.execute(rusqlite::params_from_iter(row))?;
        }
        Ok(())
    }

    fn lend(&self, payload: RowKey, _: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        let blob = self.lease.connection.blob_open(MAIN_DB, c"payloads", c"bytes", payload.0, true);
        let blob = blob.map_err(|error| match error.sqlite_error_code() {
            // SQLite's plain error code, which here means that there is no such row or no blob in it.
            Some(rusqlite::ErrorCode::Unknown) => Damage::PayloadMissing.into(),
            _ => Error::from(error),
        });
        let blob = self.lease.confirm(blob)?;
        borrower(Handle::Stream(&mut BlobStream { opened: &self.lease, blob, at: 0 }))
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.lease.connection.prepare_cached("COMMIT")?.execute([])?;
        Ok(())
    }
}

fn run(statement: &mut rusqlite::Statement<'_>, visit: Visitor<'_>) -> Result<()> {
    let mut rows = statement.raw_query();
    while let Some(row) = rows.next()? {
        visit(row)?;
    }
    Ok(())
}

/// A blob as a stream whose errors keep their kind, so that damage is not mistaken for a failing disk.
struct BlobStream<'a> {
    opened: &'a Opened,
    blob: rusqlite::blob::Blob<'a>,
    at: usize,
}

impl std::io::Read for BlobStream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let taken = self.opened.confirm(self.blob.read_at(buffer, self.at).map_err(Error::from))?;
        self.at += taken;
        Ok(taken)
    }
}

impl Row for rusqlite::Row<'_> {
    #[inline]
    fn get(&self, index: usize) -> Result<Value<'_>> {
        let value = match self.get_ref(index)? {
            ValueRef::Null => Some(Value::Null),
            ValueRef::Integer(value) => Some(Value::Int(value)),
            ValueRef::Real(value) => Some(Value::Real(value)),
            ValueRef::Text(text) => str::from_utf8(text).ok().map(Value::Name),
            ValueRef::Blob(bytes) => Uuid::from_slice(bytes).ok().map(Value::Id),
        };
        value.ok_or(Damage::Row.into())
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        match *self {
            Self::Null => to.assign_null(),
            Self::Int(value) => to.assign_int(value),
            Self::Real(value) => to.assign_real(value),
            Self::Id(id) => to.assign_transient_blob(id),
            Self::Name(name) => to.assign_transient_text(name),
            Self::Bytes(bytes) => to.assign_transient_blob(bytes),
            Self::Ids(_) | Self::Ints(_) => Err(rusqlite::Error::InvalidQuery),
        }
    }
}
