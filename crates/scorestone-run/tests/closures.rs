//! The library's entry point: closures, interruption and a ledger that fails.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use scorestone::record::{Fault, Outcome};
use scorestone::store::sql::SqlStore;
use scorestone::store::{Snapshot, Sqlite, Store, Transaction};
use scorestone::{Ledger, Name, StorageFault, Watcher};
use scorestone_run::{Error, Options, Reply, Suite, Task, Verdict};

use crate::project::{FAIL, PASS, Project, one_at_a_time};

fn suite() -> Suite {
    let suite = Suite::new("suite", "1", |cell, output| {
        Ok(Verdict::passed(cell.row.map(str::as_bytes) == Some(output)))
    });
    suite.unwrap().task(Task::new("one", "What is it?").with_row("42"))
}

fn options(project: &Project) -> Options<'static> {
    Options { worlds: Some(project.path("worlds")), ..one_at_a_time() }
}

#[test]
fn closures_take_the_same_steps() {
    let project = Project::new();
    let suite = suite()
        .candidate("a", "1", |cell| {
            Ok(std::fs::write(cell.world.join("work"), cell.prompt).map(|()| Reply::output("42"))?)
        })
        .candidate("b", "1", |cell| Ok(Reply::output(cell.row.unwrap_or_default())))
        .candidate("c", "1", |cell| Ok(Reply::output(std::fs::read(cell.world.join("absent"))?)))
        .candidate("d", "1", |_| panic!("a bug"))
        .capture(["work"])
        .unwrap();
    suite.run(&project.room, &options(&project)).unwrap();
    let (attempts, fault) = (project.attempts(), Outcome::Fault(Fault::Error));
    assert_eq!(attempts.iter().map(|it| it.facts.outcome).collect::<Vec<_>>(), [PASS, FAIL, fault, fault]);
    assert_eq!(project.text(&attempts[0], "work"), "What is it?");
    assert_eq!(project.text(&attempts[3], "scorestone/notes"), "panicked: a bug\n");
    assert!(project.leftovers().is_empty());
    assert_eq!(suite.run(&project.room, &options(&project)).unwrap().progress.ran, 2);
}

#[derive(Default)]
struct Switch(AtomicBool);

impl Watcher for Switch {
    fn interrupted(&self) -> bool {
        self.0.load(SeqCst)
    }
}

#[test]
fn an_interrupted_run_publishes_and_replaces_no_verdict() {
    let (project, switch) = (Project::new(), Arc::new(Switch::default()));
    let (calls, flip) = (AtomicU32::new(0), switch.clone());
    let suite = suite().repetitions(4).candidate("a", "1", move |_| {
        flip.0.store(calls.fetch_add(1, SeqCst) >= 2, SeqCst);
        Ok(Reply::output("42"))
    });
    for redo in [vec![], vec!["all".into()]] {
        switch.0.store(false, SeqCst);
        let ran = suite.run(&project.room.watched(switch.clone()), &Options { redo, ..options(&project) });
        assert!(matches!(ran, Err(Error::Ledger(scorestone::Error::Interrupted))));
        let outcomes: Vec<Outcome> = project.attempts().iter().map(|it| it.facts.outcome).collect();
        assert_eq!(outcomes, [PASS, PASS, Outcome::Fault(Fault::Cancelled)]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_host_keeps_its_children_and_is_not_confined() {
    let mut child = std::process::Command::new("sh").args(["-c", "exit 7"]).spawn().unwrap();
    let project = Project::new();
    assert_eq!(project.define("", "true", &["sleep 600 &"]).outcomes(), [PASS]);
    project.write("tasks/one/answer", "still writable");
    assert_eq!(child.wait().unwrap().code(), Some(7));
    assert_eq!(rustix::process::child_subreaper().unwrap(), None);
}

/// A real store whose next writes fail.
struct Unreliable {
    store: SqlStore<Sqlite>,
    failures: Arc<AtomicU32>,
    fault: StorageFault,
}

impl Store for Unreliable {
    fn rooms(&self) -> scorestone::Result<Option<Vec<Name>>> {
        self.store.rooms()
    }

    fn snapshot(&self, room: &Name) -> scorestone::Result<Option<Box<dyn Snapshot>>> {
        self.store.snapshot(room)
    }

    fn transaction(&self, room: &Name) -> scorestone::Result<Box<dyn Transaction>> {
        match self.failures.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)) {
            Ok(_) => Err(scorestone::Error::Storage(self.fault)),
            Err(_) => self.store.transaction(room),
        }
    }

    fn compact(&self) -> scorestone::Result<bool> {
        self.store.compact()
    }
}

fn run_with_failures(
    project: &Project,
    fault: StorageFault,
    count: u32,
    outage: Duration,
) -> Result<(), Error> {
    let (store, failures) =
        (SqlStore::new(Sqlite::file(&project.path("ledger.db")).unwrap()), Arc::default());
    let room =
        Ledger::new(Unreliable { store, failures: Arc::clone(&failures), fault }).room("default").unwrap();
    let suite = suite().candidate("a", "1", move |cell| {
        failures.store(count, SeqCst);
        Ok(std::fs::write(cell.world.join("work"), "paid for").map(|()| Reply::output("42"))?)
    });
    suite.run(&room, &Options { outage, ..options(project) }).map(drop)
}

#[test]
fn a_short_outage_loses_nothing() {
    for fault in [StorageFault::Connection, StorageFault::Timeout] {
        let project = Project::new();
        run_with_failures(&project, fault, 3, Duration::from_secs(300)).unwrap();
        assert_eq!(project.attempts()[0].facts.outcome, PASS);
    }
}

#[test]
fn a_world_that_cannot_be_certified_is_kept() {
    for (fault, outage) in [(StorageFault::Full, 300_000), (StorageFault::Connection, 100)] {
        let project = Project::new();
        let failure =
            run_with_failures(&project, fault, u32::MAX, Duration::from_millis(outage)).unwrap_err();
        let Error::Uncertified { folder, .. } = &failure else { panic!("{failure}") };
        assert!(failure.to_string().contains(folder.to_str().unwrap()));
        run_with_failures(&project, fault, 0, Duration::ZERO).unwrap();
        let world = folder.read_dir().unwrap().next().unwrap().unwrap().path();
        assert_eq!(std::fs::read(world.join("work")).unwrap(), b"paid for");
    }
}
