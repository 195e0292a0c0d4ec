//! Readers who may not write a ledger, or who have no room to, beside its owner.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use scorestone::record::Outcome;
use scorestone::{Draft, NewAttachment};

use crate::sandbox::{Ran, Sandbox, assert_has, draft};

const BINARY: &str = env!("CARGO_BIN_EXE_scorestone");
const OWNER: u32 = 65533;
const READER: u32 = 65534;
const SIDE_FILES: [&str; 2] = ["scorestone.db-wal", "scorestone.db-shm"];

fn skip(why: &str) {
    assert!(!std::env::var("CI").is_ok_and(|ci| ci == "true"), "CI must run this test, but {why}");
    // The harness would swallow what `eprintln!` says in a test that passes.
    writeln!(std::io::stderr().lock(), "skipped: {why}").unwrap();
}

/// A folder of the owner's, with a ledger that holds the experiment `first`.
struct Shared(Sandbox);

impl Shared {
    fn new(folder_mode: u32) -> Option<Self> {
        if !rustix::process::geteuid().is_root() {
            skip("only root can act as two users");
            return None;
        }
        let shared = Self(Sandbox::new());
        // The build folder may be closed to another user. A file that this process wrote could be busy.
        assert!(Command::new("cp").arg(BINARY).arg(shared.0.path("binary")).status().unwrap().success());
        shared.give("", OWNER, folder_mode);
        shared.give("binary", OWNER, 0o755);
        shared.import("first", 3).exits(0);
        shared.give("scorestone.db", OWNER, 0o644);
        Some(shared)
    }

    fn give(&self, name: &str, user: u32, mode: u32) {
        chown(self.0.path(name), Some(user), Some(user)).unwrap();
        fs::set_permissions(self.0.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    fn command(&self, user: u32, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.0.path("binary"));
        command.args(arguments).current_dir(self.0.path("")).env_clear().uid(user).gid(user);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, user: u32, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(user, arguments))
    }

    fn import(&self, name: &str, rows: usize) -> Ran {
        let rows: String = (0..rows).map(|row| format!("{name}{},t{},1\n", row % 10, row / 10)).collect();
        self.0.write("table.csv", format!("candidate,environment,reward\n{rows}"));
        self.give("table.csv", OWNER, 0o644);
        self.run(OWNER, &["import", "table.csv", "--name", name])
    }

    fn has_side_files(&self) -> bool {
        SIDE_FILES.iter().any(|name| self.0.path(name).exists())
    }

    /// Leaves the experiment `logged` in the log, as a writer that was killed does.
    fn leave_a_log(&self) {
        let room = self.0.room();
        self.import("logged", 3).exits(0);
        let names = ["scorestone.db", SIDE_FILES[0], SIDE_FILES[1]];
        let contents = names.map(|name| fs::read(self.0.path(name)).unwrap());
        drop(room);
        names.iter().zip(contents).for_each(|(name, bytes)| self.0.write(name, bytes));
    }
}

#[test]
fn one_who_may_not_write_the_file_leaves_nothing_beside_it() {
    let Some(shared) = Shared::new(0o1777) else { return };
    shared.run(READER, &["summary", "first"]).exits(0);
    assert_has(&shared.run(READER, &["import", "table.csv"]).exits(1).stderr, "read-only");
    assert_has(&shared.run(READER, &["gc"]).exits(1).stderr, "read-only");
    shared.give("scorestone.db", OWNER, 0o444);
    shared.run(OWNER, &["verify"]).exits(0);
    assert!(!shared.has_side_files());
    shared.give("scorestone.db", OWNER, 0o644);
    shared.import("next", 3).exits(0);
}

#[test]
fn the_owner_takes_back_side_files_that_it_cannot_write() {
    for (user, mode) in [(READER, 0o644), (OWNER, 0o444)] {
        for has_commits in [false, true] {
            let Some(shared) = Shared::new(0o777) else { return };
            if has_commits {
                shared.leave_a_log();
            } else {
                SIDE_FILES.iter().for_each(|name| shared.0.write(name, ""));
            }
            SIDE_FILES.iter().for_each(|name| shared.give(name, user, mode));
            shared.import("next", 3).exits(0);
            assert!(!shared.has_side_files());
            shared.run(READER, &["summary", if has_commits { "logged" } else { "first" }]).exits(0);
        }
    }
}

#[test]
fn side_files_that_cannot_be_taken_back_are_named_and_still_read() {
    let Some(shared) = Shared::new(0o777) else { return };
    shared.leave_a_log();
    SIDE_FILES.iter().for_each(|name| shared.give(name, READER, 0o644));
    shared.give("", 0, 0o1777);
    assert_has(&shared.import("next", 3).exits(1).stderr, "belong to another user");
    shared.run(OWNER, &["summary", "logged"]).exits(0);
}

#[test]
fn the_owner_writes_while_a_member_of_the_files_group_reads() {
    let Some(shared) = Shared::new(0o777) else { return };
    shared.import("long", 3000).exits(0);
    shared.give("scorestone.db", OWNER, 0o664);
    let mut member = Command::new("setpriv");
    member.args([format!("--reuid={READER}"), format!("--regid={READER}"), format!("--groups={OWNER}")]);
    member.args(["./binary", "cells", "long", "--format", "csv", "--ledger", "scorestone.db"]);
    let mut member = member.current_dir(shared.0.path("")).stdout(Stdio::piped()).spawn().unwrap();
    member.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(fs::metadata(shared.0.path(SIDE_FILES[1])).unwrap().gid(), OWNER);
    shared.import("next", 3).exits(0);
    Ran::from(member.wait_with_output().unwrap()).exits(0);
}

