//! Folders, unreadable results, and imports that fail half way.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use scorestone::{AttemptFilter, Ledger, Watcher};
use scorestone_import::{Error, Options, import};

use crate::support::{Bench, assert_has};

const TABLE: &str = "model,task,reward\na,t,1\n";

/// More rows than are sealed before the first write.
fn long_table() -> String {
    format!("model,task,reward\n{}", (0..9000).map(|n| format!("a,{},1\n", n % 100)).collect::<String>())
}

#[test]
fn a_folder_gives_an_experiment_for_each_table_and_says_what_else_it_has() {
    let bench = Bench::new();
    bench.write("in/one.CSV", TABLE);
    bench.write(
        "in/deep/two~1.jsonl",
        "{\"model\": \"a\", \"task\": 1}\n{\"model\": \"a\", \"task\": 2, \"score\": 1}",
    );
    bench.write("in/.cache/three.csv", TABLE);
    bench.write("in/notes.md", TABLE);
    bench.write("in/settings.json", r#"{"model": "a"}"#);
    bench.write("in/tasks.csv", "task,prompt\nt,hi\n");
    #[cfg(unix)]
    std::os::unix::fs::symlink(bench.path("in"), bench.path("in/deep/circle")).unwrap();

    let report =
        import(&bench.room, &[bench.path("in"), bench.path("in/one.CSV")], &Options::default()).unwrap();
    let names: Vec<_> = report.experiments.iter().map(|imported| imported.name.as_str()).collect();
    assert_eq!((names, report.sources["table"]), (vec!["one", "two~1-results"], 2));
    assert_eq!(
        report.ignored,
        ["in/settings.json", "in/tasks.csv"].map(|name| bench.path(name).display().to_string())
    );
    assert_eq!(serde_json::to_value(&report).unwrap()["experiments"][0]["merged"]["added"], 1);
}

#[test]
fn unreadable_results_fail_everything_unless_skipped() {
    let bench = Bench::new();
    bench.write("in/a.csv", TABLE);
    bench.write("in/b.csv", format!("{TABLE}a,t,oops\na,t,0\n"));
    assert_has(&bench.refused("in", &Options::default()), &["b.csv, line 3"]);
    assert!(bench.room.experiments().unwrap().is_empty());

    let skipping = Options { skip_unreadable: true, ..Options::default() };
    let report = bench.import("in", &skipping);
    assert_eq!((report.unreadable.len(), report.unreadable[0].at.line), (1, Some(3)));
    assert_eq!(report.experiments[1].merged.added, 2);
    assert_has(&bench.refused("absent.csv", &skipping), &["absent.csv"]);

    bench.write("unscored.jsonl", r#"{"model": "a", "task": "t", "accuracy": 1}"#);
    assert_has(&bench.refused("unscored.jsonl", &skipping), &["no results"]);
}

#[test]
fn a_short_import_that_fails_creates_no_ledger() {
    let bench = Bench::new();
    let room = Ledger::open(bench.path("ledger.db")).unwrap().room("default").unwrap();
    assert!(
        import(&room, &[bench.write("t.csv", format!("{TABLE}a,t,oops\n"))], &Options::default()).is_err()
    );
    assert!(!bench.path("ledger.db").exists());
}

#[test]
fn a_late_failure_undoes_what_was_written() {
    let bench = Bench::new();
    bench.write("t.csv", long_table() + "a,t,oops\n");
    assert_has(&bench.refused("t.csv", &Options::default()), &["line 9002"]);
    assert!(bench.room.attempts(&AttemptFilter::default(), 1).unwrap().is_empty());
}

#[derive(Default)]
struct StopsEarly(AtomicU64);

impl Watcher for StopsEarly {
    fn interrupted(&self) -> bool {
        self.0.load(Ordering::Relaxed) > 0
    }

    fn advance(&self, count: u64) {
        self.0.fetch_add(count, Ordering::Relaxed);
    }
}

#[test]
fn the_watcher_can_stop_an_import() {
    let (bench, watcher) = (Bench::new(), Arc::new(StopsEarly::default()));
    let stopped = import(
        &bench.room.watched(watcher.clone()),
        &[bench.write("t.csv", long_table())],
        &Options::default(),
    );
    assert!(matches!(stopped, Err(Error::Ledger(scorestone::Error::Interrupted))));
    assert!((1..9000).contains(&watcher.0.load(Ordering::Relaxed)));
    assert!(bench.room.experiments().unwrap().is_empty());
}
