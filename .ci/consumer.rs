//! A user's program, written from the released README and docs. The install step builds it against the packaged
//! crates. If it stops compiling, users' programs do too: mend the crates, and only ever add to this file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use scorestone::store::sql::{Database, Session, SqlStore};
use scorestone::store::{
    self, ArtifactStore, Borrower, BoundedAttempts, BoundedScorecards, Handle, Snapshot, Sqlite, Store,
    StreamRequest, Transaction,
};
use scorestone::{
    AttemptId, AttemptLimits, ContentId, Damage, Error, Ledger, Name, Reference, Room, ScorebookLimits,
    ScorecardLimits, Watcher,
};
use scorestone_run::{Options, Reply, Suite, Task, Verdict};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    importing()?;
    running_a_file()?;
    reading()?;
    running_closures()?;
    interrupting_closures()?;
    provided_stores()?;
    own_stores()?;
    println!("the released docs hold");
    Ok(())
}

fn importing() -> Outcome {
    let room = scorestone::Ledger::open("scorestone.db")?.room("default")?;
    let options = scorestone_import::Options::default();
    let report = scorestone_import::import(&room, &["examples/results.csv"], &options)?;
    assert_eq!(report.experiments[0].merged.added, 240);
    assert_eq!(leader(&room, "results")?, "large");
    Ok(())
}

fn running_a_file() -> Outcome {
    let room = Ledger::open("scorestone.db")?.room("default")?;
    Suite::load("examples/knapsack/experiment.toml")?.run(&room, &Options::default())?;
    assert_eq!(leader(&room, "knapsack")?, "exact");
    assert!(room.verify_all()?.is_sound());
    Ok(())
}

fn leader(room: &Room, experiment: &str) -> Outcome<String> {
    let book = room.scorebook_bounded(experiment.parse::<Reference>()?, &ScorebookLimits::default())?;
    Ok(book.ok_or("absent")?.summary().candidates[0].name.to_string())
}

/// The first Scorecard of the example table, and one of its Attempts.
fn ids(room: &Room) -> Outcome<(ContentId, AttemptId)> {
    let book = room.scorebook("results".parse::<Reference>()?)?.ok_or("absent")?;
    let attempts = room.attempts(&Default::default(), 1)?;
    Ok((book.summary().scorecards[0], attempts[0].id))
}

fn reading() -> Outcome {
    let room = Ledger::open("scorestone.db")?.room("default")?;
    let (id, attempt_id) = ids(&room)?;

    let limits = ScorecardLimits::default().max_bytes(1 << 20)?.max_cells(1024)?;
    let scorecard = room.scorecard_bounded(id, &limits)?.ok_or("absent")?;
    assert_eq!(scorecard.summary().candidates.len(), 4);
    assert!(room.attempt_bounded(attempt_id, &AttemptLimits::default())?.is_some());
    assert!(room.scorebook_bounded("nightly".parse::<Reference>()?, &ScorebookLimits::default())?.is_none());
    assert!(room.attempt(attempt_id)?.is_some());
    assert!(room.scorecard(id)?.is_some());

    let limits = AttemptLimits::default().max_bytes(1 << 20)?.max_checks(8)?;
    let limits = limits.max_evidence_runs(8)?.max_evidence_messages(8)?;
    assert!(room.attempt_bounded(attempt_id, &limits)?.is_some());

    let limits = ScorecardLimits::default().max_candidates(3)?.max_environments(20)?.max_repetitions(3)?;
    assert_eq!(room.scorecard_bounded(id, &limits).err().map(|error| error.tag()), Some("over"));

    let limits = ScorebookLimits::default().max_bytes(1 << 20)?.max_cells(240)?;
    let limits = limits.max_candidates(4)?.max_environments(20)?.max_repetitions(3)?;
    let limits = limits.max_list_bytes(1 << 10)?.max_scorecards(1)?.max_total_bytes(1 << 20)?;
    let limits = limits.max_book_candidates(4)?.max_models(4)?;
    assert!(room.scorebook_bounded("results".parse::<Reference>()?, &limits)?.is_some());
    Ok(())
}

fn running_closures() -> Outcome {
    let room = Ledger::in_memory()?.room("default")?;
    let suite = Suite::new("shouting", "v1", |_cell, output| Ok(Verdict::passed(output == b"HELLO")))?
        .task(Task::new("greeting", "hello"))
        .candidate("upper", "v1", |cell| Ok(Reply::output(cell.prompt.to_uppercase())));
    let report = suite.run(&room, &Options::default())?;
    let book = room.scorebook(report.scorebook)?.ok_or("absent")?;
    assert_eq!(book.summary().candidates[0].pass_rate, Some(1.0));
    Ok(())
}

struct Switch(AtomicBool);

