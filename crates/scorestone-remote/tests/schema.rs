//! Creating the schema, refusing another, and what each role may do.

use std::process::Command;
use std::sync::Barrier;

use scorestone::{Error, LedgerFault, StorageFault};

use crate::support::*;

#[test]
#[ignore = "needs servers"]
fn many_clients_create_one_ledger_at_once() {
    let (ledger, folder, barrier) = (fresh_ledger(), fresh_folder(), Barrier::new(12));
    std::thread::scope(|scope| {
        for client in 0..12 {
            let (room, barrier) =
                (open(&ledger, Some(&folder)).unwrap().room(&format!("r{}", client % 3)).unwrap(), &barrier);
            scope.spawn(move || {
                barrier.wait();
                publish(&room, vec![draft(0, client / 3, 5)]).unwrap();
            });
        }
    });
    let ledger = open(&ledger, Some(&folder)).unwrap();
    let ids: Vec<_> =
        ledger.rooms().unwrap().iter().map(|name| current(&ledger.room(name.as_str()).unwrap())).collect();
    assert_eq!(ids, [Ok(expected(matrix(1, 4, 5))); 3]);
}

#[test]
#[ignore = "needs servers"]
fn reading_creates_nothing_and_sees_a_ledger_once_it_is_made() {
    let ledger = fresh_ledger();
    let reader = room(&ledger, None);
    assert_eq!(current(&reader), Err(Error::NotFound));
    assert_eq!(open(&ledger, None).unwrap().existing().err(), Some(Error::Ledger(LedgerFault::Absent)));
    assert_eq!(sql(&ledger, "SELECT current_schema IS NULL"), "t");
    let id = publish(&room(&ledger, None), matrix(1, 1, 5)).unwrap();
    assert_eq!(current(&reader), Ok(id));
}

#[test]
#[ignore = "needs servers"]
fn each_role_can_do_what_it_is_granted_and_no_more() {
    let (ledger, [owner, writer, reader, stranger]) = (fresh_ledger(), [(); 4].map(|()| fresh_name()));
    let [as_owner, as_writer, as_reader, as_stranger] =
        [&owner, &writer, &reader, &stranger].map(|role| as_role(&ledger, role));
    assert_eq!(publish(&room(&as_owner, None), matrix(1, 1, 5)), fault(StorageFault::Denied));
    // The grants of docs/teams.md.
    let schema = schema_of(&ledger);
    let defaults = format!("ALTER DEFAULT PRIVILEGES FOR ROLE {owner} IN SCHEMA {schema} GRANT");
    let grants = format!(
        "CREATE SCHEMA {schema} AUTHORIZATION {owner}; GRANT USAGE ON SCHEMA {schema} TO {writer}, {reader}; \
         {defaults} SELECT, INSERT, UPDATE, DELETE ON TABLES TO {writer}; {defaults} SELECT ON TABLES TO {reader}"
    );
    sql(&ledger, &grants);
    publish(&room(&as_owner, None), matrix(1, 1, 5)).unwrap();
    let id = publish(&room(&as_writer, None), matrix(2, 2, 5)).unwrap();
    room(&as_writer, None).gc(false).unwrap();

    let reader = room(&as_reader, None);
    assert_eq!(publish(&reader, matrix(3, 3, 5)), fault(StorageFault::Denied));
    assert_eq!(current(&reader), Ok(id));
    assert!(reader.verify(id).unwrap().is_sound());
    assert_eq!(open(&as_stranger, None).unwrap_err().error(), Some(Error::Storage(StorageFault::Denied)));
}

#[test]
#[ignore = "needs servers"]
fn a_changed_or_foreign_schema_is_refused() {
    use LedgerFault::{ChangedSchema, NewerFormat, NotALedger};
    for (change, refusal) in [
        ("CREATE INDEX ON attempts (candidate); CREATE VIEW mine AS SELECT 1", None),
        ("UPDATE scorestone_format SET version = 99", Some(NewerFormat)),
        ("DELETE FROM scorestone_format", Some(ChangedSchema)),
        ("DROP TABLE scorestone_format", Some(NotALedger)),
        ("DROP TABLE tiles", Some(ChangedSchema)),
        ("DROP INDEX attempts_by_id", Some(ChangedSchema)),
        ("ALTER TABLE versions ALTER name TYPE text", Some(ChangedSchema)),
        ("ALTER TABLE links ENABLE ROW LEVEL SECURITY", Some(ChangedSchema)),
        ("ALTER TABLE holds SET UNLOGGED", Some(ChangedSchema)),
        ("ALTER TABLE runs RENAME TO old; CREATE VIEW runs AS SELECT * FROM old", Some(ChangedSchema)),
    ] {
        let ledger = fresh_ledger();
        publish(&room(&ledger, None), matrix(1, 1, 5)).unwrap();
        sql(&ledger, change);
        assert_eq!(
            open(&ledger, None).err().and_then(|error| error.error()),
            refusal.map(Error::Ledger),
            "{change}"
        );
    }
}

#[test]
#[ignore = "needs servers"]
fn a_dump_restores_to_the_same_ledger() {
    let (ledger, server, database) = (fresh_ledger(), variable("SCORESTONE_TEST_POSTGRES"), fresh_name());
    let id = publish(&room(&ledger, None), matrix(2, 3, 5000)).unwrap();
    sql(&ledger, &format!("CREATE DATABASE {database}"));
    let (script, target) = ("pg_dump -Fc -n $1 $0 | pg_restore -d $2", format!("{server}?dbname={database}"));
    stdout(Command::new("bash").args(["-c", script, &server, schema_of(&ledger), &target]));
    let restored = room(&format!("{ledger}&dbname={database}"), None);
    assert_eq!(current(&restored), Ok(id));
    assert!(restored.verify(id).unwrap().is_sound());
}

#[test]
#[ignore = "needs servers"]
fn a_migration_that_waited_for_a_newer_one_is_refused() {
    let ledger = fresh_ledger();
    publish(&room(&ledger, None), matrix(1, 1, 5)).unwrap();
    sql(&ledger, "DROP TABLE annexes, import_rules, writes; UPDATE scorestone_format SET version = 1");
    let writer = room(&ledger, None);
    // It commits as soon as the writer waits for it.
    let newer = "UPDATE scorestone_format SET version = 99; DO $$ BEGIN FOR i IN 1..3000 LOOP \
        EXIT WHEN EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))); \
        PERFORM pg_sleep(0.01); END LOOP; END $$";
    std::thread::scope(|scope| {
        scope.spawn(|| sql(&ledger, newer));
        while sql(&ledger, "SELECT version = 1 AND xmax::text = '0' FROM scorestone_format") == "t" {}
        assert_eq!(writer.certify(draft(1, 1, 5)), Err(Error::Ledger(LedgerFault::NewerFormat)));
    });
    assert_eq!(sql(&ledger, "SELECT version FROM scorestone_format"), "99");
}
