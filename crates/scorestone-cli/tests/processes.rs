//! Real processes that die, run out of disk, or share a ledger.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Instant;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, assert_has};

const BINARY: &str = env!("CARGO_BIN_EXE_scorestone");

/// Made-up results of one candidate, each with a transcript that hardly compresses.
fn table(sandbox: &Sandbox, candidate: &str, rows: u64) -> String {
    let mut random = fastrand::Rng::with_seed(rows);
    let row = |task| {
        let text: String = (0..3500).map(|_| random.alphanumeric()).collect();
        let messages = json!([{"role": "user", "content": format!("{candidate} {text}")}]);
        json!({"candidate": candidate, "task": format!("t{task}"), "passed": random.bool(), "messages": messages})
    };
    let name = format!("{candidate}.jsonl");
    sandbox.write(&name, (0..rows).map(row).map(|row| format!("{row}\n")).collect::<String>());
    name
}

/// A command that changes the default ledger, with the state before it and after it.
struct Change {
    sandbox: Sandbox,
    arguments: Vec<&'static str>,
    ledger_before: Vec<u8>,
    id_before: Value,
    after: (Value, Value),
    took: std::time::Duration,
}

impl Change {
    fn of(command: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.ok(&["import", &table(&sandbox, "old", 60), "--name", "demo"]);
        let new = table(&sandbox, "new", 240);
        let arguments = match command {
            "import" => vec!["import", "new.jsonl", "--name", "demo"],
            "copy" => {
                sandbox.ok(&["copy", "demo", "--to", "source.db"]);
                sandbox.ok(&["import", &new, "--name", "demo", "--ledger", "source.db"]);
                vec!["copy", "demo", "--ledger", "source.db", "--to", "scorestone.db"]
            }
            _ => {
                sandbox.ok(&["import", &new, "--name", "unwanted"]);
                sandbox.ok(&["rm", "unwanted", "--yes"]);
                vec!["gc"]
            }
        };
        let ledger_before = fs::read(sandbox.path("scorestone.db")).unwrap();
        let (id_before, start) = (current(&sandbox), Instant::now());
        sandbox.ok(&arguments);
        let took = start.elapsed();
        let after = (current(&sandbox), sandbox.json(&["verify"]));
        Self { sandbox, arguments, ledger_before, id_before, after, took }
    }

    /// Goes back to the state before, lets `disturb` run the command, and checks what it left.
    fn survives(&self, disturb: impl FnOnce() -> Ran) -> Ran {
        let Self { sandbox, .. } = self;
        sandbox.write("scorestone.db", &self.ledger_before);
        let ran = disturb();
        sandbox.ok(&["verify"]);
        let id = current(sandbox);
        assert!(id == self.after.0 || (id == self.id_before && ran.code != Some(0)), "{ran:?}");
        sandbox.ok(&self.arguments);
        assert_eq!((current(sandbox), sandbox.json(&["verify"])), self.after);
        assert!(!sandbox.path("scorestone.db-wal").exists());
        ran
    }

    /// The command, run by `launcher` with `script`, which has it as `"$@"`.
    fn through(&self, launcher: &[&str], script: &str) -> Ran {
        let (mut command, path) =
            (Command::new(launcher[0]), std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.args(&launcher[1..]).args(["-c", script, "sh", BINARY]).args(&self.arguments);
        Ran::of(command.current_dir(self.sandbox.path("")).env_clear().envs(path))
    }
}

fn current(sandbox: &Sandbox) -> Value {
    sandbox.json(&["summary", "demo"])["id"].clone()
}

fn is_killed_at_many_moments(command: &str) {
    const MOMENTS: u32 = 10;
    let change = Change::of(command);
    let killed_at = |moment: &u32| {
        let ran = change.survives(|| {
            let mut child = change.sandbox.command(&change.arguments).spawn().unwrap();
            std::thread::sleep(change.took * *moment / MOMENTS);
            child.kill().unwrap();
            child.wait_with_output().unwrap().into()
        });
        ran.code.is_none()
    };
    assert!((0..MOMENTS).filter(killed_at).count() > 0);
}

#[test]
fn import_survives_being_killed() {
    is_killed_at_many_moments("import");
}

#[test]
fn copy_survives_being_killed() {
    is_killed_at_many_moments("copy");
}

#[test]
fn gc_survives_being_killed() {
    is_killed_at_many_moments("gc");
}

/// A write past the limit fails if its signal is ignored, and otherwise kills the process in mid-write.
#[test]
fn a_limit_on_file_size_loses_nothing() {
    for command in ["import", "copy", "gc"] {
        let change = Change::of(command);
        let mut stopped = 0;
        for (blocks, trap) in
            [(40, true), (150, false), (400, true), (900, false), (1700, true), (2600, true)]
        {
            let trap = if trap { "trap '' XFSZ;" } else { "" };
            let script = format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$@\"");
            let ran = change.survives(|| change.through(&["sh"], &script));
            assert!(matches!(ran.code, None | Some(0 | 1)), "{command} {blocks}: {ran:?}");
            stopped += u32::from(ran.code != Some(0));
        }
        assert!(stopped >= 2, "{command}");
    }
}

