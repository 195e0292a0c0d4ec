//! The queries that read.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use uuid::Uuid;

use super::Statement::{self, Query, QueryEach, QueryStartOfEach, QueryWithAttempts};
use super::codes::{self, select_attempts};
use super::rows::Rows;
use super::{Row, Value, schema};
use crate::record::{ImportRules, Outcome, Run, Tally};
use crate::store::*;
use crate::{AttemptId, ContentId, Damage, Digest, Name, Result, RunId};

const SELECT_LINKS: &str = "SELECT attempt, relation, target, amount FROM links WHERE attempt";
const ORDER_OF_LINKS: &str = "ORDER BY relation, place";

impl Rows {
    /// Runs a query whose parameters are the Room, `more` and the ids, and whose first column is the id.
    fn by_id<T: Copy>(
        &self,
        select: &'static str,
        ids: impl Iterator<Item = Uuid>,
        more: &[Value<'_>],
        read: impl Fn(&dyn Row) -> Result<T>,
    ) -> Result<Vec<Option<T>>> {
        let ids: Vec<Uuid> = ids.collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        // In the index's order, each of its pages is fetched once.
        let mut sorted = ids.clone();
        sorted.sort_unstable_by_key(Uuid::as_u128);
        let parameters = [&[self.owner()], more, &[Value::Ids(&sorted)]].concat();
        let found =
            self.all(QueryEach { select, order: "" }, &parameters, |row| Ok((row.id(0)?, read(row)?)))?;
        let places: HashMap<Uuid, usize> =
            found.iter().enumerate().map(|(place, (id, _))| (*id, place)).collect();
        Ok(ids.iter().map(|id| places.get(id).map(|&place| found[place].1)).collect())
    }

    /// Runs a statement that starts with [`SELECT_LINKS`].
    fn visit_links(
        &self,
        statement: Statement,
        attempts: &[RowKey],
        visit: &mut dyn FnMut(RowKey, Relation, Link),
    ) -> Result<()> {
        let keys: Vec<i64> = attempts.iter().map(|key| key.0).collect();
        self.session.run(statement, &[Value::Ints(&keys)], &mut |row| {
            let link = Link { target: row.id(2)?, amount: row.count(3)? };
            visit(RowKey(row.int(0)?), row.coded(1, Relation::from_repr)?, link);
            Ok(())
        })
    }

    fn count(&self, sql: &'static str, parameters: &[Value<'_>]) -> Result<u64> {
        self.all(Query(sql), parameters, |row| row.count(0))?.pop().ok_or(Damage::Database.into())
    }
}

impl PayloadRows for Rows {
    fn room(&self) -> RoomKey {
        self.room
    }

    fn artifact_store(&self) -> Result<Option<Uuid>> {
        if self.artifact_store.get().is_none() {
            let sql = "SELECT artifact_store FROM ledger WHERE key = 1";
            let found = self.all(Query(sql), &[], |row| row.optional_id(0))?.pop();
            self.artifact_store.set(found.ok_or(Damage::Database)?);
        }
        Ok(self.artifact_store.get())
    }

    fn payloads(&self, class: Class, part: u32, ids: &[ContentId]) -> Result<Vec<Option<Keyed<PayloadRow>>>> {
        let sql = "SELECT id, key, packing, size, object FROM payloads \
                   WHERE room = $1 AND class = $2 AND part = $3 AND id";
        self.by_id(sql, ids.iter().map(|id| id.0), &[(class as i64).into(), part.into()], codes::payload)
    }

    fn lend(&self, payload: RowKey, request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        self.session.lend(payload, request, borrower)
    }

    fn lend_each(&self, payloads: &[RowKey], request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        self.session.lend_each(payloads, request, borrower)
    }

    fn ids_within(&self, kind: IdKind, range: RangeInclusive<Uuid>) -> Result<Vec<Uuid>> {
        let sql = match kind {
            IdKind::Attempt => "SELECT id FROM attempts WHERE room = $1 AND id BETWEEN $2 AND $3 LIMIT 2",
            IdKind::Matrix => "SELECT id FROM matrices WHERE room = $1 AND id BETWEEN $2 AND $3 LIMIT 2",
            IdKind::Payload => {
                "SELECT DISTINCT id FROM payloads WHERE room = $1 AND id BETWEEN $2 AND $3 LIMIT 2"
            }
        };
        self.all(Query(sql), &[self.owner(), (*range.start()).into(), (*range.end()).into()], |row| row.id(0))
    }
}

