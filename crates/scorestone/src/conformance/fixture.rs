use std::any::Any;
use std::sync::Arc;

use super::probe::{Probe, Probed};
use crate::record::Scorecard;
use crate::store::sql::{Database, SqlStore, Statement, Value};
use crate::store::{ArtifactStore, Class, Codec, MatrixHeader, MatrixKind};
use crate::write::payload::{Overwrite, Payload};
use crate::{ContentId, Ledger, Result, Room, ScorecardLimits, Verified};

/// An empty database, perhaps with an empty artifact store, behind a probe that records every call.
pub struct Fixture {
    database: Arc<dyn Database>,
    pub(super) artifacts: Option<Arc<dyn ArtifactStore>>,
    pub(super) probe: Arc<Probe>,
    pub(super) takes_turns: bool,
    kept: Vec<Box<dyn Any + Send + Sync>>,
}

impl Fixture {
    pub fn new(database: impl Database + 'static) -> Self {
        Self {
            database: Arc::new(database),
            artifacts: None,
            probe: Arc::default(),
            takes_turns: false,
            kept: Vec::new(),
        }
    }

    pub fn with_artifacts(self, artifacts: impl ArtifactStore + 'static) -> Self {
        Self { artifacts: Some(Arc::new(artifacts)), ..self }
    }

    /// For a database whose writers wait for its readers.
    pub fn taking_turns(self) -> Self {
        Self { takes_turns: true, ..self }
    }

    /// Keeps `guard`, such as a temporary folder, until the case is over.
    pub fn keeping(mut self, guard: impl Any + Send + Sync) -> Self {
        self.kept.push(Box::new(guard));
        self
    }

    pub(super) fn store(&self) -> SqlStore<Probed<dyn Database>> {
        SqlStore::new(self.probe.around(self.database.clone()))
    }

    pub(super) fn over(&self, ledger: Ledger) -> Ledger {
        self.artifacts
            .iter()
            .fold(ledger, |ledger, store| ledger.with_artifacts(self.probe.around(store.clone())))
    }

    pub(super) fn room(&self) -> Room {
        self.room_called("main")
    }

    pub(super) fn room_called(&self, name: &str) -> Room {
        self.over(Ledger::new(self.store())).room(name).unwrap()
    }

    /// Edits rows behind the library's back.
    pub(super) fn tamper(&self, sql: &str, parameters: &[Value<'_>]) {
        let session = self.database.write(&"main".parse().unwrap()).unwrap();
        session.run(Statement::Command(String::from(sql).leak()), parameters, &mut |_| Ok(())).unwrap();
        session.commit().unwrap();
    }

    pub(super) fn count(&self, rows: &str, parameters: &[Value<'_>]) -> i64 {
        let (sql, mut count) = (format!("SELECT count(*) FROM {rows}").leak(), 0);
        let session = self.database.read().unwrap().unwrap();
        let mut visit = |row: &dyn crate::store::sql::Row| {
            if let Value::Int(found) = row.get(0)? {
                count = found;
            }
            Ok(())
        };
        session.run(Statement::Query(sql), parameters, &mut visit).unwrap();
        count
    }

    /// Stores any bytes as a Scorecard under their own content id, as a forger who rehashes could.
    pub(super) fn forge(&self, bytes: &[u8]) -> ContentId {
        let id = ContentId::of(bytes);
        let header = MatrixHeader {
            id,
            kind: MatrixKind::Scorecard,
            codec: Codec::EDN,
            candidates: 1,
            environments: 1,
            parts: 0,
        };
        let stored = self.room().writing(|batch| {
            batch.put_payloads([&Payload::new(Class::Record, id, bytes)], Overwrite::default())?;
            batch.rows().delete_matrix(id)?;
            batch.rows().insert_scorecard(&header, &[], &[])
        });
        stored.map(|()| id).unwrap()
    }

    pub(super) fn card(&self, id: ContentId) -> Result<Option<Verified<Scorecard>>> {
        self.room().scorecard_bounded(id, &ScorecardLimits::default())
    }
}
