//! The statements that write.

use strum::VariantArray;
use uuid::Uuid;

use super::Statement::{Command, DeleteEach, Query};
use super::rows::{KEY_BITS, Rows};
use super::schema::Table;
use super::{Row, Value, codes, schema};
use crate::record::{ImportRules, Run, Tally};
use crate::store::*;
use crate::{AttemptId, ContentId, Damage, Error, Name, Result, RunId, Unsupported};

impl Rows {
    fn execute(&self, sql: &'static str, parameters: &[Value<'_>]) -> Result<()> {
        self.session.run(Command(sql), parameters, &mut |_| Ok(()))
    }

    /// Removes the rows of each element of the last parameter.
    fn delete_each(
        &self,
        table: &'static Table,
        condition: &'static str,
        parameters: &[Value<'_>],
    ) -> Result<()> {
        if matches!(parameters.last(), Some(Value::Ids([]) | Value::Ints([]))) {
            return Ok(());
        }
        self.session.run(DeleteEach { table: table.name, condition }, parameters, &mut |_| Ok(()))
    }

    fn insert<'a, const COLUMNS: usize>(
        &self,
        table: &'static Table,
        rows: impl IntoIterator<Item = [Value<'a>; COLUMNS]>,
    ) -> Result<()> {
        debug_assert_eq!(COLUMNS, table.columns.len());
        let rows = Vec::from_iter(rows);
        if rows.is_empty() { Ok(()) } else { self.session.insert(table, rows.as_flattened()) }
    }

    fn insert_import_rules(&self, rules: &[(RowKey, &ImportRules)]) -> Result<()> {
        if rules.is_empty() || !self.has(&schema::IMPORT_RULES)? {
            return Ok(());
        }
        let rows = rules.iter().flat_map(|&(key, rules)| codes::import_rules_values(key, rules));
        self.insert(&schema::IMPORT_RULES, rows)
    }

    /// Keys above all that `highest` finds in the Room. The Room's one writer needs no counter.
    fn fresh_keys(&self, highest: &'static str) -> Result<impl Iterator<Item = RowKey>> {
        let first = self.room.0 << KEY_BITS;
        let taken = self.all(Query(highest), &self.key_range(), |row| row.int(0))?.pop();
        Ok((taken.map_or(first, |key| key.saturating_add(1))..i64::MAX).map(RowKey))
    }

    /// Returns their keys.
    fn insert_matrices(&self, headers: &[MatrixHeader]) -> Result<Vec<Value<'static>>> {
        let highest = "SELECT key FROM matrices WHERE key BETWEEN $1 AND $2 ORDER BY key DESC LIMIT 1";
        let keys: Vec<RowKey> = self.fresh_keys(highest)?.take(headers.len()).collect();
        if keys.len() < headers.len() {
            return Err(Damage::Row.into());
        }
        // Rows that outlived a lost header must not join the record that takes over its key.
        self.delete_matrix_relations(&keys)?;
        let rows = keys.iter().zip(headers).map(|(&key, header)| {
            let MatrixHeader { id, kind, codec, candidates, environments, parts } = *header;
            let [kind, codec] = [kind as i64, codec.0].map(Value::Int);
            let [candidates, environments, parts] = [candidates, environments, parts].map(Value::from);
            [key.into(), self.owner(), id.0.into(), kind, codec, candidates, environments, parts]
        });
        self.insert(&schema::MATRICES, rows)?;
        Ok(keys.into_iter().map(Value::from).collect())
    }

    fn delete_matrix_relations(&self, keys: &[RowKey]) -> Result<()> {
        let keys: Vec<i64> = keys.iter().map(|key| key.0).collect();
        self.delete_each(&schema::MEMBERS, "scorecard", &[Value::Ints(&keys)])?;
        self.delete_each(&schema::TALLIES, "scorecard", &[Value::Ints(&keys)])?;
        self.delete_each(&schema::TILES, "scorebook", &[Value::Ints(&keys)])
    }
}

