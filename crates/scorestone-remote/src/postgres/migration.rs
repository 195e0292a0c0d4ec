//! From an older format to this one.

use scorestone::store::sql::{FORMAT, TABLES, indexes_of};
use scorestone::{Error, LedgerFault, Result};

use super::connection::Connection;
use super::schema::{MARKER, create_table, format, number};

/// Brings an older ledger to this format, within the write that is open. A role that may not change the schema
/// goes on writing the older one.
pub(super) fn migrate(connection: &Connection) -> Result<()> {
    let mut found = format(connection)?;
    if found == FORMAT {
        connection.format.set(Some(FORMAT));
    } else if found < FORMAT && number(connection, MAY_MIGRATE.into())? > 0 {
        // The lock waits for any other client that is migrating, and then gives its result, which may be newer.
        found = number(connection, format!("SELECT version FROM {} FOR UPDATE", MARKER.name))?;
        for table in TABLES.into_iter().filter(|table| table.since > found) {
            connection.defer_script(format!("{}; {}", create_table(table), copy_rights(table.name)));
        }
        indexes_of(found + 1..=FORMAT).for_each(|index| connection.defer_script(index.into()));
        connection.defer_script(format!("UPDATE {} SET version = {}", MARKER.name, found.max(FORMAT)));
    }
    if found > FORMAT { Err(Error::Ledger(LedgerFault::NewerFormat)) } else { Ok(()) }
}

const MAY_MIGRATE: &str = "SELECT count(*) FROM pg_catalog.pg_class WHERE oid = 'attempts'::regclass \
    AND pg_has_role(relowner, 'USAGE') AND has_schema_privilege(relowner, relnamespace, 'CREATE')";

/// Gives a new table the owner and the grants of `attempts`, so that every role can go on as before.
fn copy_rights(table: &str) -> String {
    format!(
        "DO $$ DECLARE model pg_catalog.pg_class; given record; BEGIN
            SELECT * INTO model FROM pg_catalog.pg_class WHERE oid = 'attempts'::regclass;
            EXECUTE format('ALTER TABLE {table} OWNER TO %s', model.relowner::regrole);
            FOR given IN SELECT privilege_type, nullif(grantee, 0)::regrole::text AS role FROM aclexplode(model.relacl) LOOP
                EXECUTE format('GRANT %s ON {table} TO %s', given.privilege_type, coalesce(given.role, 'PUBLIC'));
            END LOOP;
        END $$"
    )
}
