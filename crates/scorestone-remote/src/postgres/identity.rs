//! What tells a ledger from a copy of it, whichever host name or pooler it is reached by.

use scorestone::store::Identity;
use scorestone::{Error, Result, StorageFault};

use super::connection::{Connection, Request};
use super::fault::CHANGED_SCHEMA;

/// A restored dump has another table, and a database made from a template has the same in another database.
const LEDGER: &str = "SELECT format('the schema %s of the database %s', current_schema(), datname), \
    oid || '/' || 'ledger'::regclass::oid, current_setting('port') \
    FROM pg_catalog.pg_database WHERE datname = current_database()";

/// A copy of the server's files has the same id. Once it is recovered or promoted, it has another timeline.
const SERVER_ID: &str = "SELECT system_identifier::text FROM pg_catalog.pg_control_system()";
const TIMELINE: &str = "SELECT left(pg_catalog.pg_walfile_name(pg_catalog.pg_current_wal_lsn()), 8)";

/// It must be asked within a write.
pub(super) fn of(connection: &Connection) -> Result<Identity> {
    if let Some(identity) = connection.identity.get() {
        return Ok(identity.clone());
    }
    let [name, number, port] = texts(connection, LEDGER)?;
    let origin = if_offered(connection, SERVER_ID)?;
    let timeline = if_offered(connection, TIMELINE)?.unwrap_or_default();
    let identity = Identity { name, number, origin, sites: vec![format!("{timeline}:{port}")] };
    Ok(connection.identity.get_or_init(|| identity).clone())
}

/// Some hosted servers lack these functions, or keep them to themselves.
fn if_offered(connection: &Connection, sql: &str) -> Result<Option<String>> {
    connection.defer_script("SAVEPOINT asking".into());
    match texts(connection, sql) {
        Ok([text]) => {
            connection.defer_script("RELEASE asking".into());
            Ok(Some(text))
        }
        Err(Error::Storage(StorageFault::Denied) | Error::Underlying(_)) => {
            connection.abandon();
            connection.run("ROLLBACK TO asking; RELEASE asking".into()).map(|()| None)
        }
        Err(error) => Err(error),
    }
}

/// The one row of a query.
fn texts<const COLUMNS: usize>(connection: &Connection, sql: &str) -> Result<[String; COLUMNS]> {
    let mut found = None;
    connection.query(Request { sql: sql.into(), parameters: Vec::new() }, &mut |row| {
        found = Some(std::array::from_fn(|index| row.try_get(index).unwrap_or_default()));
    })?;
    found.ok_or(CHANGED_SCHEMA)
}
