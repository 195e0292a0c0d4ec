//! A ledger as a file, which anyone may have edited.

use std::fs;
use std::path::{Path, PathBuf};

use crate::conformance::samples::*;
use crate::store::sql::{Database, Session, SqlStore, Table, Value, Visitor};
use crate::store::{Borrower, Class, DICTIONARY, Directory, Memory, Packing, RowKey, Sqlite, StreamRequest};
use crate::{AttemptId, AttemptLimits, ContentId, Damage, Error, Ledger, LedgerFault, Result, Room};

fn room(path: &Path) -> Result<Room> {
    Ledger::open(path)?.room("main")
}

fn ledger(folder: &tempfile::TempDir) -> (PathBuf, ContentId, AttemptId) {
    let path = folder.path().join("ledger.db");
    let drafts = (1..12).map(|environment| with_evidence(environment % 2, environment)).chain([full()]);
    let book = import(&room(&path).unwrap(), "board", drafts.collect()).id;
    (path, book, full().encode().unwrap().id())
}

fn edit(path: &Path, sql: &str) {
    rusqlite::Connection::open(path).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn the_bundled_sqlite_has_the_fix_for_checkpoints_that_race_a_write() {
    assert!(rusqlite::version_number() >= 3_051_003);
}

#[test]
fn reading_creates_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let absent = Ledger::open(folder.path().join("absent.db")).unwrap();
    assert_eq!(summary(&absent.room("main").unwrap(), "board"), None);
    assert_eq!(absent.existing().err(), Some(Error::Ledger(LedgerFault::Absent)));

    let (path, book, _) = ledger(&folder);
    let before = fs::read(&path).unwrap();
    assert!(room(&path).unwrap().verify(book).unwrap().is_sound());
    assert!(fs::read(&path).unwrap() == before && fs::read_dir(folder.path()).unwrap().count() == 1);
}

#[test]
fn a_huge_value_in_a_row_is_refused_before_it_is_loaded() {
    let columns = [
        "attempts SET origin",
        "attempts SET content_id",
        "links SET target",
        "runs SET parent",
        "tiles SET scorecard",
    ];
    for column in columns {
        let folder = tempfile::tempdir().unwrap();
        let (path, book, attempt) = ledger(&folder);
        edit(&path, &format!("UPDATE {column} = zeroblob(1 << 20)"));
        let room = room(&path).unwrap();
        let attempt = room.attempt_bounded(attempt, &AttemptLimits::default()).err();
        // A value that had been loaded would be refused as a bad reference, in the case of `content_id`.
        assert_eq!(
            attempt.or(room.scorebook_bounded(book, &Default::default()).err()),
            Some(Damage::Row.into())
        );
    }
}

#[test]
fn a_flipped_bit_gives_the_original_answer_or_none_and_verify_knows() {
    let folder = tempfile::tempdir().unwrap();
    let (path, book, attempt) = ledger(&folder);
    let answers = || -> Result<_> {
        let room = room(&path)?;
        let summary =
            room.scorebook_bounded(book, &Default::default())?.ok_or(Error::NotFound)?.summary().clone();
        let attempt = room.attempt_bounded(attempt, &Default::default())?.ok_or(Error::NotFound)?;
        let messages = room.transcript(&attempt)?.collect::<Result<Vec<_>>>()?;
        let mut attachment = Vec::new();
        std::io::copy(&mut room.attachment(&attempt.evidence.attachments[1])?, &mut attachment)?;
        Ok((summary, attempt, messages, attachment))
    };
    let (sound, original) = (fs::read(&path).unwrap(), answers().unwrap());
    // Most of a small ledger is empty, so flips go where there is something, and all over its header.
    let used: Vec<usize> =
        (0..sound.len()).filter(|&at| sound[at.saturating_sub(1)..=at] != [0, 0]).collect();
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(5), 0);
    let rounds = std::env::var("SCORESTONE_FLIPS").map_or(600, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let (mut bytes, at) =
            (sound.clone(), if round < 110 { round } else { used[rng.usize(..used.len())] });
        bytes[at] ^= 1 << rng.u8(..8);
        fs::write(&path, bytes).unwrap();
        let is_sound =
            || room(&path).and_then(|room| room.verify(book)).is_ok_and(|found| found.is_complete());
        match answers() {
            Ok(answers) => assert_eq!(answers, original, "byte {at}"),
            Err(error) => {
                assert!(!is_sound(), "byte {at}: {error}");
                refused += 1;
            }
        }
    }
    assert!(refused > rounds / 10);
}

#[test]
fn an_artifact_store_must_be_the_ledgers_own() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Ledger::open(folder.path().join("ledger.db")).unwrap();
    let own = open().with_artifacts(Directory::new(folder.path().join("payloads")).unwrap());
    let id = own.room("main").unwrap().certify(full()).unwrap();
    for (ledger, fault) in [
        (open(), LedgerFault::ArtifactStoreNeeded),
        (open().with_artifacts(Memory::default()), LedgerFault::WrongArtifactStore),
    ] {
        let (room, refused) = (ledger.room("main").unwrap(), Some(Error::Ledger(fault)));
        assert_eq!(
            [room.attempt(id).err(), room.certify(plain(1, 1, 1)).err(), room.gc(false).err()],
            [refused; 3]
        );
    }
}

