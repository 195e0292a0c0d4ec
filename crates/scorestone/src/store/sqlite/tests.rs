//! Read-only connections beside writers of this process, which respect their locks as another's would.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::Connection;

use super::files::Files;
use super::read_only::{self, Reader};
use crate::conformance::samples::{noise, plain};
use crate::{Draft, Error, Ledger, NewAttachment, Room, StorageFault};

fn room(path: &Path) -> Room {
    Ledger::open(path).unwrap().room("main").unwrap()
}

fn ledger_of_one(folder: &tempfile::TempDir) -> PathBuf {
    let path = folder.path().join("a ?ledger#.db");
    room(&path).certify(plain(0, 0, 0)).unwrap();
    path
}

fn attempts(connection: &Connection) -> usize {
    connection.query_row("SELECT count(*) FROM attempts", [], |row| row.get::<_, u32>(0)).unwrap() as usize
}

fn names(folder: &tempfile::TempDir) -> usize {
    fs::read_dir(folder.path()).unwrap().count()
}

#[test]
fn commits_stay_in_the_log_while_an_unlisted_reader_needs_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = ledger_of_one(&folder);
    let before = fs::read(&path).unwrap();
    let reader = read_only::open(&path).unwrap().unwrap();
    assert_eq!(names(&folder), 1);

    let longer_than_a_log = vec![NewAttachment::bytes("noise", noise(10 << 20))];
    room(&path).certify(Draft { attachments: longer_than_a_log, ..plain(1, 0, 0) }).unwrap();
    assert!(!room(&path).store().unwrap().compact().unwrap());
    assert!(fs::read(&path).unwrap() == before);
    assert_eq!(attempts(&reader.0), 1);

    drop(reader);
    assert!(room(&path).store().unwrap().compact().unwrap());
    assert_eq!(names(&folder), 1);
}

#[test]
fn a_writer_that_does_not_know_our_lock_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let path = ledger_of_one(&folder);
    File::open(&path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let Some((_, Reader::Unlisted(reader))) = read_only::open(&path).unwrap() else { panic!("it is listed") };
    let stranger = Connection::open(&path).unwrap();
    stranger.execute_batch("DELETE FROM attempts").unwrap();
    assert_eq!(reader.check(), Ok(()));
    stranger.execute_batch("PRAGMA wal_checkpoint").unwrap();
    assert_eq!(reader.check(), Err(Error::Storage(StorageFault::Changed)));
}

#[test]
fn a_log_is_read_with_a_stale_index_or_none_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = ledger_of_one(&folder);
    let (live, writer) = (Files::of(&path), room(&path));
    writer.certify(plain(1, 0, 0)).unwrap();
    let stale_index = fs::read(&live.index).unwrap();
    writer.certify(plain(2, 0, 0)).unwrap();
    let log = fs::read(&live.log).unwrap();
    const LOG_HEADER: usize = 32;
    for (length, expected) in [(log.len(), 3), (log.len() - 1, 2), (LOG_HEADER, 1), (0, 1)] {
        for has_index in [false, true] {
            let backup = tempfile::tempdir().unwrap();
            let files = Files::of(&backup.path().join("ledger.db"));
            fs::copy(&path, &files.ledger).unwrap();
            fs::write(&files.log, &log[..length]).unwrap();
            if has_index {
                fs::write(&files.index, &stale_index).unwrap();
            }
            assert_eq!(attempts(&read_only::open(&files.ledger).unwrap().unwrap().0), expected);
            assert!(fs::read(&files.log).unwrap() == log[..length]);
            assert_eq!(names(&backup), 2 + usize::from(has_index));
        }
    }
}

#[test]
fn a_kept_reader_is_used_again_only_while_nothing_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let path = ledger_of_one(&folder);
    File::open(&path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    let (connection, mut reader) = read_only::open(&path).unwrap().unwrap();
    assert!(reader.rest() && reader.resume(&connection) && reader.rest());
    room(&path).certify(plain(1, 0, 0)).unwrap();
    assert_eq!(names(&folder), 1);
    assert!(!reader.resume(&connection));
}

#[test]
fn every_reader_keeps_the_snapshot_that_it_began_with() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let folder = tempfile::tempdir().unwrap();
        let path = ledger_of_one(&folder);
        let (mut writers, mut readers, mut count) = (Vec::new(), Vec::new(), 1);
        for _ in 0..60 {
            match random.u8(..6) {
                0 => writers.clear(),
                1 if !writers.is_empty() => drop(writers.swap_remove(random.usize(..writers.len()))),
                2 if !readers.is_empty() => drop(readers.swap_remove(random.usize(..readers.len()))),
                3 => {
                    let writer = room(&path);
                    writer.certify(plain(count, 0, 0)).unwrap();
                    count += 1;
                    writers.push(writer);
                }
                _ if writers.is_empty() => readers.push((read_only::open(&path).unwrap().unwrap(), count)),
                _ => assert_eq!(attempts(&read_only::open(&path).unwrap().unwrap().0), count),
            }
            for ((connection, _), began_with) in &readers {
                connection.execute_batch("PRAGMA shrink_memory").unwrap();
                assert_eq!(attempts(connection), *began_with, "seed {seed}");
            }
        }
        drop((writers, readers));
        assert!(room(&path).verify_all().unwrap().is_sound());
        assert_eq!(names(&folder), 1, "seed {seed}");
    }
}
