//! One connection. A statement that returns no rows is sent without waiting, and its outcome is collected
//! with that of the next one that does.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use scorestone::Result;
use scorestone::store::Identity;
use tokio::task::JoinHandle;
use tokio_postgres::{Client, Row, RowStream, Statement};

use super::fault;
use super::value::Parameter;
use crate::process::Driver;

const ROWS_AT_ONCE: usize = 512;

/// How far the client may run ahead of the server.
const MOST_UNANSWERED: usize = 64;
const MOST_UNANSWERED_BYTES: usize = 4 << 20;

const GOODBYE: Duration = Duration::from_millis(100);

type Answer<T> = BoxFuture<'static, Result<T, tokio_postgres::Error>>;

/// A statement that has been prepared, for the cache.
type Prepared = Option<(String, Statement)>;

pub(super) struct Request {
    pub(super) sql: String,
    pub(super) parameters: Vec<Parameter>,
}

pub(super) struct Connection {
    client: Arc<Client>,
    unanswered: RefCell<Vec<Answer<Prepared>>>,
    /// `None` while it is being prepared.
    statements: RefCell<HashMap<String, Option<Statement>>>,
    unanswered_bytes: Cell<usize>,
    timeout: Duration,
    /// The ledger's format, once this connection has found its schema, and found it right.
    pub(super) format: Cell<Option<i64>>,
    pub(super) identity: OnceCell<Identity>,
    // Last, because it ends only once the rest is dropped.
    link: Link,
}

/// The task that reads and writes the socket.
struct Link {
    driver: Driver,
    task: JoinHandle<Result<(), tokio_postgres::Error>>,
}

impl Drop for Link {
    fn drop(&mut self) {
        // Given a moment it says goodbye, and the server logs no broken connection.
        if tokio::runtime::Handle::try_current().is_err() {
            let _ = self.driver.run_within(GOODBYE, &mut self.task);
        }
    }
}

/// Queues a request now, which the driver does when its future is first polled. Requests keep that order.
fn send<T: Send + 'static>(
    request: impl Future<Output = Result<T, tokio_postgres::Error>> + Send + 'static,
) -> Answer<T> {
    let mut answer = request.boxed();
    match answer.as_mut().now_or_never() {
        Some(outcome) => std::future::ready(outcome).boxed(),
        None => answer,
    }
}

impl Connection {
    pub(super) fn new(
        client: Client,
        task: impl Future<Output = Result<(), tokio_postgres::Error>> + Send + 'static,
        driver: Driver,
        timeout: Duration,
    ) -> Self {
        Self {
            client: Arc::new(client),
            statements: RefCell::default(),
            unanswered: RefCell::default(),
            unanswered_bytes: Cell::new(0),
            timeout,
            format: Cell::new(None),
            identity: OnceCell::new(),
            link: Link { task: driver.spawn(task), driver },
        }
    }

    /// Sends statements without parameters, and does not wait.
    pub(super) fn defer_script(&self, sql: String) {
        let client = self.client.clone();
        let answer = send(async move { client.batch_execute(&sql).await.map(|()| None) });
        self.unanswered.borrow_mut().push(answer);
    }

    /// Sends a statement, and waits only if too much is unanswered.
    pub(super) fn defer(&self, request: Request) -> Result<()> {
        let bytes: usize = request.parameters.iter().map(Parameter::size).sum();
        if self.unanswered_bytes.get() + bytes > MOST_UNANSWERED_BYTES
            || self.unanswered.borrow().len() >= MOST_UNANSWERED
        {
            self.settle(self.timeout)?;
        }
        self.unanswered_bytes.update(|unanswered| unanswered + bytes);
        let rows = self.start(request);
        let done = async { rows.await?.try_for_each(|_| std::future::ready(Ok(()))).await.map(|()| None) };
        self.unanswered.borrow_mut().push(done.boxed());
        Ok(())
    }

    /// Visits the rows of a statement as they arrive, after all that was deferred has succeeded.
    pub(super) fn query(&self, request: Request, visit: &mut dyn FnMut(Row)) -> Result<()> {
        let rows = self.start(request);
        self.settle(self.timeout)?;
        let mut rows = pin!(self.wait(rows)?.map_err(fault::tag)?.ready_chunks(ROWS_AT_ONCE));
        while let Some(chunk) = self.wait(rows.next())? {
            chunk.into_iter().try_for_each(|row| row.map(&mut *visit)).map_err(fault::tag)?;
        }
        Ok(())
    }

    /// Runs statements without parameters.
    pub(super) fn run(&self, sql: String) -> Result<()> {
        self.run_within(self.timeout, sql)
    }

    pub(super) fn run_within(&self, patience: Duration, sql: String) -> Result<()> {
        self.defer_script(sql);
        self.settle(patience)
    }

    /// Writes what the socket will take, so that the server works while the client does.
    pub(super) fn flush(&self) {
        self.link.driver.run(tokio::task::yield_now());
    }

    /// Gives up on the outcome of what was deferred.
    pub(super) fn abandon(&self) {
        self.unanswered.borrow_mut().clear();
        self.statements.borrow_mut().retain(|_, statement| statement.is_some());
    }

    /// A new statement is run unprepared and prepared in the same round trip, for next time.
    fn start(&self, Request { sql, parameters }: Request) -> Answer<RowStream> {
        let client = self.client.clone();
        let mut statements = self.statements.borrow_mut();
        if let Some(statement) = statements.get(&sql).cloned().flatten() {
            return send(async move { client.query_raw(&statement, parameters).await });
        }
        let types: Vec<_> = parameters.iter().map(|parameter| parameter.kind.clone()).collect();
        if statements.insert(sql.clone(), None).is_none() {
            let client = client.clone();
            let sql = sql.clone();
            let types = types.clone();
            let prepare =
                async move { client.prepare_typed(&sql, &types).await.map(|done| Some((sql, done))) };
            self.unanswered.borrow_mut().push(send(prepare));
        }
        send(async move { client.query_typed_raw(&sql, parameters.into_iter().zip(types)).await })
    }

    fn settle(&self, patience: Duration) -> Result<()> {
        self.unanswered_bytes.set(0);
        for answer in self.unanswered.take() {
            let prepared = self.link.driver.run_within(patience, answer)?.map_err(fault::tag)?;
            if let Some((sql, statement)) = prepared {
                self.statements.borrow_mut().insert(sql, Some(statement));
            }
        }
        Ok(())
    }

    fn wait<T>(&self, answer: impl Future<Output = T>) -> Result<T> {
        self.link.driver.run_within(self.timeout, answer)
    }
}