impl AttemptRows for Rows {
    fn attempt_headers(&self, ids: &[AttemptId]) -> Result<Vec<Option<Keyed<AttemptHeader>>>> {
        let sql = select_attempts!("WHERE room = $1 AND id");
        self.by_id(sql, ids.iter().map(|id| id.0), &[], codes::attempt)
    }

    fn links(&self, attempt: RowKey, relation: Relation, prefix: Prefix) -> Result<Vec<Link>> {
        let sql =
            "SELECT target, amount FROM links WHERE attempt = $1 AND relation = $2 ORDER BY place LIMIT $3";
        self.all(Query(sql), &[attempt.into(), (relation as i64).into(), prefix.into()], |row| {
            Ok(Link { target: row.id(0)?, amount: row.count(1)? })
        })
    }

    fn first_links(
        &self,
        attempts: &[RowKey],
        prefix: Prefix,
        visit: &mut dyn FnMut(RowKey, Relation, Link),
    ) -> Result<()> {
        let statement = QueryStartOfEach { select: SELECT_LINKS, order: ORDER_OF_LINKS, limit: prefix.get() };
        self.visit_links(statement, attempts, visit)
    }

    fn runs(&self, ids: &[RunId]) -> Result<Vec<Option<Run>>> {
        let sql = "SELECT id, parent, status, world FROM runs WHERE room = $1 AND id";
        self.by_id(sql, ids.iter().map(|id| id.0), &[], codes::run)
    }
}

impl ScorecardRows for Rows {
    fn matrix_header(&self, id: ContentId) -> Result<Option<Keyed<MatrixHeader>>> {
        Ok(self.matrix_headers(&[id])?.pop().flatten())
    }

    fn is_remote(&self) -> bool {
        self.session.is_remote()
    }

    fn matrix_headers(&self, ids: &[ContentId]) -> Result<Vec<Option<Keyed<MatrixHeader>>>> {
        let sql = "SELECT id, key, kind, codec, candidates, environments, parts FROM matrices WHERE room = $1 AND id";
        self.by_id(sql, ids.iter().map(|id| id.0), &[], codes::matrix)
    }

    fn first_relations(&self, scorecards: &[RowKey], prefix: Prefix) -> Result<Vec<ScorecardRelations>> {
        let keys: Vec<i64> = scorecards.iter().map(|key| key.0).collect();
        let start_of_each =
            |select| QueryStartOfEach { select, order: "ORDER BY place", limit: prefix.get() };
        let mut found = HashMap::<i64, ScorecardRelations>::default();
        let select =
            "SELECT verdicts, faults, missing, passed, reward, scorecard FROM tallies WHERE scorecard";
        self.session.run(start_of_each(select), &[Value::Ints(&keys)], &mut |row| {
            found.entry(row.int(5)?).or_default().tallies.push(codes::tally(row)?);
            Ok(())
        })?;
        let select = "SELECT scorecard, attempt FROM members WHERE scorecard";
        let named =
            self.all(start_of_each(select), &[Value::Ints(&keys)], |row| Ok((row.int(0)?, row.int(1)?)))?;
        let attempts: Vec<i64> = named.iter().map(|&(_, attempt)| attempt).collect();
        let select = "SELECT room, id, content_id, key FROM attempts WHERE key";
        let read = |row: &dyn Row| Ok((row.int(3)?, codes::member(row)?));
        let members =
            HashMap::from_iter(self.all(QueryEach { select, order: "" }, &[Value::Ints(&attempts)], read)?);
        for (scorecard, attempt) in named {
            let relations = found.entry(scorecard).or_default();
            relations.counted += 1;
            relations.members.extend(members.get(&attempt));
        }
        Ok(keys.iter().map(|key| found.get(key).cloned().unwrap_or_default()).collect())
    }

