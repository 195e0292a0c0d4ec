//! A folder and a ledger for each test.

use std::io::Read;
use std::path::PathBuf;

use scorestone::record::{Attempt, Message, Outcome};
use scorestone::{AttemptLimits, ContentId, Error, Ledger, Room, Verified};
use scorestone_import::{Imported, Options, Report};

pub(crate) struct Bench {
    folder: tempfile::TempDir,
    pub(crate) room: Room,
}

impl Bench {
    pub(crate) fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            room: Ledger::in_memory().unwrap().room("default").unwrap(),
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    #[track_caller]
    pub(crate) fn import(&self, name: &str, options: &Options) -> Report {
        scorestone_import::import(&self.room, &[self.path(name)], options).unwrap()
    }

    /// The message of an import that must fail.
    #[track_caller]
    pub(crate) fn refused(&self, name: &str, options: &Options) -> String {
        scorestone_import::import(&self.room, &[self.path(name)], options).unwrap_err().to_string()
    }

    /// Imports a table into the experiment `t`.
    #[track_caller]
    pub(crate) fn table(&self, content: impl AsRef<[u8]>, options: &Options) -> Imported {
        self.write("t.csv", content);
        self.import("t.csv", options).experiments.remove(0)
    }

    /// The Attempts of `t`, in the order of its cells.
    pub(crate) fn attempts(&self) -> Vec<Verified<Attempt>> {
        let mut ids = Vec::new();
        let book = self.room.scorebook(self.room.experiment("t").unwrap().current()).unwrap().unwrap();
        book.for_each_cell(|cell| {
            ids.extend(cell.attempt.map(|scored| scored.id));
            Ok::<(), Error>(())
        })
        .unwrap();
        ids.into_iter()
            .map(|id| self.room.attempt_bounded(id, &AttemptLimits::default()).unwrap().unwrap())
            .collect()
    }

    pub(crate) fn outcomes(&self) -> Vec<Outcome> {
        self.attempts().iter().map(|attempt| attempt.facts.outcome).collect()
    }

    pub(crate) fn rewards(&self) -> Vec<f64> {
        self.outcomes().into_iter().map(|outcome| outcome.reward().unwrap()).collect()
    }

    pub(crate) fn transcript(&self, attempt: &Verified<Attempt>) -> Result<Vec<Message>, Error> {
        self.room.transcript(attempt)?.collect()
    }

    pub(crate) fn attachment(&self, attempt: &Attempt, name: &str) -> String {
        let attachment = attempt.evidence.attachments.iter().find(|one| one.name == name).unwrap();
        let mut text = String::new();
        self.room.attachment(attachment).unwrap().read_to_string(&mut text).unwrap();
        text
    }
}

/// The options of `--column FIELD=HEADER`, for each of `pairs`.
pub(crate) fn columns(pairs: &[&str]) -> Options {
    let pairs = pairs.iter().filter_map(|pair| pair.split_once('='));
    let columns = pairs.map(|(field, header)| (field.parse().unwrap(), header.into())).collect();
    Options { columns, ..Options::default() }
}

/// The Scorebook that a table gives in a ledger of its own.
#[track_caller]
pub(crate) fn id_of(table: impl AsRef<[u8]>) -> ContentId {
    Bench::new().table(table, &Options::default()).merged.id
}

/// Asserts that a table is refused with each of `parts` in the message, and that nothing is kept of it.
#[track_caller]
pub(crate) fn assert_refused(table: impl AsRef<[u8]>, parts: &[&str]) {
    let bench = Bench::new();
    bench.write("t.csv", table);
    assert_has(&bench.refused("t.csv", &Options::default()), parts);
    assert!(bench.room.experiments().unwrap().is_empty());
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in: {text}");
}
