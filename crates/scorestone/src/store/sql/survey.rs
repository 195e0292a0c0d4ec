//! The listings that go on past damage.

use super::Statement::Query;
use super::rows::Rows;
use super::{Row, Value, codes, schema};
use crate::error::separate_damage;
use crate::store::{AnnexRow, Class, PayloadRows, Survey, Surveyed, UnreadableRow};
use crate::{AttemptId, ContentId, Damage, Error, Result};

/// Each time that a value too long to load ends a query, it starts again. This bounds the work.
const MOST_RESTARTS: usize = 1000;

/// A query whose last parameter is how many rows to pass over. One snapshot gives its rows in one order.
macro_rules! resumable {
    ($select:literal) => {
        resumable!($select, "$2")
    };
    ($select:literal, $last:literal) => {
        concat!($select, " LIMIT 4611686018427387904 OFFSET ", $last)
    };
}

/// The rows of a table that belong to no Room.
macro_rules! strays {
    ($table:literal) => {
        concat!("SELECT count(*) FROM ", $table, " WHERE room NOT IN (SELECT key FROM rooms)")
    };
}

impl Rows {
    pub(super) fn survey_table(&self, table: Surveyed, survey: &mut Survey) -> Result<()> {
        let Survey { versions, holds, matrices, annexes, attempts, unreadable } = survey;
        let mut scan = Scan { rows: self, table, unreadable };
        let room = &[self.owner()];
        match table {
            Surveyed::Ledger => scan.note_failure(self.artifact_store().map(drop).map_err(absent_row)),
            Surveyed::Rooms => {
                let sql = resumable!("SELECT name, key FROM rooms WHERE key <> $1");
                scan.each(sql, room, Some(1), |row| row.name(0).map(drop))
            }
            Surveyed::Versions => {
                let sql = resumable!("SELECT number, scorebook, time_ms, name FROM versions WHERE room = $1");
                scan.strays(strays!("versions"))?;
                scan.each(sql, room, None, |row| {
                    versions.push((row.name(3)?, codes::version(row)?));
                    Ok(())
                })
            }
            Surveyed::Holds => {
                scan.strays(strays!("holds"))?;
                scan.each(resumable!("SELECT kind, name, id FROM holds WHERE room = $1"), room, None, |row| {
                    holds.push((codes::hold(row)?, row.id(2)?));
                    Ok(())
                })
            }
            Surveyed::Matrices => {
                let sql = resumable!("SELECT id, key FROM matrices WHERE room = $1");
                scan.each(sql, room, Some(1), |row| row.id(0).map(|id| matrices.push(ContentId(id))))
            }
            Surveyed::Annexes if self.has(&schema::ANNEXES)? => {
                scan.strays(strays!("annexes"))?;
                scan.each(resumable!("SELECT subject, id FROM annexes WHERE room = $1"), room, None, |row| {
                    annexes.push(AnnexRow { subject: row.id(0)?, id: ContentId(row.id(1)?) });
                    Ok(())
                })
            }
            Surveyed::Attempts => {
                let sql = resumable!("SELECT id, key FROM attempts WHERE room = $1");
                scan.each(sql, room, Some(1), |row| row.id(0).map(|id| attempts.push(AttemptId(id))))
            }
            Surveyed::Payloads => {
                // In the order of the file, where the index would lead all over it.
                let sql = resumable!(
                    "SELECT id, key, packing, size, object, class, part FROM payloads \
                     WHERE key BETWEEN $1 AND $2",
                    "$3"
                );
                scan.each(sql, &self.key_range(), Some(1), |row| {
                    row.id(0)?;
                    row.coded(5, Class::from_repr)?;
                    row.count::<u32>(6)?;
                    codes::payload(row).map(drop)
                })
            }
            Surveyed::Runs => {
                let sql = resumable!("SELECT id, parent, status, world FROM runs WHERE room = $1");
                scan.each(sql, room, None, |row| codes::run(row).map(drop))
            }
            Surveyed::ImportRules if self.has(&schema::IMPORT_RULES)? => {
                let sql = resumable!(
                    "SELECT attempt, version, figures_since, tie_break_bits, former_origin \
                     FROM import_rules WHERE attempt BETWEEN $1 AND $2",
                    "$3"
                );
                scan.each(sql, &self.key_range(), None, |row| codes::import_rules(row).map(drop))
            }
            Surveyed::Writes if self.has(&schema::WRITES)? => {
                scan.strays(strays!("writes"))?;
                let sql = resumable!("SELECT tenure FROM writes WHERE room = $1");
                scan.each(sql, room, None, |row| row.id(0).map(drop))
            }
            Surveyed::Annexes | Surveyed::ImportRules | Surveyed::Writes => Ok(()),
        }
    }
}

fn absent_row(error: Error) -> Error {
    if error == Damage::Database.into() { Damage::RecordMissing.into() } else { error }
}

struct Scan<'a> {
    rows: &'a Rows,
    table: Surveyed,
    unreadable: &'a mut Vec<UnreadableRow>,
}

impl Scan<'_> {
    fn note(&mut self, key: Option<i64>, error: Error) {
        self.unreadable.push(UnreadableRow { table: self.table, key, error });
    }

    fn note_failure(&mut self, result: Result<()>) -> Result<()> {
        separate_damage(result).map(|result| result.unwrap_or_else(|error| self.note(None, error)))
    }

    /// Nothing else leads to a name, a hold or an Annex, so one that has left its Room would just be gone.
    fn strays(&mut self, sql: &'static str) -> Result<()> {
        let counts = self.rows.all(Query(sql), &[], |row| row.int(0));
        self.note_failure(
            counts.and_then(|counts| if counts == [0] { Ok(()) } else { Err(Damage::Row.into()) }),
        )
    }

    /// Reads each row, and notes those that `read` refuses by their column `key`.
    fn each(
        &mut self,
        sql: &'static str,
        parameters: &[Value<'_>],
        key: Option<usize>,
        mut read: impl FnMut(&dyn Row) -> Result<()>,
    ) -> Result<()> {
        let mut passed = 0_i64;
        for _ in 0..MOST_RESTARTS {
            let parameters = [parameters, &[passed.into()]].concat();
            let ended = self.rows.session.run(Query(sql), &parameters, &mut |row| {
                passed += 1;
                if let Err(error) = separate_damage(read(row))? {
                    self.note(key.and_then(|column| row.int(column).ok()), error);
                }
                Ok(())
            });
            self.note_failure(ended)?;
            let stopped_at_a_row = ended == Err(Error::Corrupt(Damage::Row));
            passed += i64::from(stopped_at_a_row);
            if !stopped_at_a_row {
                break;
            }
        }
        Ok(())
    }
}
