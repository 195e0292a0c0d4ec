//! A recording store: it sits between the library and a real one, and can fail or replace any call.

use std::sync::{Arc, Mutex};

use crate::store::sql::{Database, Session, Statement, Table, Value, Visitor};
use crate::store::{ArtifactStore, Borrower, RowKey, StreamRequest};
use crate::{Name, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Call {
    Read,
    Write,
    /// A query, by the first table that it names, with how many rows it gave.
    Query(&'static str, usize),
    Lend(u64),
    Change,
}

type Before = Arc<dyn Fn(&Call) -> Result<()> + Send + Sync>;
type Lender = Arc<dyn Fn(Borrower<'_>) -> Result<()> + Send + Sync>;

#[derive(Default)]
pub(super) struct Probe {
    calls: Mutex<Vec<Call>>,
    before: Mutex<Option<Before>>,
    lender: Mutex<Option<Lender>>,
}

impl Probe {
    pub(super) fn around<T: ?Sized>(self: &Arc<Self>, inner: Arc<T>) -> Probed<T> {
        Probed { probe: self.clone(), inner }
    }

    /// The calls that `work` makes.
    pub(super) fn record<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Call>) {
        self.calls.lock().unwrap().clear();
        let result = work();
        (result, std::mem::take(&mut self.calls.lock().unwrap()))
    }

    /// Runs `work` with `before` ahead of each call. Its error is the call's.
    pub(super) fn intercept<T>(
        &self,
        before: impl Fn(&Call) -> Result<()> + Send + Sync + 'static,
        work: impl FnOnce() -> T,
    ) -> T {
        *self.before.lock().unwrap() = Some(Arc::new(before));
        let result = work();
        *self.before.lock().unwrap() = None;
        result
    }

    /// Runs `work` with `lender` lending in place of every payload.
    pub(super) fn lending<T>(
        &self,
        lender: impl Fn(Borrower<'_>) -> Result<()> + Send + Sync + 'static,
        work: impl FnOnce() -> T,
    ) -> T {
        *self.lender.lock().unwrap() = Some(Arc::new(lender));
        let result = work();
        *self.lender.lock().unwrap() = None;
        result
    }

    fn ask(&self, call: &Call) -> Result<()> {
        let before = self.before.lock().unwrap().clone();
        before.map_or(Ok(()), |before| before(call))
    }

    fn note(&self, call: Call) -> Result<()> {
        self.ask(&call).map(|()| self.calls.lock().unwrap().push(call))
    }

    fn lend(
        &self,
        request: StreamRequest,
        borrower: Borrower<'_>,
        real: impl FnOnce(Borrower<'_>) -> Result<()>,
    ) -> Result<()> {
        self.note(Call::Lend(request.at_most.get()))?;
        let lender = self.lender.lock().unwrap().clone();
        match lender {
            Some(lender) => lender(borrower),
            None => real(borrower),
        }
    }
}

pub(super) struct Probed<T: ?Sized> {
    probe: Arc<Probe>,
    inner: Arc<T>,
}

struct ProbedSession(Arc<Probe>, Box<dyn Session>);

impl Database for Probed<dyn Database> {
    fn read(&self) -> Result<Option<Box<dyn Session>>> {
        self.probe.note(Call::Read)?;
        Ok(self.inner.read()?.map(|session| Box::new(ProbedSession(self.probe.clone(), session)) as _))
    }

    fn write(&self, room: &Name) -> Result<Box<dyn Session>> {
        self.probe.note(Call::Write)?;
        Ok(Box::new(ProbedSession(self.probe.clone(), self.inner.write(room)?)))
    }

    fn compact(&self) -> Result<bool> {
        self.probe.note(Call::Change).and_then(|()| self.inner.compact())
    }
}

impl Session for ProbedSession {
    fn format(&self) -> Result<i64> {
        self.1.format()
    }

    fn is_awaited(&self) -> Result<bool> {
        self.1.is_awaited()
    }

    fn query(&self, sql: &'static str, parameters: &[Value<'_>], visit: Visitor<'_>) -> Result<()> {
        self.run(Statement::of(sql), parameters, visit)
    }

    fn run(&self, statement: Statement, parameters: &[Value<'_>], visit: Visitor<'_>) -> Result<()> {
        let sql = match statement {
            Statement::Query(sql) | Statement::Command(sql) => sql,
            Statement::QueryEach { select, .. }
            | Statement::QueryStartOfEach { select, .. }
            | Statement::QueryWithAttempts { select, .. } => select,
            Statement::DeleteEach { .. } => "DELETE",
        };
        if !sql.starts_with("SELECT") {
            return self.0.note(Call::Change).and_then(|()| self.1.run(statement, parameters, visit));
        }
        let first = sql
            .split("FROM ")
            .skip(1)
            .filter_map(|rest| rest.split(' ').next())
            .find(|word| !word.starts_with('('));
        let table = if sql.contains("content_id") { "attempts" } else { first.unwrap_or_default() };
        self.0.ask(&Call::Query(table, 0))?;
        let mut rows = 0;
        self.1.run(statement, parameters, &mut |row| {
            rows += match row.get(0) {
                Ok(Value::Int(count)) if sql.starts_with("SELECT count") => count as usize,
                _ => 1,
            };
            visit(row)
        })?;
        self.0.calls.lock().unwrap().push(Call::Query(table, rows));
        Ok(())
    }

    fn insert(&self, table: &'static Table, values: &[Value<'_>]) -> Result<()> {
        self.0.note(Call::Change).and_then(|()| self.1.insert(table, values))
    }

    fn lend(&self, payload: RowKey, request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        self.0.lend(request, borrower, |borrower| self.1.lend(payload, request, borrower))
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.0.note(Call::Change).and_then(|()| self.1.commit())
    }
}

impl ArtifactStore for Probed<dyn ArtifactStore> {
    fn put(&self, objects: &[(String, &[u8])]) -> Result<()> {
        self.probe.note(Call::Change).and_then(|()| self.inner.put(objects))
    }

    // No write fails for want of a mark.
    fn replace(&self, key: &str, bytes: &[u8]) -> Result<()> {
        self.inner.replace(key, bytes)
    }

    fn lend(&self, key: &str, request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        // Only a payload is in the folder of a Room, which is named by its number.
        if key.split('/').nth(1).is_none_or(|folder| folder.parse::<i64>().is_err()) {
            return self.inner.lend(key, request, borrower);
        }
        self.probe.lend(request, borrower, |borrower| self.inner.lend(key, request, borrower))
    }

    fn list(&self, folder: &str) -> Result<Vec<String>> {
        self.probe.note(Call::Query("objects", 0)).and_then(|()| self.inner.list(folder))
    }

    fn delete(&self, keys: &[String]) -> Result<()> {
        self.probe.note(Call::Change).and_then(|()| self.inner.delete(keys))
    }
}

pub(super) fn lends(calls: &[Call]) -> usize {
    calls.iter().filter(|call| matches!(call, Call::Lend(_))).count()
}
