//! The store over a SQL database.

use std::path::Path;

use super::rows::{Rows, all};
use super::{Database, Statement};
use crate::store::*;
use crate::{Damage, Name, Result};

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
        let Some(session) = self.0.read()? else { return Ok(None) };
        // A name that cannot be read is no Room's, and keeps none of the others from being used.
        let select = Statement::Query("SELECT name FROM rooms WHERE octet_length(name) <= 200");
        let names = all(&*session, select, &[], |row| Ok(row.name(0).ok()))?;
        let mut names: Vec<Name> = names.into_iter().flatten().collect();
        let any_attempt = Statement::Query("SELECT key FROM attempts LIMIT 1");
        if names.is_empty() && !all(&*session, any_attempt, &[], |_| Ok(()))?.is_empty() {
            return Err(Damage::RoomLost.into());
        }
        names.sort();
        Ok(Some(names))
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
