//! The schema in SQLite's dialect: creating it, migrating it, and refusing any other.

use rusqlite::Connection;

use crate::store::sql::{FORMAT, TABLES, Table, Type, indexes_of};
use crate::{Error, LedgerFault, Result};

/// "ScSt", in the file's header.
pub(super) const APPLICATION_ID: i64 = 0x5363_5374;

fn create_table(table: &Table) -> String {
    let columns = table.columns.iter().map(|column| {
        let kind = match column.kind {
            Type::Int => "INTEGER",
            Type::Real => "REAL",
            Type::Name => "TEXT",
            Type::Id | Type::Bytes => "BLOB",
        };
        format!("{} {kind}{}, ", column.name, if column.nullable { "" } else { " NOT NULL" })
    });
    let layout = if table.primary_key == "key" { "STRICT" } else { "STRICT, WITHOUT ROWID" };
    let columns: String = columns.collect();
    format!("CREATE TABLE {} ({columns}PRIMARY KEY ({})) {layout}", table.name, table.primary_key)
}

fn statements(format: i64) -> Vec<String> {
    let tables = TABLES.into_iter().filter(|table| table.since <= format);
    tables.map(create_table).chain(indexes_of(1..=format).map(String::from)).collect()
}

pub(super) fn format(connection: &Connection) -> Result<i64> {
    Ok(connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?)
}

/// Whether the database holds a ledger, as against nothing yet. Anything else is refused.
pub(super) fn check(connection: &Connection) -> Result<bool> {
    let _snapshot = connection.is_autocommit().then(|| connection.unchecked_transaction()).transpose()?;
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
    let fault = match (number("PRAGMA application_id")?, format(connection)?) {
        (APPLICATION_ID, format @ 1..=FORMAT) if is_unchanged(connection, format)? => return Ok(true),
        (APPLICATION_ID, format) if format > FORMAT => LedgerFault::NewerFormat,
        (APPLICATION_ID, _) => LedgerFault::ChangedSchema,
        (0, 0) if number("PRAGMA schema_version")? == 0 => return Ok(false),
        _ => LedgerFault::NotALedger,
    };
    Err(Error::Ledger(fault))
}

fn is_unchanged(connection: &Connection, format: i64) -> Result<bool> {
    let mut expected = statements(format);
    let mut query = connection.prepare("SELECT sql FROM sqlite_schema")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let found = row.get_ref(0)?.as_str().ok();
        // ANALYZE adds its own tables, and database browsers run it unasked.
        if found.is_some_and(|sql| sql.starts_with("CREATE TABLE sqlite_stat")) {
            continue;
        }
        match expected.iter().position(|statement| Some(statement.as_str()) == found) {
            Some(index) => drop(expected.swap_remove(index)),
            None => return Ok(false),
        }
    }
    Ok(expected.is_empty())
}

/// Makes an empty database a ledger, unless another writer has just done so.
pub(super) fn create(connection: &Connection) -> Result<()> {
    // Two transcripts of a few kilobytes share a page of this size, where each would fill one of the default.
    connection.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE")?;
    if !check(connection)? {
        connection.execute_batch(&statements(FORMAT).join(";"))?;
        connection.execute_batch(&format!(
            "INSERT INTO ledger (key) VALUES (1); \
             PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}"
        ))?;
    }
    Ok(connection.execute_batch("COMMIT")?)
}

/// Brings an older ledger to this format, within the write that is open.
pub(super) fn migrate(connection: &Connection) -> Result<()> {
    let found = format(connection)?;
    if found == FORMAT {
        return Ok(());
    }
    // Another process may have changed the file since it was opened.
    check(connection)?;
    for table in TABLES.into_iter().filter(|table| table.since > found) {
        connection.execute_batch(&create_table(table))?;
    }
    indexes_of(found + 1..=FORMAT).try_for_each(|index| connection.execute_batch(index))?;
    Ok(connection.pragma_update(None, "user_version", FORMAT)?)
}
