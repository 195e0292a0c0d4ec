//! One transaction on one connection.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use scorestone::store::sql::{Session, Statement, Table, Value, Visitor};
use scorestone::store::{Borrower, Handle, Identity, RowKey, StreamRequest};
use scorestone::{Damage, Error, Name, Result, StorageFault};

use super::connect::Server;
use super::connection::Connection;
use super::fault::{CHANGED_SCHEMA, LOST};
use super::value::Columns;
use super::{dialect, identity, migration, schema};
use crate::process::Owned;

/// A writer reads what the last one committed, and waits a moment before its caller gets the chance to stop.
/// Its commit is durable even on a server where that is not the default.
const BEGIN_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '500ms'; \
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";
const BEGIN_READ: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/// A new Room takes the first free key from a hash of its name. The first writes to two Rooms then do not
/// wait for each other, and objects left by a first write that failed are where a later `gc` looks.
const CREATE_ROOM: &str = "INSERT INTO rooms SELECT free, $1 FROM generate_series($2, $2 + 1023) AS free \
    WHERE NOT EXISTS (SELECT FROM rooms WHERE name = $1) AND NOT EXISTS (SELECT FROM rooms WHERE key = free) \
    LIMIT 1 ON CONFLICT DO NOTHING";
const LOCK_ROOM: &str = "SELECT key FROM rooms WHERE name = $1 FOR UPDATE";
const WAITERS: &str = "SELECT FROM pg_catalog.pg_locks \
    WHERE NOT granted AND pg_catalog.pg_backend_pid() = ANY (pg_catalog.pg_blocking_pids(pid))";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Read,
    Write,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// The connection has been idle, and the server may have closed it meanwhile.
    Unproven,
    Open,
    /// The server would answer COMMIT by rolling back, and call that success.
    Failed(Error),
    Committed,
}

pub(super) struct Transaction {
    server: Arc<Server>,
    purpose: Purpose,
    connection: RefCell<Option<Owned<Connection>>>,
    state: Cell<State>,
}

impl Transaction {
    /// BEGIN travels with the first statement. `None` if there is no ledger to read.
    pub(super) fn begin(server: &Arc<Server>, purpose: Purpose) -> Result<Option<Self>> {
        let (connection, state) = match server.idle.take() {
            Some(idle) if idle.get()?.format.get().is_some() => (idle, State::Unproven),
            idle => match Self::with_schema(server, idle, purpose)? {
                Some(connection) => (connection, State::Open),
                None => return Ok(None),
            },
        };
        let this =
            Self { server: server.clone(), purpose, connection: RefCell::new(None), state: state.into() };
        this.begin_on(connection)?;
        Ok(Some(this))
    }

    fn with_schema(
        server: &Server,
        idle: Option<Owned<Connection>>,
        purpose: Purpose,
    ) -> Result<Option<Owned<Connection>>> {
        let was_idle = idle.is_some();
        let name = &server.settings.schema;
        let connection = idle.map_or_else(|| server.connect(), Ok)?;
        match schema::is_present(connection.get()?, name) {
            Err(LOST) if was_idle => Self::with_schema(server, None, purpose),
            Ok(false) if purpose == Purpose::Write => {
                schema::create(connection.get()?, name)?;
                Ok(schema::is_present(connection.get()?, name)?.then_some(connection))
            }
            Ok(false) => {
                server.idle.give(connection);
                Ok(None)
            }
            present => present.map(|_| Some(connection)),
        }
    }

    fn begin_on(&self, connection: Owned<Connection>) -> Result<()> {
        let begin = if self.purpose == Purpose::Read { BEGIN_READ } else { BEGIN_WRITE };
        // These last for the transaction alone, so that a pooler passes none of them on to its other clients.
        let path = format!("SET LOCAL search_path = \"{}\", pg_temp", self.server.settings.schema);
        connection.get()?.defer_script(format!("{begin}; {path}; {}", dialect::PLANNER));
        self.connection.replace(Some(connection));
        Ok(())
    }

    /// Takes the Room's turn to write, by locking its row, and migrates an older ledger.
    pub(super) fn lock(&self, room: &Name) -> Result<()> {
        let hash = blake3::hash(room.as_str().as_bytes());
        let hash = hash.as_bytes()[..4].iter().fold(0, |number, &byte| number << 8 | i64::from(byte));
        let mut is_locked = false;
        self.using(|connection| {
            dialect::requests(Statement::Command(CREATE_ROOM), &[room.into(), (1 + (hash >> 6)).into()])
                .try_for_each(|request| connection.defer(request))?;
            dialect::requests(Statement::Query(LOCK_ROOM), &[room.into()])
                .try_for_each(|request| connection.query(request, &mut |_| is_locked = true))?;
            migration::migrate(connection)?;
            connection.defer_script("SET LOCAL lock_timeout = 0".into());
            Ok(())
        })?;
        // Without a row, another new Room has just taken the key.
        if is_locked { Ok(()) } else { Err(Error::Storage(StorageFault::Busy)) }
    }

