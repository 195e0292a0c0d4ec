//! The schema in PostgreSQL's dialect: creating it, and refusing any other.

use std::collections::BTreeSet;

use scorestone::store::sql::{Column, FORMAT, Row, TABLES, Table, Type, Value, indexes_of};
use scorestone::{Error, LedgerFault, Result};

use super::connection::{Connection, Request};
use super::fault::CHANGED_SCHEMA;
use super::value::{Columns, Parameter};

/// Its one row is the version of the stored format. A schema that has this table claims to be a ledger.
pub(super) static MARKER: Table = Table {
    name: "scorestone_format",
    columns: &[Column { name: "version", kind: Type::Int, nullable: false }],
    primary_key: "version",
    since: 1,
};

/// The advisory lock that creators of a schema take in turn: "ScSt".
const CREATION_LOCK: i64 = 0x5363_5374;

/// A blank line for the schema itself, and the name and shape of each relation in it. A table with triggers,
/// rules, row policies or heirs gets no shape: it could hide or change rows. Collation 950 is always "C".
const DESCRIBE: &str = r#"
    SELECT '', '' FROM pg_catalog.pg_namespace WHERE nspname = $1
    UNION ALL
    SELECT relname::text, CASE
        WHEN relkind = 'i' THEN (SELECT CASE WHEN indisunique THEN 'UNIQUE INDEX' ELSE 'INDEX' END
                                 FROM pg_catalog.pg_index WHERE indexrelid = class.oid AND indisvalid)
        WHEN relkind = 'r' AND relpersistence = 'p' AND NOT (relrowsecurity OR relhasrules OR relhassubclass)
            AND NOT (relhastriggers AND EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = class.oid))
        THEN (SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod)
                  || CASE WHEN attcollation = 950 THEN ' COLLATE "C"' ELSE '' END
                  || CASE WHEN attnotnull THEN ' NOT NULL' ELSE '' END, ', ' ORDER BY attnum)
              FROM pg_catalog.pg_attribute WHERE attrelid = class.oid AND attnum > 0 AND NOT attisdropped)
        END
    FROM pg_catalog.pg_class AS class
    WHERE relnamespace = (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = $1)
"#;

fn tables(format: i64) -> impl Iterator<Item = &'static Table> {
    TABLES.into_iter().chain([&MARKER]).filter(move |table| table.since <= format)
}

pub(super) fn create_table(table: &Table) -> String {
    format!("CREATE TABLE {} ({}, PRIMARY KEY ({}))", table.name, columns(table), table.primary_key)
}

/// The columns as the server itself spells them.
fn columns(table: &Table) -> String {
    let columns = table.columns.iter().map(|column| {
        let kind = match column.kind {
            Type::Int => "bigint",
            Type::Real => "double precision",
            Type::Id => "uuid",
            Type::Name => "character varying(200) COLLATE \"C\"",
            Type::Bytes => "bytea",
        };
        format!("{} {kind}{}", column.name, if column.nullable { "" } else { " NOT NULL" })
    });
    columns.collect::<Vec<_>>().join(", ")
}

/// What [`DESCRIBE`] must find. An administrator may add to it.
fn expected(format: i64) -> BTreeSet<(String, String)> {
    let keys = tables(format).map(|table| (format!("{}_pkey", table.name), "UNIQUE INDEX".into()));
    let indexes = indexes_of(1..=format)
        .filter_map(|sql| sql.strip_prefix("CREATE ")?.split(" ON ").next()?.rsplit_once(' '));
    let indexes = indexes.map(|(kind, name)| (name.into(), kind.into()));
    tables(format).map(|table| (table.name.into(), columns(table))).chain(keys).chain(indexes).collect()
}

fn describe(connection: &Connection, schema: &str) -> Result<BTreeSet<(String, String)>> {
    let request = Request { sql: DESCRIBE.into(), parameters: vec![Parameter::of(Value::Name(schema))] };
    let mut found = BTreeSet::new();
    connection.query(request, &mut |row| {
        let text = |index| row.try_get(index).unwrap_or_default();
        found.insert((text(0), text(1)));
    })?;
    Ok(found)
}

/// The one number that a query gives.
pub(super) fn number(connection: &Connection, sql: String) -> Result<i64> {
    let mut rows = Vec::new();
    connection.query(Request { sql, parameters: Vec::new() }, &mut |row| rows.push(Columns(row)))?;
    match rows.iter().map(|row| row.get(0)).collect::<Result<Vec<_>>>()?[..] {
        [Value::Int(number)] => Ok(number),
        _ => Err(CHANGED_SCHEMA),
    }
}

/// Whether the schema holds a ledger, as against nothing yet. Anything else is refused.
pub(super) fn is_present(connection: &Connection, schema: &str) -> Result<bool> {
    if connection.format.get().is_some() {
        return Ok(true);
    }
    let found = describe(connection, schema)?;
    if !found.iter().any(|(name, _)| name == MARKER.name) {
        return if found.len() <= 1 { Ok(false) } else { Err(Error::Ledger(LedgerFault::NotALedger)) };
    }
    let format =
        number(connection, format!("SELECT version::bigint FROM \"{schema}\".{} LIMIT 2", MARKER.name))?;
    if format > FORMAT {
        return Err(Error::Ledger(LedgerFault::NewerFormat));
    }
    // The second look finds the tables of a migration that has just committed.
    let is_whole = |found| expected(format).is_subset(&found);
    if format < 1 || !(is_whole(found) || is_whole(describe(connection, schema)?)) {
        return Err(CHANGED_SCHEMA);
    }
    connection.format.set(Some(format));
    Ok(true)
}

/// The format that the open transaction sees. An older one is looked up, since another client may migrate it.
pub(super) fn format(connection: &Connection) -> Result<i64> {
    if connection.format.get() == Some(FORMAT) {
        return Ok(FORMAT);
    }
    number(connection, format!("SELECT version FROM {}", MARKER.name))
}

/// Makes an absent or empty schema a ledger, unless another client has just done so.
pub(super) fn create(connection: &Connection, schema: &str) -> Result<()> {
    connection.defer_script(format!(
        "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({CREATION_LOCK})"
    ));
    let found = describe(connection, schema)?;
    // Even with IF NOT EXISTS, creating a schema needs a right that the owner of a ready one may lack.
    if found.is_empty() {
        connection.defer_script(format!("CREATE SCHEMA \"{schema}\""));
    }
    if found.len() <= 1 {
        let tables = tables(FORMAT).map(create_table);
        let statements: Vec<String> = tables.chain(indexes_of(1..=FORMAT).map(String::from)).collect();
        // Payloads are compressed already, and one that is stored as it is can be cut without being read whole.
        connection.defer_script(format!(
            "SET LOCAL search_path = \"{schema}\"; {}; \
             ALTER TABLE payloads ALTER bytes SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160); \
             INSERT INTO ledger (key) VALUES (1); INSERT INTO {} VALUES ({FORMAT})",
            statements.join("; "),
            MARKER.name
        ));
    }
    connection.run("COMMIT".into())
}