    fn count_members(&self, scorecard: RowKey, prefix: Prefix) -> Result<u64> {
        let sql = "SELECT count(*) FROM (SELECT 1 FROM members WHERE scorecard = $1 LIMIT $2) AS prefix";
        self.count(sql, &[scorecard.into(), prefix.into()])
    }

    fn tallies(&self, scorecard: RowKey, prefix: Prefix) -> Result<Vec<Tally>> {
        let sql = "SELECT verdicts, faults, missing, passed, reward FROM tallies \
                   WHERE scorecard = $1 ORDER BY place LIMIT $2";
        self.all(Query(sql), &[scorecard.into(), prefix.into()], codes::tally)
    }

    fn members(&self, scorecard: RowKey, prefix: Prefix) -> Result<Vec<Member>> {
        let select = "SELECT room, id, content_id FROM members";
        let rest = "scorecard = $1 ORDER BY place LIMIT $2";
        self.all(QueryWithAttempts { select, rest }, &[scorecard.into(), prefix.into()], codes::member)
    }

    fn series_of_members(&self, scorecard: RowKey) -> Result<Option<[i64; 2]>> {
        let select = "SELECT coalesce(min(series), 0), coalesce(max(series), 0) FROM members";
        let statement = QueryWithAttempts { select, rest: "scorecard = $1" };
        Ok(self.all(statement, &[scorecard.into()], |row| Ok([row.int(0)?, row.int(1)?]))?.pop())
    }

    fn tiles(&self, scorebook: RowKey, prefix: Prefix) -> Result<Vec<ContentId>> {
        let sql = "SELECT scorecard FROM tiles WHERE scorebook = $1 ORDER BY place LIMIT $2";
        self.all(Query(sql), &[scorebook.into(), prefix.into()], |row| row.id(0).map(ContentId))
    }

    fn version(&self, experiment: &Name, back: u32) -> Result<Option<Version>> {
        let sql = "SELECT number, scorebook, time_ms FROM versions WHERE room = $1 AND name = $2 \
                   ORDER BY number DESC LIMIT 1 OFFSET $3";
        Ok(self.all(Query(sql), &[self.owner(), experiment.into(), back.into()], codes::version)?.pop())
    }

    fn count_pending(&self, experiment: &Name, prefix: Prefix) -> Result<u64> {
        let sql = "SELECT count(*) FROM \
                   (SELECT 1 FROM holds WHERE room = $1 AND kind = $2 AND name = $3 LIMIT $4) AS prefix";
        let (kind, _) = codes::hold_values(&Hold::Pending(experiment.clone()));
        self.count(sql, &[self.owner(), kind, experiment.into(), prefix.into()])
    }

    fn annexes_of(&self, subject: Uuid, prefix: Prefix) -> Result<Vec<ContentId>> {
        if !self.has(&schema::ANNEXES)? {
            return Ok(Vec::new());
        }
        let sql = "SELECT id FROM annexes WHERE room = $1 AND subject = $2 ORDER BY id LIMIT $3";
        self.all(Query(sql), &[self.owner(), subject.into(), prefix.into()], |row| row.id(0).map(ContentId))
    }
}

impl Snapshot for Rows {
    fn list_attempts(&self, filter: &HeaderFilter, limit: u32) -> Result<Vec<Keyed<AttemptHeader>>> {
        let sql = select_attempts!(
            "WHERE room = $1 AND id >= $2 AND candidate = coalesce($3, candidate) \
             AND environment = coalesce($4, environment) ORDER BY id LIMIT $5"
        );
        let Some(from) = filter.after.map_or(Some(0), |id| id.0.as_u128().checked_add(1)) else {
            return Ok(Vec::new());
        };
        let from = Uuid::from_u128(from).into();
        let parameters =
            [self.owner(), from, filter.candidate.into(), filter.environment.into(), limit.into()];
        self.all(Query(sql), &parameters, codes::attempt)
    }

    fn attempt_keys(&self, ids: &[AttemptId]) -> Result<Vec<Option<RowKey>>> {
        let sql = "SELECT id, key FROM attempts WHERE room = $1 AND id";
        self.by_id(sql, ids.iter().map(|id| id.0), &[], |row| row.int(1).map(RowKey))
    }