impl Watcher for Switch {
    fn interrupted(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

fn interrupting_closures() -> Outcome {
    static WAS_ASKED_TO_STOP: AtomicBool = AtomicBool::new(false);
    let switch = Arc::new(Switch(AtomicBool::new(false)));
    let room = Ledger::in_memory()?.room("default")?.watched(switch.clone());
    let suite = Suite::new("waiting", "v1", |_cell, _output| Ok(Verdict::passed(true)))?
        .task(Task::new("wait", ""))
        .candidate("patient", "v1", move |cell| {
            switch.0.store(true, Ordering::SeqCst);
            let started = Instant::now();
            while !cell.should_stop() && started.elapsed() < Duration::from_secs(30) {
                std::thread::sleep(Duration::from_millis(10));
            }
            WAS_ASKED_TO_STOP.store(cell.should_stop(), Ordering::SeqCst);
            Ok(Reply::default())
        });
    assert!(suite.run(&room, &Options::default()).is_err());
    assert!(WAS_ASKED_TO_STOP.load(Ordering::SeqCst));
    Ok(())
}

/// Imports the example table, which has the README's id in every store.
fn filled(ledger: Ledger) -> Outcome<Room> {
    let room = ledger.room("default")?;
    scorestone_import::import(&room, &["examples/results.csv"], &Default::default())?;
    let book = room.scorebook("results".parse::<Reference>()?)?.ok_or("absent")?;
    assert_eq!(book.id().to_string(), "60d365d4-b82b-8a0b-bc26-8231d54aaf8b");
    assert!(room.verify_all()?.is_sound());
    Ok(room)
}

fn provided_stores() -> Outcome {
    filled(Ledger::in_memory()?.with_artifacts(store::Memory::default()))?;
    filled(Ledger::open("split.db")?.with_artifacts(store::Directory::new("payloads")?))?;
    assert!(Path::new("payloads").is_dir());
    Ok(())
}

fn own_stores() -> Outcome {
    let objects = Objects::default();
    filled(Ledger::in_memory()?.with_artifacts(objects.clone()))?;
    assert!(objects.0.lock().unwrap().len() > 240);

    let room = filled(Ledger::new(SqlStore::new(OwnDatabase(Sqlite::memory()?))))?;
    assert_eq!(leader(&room, "results")?, "large");

    let room = filled(Ledger::new(Plain(SqlStore::new(Sqlite::memory()?))))?;
    let (id, attempt_id) = ids(&room)?;
    assert!(room.attempt(attempt_id)?.is_some());
    assert!(matches!(room.attempt_bounded(attempt_id, &Default::default()), Err(Error::Unsupported(_))));
    assert!(matches!(room.scorecard_bounded(id, &Default::default()), Err(Error::Unsupported(_))));

    let room = filled(Ledger::new(Capable(SqlStore::new(Sqlite::memory()?))))?;
    assert!(room.attempt_bounded(attempt_id, &Default::default())?.is_some());
    assert!(room.scorecard_bounded(id, &Default::default())?.is_some());
    Ok(())
}

#[derive(Clone, Default)]
struct Objects(Arc<Mutex<BTreeMap<String, Vec<u8>>>>);

impl ArtifactStore for Objects {
    fn put(&self, objects: &[(String, &[u8])]) -> scorestone::Result<()> {
        self.0.lock().unwrap().extend(objects.iter().map(|(key, bytes)| (key.clone(), bytes.to_vec())));
        Ok(())
    }

    fn lend(&self, key: &str, request: StreamRequest, borrower: Borrower<'_>) -> scorestone::Result<()> {
        let bytes = self.0.lock().unwrap().get(key).cloned().ok_or(Damage::PayloadMissing)?;
        borrower(Handle::Stream(&mut std::io::Read::take(&bytes[..], request.at_most.get())))
    }

    fn list(&self, folder: &str) -> scorestone::Result<Vec<String>> {
        let folder = format!("{folder}/");
        Ok(self.0.lock().unwrap().keys().filter(|key| key.starts_with(&folder)).cloned().collect())
    }

    fn delete(&self, keys: &[String]) -> scorestone::Result<()> {
        self.0.lock().unwrap().retain(|key, _| !keys.contains(key));
        Ok(())
    }
}

struct OwnDatabase(Sqlite);

impl Database for OwnDatabase {
    fn read(&self) -> scorestone::Result<Option<Box<dyn Session>>> {
        self.0.read()
    }

    fn write(&self, room: &Name) -> scorestone::Result<Box<dyn Session>> {
        self.0.write(room)
    }

    fn compact(&self) -> scorestone::Result<bool> {
        self.0.compact()
    }
}

/// The methods that every store must have, passed on to the one that it wraps.
macro_rules! required_methods {
    () => {
        fn rooms(&self) -> scorestone::Result<Option<Vec<Name>>> {
            self.0.rooms()
        }

        fn snapshot(&self, room: &Name) -> scorestone::Result<Option<Box<dyn Snapshot>>> {
            self.0.snapshot(room)
        }

        fn transaction(&self, room: &Name) -> scorestone::Result<Box<dyn Transaction>> {
            self.0.transaction(room)
        }

        fn compact(&self) -> scorestone::Result<bool> {
            self.0.compact()
        }
    };
}

struct Plain<S>(S);

impl<S: Store> Store for Plain<S> {
    required_methods!();
}

struct Capable<S>(S);

impl<S: Store> Store for Capable<S> {
    required_methods!();

    fn bounded_attempts(&self) -> Option<&dyn BoundedAttempts> {
        self.0.bounded_attempts()
    }

    fn bounded_scorecards(&self) -> Option<&dyn BoundedScorecards> {
        self.0.bounded_scorecards()
    }
}

#[cfg(test)]
mod tests {
    use scorestone::conformance::Fixture;

    use super::{Objects, OwnDatabase, Sqlite};

    fn fixture() -> Fixture {
        Fixture::new(OwnDatabase(Sqlite::memory().unwrap())).taking_turns().with_artifacts(Objects::default())
    }

    scorestone::conformance_suite!(own_stores => fixture());
}