    /// Only a transaction's first step is ever tried again: nothing has been seen or kept by then.
    fn using(&self, mut step: impl FnMut(&Connection) -> Result<()>) -> Result<()> {
        let mut run = || step(self.connection.borrow().as_ref().ok_or(LOST)?.get()?);
        let outcome = match self.state.get() {
            State::Failed(error) => Err(error),
            State::Unproven => match run() {
                Err(LOST) => self.reconnect().and_then(|()| run()),
                outcome => outcome,
            },
            State::Open | State::Committed => run(),
        };
        self.state.set(outcome.err().map_or(State::Open, State::Failed));
        outcome
    }

    fn reconnect(&self) -> Result<()> {
        self.connection.take();
        self.begin_on(Self::with_schema(&self.server, None, self.purpose)?.ok_or(CHANGED_SCHEMA)?)
    }

    /// Ends the transaction. The connection can be used again if this succeeds.
    fn finish(&self, connection: &Connection) -> Result<()> {
        match self.state.get() {
            State::Committed => Ok(()),
            State::Open if self.purpose == Purpose::Read => {
                connection.defer_script("ROLLBACK".into());
                connection.flush();
                Ok(())
            }
            // A writer's ROLLBACK may be queued behind its rows, and the Room is locked until it arrives.
            State::Open | State::Failed(Error::Storage(StorageFault::Busy)) => {
                connection.abandon();
                connection.run("ROLLBACK".into())
            }
            State::Unproven | State::Failed(_) => Err(LOST),
        }
    }
}

impl Session for Transaction {
    fn format(&self) -> Result<i64> {
        let mut format = 0;
        self.using(|connection| schema::format(connection).map(|found| format = found))?;
        Ok(format)
    }

    fn identity(&self) -> Result<Identity> {
        let mut identity = Identity::default();
        self.using(|connection| identity::of(connection).map(|found| identity = found))?;
        Ok(identity)
    }

    fn is_awaited(&self) -> Result<bool> {
        let mut is_awaited = false;
        self.run(Statement::Query(WAITERS), &[], &mut |_| {
            is_awaited = true;
            Ok(())
        })?;
        Ok(is_awaited)
    }

    fn query(&self, sql: &'static str, parameters: &[Value<'_>], visit: Visitor<'_>) -> Result<()> {
        self.run(Statement::of(sql), parameters, visit)
    }

    fn run(&self, statement: Statement, parameters: &[Value<'_>], visit: Visitor<'_>) -> Result<()> {
        // Rows that follow a refused one are still taken, to leave the connection ready.
        let mut visited = Ok(());
        let mut has_rows = false;
        self.using(|connection| {
            if has_rows {
                return Err(LOST);
            }
            let mut requests = dialect::requests(statement, parameters);
            if let Statement::Command(_) | Statement::DeleteEach { .. } = statement {
                return requests.try_for_each(|request| connection.defer(request));
            }
            requests.try_for_each(|request| {
                connection.query(request, &mut |row| {
                    visited = visited.and_then(|()| visit(&Columns(row)));
                    has_rows = true;
                })
            })
        })?;
        visited
    }

    fn insert(&self, table: &'static Table, values: &[Value<'_>]) -> Result<()> {
        self.using(|connection| {
            dialect::insert(table, values)
                .try_for_each(|request| connection.defer(request).map(|()| connection.flush()))
        })
    }

    fn lend(&self, payload: RowKey, request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        self.lend_each(&[payload], request, borrower)
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn lend_each(&self, payloads: &[RowKey], request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        let select = "SELECT key, substring(bytes FROM 1 FOR $1::integer) FROM payloads WHERE key";
        // No value in PostgreSQL is longer than a gigabyte.
        let at_most = request.at_most.get().min(1 << 30);
        let keys: Vec<i64> = payloads.iter().map(|key| key.0).collect();
        let mut awaited = keys.iter();
        self.run(
            Statement::QueryEach { select, order: "" },
            &[at_most.into(), Value::Ints(&keys)],
            &mut |row| match (row.get(0)?, row.get(1)?) {
                (Value::Int(key), Value::Bytes(mut bytes)) if awaited.next() == Some(&key) => {
                    borrower(Handle::Stream(&mut bytes))
                }
                _ => Err(Damage::PayloadMissing.into()),
            },
        )?;
        awaited.next().map_or(Ok(()), |_| Err(Damage::PayloadMissing.into()))
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.using(|connection| connection.run("COMMIT".into()))?;
        self.state.set(State::Committed);
        Ok(())
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take()
            && !std::thread::panicking()
            && connection.get().and_then(|connection| self.finish(connection)).is_ok()
        {
            self.server.idle.give(connection);
        }
    }
}