    fn headers_of_members(&self, scorecard: ContentId) -> Result<Option<Vec<Keyed<AttemptHeader>>>> {
        // A server gives the headers of a whole stack of Scorecards in one round trip.
        if self.session.is_remote() {
            return Ok(None);
        }
        let select = select_attempts!("members", "");
        let rest = "scorecard = (SELECT key FROM matrices WHERE room = $1 AND id = $2) ORDER BY place";
        let parameters = [self.owner(), scorecard.0.into()];
        self.all(QueryWithAttempts { select, rest }, &parameters, codes::attempt).map(Some)
    }

    fn attempt_ids(&self, after: Option<AttemptId>, limit: u32) -> Result<Vec<Keyed<AttemptId>>> {
        let read = |row: &dyn Row| Ok(Keyed { key: RowKey(row.int(0)?), row: AttemptId(row.id(1)?) });
        match after {
            Some(after) => {
                let sql = "SELECT key, id FROM attempts WHERE room = $1 AND id > $2 ORDER BY id LIMIT $3";
                self.all(Query(sql), &[self.owner(), after.0.into(), limit.into()], read)
            }
            None => {
                let sql = "SELECT key, id FROM attempts WHERE room = $1 ORDER BY id LIMIT $2";
                self.all(Query(sql), &[self.owner(), limit.into()], read)
            }
        }
    }

    fn survey(&self, table: Surveyed, survey: &mut Survey) -> Result<()> {
        self.survey_table(table, survey)
    }

    fn count_attempts(&self) -> Result<u64> {
        self.count("SELECT count(*) FROM attempts WHERE room = $1", &[self.owner()])
    }

    fn matrix_ids(&self) -> Result<Vec<ContentId>> {
        let sql = "SELECT id FROM matrices WHERE room = $1 ORDER BY id";
        self.all(Query(sql), &[self.owner()], |row| row.id(0).map(ContentId))
    }

    fn child_runs(&self, parent: RunId) -> Result<Vec<Run>> {
        let sql = "SELECT id, parent, status, world FROM runs WHERE room = $1 AND parent = $2";
        let mut runs = self.all(Query(sql), &[self.owner(), parent.0.into()], codes::run)?;
        runs.sort_by_key(|run| run.id);
        Ok(runs)
    }

    fn versions(&self, experiment: Option<&Name>) -> Result<Vec<(Name, Version)>> {
        let sql = "SELECT number, scorebook, time_ms, name FROM versions \
                   WHERE room = $1 AND name = coalesce($2, name) ORDER BY name, number DESC";
        self.all(Query(sql), &[self.owner(), experiment.into()], |row| {
            Ok((row.name(3)?, codes::version(row)?))
        })
    }

    fn held(&self, hold: &Hold) -> Result<Vec<Uuid>> {
        let sql = "SELECT id FROM holds WHERE room = $1 AND kind = $2 AND name = $3 ORDER BY id";
        let (kind, name) = codes::hold_values(hold);
        self.all(Query(sql), &[self.owner(), kind, Value::Name(&name)], |row| row.id(0))
    }

    fn pending_verdict(&self, experiment: &Name) -> Result<Option<Outcome>> {
        // Subqueries, where a join could be planned as a scan of all Attempts.
        let sql = "SELECT outcome, reward FROM attempts WHERE room = $1 AND id = \
                   (SELECT id FROM holds WHERE room = $1 AND kind = $2 AND name = $3 \
                   AND (SELECT outcome FROM attempts WHERE room = $1 AND id = holds.id) >= 0 LIMIT 1)";
        let (kind, _) = codes::hold_values(&Hold::Pending(experiment.clone()));
        Ok(self
            .all(Query(sql), &[self.owner(), kind, experiment.into()], |row| codes::outcome(row, 0))?
            .pop())
    }

    fn attempts_of_origins(&self, origins: &[Digest]) -> Result<Option<Vec<(AttemptId, i64)>>> {
        if self.format()? < 2 {
            return Ok(None);
        }
        // The sum keeps the planner from the index that starts with the Room.
        let select = "SELECT id, candidate FROM attempts WHERE room + 0 = $1 AND origin";
        let mut origins: Vec<Uuid> = origins.iter().map(|origin| origin.0).collect();
        origins.sort_unstable_by_key(Uuid::as_u128);
        let read = |row: &dyn Row| Ok((AttemptId(row.id(0)?), row.int(1)?));
        self.all(QueryEach { select, order: "" }, &[self.owner(), Value::Ids(&origins)], read).map(Some)
    }

