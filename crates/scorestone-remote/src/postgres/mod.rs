//! A ledger in PostgreSQL.

mod connect;
mod connection;
mod dialect;
mod fault;
mod identity;
mod login;
mod migration;
mod parameters;
mod passfile;
mod schema;
mod session;
mod settings;
mod socket;
mod target;
mod tls;
mod value;
mod verifier;

use std::sync::Arc;

use scorestone::store::sql::{Database, Session, TABLES};
use scorestone::{Name, Result};

use self::connect::Server;
use self::session::{Purpose, Transaction};
use self::settings::Settings;
use crate::OpenError;
use crate::process::{Owned, Pool};

/// `VACUUM` reads whole indexes before it answers, so it gets this many times the usual time-out.
const VACUUM_PATIENCE: u32 = 120;

/// A ledger in one schema of a PostgreSQL database. Clones share its connections.
#[derive(Clone)]
pub struct Postgres(Arc<Server>);

impl Postgres {
    /// Connects to a `postgres://` URL, which the `PG` variables and the password file complete. A schema
    /// that is there must be a sound ledger; otherwise the first write makes one.
    pub fn connect(url: &str) -> Result<Self, OpenError> {
        let variables = |name: &str| match name {
            // Without the variable it is the user's own folder, as for libpq.
            "HOME" => std::env::home_dir()?.into_os_string().into_string().ok(),
            _ => crate::url::environment(name),
        };
        let settings = Settings::new(url, &variables)?;
        let connection = connect::connect(&settings)?;
        schema::is_present(&connection, &settings.schema)?;
        let idle = Pool::new();
        idle.give(Owned::new(connection));
        Ok(Self(Arc::new(Server { settings, idle })))
    }
}

impl Database for Postgres {
    fn read(&self) -> Result<Option<Box<dyn Session>>> {
        Ok(Transaction::begin(&self.0, Purpose::Read)?.map(|session| Box::new(session) as _))
    }

    fn write(&self, room: &Name) -> Result<Box<dyn Session>> {
        let session = Transaction::begin(&self.0, Purpose::Write)?.ok_or(fault::CHANGED_SCHEMA)?;
        session.lock(room)?;
        Ok(Box::new(session))
    }

    /// Lets later writes reuse the space. It never reports the bytes gone: they stay in free space and in the
    /// write-ahead log until the server overwrites them, and no client can tell when that is.
    fn compact(&self) -> Result<bool> {
        let Settings { schema, timeout, .. } = &self.0.settings;
        let connection = self.0.connect()?;
        schema::is_present(connection.get()?, schema)?;
        if let Some(format) = connection.get()?.format.get() {
            let tables = TABLES.iter().filter(|table| table.since <= format);
            let tables =
                tables.map(|table| format!("\"{schema}\".{}", table.name)).collect::<Vec<_>>().join(", ");
            let vacuum = format!("VACUUM (SKIP_LOCKED) {tables}");
            connection.get()?.run_within(*timeout * VACUUM_PATIENCE, vacuum)?;
        }
        Ok(false)
    }
}