#[test]
fn a_slow_reader_gets_its_snapshot_and_the_owner_goes_on() {
    const ROWS: usize = 6000;
    let Some(shared) = Shared::new(0o755) else { return };
    shared.import("old", 500).exits(0);
    shared.import("keep", ROWS).exits(0);
    let cells = ["cells", "keep", "--format", "csv"];
    let expected = shared.run(OWNER, &cells).exits(0).stdout;

    let mut reader = shared.command(READER, &cells).spawn().unwrap();
    let mut first = [0];
    reader.stdout.as_mut().unwrap().read_exact(&mut first).unwrap();
    shared.run(OWNER, &["rm", "old", "--yes"]).exits(0);
    shared.run(OWNER, &["rm", "keep", "--yes"]).exits(0);
    assert_has(&shared.run(OWNER, &["gc"]).exits(0).stderr, "have not left");
    shared.import("next", 3).exits(0);
    shared.run(READER, &["summary", "next"]).exits(0);
    assert!(Ran::from(reader.wait_with_output().unwrap()).exits(0).stdout == expected[1..]);

    assert_eq!(shared.run(OWNER, &["gc"]).exits(0).stderr, "");
    assert!(!shared.has_side_files());
}

#[test]
fn readers_never_fail_while_the_owner_comes_and_goes() {
    let Some(shared) = Shared::new(0o777) else { return };
    let expected = shared.run(OWNER, &["summary", "first", "--json"]).exits(0).stdout;
    let done = AtomicBool::new(false);
    let read = || {
        while !done.load(SeqCst) {
            assert_eq!(shared.run(READER, &["summary", "first", "--json"]).exits(0).stdout, expected);
            shared.run(READER, &["verify", "first"]).exits(0);
        }
    };
    let change = |round: usize| {
        [
            shared.import("passing", 50 + round),
            shared.run(OWNER, &["rm", "passing", "--yes"]),
            shared.run(OWNER, &["gc"]),
        ]
    };
    let changes: Vec<Ran> = std::thread::scope(|scope| {
        scope.spawn(read);
        scope.spawn(read);
        let changes = (0..10).flat_map(change).collect();
        done.store(true, SeqCst);
        changes
    });
    changes.into_iter().for_each(|ran| drop(ran.exits(0)));
}

/// The small file system, which holds the temporary folder too, ends with the child that mounts it.
#[test]
fn a_full_disk_is_read_and_copied_from_with_what_its_log_holds() {
    let sandbox = Sandbox::new();
    let in_namespace = |script: &str| {
        let mut command = Command::new("unshare");
        command
            .args(["--map-root-user", "--mount", "sh", "-euc", script, BINARY])
            .current_dir(sandbox.path(""));
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).output().map(Ran::from)
    };
    if !in_namespace("mount -t tmpfs small .").is_ok_and(|ran| ran.code == Some(0)) {
        return skip("no tmpfs can be mounted here");
    }
    sandbox.write("table.csv", "candidate,environment,reward\na,t,1\n");
    sandbox.ok(&["import", "table.csv"]);
    let open = sandbox.room();
    let attachments = vec![NewAttachment::bytes("several parts", vec![b'\n'; 9 << 20])];
    sandbox.publish("demo", [Draft { attachments, ..draft("a", "t", Outcome::passed(true)) }]);
    for name in ["scorestone.db", SIDE_FILES[0], SIDE_FILES[1]] {
        sandbox.write(&format!("killed/{name}"), fs::read(sandbox.path(name)).unwrap());
    }
    drop(open);

    let no_bytes = "cat /dev/zero > small/fill";
    let no_files = "i=0; while touch small/fill$i; do i=$((i + 1)); done";
    for (files, fill) in [
        ("scorestone.db", no_bytes),
        ("scorestone.db", no_files),
        ("killed/scorestone.db killed/*-wal", no_bytes),
        ("killed/scorestone.db killed/*-wal", no_files),
        ("killed/*", no_bytes),
    ] {
        let ran = in_namespace(&format!(
            "mkdir -p small; mount -t tmpfs -o size=4m,nr_inodes=16 small small; cp {files} small; rm -f out.db
             ({fill}) 2> /dev/null || true
             export SCORESTONE_LEDGER=small/scorestone.db TMPDIR=$PWD/small SQLITE_TMPDIR=$PWD/small
             \"$0\" summary demo; \"$0\" cells demo; \"$0\" list; \"$0\" verify --complete
             \"$0\" copy demo --to out.db; \"$0\" verify demo --complete --ledger out.db
             rm small/fill*; ({fill}) 2> /dev/null || true
             if \"$0\" import table.csv --name next; then exit 9; fi
             rm small/fill*; \"$0\" import table.csv --name next; \"$0\" verify demo --complete
             test \"$(ls small)\" = scorestone.db"
        ));
        assert_has(&ran.unwrap().exits(0).stderr, "the disk is full");
    }
}