    fn scorecards_with_gaps(&self, scorebook: RowKey) -> Result<Vec<ContentId>> {
        let sql = "SELECT scorecard FROM tiles WHERE scorebook = $1 AND 0 <> coalesce( \
                   (SELECT max(missing) FROM tallies WHERE tallies.scorecard = \
                   (SELECT key FROM matrices WHERE room = $2 AND id = tiles.scorecard)), 1)";
        self.all(Query(sql), &[scorebook.into(), self.owner()], |row| row.id(0).map(ContentId))
    }

    fn holds(&self) -> Result<Vec<(Hold, u64)>> {
        let sql = "SELECT kind, name, count(*) FROM holds WHERE room = $1 GROUP BY kind, name";
        self.all(Query(sql), &[self.owner()], |row| Ok((codes::hold(row)?, row.count(2)?)))
    }

    fn each_payload(&self, visit: &mut dyn FnMut(PayloadKey, Keyed<PayloadRow>)) -> Result<()> {
        let sql = "SELECT id, key, packing, size, object, class, part FROM payloads WHERE room = $1";
        self.session.run(Query(sql), &[self.owner()], &mut |row| {
            let id = ContentId(row.id(0)?);
            let class = row.coded(5, Class::from_repr)?;
            visit(PayloadKey { class, id, part: row.count(6)? }, codes::payload(row)?);
            Ok(())
        })
    }

    fn annexes(&self) -> Result<Vec<AnnexRow>> {
        if !self.has(&schema::ANNEXES)? {
            return Ok(Vec::new());
        }
        self.all(Query("SELECT subject, id FROM annexes WHERE room = $1"), &[self.owner()], |row| {
            Ok(AnnexRow { subject: row.id(0)?, id: ContentId(row.id(1)?) })
        })
    }

    fn import_rules(&self, attempts: &[RowKey]) -> Result<Vec<Option<ImportRules>>> {
        if attempts.is_empty() || !self.has(&schema::IMPORT_RULES)? {
            return Ok(vec![None; attempts.len()]);
        }
        let select = "SELECT attempt, version, figures_since, tie_break_bits, former_origin \
                      FROM import_rules WHERE attempt";
        let keys: Vec<i64> = attempts.iter().map(|key| key.0).collect();
        let mut found = HashMap::default();
        let statement = QueryEach { select, order: "ORDER BY place" };
        self.session.run(statement, &[Value::Ints(&keys)], &mut |row| {
            // No check covers these rows, so one that is damaged counts as absent and stops nothing.
            if let Ok(mut rules) = codes::import_rules(row) {
                let formers = std::mem::take(&mut rules.former_origins);
                found.entry(row.int(0)?).or_insert(rules).former_origins.extend(formers);
            }
            Ok(())
        })?;
        Ok(keys.iter().map(|key| found.get(key).cloned()).collect())
    }

    fn each_link(&self, attempts: &[RowKey], visit: &mut dyn FnMut(RowKey, Relation, Link)) -> Result<()> {
        self.visit_links(QueryEach { select: SELECT_LINKS, order: ORDER_OF_LINKS }, attempts, visit)
    }

    fn each_evidence(&self, visit: &mut dyn FnMut(AttemptId, Relation, ContentId)) -> Result<()> {
        let select = "SELECT id, relation, target FROM links";
        let rest = "attempt BETWEEN $1 AND $2 AND relation BETWEEN 3 AND 4";
        self.session.run(QueryWithAttempts { select, rest }, &self.key_range(), &mut |row| {
            // An Attempt whose rows are too damaged to name must not stand in the way of another's purge.
            if let (Ok(attempt), Ok(target)) = (row.id(0), row.id(2)) {
                visit(AttemptId(attempt), row.coded(1, Relation::from_repr)?, ContentId(target));
            }
            Ok(())
        })
    }
}