/// The small file system is mounted in a namespace of the child's own, so it ends with the child.
#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let launcher = ["unshare", "--map-root-user", "--mount", "sh"];
    let probe = Sandbox::new();
    let mut mount = Command::new(launcher[0]);
    mount.args(&launcher[1..]).args(["-c", "mount -t tmpfs small ."]).current_dir(probe.path(""));
    if !mount.output().is_ok_and(|output| output.status.success()) {
        let why = "no tmpfs can be mounted here";
        assert!(!std::env::var("CI").is_ok_and(|ci| ci == "true"), "CI must run this test, but {why}");
        // The harness would swallow what `eprintln!` says in a test that passes.
        return writeln!(std::io::stderr().lock(), "skipped: {why}").unwrap();
    }
    for command in ["import", "copy", "gc"] {
        let change = Change::of(command);
        let mut named = 0;
        for spare in [48, 200, 700, 1500] {
            let size = change.ledger_before.len() / 1024 + spare;
            let script = format!(
                "set -e; mkdir -p small; mount -t tmpfs -o size={size}k small small; cp scorestone.db small; \
                 cd small; ln -s ../new.jsonl ../source.db .; code=0; \"$@\" || code=$?; \
                 cp scorestone.db* ..; exit $code"
            );
            let ran = change.survives(|| change.through(&launcher, &script));
            if ran.code != Some(0) {
                assert_has(&ran.exits(1).stderr, "the disk is full");
                named += 1;
            }
        }
        assert!(named > 0, "{command}");
    }
}

#[test]
fn eight_writers_on_no_ledger_end_with_the_union_beside_a_reader_and_gc() {
    let sandbox = Sandbox::new();
    let tables: Vec<String> = (0..8).map(|writer| table(&sandbox, &format!("c{writer}"), 40)).collect();
    let done = AtomicBool::new(false);
    let looping = |arguments: &[&str]| {
        while !done.load(SeqCst) {
            let ran = sandbox.run(arguments);
            assert!(matches!(ran.code, Some(0 | 3)), "{ran:?}");
            let summary: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
            let rows = summary["candidates"].as_array().into_iter().flatten();
            rows.for_each(|row| assert_eq!(row["verdicts"], 40, "an import was seen in part"));
        }
    };
    let writers: Vec<Ran> = std::thread::scope(|scope| {
        scope.spawn(|| looping(&["summary", "board", "--json"]));
        scope.spawn(|| looping(&["gc"]));
        let start = |table: &String| sandbox.command(&["import", table, "--name", "board"]).spawn().unwrap();
        let children: Vec<_> = tables.iter().map(start).collect();
        let ended = children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect();
        done.store(true, SeqCst);
        ended
    });
    writers.into_iter().for_each(|ran| drop(ran.exits(0)));

    let mut at_once = vec!["import", "--name", "board", "--ledger", "at-once.db"];
    at_once.extend(tables.iter().map(String::as_str));
    assert_eq!(sandbox.json(&["summary", "board"])["id"], sandbox.json(&at_once)[0]["id"]);
    assert_eq!(sandbox.json(&["verify", "--complete"])["attempts"], 320);
}

#[test]
fn two_imports_into_one_name_wait_their_turn_while_reads_go_on() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["import", &table(&sandbox, "a", 5), "--name", "board"]);
    let tables = ["b", "c"].map(|candidate| table(&sandbox, candidate, 5));
    let turn = sandbox.room().begin().unwrap();
    let mut imports =
        tables.map(|table| sandbox.command(&["import", &table, "--name", "board"]).spawn().unwrap());
    for import in &mut imports {
        let mut lines = BufReader::new(import.stderr.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("waiting for another writer")));
    }
    sandbox.ok(&["summary", "board"]);
    sandbox.ok(&["verify"]);
    drop(turn);
    for import in imports {
        Ran::from(import.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(sandbox.json(&["summary", "board"])["candidates"].as_array().unwrap().len(), 3);
}

#[test]
fn a_copy_is_one_file_that_opens_from_a_read_only_folder() {
    const NOBODY: u32 = 65534;
    let sandbox = Sandbox::new();
    sandbox.ok(&["import", &table(&sandbox, "a", 5), "--name", "demo"]);
    fs::create_dir(sandbox.path("mail")).unwrap();
    sandbox.ok(&["copy", "demo", "--to", "mail/sent.db"]);
    // The build folder may be closed to another user. A file that this process wrote could be busy.
    assert!(Command::new("cp").arg(BINARY).arg(sandbox.path("binary")).status().unwrap().success());
    let set_mode =
        |name, mode| fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(mode)).unwrap();
    for (name, mode) in
        [("", 0o755), ("binary", 0o755), ("a.jsonl", 0o444), ("mail/sent.db", 0o444), ("mail", 0o555)]
    {
        set_mode(name, mode);
    }
    let as_reader = |arguments: &[&str]| {
        let mut command = Command::new(sandbox.path("binary"));
        command.args(arguments).args(["--ledger", "mail/sent.db"]).current_dir(sandbox.path("")).env_clear();
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        Ran::of(&mut command)
    };
    assert_eq!(
        as_reader(&["summary", "demo", "--json"]).exits(0).stdout,
        sandbox.ok(&["summary", "demo", "--json"])
    );
    as_reader(&["verify", "--complete"]).exits(0);
    assert_has(&as_reader(&["import", "a.jsonl"]).exits(1).stderr, "ledger");
    assert_eq!(fs::read_dir(sandbox.path("mail")).unwrap().count(), 1);
    set_mode("mail", 0o755);
}
