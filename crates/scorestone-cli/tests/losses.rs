//! What the care commands must not lose, leave behind or load.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use scorestone::edn::Value;
use scorestone::record::{Annex, Outcome};
use scorestone::{Draft, NewAttachment};

use crate::sandbox::{Ran, Sandbox, assert_has, draft, over_a_ceiling};

fn files(sandbox: &Sandbox) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path("")).unwrap();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn under_limit(sandbox: &Sandbox, limit: &str, arguments: &[&str]) -> Ran {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("ulimit {limit}; exec \"$@\""), "sh", env!("CARGO_BIN_EXE_scorestone")]);
    Ran::of(command.args(arguments).current_dir(sandbox.path("")).env_clear().env("RAYON_NUM_THREADS", "2"))
}

fn with_attachments(candidate: &str, attachments: Vec<NewAttachment>) -> Draft {
    Draft { attachments, ..draft(candidate, "task", Outcome::passed(true)) }
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

#[test]
fn a_report_that_cannot_be_written_leaves_the_earlier_one() {
    let sandbox = Sandbox::new();
    let rows = (0..300).map(|task| draft("agent", &format!("task {task}"), Outcome::passed(true)));
    sandbox.publish(
        "demo",
        rows.chain((0..300).map(|row| draft(&format!("{row}"), "task 0", Outcome::passed(true)))),
    );
    sandbox.write("kept.html", "earlier");
    fs::set_permissions(sandbox.path("kept.html"), fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("kept.html", sandbox.path("link.html")).unwrap();
    let before = files(&sandbox);
    for name in ["kept.html", "link.html", "new.html"] {
        assert_has(&under_limit(&sandbox, "-f 80", &["report", "demo", "-o", name]).exits(1).stderr, name);
    }
    assert_eq!((files(&sandbox), fs::read(sandbox.path("kept.html")).unwrap()), (before, b"earlier".into()));

    sandbox.ok(&["report", "demo", "-o", "link.html"]);
    let kept = fs::metadata(sandbox.path("kept.html")).unwrap();
    assert!(sandbox.path("link.html").is_symlink() && kept.len() > 1000);
    assert_eq!(kept.permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_failed_copy_leaves_no_file_and_the_next_removes_what_a_killed_one_left() {
    let sandbox = Sandbox::new();
    sandbox.publish("demo", [with_attachments("a", vec![NewAttachment::bytes("log", noise(900_000))])]);
    for blocks in ["-f 80", "-f 400", "-f 1000"] {
        under_limit(&sandbox, blocks, &["copy", "demo", "--to", "new.db"]).exits(1);
        assert_eq!(files(&sandbox), ["scorestone.db"]);
    }
    sandbox.write(".scorestone-copy-killed/ledger.db", "part");
    sandbox.ok(&["copy", "demo", "--to", "new.db"]);
    assert_eq!(files(&sandbox), ["new.db", "scorestone.db"]);
}

#[test]
fn copies_that_race_to_one_new_file_all_arrive() {
    let sandbox = Sandbox::new();
    let names = ["a", "b", "c", "d", "e", "f"];
    names.iter().for_each(|name| drop(sandbox.publish(name, [with_attachments(name, Vec::new())])));
    let start = |name| sandbox.command(&["copy", name, "--to", "all.db", "--as", "all", "--merge"]).spawn();
    for child in names.map(start) {
        Ran::from(child.unwrap().wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(sandbox.json(&["verify", "all", "--ledger", "all.db"])["attempts"], 6);
}

#[test]
fn copying_an_old_version_says_that_nothing_changed_and_restore_goes_back() {
    let sandbox = Sandbox::new();
    let id = |reference| sandbox.json(&["summary", reference])["id"].as_str().unwrap().to_owned();
    ["a", "b"].iter().for_each(|name| drop(sandbox.publish("demo", [with_attachments(name, Vec::new())])));
    let [old, new] = ["demo~1", "demo"].map(id);
    let said = sandbox.ok(&["copy", "demo~1", "--to", "scorestone.db"]);
    assert!(!said.contains("Copied") && said.contains("not changed") && said.contains("restore"), "{said}");

    sandbox.fails(2, &["restore", "demo"]);
    sandbox.fails(3, &["restore", "demo~2"]);
    assert_has(&sandbox.ok(&["restore", "demo~1"]), &old);
    assert_eq!(["demo", "demo~1"].map(id), [old, new.clone()]);
    assert_eq!(sandbox.json(&["restore", &new[..8], "--as", "demo"])["id"], new);
}

#[test]
fn purge_takes_a_yes_for_what_others_share() {
    let sandbox = Sandbox::new();
    let files = |name: &str| vec![NewAttachment::bytes("set-up", "alike"), NewAttachment::bytes("log", name)];
    let ids = sandbox.publish("demo", ["a", "b", "c"].map(|name| with_attachments(name, files(name))));
    let id = ids[0].to_string();
    assert_has(&sandbox.ok(&["purge", &id]), "the Attachment \"set-up\" with 2 other Attempts");
    assert_eq!(sandbox.json(&["verify"])["purged"], 1);
    assert_has(&sandbox.run(&["purge", &id, "--yes"]).exits(0).stderr, "with 2 other Attempts");
    assert_eq!(sandbox.json(&["verify"])["purged"], 4);
}

#[test]
fn what_is_over_a_ceiling_is_listed_and_read_only_when_asked() {
    let sandbox = Sandbox::new();
    sandbox.publish("demo", over_a_ceiling());
    let card =
        sandbox.json(&["summary", "demo", "--unbounded"])["scorecards"][0].as_str().unwrap().to_owned();
    for command in [&["verify"][..], &["verify", "demo"], &["gc"], &["copy", "demo", "--to", "new.db"]] {
        let Ran { stdout, stderr, .. } = sandbox.run(command).exits(4);
        assert_has(&(stdout + &stderr), &card);
        assert_has(&stderr, "--unbounded");
        assert_eq!(files(&sandbox), ["scorestone.db"]);
        sandbox.ok(&[command, &["--unbounded"]].concat());
    }
}

/// Each record is within its ceiling, and together they would not fit the memory.
#[cfg(target_os = "linux")]
#[test]
fn a_small_file_of_many_large_records_is_copied_in_little_memory() {
    let sandbox = Sandbox::new();
    let same = noise(1 << 20);
    let attachments = (0..100).map(|name| NewAttachment::bytes(name.to_string(), &same[..])).collect();
    let mut subject = sandbox.room().certify(with_attachments("a", attachments)).unwrap().0;
    let book = sandbox.room().store_scorebook(&[scorestone::AttemptId(subject)]).unwrap().to_string();
    let value = Value::String(" ".repeat(4_000_000)).canonical().unwrap();
    for _ in 0..12 {
        subject =
            sandbox.room().attach(Annex::new(subject, "note".parse().unwrap(), value.clone())).unwrap().0;
    }
    under_limit(&sandbox, "-d 90000", &["copy", &book, "--to", "new.db"]).exits(0);
}