fn placed<T>(items: &[T]) -> impl Iterator<Item = (Value<'static>, &T)> {
    (0_i64..).map(Value::Int).zip(items)
}

impl Transaction for Rows {
    fn bind_artifact_store(&self, id: Uuid) -> Result<bool> {
        let sql = "UPDATE ledger SET artifact_store = $1 WHERE artifact_store IS NULL RETURNING key";
        Ok(!self.all(Query(sql), &[id.into()], |_| Ok(()))?.is_empty())
    }

    fn identity(&self) -> Result<Identity> {
        self.session.identity()
    }

    fn has_dictionary(&self) -> Result<bool> {
        Ok(self.format()? >= 2)
    }

    fn is_awaited(&self) -> Result<bool> {
        // Releases that read format 1 would take the mark of a paused write for damage.
        Ok(self.format()? >= 2 && self.session.is_awaited()?)
    }

    fn write_count(&self, room: RoomKey) -> Result<Option<WriteCount>> {
        if !self.has(&schema::WRITES)? {
            return Ok(None);
        }
        let sql = "SELECT tenure, number FROM writes WHERE room = $1";
        let read = |row: &dyn Row| Ok::<_, Error>(WriteCount { tenure: row.id(0)?, number: row.int(1)? });
        // A damaged row counts as none, so that taking the store over mends it.
        Ok(self.all(Query(sql), &[room.0.into()], |row| Ok(read(row)))?.pop().and_then(Result::ok))
    }

    fn set_write_count(&self, count: WriteCount) -> Result<bool> {
        if !self.has(&schema::WRITES)? {
            return Ok(false);
        }
        let sql = "INSERT INTO writes VALUES ($1, $2, $3) \
                   ON CONFLICT (room) DO UPDATE SET tenure = excluded.tenure, number = excluded.number";
        self.execute(sql, &[self.owner(), count.tenure.into(), count.number.into()]).map(|()| true)
    }

    fn insert_payloads(&self, payloads: &[(PayloadKey, PayloadRow, Option<&[u8]>)]) -> Result<()> {
        let highest = "SELECT key FROM payloads WHERE key BETWEEN $1 AND $2 ORDER BY key DESC LIMIT 1";
        let rows = self.fresh_keys(highest)?.zip(payloads).map(|(key, (name, row, bytes))| {
            let [class, part, packing] = [name.class as i64, name.part.into(), row.packing.0].map(Value::Int);
            let [id, object] = [Some(name.id.0), row.object].map(Value::from);
            let bytes = bytes.map_or(Value::Null, Value::Bytes);
            [key.into(), self.owner(), id, class, part, packing, row.size.into(), object, bytes]
        });
        self.insert(&schema::PAYLOADS, rows)
    }

    fn delete_payloads(&self, class: Class, ids: &[ContentId]) -> Result<()> {
        let ids: Vec<Uuid> = ids.iter().map(|id| id.0).collect();
        let parameters = [self.owner(), (class as i64).into(), Value::Ids(&ids)];
        self.delete_each(&schema::PAYLOADS, "room = $1 AND class = $2 AND id", &parameters)
    }

    fn insert_runs(&self, runs: &[Run]) -> Result<()> {
        let rows = runs.iter().map(|run| {
            let parent = run.parent.map(|parent| parent.0).into();
            [self.owner(), run.id.0.into(), parent, (run.status as i64).into(), (run.world as i64).into()]
        });
        self.insert(&schema::RUNS, rows)
    }

    fn delete_runs(&self, ids: &[RunId]) -> Result<()> {
        let ids: Vec<Uuid> = ids.iter().map(|id| id.0).collect();
        self.delete_each(&schema::RUNS, "room = $1 AND id", &[self.owner(), Value::Ids(&ids)])
    }

