//! A session that sees one Room.

use std::cell::{Cell, OnceCell};

use super::{Row, Session, Statement, Table, Value};
use crate::store::{RoomKey, Uuid};
use crate::{Damage, Name, Result};

pub(super) struct Rows {
    pub(super) session: Box<dyn Session>,
    pub(super) room: RoomKey,
    format: OnceCell<i64>,
    /// Once a ledger has one, it never changes.
    pub(super) artifact_store: Cell<Option<Uuid>>,
}

/// A row's key is its Room's key followed by this many bits, so writers of two Rooms never meet.
pub(super) const KEY_BITS: u32 = 36;

impl Rows {
    pub(super) fn open(session: Box<dyn Session>, room: &Name) -> Result<Option<Box<Self>>> {
        let find = Statement::Query("SELECT key FROM rooms WHERE name = $1");
        let key = all(&*session, find, &[room.into()], |row| row.int(0))?.pop();
        match key {
            Some(key) if !(1..1 << (63 - KEY_BITS)).contains(&key) => Err(Damage::Row.into()),
            Some(key) => {
                let (format, artifact_store) = Default::default();
                Ok(Some(Box::new(Self { session, room: RoomKey(key), format, artifact_store })))
            }
            None => Ok(None),
        }
    }

    /// Whether the ledger's format has `table`. Reading never migrates one that lacks it.
    pub(super) fn has(&self, table: &Table) -> Result<bool> {
        Ok(table.since <= self.format()?)
    }

    pub(super) fn format(&self) -> Result<i64> {
        let format = self.format.get().copied().map_or_else(|| self.session.format(), Ok)?;
        Ok(*self.format.get_or_init(|| format))
    }

    pub(super) fn owner(&self) -> Value<'static> {
        Value::Int(self.room.0)
    }

    /// The lowest and the highest key of the Room.
    pub(super) fn key_range(&self) -> [Value<'static>; 2] {
        let lowest = self.room.0 << KEY_BITS;
        [lowest.into(), (lowest + ((1 << KEY_BITS) - 1)).into()]
    }

    pub(super) fn all<T>(
        &self,
        statement: Statement,
        parameters: &[Value<'_>],
        read: impl FnMut(&dyn Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        all(&*self.session, statement, parameters, read)
    }
}

pub(super) fn all<T>(
    session: &dyn Session,
    statement: Statement,
    parameters: &[Value<'_>],
    mut read: impl FnMut(&dyn Row) -> Result<T>,
) -> Result<Vec<T>> {
    let mut rows = Vec::new();
    session.run(statement, parameters, &mut |row| read(row).map(|row| rows.push(row)))?;
    Ok(rows)
}
