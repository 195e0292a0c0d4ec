//! Copies of a ledger in PostgreSQL that share its bucket.

use std::process::Command;

use scorestone::{Error, LedgerFault, Room};

use crate::support::*;

const NOT_OWNER: Option<Error> = Some(Error::Ledger(LedgerFault::NotOwner));

fn assert_only_reads(room: &Room, refusal: Option<Error>) {
    assert_eq!([publish(room, vec![draft(9, 9, 5)]).err(), room.gc(false).err()], [refusal; 2]);
    assert!(room.verify_all().unwrap().is_complete());
}

fn dump(ledger: &str) -> String {
    let server = ledger.split('?').next().unwrap();
    let script = stdout(Command::new("pg_dump").args(["--inserts", "--schema", schema_of(ledger), server]));
    script.lines().filter(|line| !line.starts_with('\\')).collect::<Vec<_>>().join("\n")
}

#[test]
#[ignore = "needs servers"]
fn a_restored_dump_only_reads_until_it_takes_over() {
    let [ledger, beside] = [fresh_ledger(), fresh_ledger()];
    let folder = fresh_folder();
    let original = room(&ledger, Some(&folder));
    publish(&original, matrix(1, 1, 5)).unwrap();
    let backup = dump(&ledger);
    sql(&beside, &backup.replace(schema_of(&ledger), schema_of(&beside)));
    let restored = room(&beside, Some(&folder));
    assert_only_reads(&restored, NOT_OWNER);

    publish(&original, matrix(1, 2, 5)).unwrap();
    assert_eq!(restored.take_over_artifacts(false), Ok(true));
    publish(&restored, matrix(2, 1, 5)).unwrap();
    assert_eq!(restored.gc(false).map(|freed| (freed.objects, freed.objects_left)), Ok((0, 4)));
    assert_only_reads(&original, NOT_OWNER);

    sql(&beside, &format!("DROP SCHEMA {} CASCADE", schema_of(&beside)));
    sql(&beside, &backup.replace(schema_of(&ledger), schema_of(&beside)));
    assert_only_reads(&room(&beside, Some(&folder)), NOT_OWNER);
}

#[test]
#[ignore = "needs servers"]
fn a_database_made_from_a_template_is_a_copy_and_a_renamed_one_is_not() {
    let (admin, folder) = (fresh_ledger(), fresh_folder());
    let [first, copy, renamed] = [(); 3].map(|()| fresh_name());
    let in_database = |name: &str| room(&format!("{admin}&dbname={name}"), Some(&folder));
    sql(&admin, &format!("CREATE DATABASE {first} TEMPLATE template0"));
    publish(&in_database(&first), matrix(1, 1, 5)).unwrap();
    sql(&admin, &format!("CREATE DATABASE {copy} TEMPLATE {first}"));
    sql(&admin, &format!("ALTER DATABASE {first} RENAME TO {renamed}"));
    assert_only_reads(&in_database(&copy), NOT_OWNER);
    assert!(in_database(&renamed).gc(false).is_ok());
    assert_eq!(in_database(&renamed).take_over_artifacts(true), Ok(false));
}

#[test]
#[ignore = "needs servers"]
fn the_owner_is_the_same_by_any_route_and_for_any_role() {
    let (server, folder) = (OwnServer::start(), fresh_folder());
    let ledger = &server.ledger;
    publish(&room(ledger, Some(&folder)), matrix(1, 1, 5)).unwrap();
    let proxy = Proxy::before(ledger).unwrap();
    let writer = as_role(ledger, "writer");
    sql(
        ledger,
        "GRANT USAGE ON SCHEMA scorestone TO writer; GRANT ALL ON ALL TABLES IN SCHEMA scorestone TO writer; \
         REVOKE ALL ON FUNCTION pg_control_system FROM PUBLIC",
    );
    for route in [proxy.ledger(ledger), format!("{ledger}&host={}", server.file("")), writer] {
        assert_eq!(room(&route, Some(&folder)).take_over_artifacts(true), Ok(false));
    }
}

#[test]
#[ignore = "needs servers"]
fn a_promoted_standby_writes_on_and_older_files_of_the_server_do_not() {
    let (server, folder) = (OwnServer::start(), fresh_folder());
    let open = || room(&server.ledger, Some(&folder));
    let while_stopped = |commands: &str| {
        let folder = "cd \"$SCORESTONE_TEST_SERVERS/postgres\"";
        server.shell(&format!("{folder} && control_postgres stop && {commands} && control_postgres start"));
    };
    publish(&open(), matrix(1, 1, 5)).unwrap();
    while_stopped("cp -a data backup");
    publish(&open(), matrix(1, 2, 5)).unwrap();
    while_stopped("mv data newer && mv backup data");
    assert_only_reads(&open(), Some(Error::Ledger(LedgerFault::Outdated)));

    while_stopped("rm -r data && mv newer data && touch data/standby.signal");
    server.shell("control_postgres promote");
    let promoted = open();
    publish(&promoted, matrix(1, 3, 5)).unwrap();
    promoted.remove_all().unwrap();
    let freed = promoted.gc(false).unwrap();
    assert_eq!((freed.objects, freed.objects_left), (4, 8));
}

#[test]
#[ignore = "needs servers"]
fn writers_of_many_rooms_agree_on_the_owner_from_the_first_write() {
    let (ledger, folder) = (fresh_ledger(), fresh_folder());
    std::thread::scope(|scope| {
        for writer in 0..6 {
            let (ledger, folder) = (&ledger, &folder);
            scope.spawn(move || {
                let room = open(ledger, Some(folder)).unwrap().room(&(writer % 3).to_string()).unwrap();
                for round in 0..4 {
                    publish(&room, vec![draft(writer, round, 5)]).unwrap();
                    assert_eq!(room.gc(false).unwrap().objects_left, 0);
                }
                assert_eq!(room.take_over_artifacts(true), Ok(false));
            });
        }
    });
}