    fn insert_attempts(&self, attempts: &[(Option<RowKey>, &AttemptProjection)]) -> Result<()> {
        // Releases that read format 1 would take such an Attempt for damage.
        if attempts.iter().any(|(_, rows)| rows.header.outcome.is_measured()) && self.format()? < 2 {
            return Err(Error::Unsupported(Unsupported::Scales));
        }
        let highest = "SELECT key FROM attempts WHERE key BETWEEN $1 AND $2 ORDER BY key DESC LIMIT 1";
        let above_repairs = attempts.iter().filter_map(|(key, _)| Some(key.as_ref()?.0)).max();
        let mut fresh =
            self.fresh_keys(highest)?.filter(|key| above_repairs.is_none_or(|above| key.0 > above));
        let keys: Vec<RowKey> = attempts.iter().filter_map(|(key, _)| key.or_else(|| fresh.next())).collect();
        // Rows that outlived a lost header must not join the Attempt that takes over its key.
        if let Some((first, _)) = keys.iter().zip(attempts).find(|(_, (former, _))| former.is_none()) {
            let unused = [(*first).into(), self.key_range()[1]];
            self.execute("DELETE FROM links WHERE attempt BETWEEN $1 AND $2", &unused)?;
            if self.has(&schema::IMPORT_RULES)? {
                self.execute("DELETE FROM import_rules WHERE attempt BETWEEN $1 AND $2", &unused)?;
            }
        }
        let keyed = || keys.iter().zip(attempts).map(|(key, (_, rows))| (*key, *rows));
        let headers = keyed().map(|(key, rows)| codes::attempt_values(key, self.owner(), &rows.header));
        self.insert(&schema::ATTEMPTS, headers)?;
        let links = keyed().flat_map(|(key, rows)| {
            Relation::VARIANTS.iter().zip(&rows.links).flat_map(move |(&relation, links)| {
                placed(links).map(move |(place, link)| {
                    [key.into(), (relation as i64).into(), place, link.target.into(), link.amount.into()]
                })
            })
        });
        self.insert(&schema::LINKS, links)?;
        let imported = keyed().filter_map(|(key, rows)| Some((key, rows.import_rules.as_deref()?)));
        let imported: Vec<_> = imported.collect();
        if above_repairs.is_some() {
            self.replace_import_rules(&imported)
        } else {
            self.insert_import_rules(&imported)
        }
    }

    fn replace_import_rules(&self, rules: &[(RowKey, &ImportRules)]) -> Result<()> {
        if rules.is_empty() || !self.has(&schema::IMPORT_RULES)? {
            return Ok(());
        }
        let keys: Vec<i64> = rules.iter().map(|(key, _)| key.0).collect();
        self.delete_each(&schema::IMPORT_RULES, "attempt", &[Value::Ints(&keys)])?;
        self.insert_import_rules(rules)
    }

    fn insert_annex(&self, annex: AnnexRow) -> Result<()> {
        if !self.has(&schema::ANNEXES)? {
            return Err(Error::Unsupported(Unsupported::Annexes));
        }
        self.insert(&schema::ANNEXES, [[self.owner(), annex.subject.into(), annex.id.0.into()]])
    }

    fn delete_annex(&self, annex: AnnexRow) -> Result<()> {
        let sql = "DELETE FROM annexes WHERE room = $1 AND subject = $2 AND id = $3";
        self.execute(sql, &[self.owner(), annex.subject.into(), annex.id.0.into()])
    }

    fn attempt_key(&self, id: AttemptId) -> Result<Option<RowKey>> {
        Ok(self.attempt_keys(&[id])?.pop().flatten())
    }

    fn delete_attempts(&self, keys: &[RowKey]) -> Result<()> {
        let keys: Vec<i64> = keys.iter().map(|key| key.0).collect();
        if self.has(&schema::IMPORT_RULES)? {
            self.delete_each(&schema::IMPORT_RULES, "attempt", &[Value::Ints(&keys)])?;
        }
        self.delete_each(&schema::LINKS, "attempt", &[Value::Ints(&keys)])?;
        self.delete_each(&schema::ATTEMPTS, "key", &[Value::Ints(&keys)])
    }

