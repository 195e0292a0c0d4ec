//! A verification of a file in which any one value or row is spoilt.

use std::path::Path;

use rusqlite::Connection;

use crate::conformance::annexes::label;
use crate::conformance::samples::*;
use crate::record::ImportRules;
use crate::store::sql::{TABLES, Type};
use crate::{AttemptId, Ledger, RecordKind, Room, Verification};

fn open(path: &Path) -> Room {
    Ledger::open(path).unwrap().room("main").unwrap()
}

/// A ledger with a row in every table, and the id of its last Attempt, whose reward is wrong.
fn ledger(path: &Path) -> AttemptId {
    let room = open(path);
    let book = import(&room, "board", vec![full(), with_evidence(1, 0)]).id;
    room.attach(label(book.0, "nightly")).unwrap();
    let sealed = with_evidence(2, 0).encode().unwrap().imported_by(ImportRules::FIRST.into());
    room.writing(|batch| batch.record(&"board".parse()?, [sealed])).unwrap();
    import(&room, "other", vec![plain(3, 0, 0)]);
    drop(room);
    let wrong = "UPDATE attempts SET outcome = 1, reward = 7 WHERE key = (SELECT max(key) FROM attempts)";
    // Only a ledger with an artifact store counts its writes.
    let counted = "INSERT INTO writes VALUES (1, randomblob(16), 1)";
    Connection::open(path).unwrap().execute_batch(&format!("{wrong}; {counted}")).unwrap();
    plain(3, 0, 0).encode().unwrap().id()
}

fn lists(found: &Verification, attempt: AttemptId) -> bool {
    found.damaged.iter().any(|one| (one.kind, one.id) == (RecordKind::Attempt, attempt.0))
}

#[test]
fn no_value_or_lost_row_hides_other_damage() {
    let folder = tempfile::tempdir().unwrap();
    let [original, path] = ["original.db", "spoilt.db"].map(|name| folder.path().join(name));
    let wrong = ledger(&original);
    for table in TABLES.iter().filter(|table| table.name != "rooms") {
        let (name, key) = (table.name, table.primary_key);
        let first = format!("WHERE ({key}) = (SELECT {key} FROM {name} ORDER BY {key} LIMIT 1)");
        let mut changes = vec![(format!("DELETE FROM {name} {first}"), name == "ledger")];
        for column in table.columns {
            // Each value, and whether it is sure to be damage.
            let values: &[(&str, bool)] = match column.kind {
                Type::Int => &[("-7", false), ("9223372036854775807", false)],
                Type::Real => &[("1e999", true)],
                Type::Id => &[("x'00'", true), ("zeroblob(5000)", true), ("zeroblob(16)", false)],
                Type::Name => {
                    &[("char(7)", true), ("hex(zeroblob(5000))", true), ("cast(x'ff' AS text)", true)]
                }
                Type::Bytes => &[("NULL", true), ("x'00'", true)],
            };
            let set = |value| format!("UPDATE {name} SET {} = {value} {first}", column.name);
            changes.extend(
                values.iter().map(|&(value, is_damage)| (set(value), is_damage || column.name == "room")),
            );
        }
        for (change, is_damage) in changes {
            std::fs::copy(&original, &path).unwrap();
            assert_eq!(Connection::open(&path).unwrap().execute(&change, []), Ok(1), "{change}");
            let room = open(&path);
            let found = room.verify_all().unwrap_or_else(|error| panic!("{change}: {error}"));
            assert!(lists(&found, wrong) && (found.damaged.len() > 1 || !is_damage), "{change}: {found:?}");
            let found = room.verify(named("other")).unwrap_or_else(|error| panic!("{change}: {error}"));
            assert!(lists(&found, wrong), "{change}");
            assert!(matches!(room.verify(named("board")), Ok(_) | Err(crate::Error::NotFound)), "{change}");
        }
    }
}

#[test]
fn no_spoilt_page_ends_a_verification_without_a_list() {
    let folder = tempfile::tempdir().unwrap();
    let [original, path] = ["original.db", "spoilt.db"].map(|name| folder.path().join(name));
    ledger(&original);
    let bytes = std::fs::read(&original).unwrap();
    for page in 1..bytes.len() / 8192 {
        let mut spoilt = bytes.clone();
        spoilt[page * 8192..][..8192].fill(0xAA);
        std::fs::write(&path, spoilt).unwrap();
        let found = open(&path).verify_all().unwrap_or_else(|error| panic!("page {page}: {error}"));
        assert!(!found.damaged.is_empty(), "page {page}");
    }
}

#[test]
fn a_damaged_room_is_listed_and_stops_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ledger.db");
    let wrong = ledger(&path);
    let edit = |sql| Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    let tables = |found: &Verification| found.damaged.iter().filter_map(|one| one.table).collect::<Vec<_>>();
    edit("INSERT INTO rooms (name) VALUES (char(7)), (hex(zeroblob(5000)))");
    assert_eq!(Ledger::open(&path).unwrap().rooms().unwrap().len(), 1);
    let found = open(&path).verify_all().unwrap();
    assert!(lists(&found, wrong) && tables(&found) == ["rooms"; 2], "{found:?}");
    edit("UPDATE rooms SET key = -1 WHERE name = 'main'");
    assert_eq!(tables(&open(&path).verify_all().unwrap()), ["rooms"]);
}

#[test]
fn a_sound_version_is_copied_out_of_a_damaged_log() {
    let folder = tempfile::tempdir().unwrap();
    let [path, saved] = ["ledger.db", "saved.db"].map(|name| folder.path().join(name));
    let ids = [0, 1].map(|candidate| import(&open(&path), "board", vec![plain(candidate, 0, 0)]).id);
    let damage = "UPDATE versions SET scorebook = x'00' WHERE number = 1; DELETE FROM ledger";
    Connection::open(&path).unwrap().execute_batch(damage).unwrap();
    assert_eq!(open(&path).copy_to(named("board"), &open(&saved), &Default::default()).unwrap().id, ids[1]);
}