#[test]
fn purged_bytes_leave_the_file_unless_a_reader_still_needs_them() {
    let folder = tempfile::tempdir().unwrap();
    let (path, secret) = (folder.path().join("ledger.db"), noise(64));
    let room = room(&path).unwrap();
    let attachments = vec![crate::NewAttachment::bytes("key", secret.clone())];
    let id = room.certify(crate::Draft { attachments, ..plain(0, 0, 0) }).unwrap();
    let is_on_disk = || {
        let mut files =
            fs::read_dir(folder.path()).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
        files.any(|bytes| bytes.windows(secret.len()).any(|window| window == secret))
    };
    assert!(room.with_snapshot(|_| Ok(!room.purge(id)?.erased)).unwrap() && is_on_disk());
    assert!(room.gc(false).unwrap().erased && !is_on_disk());
}

#[test]
fn an_unknown_error_keeps_its_words_and_is_no_damage() {
    let connection = rusqlite::Connection::open_in_memory().unwrap();
    let error = Error::from(connection.execute_batch("DELETE FROM nowhere").unwrap_err());
    assert_eq!(error.kind(), crate::ErrorKind::Failed);
    assert!(error.to_string().contains("no such table: nowhere"), "{error}");
}

#[test]
fn a_ledger_that_became_newer_while_it_was_open_takes_no_write() {
    let folder = tempfile::tempdir().unwrap();
    let (path, ..) = ledger(&folder);
    let room = room(&path).unwrap();
    edit(&path, "PRAGMA user_version = 99");
    assert_eq!(room.certify(plain(9, 9, 9)), Err(Error::Ledger(LedgerFault::NewerFormat)));
}

/// A database with only the methods that are required, which knows only the portable spelling.
struct Minimal<T>(T);

impl Database for Minimal<Sqlite> {
    fn read(&self) -> Result<Option<Box<dyn Session>>> {
        Ok(self.0.read()?.map(|session| Box::new(Minimal(session)) as _))
    }

    fn write(&self, room: &crate::Name) -> Result<Box<dyn Session>> {
        Ok(Box::new(Minimal(self.0.write(room)?)))
    }

    fn compact(&self) -> Result<bool> {
        self.0.compact()
    }
}

impl Session for Minimal<Box<dyn Session>> {
    fn query(&self, sql: &'static str, parameters: &[Value<'_>], visit: Visitor<'_>) -> Result<()> {
        assert!(!sql.contains('$') && !sql.contains("annexes") && !sql.contains("import_rules"), "{sql}");
        let list = parameters.iter().position(|value| matches!(value, Value::Ids(_) | Value::Ints(_)));
        assert!(list.is_none_or(|index| sql.contains(&format!("IN (?{})", index + 1))), "{sql}");
        // A limit would cut the rows of all the elements together.
        assert!(
            !sql.contains("LIMIT") || list.is_none_or(|index| matches!(parameters[index], Value::Ints([_])))
        );
        self.0.query(sql, parameters, visit)
    }

    fn insert(&self, table: &'static Table, values: &[Value<'_>]) -> Result<()> {
        self.0.insert(table, values)
    }

    fn lend(&self, payload: RowKey, request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        self.0.lend(payload, request, borrower)
    }

    fn commit(self: Box<Self>) -> Result<()> {
        self.0.commit()
    }
}

#[test]
fn attempts_are_packed_with_the_one_dictionary_from_format_2_on() {
    assert_eq!(ContentId::of(DICTIONARY).to_string(), "f39826d4-044e-88b9-8e70-fcf40e8a399a");
    let in_format_1 = Ledger::new(SqlStore::new(Minimal(Sqlite::memory().unwrap())));
    let in_format_2 = Ledger::new(SqlStore::new(Sqlite::memory().unwrap()));
    let [older, newer] = [in_format_1, in_format_2].map(|ledger| {
        let room = ledger.room("main").unwrap();
        let id = room.attempt(room.certify(plain(0, 0, 0)).unwrap()).unwrap().unwrap().content_id();
        room.with_snapshot(|rows| rows.payloads(Class::Record, 0, &[id])).unwrap()[0].unwrap().row
    });
    assert_eq!([older.packing, newer.packing], [Packing::ZSTD, Packing::ZSTD_WITH_DICTIONARY]);
    assert!(newer.size < older.size / 2);
}

#[test]
fn a_database_needs_only_the_required_methods() {
    let room = Ledger::new(SqlStore::new(Minimal(Sqlite::memory().unwrap()))).room("main").unwrap();
    let book = import(&room, "board", vec![full(), plain(1, 1, 0)]).id;
    assert!(room.verify(book).unwrap().is_sound());
    room.remove_all().unwrap();
    assert_eq!(room.gc(false).unwrap().attempts, 2);
}