    fn insert_scorecard(&self, header: &MatrixHeader, members: &[RowKey], tallies: &[Tally]) -> Result<()> {
        self.insert_scorecards(&[ScorecardProjection { header: *header, members, tallies }])
    }

    fn insert_scorecards(&self, cards: &[ScorecardProjection<'_>]) -> Result<()> {
        let keys = self.insert_matrices(&Vec::from_iter(cards.iter().map(|card| card.header)))?;
        let members = keys.iter().zip(cards).flat_map(|(&key, card)| {
            placed(card.members).map(move |(place, &attempt)| [key, place, attempt.into()])
        });
        self.insert(&schema::MEMBERS, members)?;
        let tallies = keys.iter().zip(cards).flat_map(|(&key, card)| {
            placed(card.tallies).map(move |(place, &Tally { verdicts, faults, missing, passed, reward })| {
                [
                    key,
                    place,
                    verdicts.into(),
                    faults.into(),
                    missing.into(),
                    passed.into(),
                    Value::Real(reward),
                ]
            })
        });
        self.insert(&schema::TALLIES, tallies)
    }

    fn insert_scorebook(&self, header: &MatrixHeader, tiles: &[ContentId]) -> Result<()> {
        if header.kind == MatrixKind::Review && self.format()? < 2 {
            return Err(Error::Unsupported(Unsupported::Reviews));
        }
        let key = self.insert_matrices(&[*header])?[0];
        self.insert(&schema::TILES, placed(tiles).map(|(place, scorecard)| [key, place, scorecard.0.into()]))
    }

    fn delete_matrix(&self, id: ContentId) -> Result<()> {
        let sql = "DELETE FROM matrices WHERE room = $1 AND id = $2 RETURNING key";
        let keys = self.all(Query(sql), &[self.owner(), id.0.into()], |row| row.int(0).map(RowKey))?;
        self.delete_matrix_relations(&keys)
    }

    fn insert_version(&self, experiment: &Name, version: &Version) -> Result<()> {
        let Version { number, id, time_ms } = *version;
        let row = [self.owner(), experiment.into(), number.into(), id.0.into(), time_ms.into()];
        self.insert(&schema::VERSIONS, [row])
    }

    fn delete_version(&self, experiment: &Name, number: u64) -> Result<()> {
        let sql = "DELETE FROM versions WHERE room = $1 AND name = $2 AND number = $3";
        self.execute(sql, &[self.owner(), experiment.into(), number.into()])
    }

    fn hold(&self, hold: &Hold, ids: &[Uuid]) -> Result<()> {
        if matches!(hold, Hold::Assessing(_)) && self.format()? < 2 {
            return Err(Error::Unsupported(Unsupported::Reviews));
        }
        let (kind, name) = codes::hold_values(hold);
        let mut ids = ids.to_vec();
        ids.sort_unstable();
        ids.dedup();
        let parameters = [self.owner(), kind, Value::Name(&name), Value::Ids(&ids)];
        self.delete_each(&schema::HOLDS, "room = $1 AND kind = $2 AND name = $3 AND id", &parameters)?;
        self.insert(&schema::HOLDS, ids.iter().map(|&id| [self.owner(), kind, Value::Name(&name), id.into()]))
    }

    fn release(&self, hold: &Hold, id: Option<Uuid>) -> Result<()> {
        let sql = "DELETE FROM holds WHERE room = $1 AND kind = $2 AND name = $3 AND id BETWEEN $4 AND $5";
        let (kind, name) = codes::hold_values(hold);
        let lowest = id.unwrap_or(Uuid::nil());
        let highest = id.unwrap_or(Uuid::max());
        self.execute(sql, &[self.owner(), kind, Value::Name(&name), lowest.into(), highest.into()])
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.session.commit()
    }
}
