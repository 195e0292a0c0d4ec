//! `verify`, `copy`, `publish`, `rm`, `purge` and `gc`.

use std::fs;

use rusqlite::Connection;
use scorestone::record::{Message, Outcome};
use scorestone::{ContentId, Draft, NewAttachment};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, draft};

const LEDGER: &str = "scorestone.db";

/// Bytes that do not compress, so that they can be looked for in a file.
fn noise(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; 50_000];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

fn attempt(candidate: &str, seed: u64) -> Draft {
    Draft {
        messages: vec![Message::new("user", format!("question {seed}"))],
        attachments: vec![NewAttachment::bytes("log", noise(seed))],
        ..draft(candidate, "task", Outcome::passed(true))
    }
}

/// An experiment `demo` of two candidates, and the ids of their Attempts.
fn ledger() -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::new();
    let ids = sandbox.publish("demo", [attempt("a", 1), attempt("b", 2)]);
    (sandbox, ids.iter().map(ToString::to_string).collect())
}

fn edit(sandbox: &Sandbox, sql: &str) {
    Connection::open(sandbox.path(LEDGER)).unwrap().execute_batch(sql).unwrap();
}

fn overwrite(sandbox: &Sandbox, id: ContentId) {
    edit(
        sandbox,
        &format!("UPDATE payloads SET bytes = zeroblob(length(bytes)) WHERE id = x'{}'", id.0.simple()),
    );
}

fn files(sandbox: &Sandbox) -> Vec<String> {
    let names = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string());
    let mut names: Vec<String> = names.map(Result::unwrap).collect();
    names.sort();
    names
}

fn any_file_holds(sandbox: &Sandbox, bytes: &[u8]) -> bool {
    files(sandbox).iter().any(|name| {
        let content = fs::read(sandbox.path(name)).unwrap();
        bytes.chunks_exact(4000).any(|chunk| memchr::memmem::find(&content, &chunk[..24]).is_some())
    })
}

fn candidates(summary: &Value) -> Vec<&str> {
    summary["candidates"].as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect()
}

#[test]
fn verify_names_what_is_damaged_and_copy_repairs_it() {
    let (sandbox, ids) = ledger();
    assert_has(&sandbox.ok(&["verify"]), "Evidence withheld: none");
    sandbox.ok(&["verify", "demo", "--complete"]);
    sandbox.ok(&["copy", "demo", "--to", "backup.db"]);
    assert_eq!(files(&sandbox), ["backup.db", LEDGER]);

    edit(&sandbox, &format!("UPDATE attempts SET reward = 0.5 WHERE id = x'{}'", ids[0].replace('-', "")));
    overwrite(&sandbox, ContentId::of(&noise(2)));
    for arguments in [&["verify"][..], &["verify", "demo"], &["verify", "--json"]] {
        let stdout = sandbox.run(arguments).exits(5).stdout;
        assert_has(&stdout, &ids[0]);
        assert_has(&stdout, &ContentId::of(&noise(2)).to_string());
    }
    assert_has(&sandbox.fails(5, &["attempt", &ids[0]]), "scorestone verify");
    sandbox.ok(&["transcript", &ids[1]]);
    sandbox.fails(5, &["gc"]);

    assert_eq!(sandbox.json(&["copy", "demo", "--ledger", "backup.db", "--to", LEDGER])["repaired"], 2);
    assert_eq!(sandbox.json(&["verify", "--complete"])["sound"], true);
}

#[test]
fn a_refused_copy_leaves_no_new_file() {
    let (sandbox, _) = ledger();
    let id = sandbox.json(&["summary", "demo"])["id"].as_str().unwrap().to_owned();
    sandbox.fails(3, &["copy", "absent", "--to", "new.db"]);
    sandbox.fails(2, &["copy", &id, "--to", "new.db", "--merge"]);
    sandbox.fails(2, &["copy", "demo", "--to", "new.db", "--replace"]);
    assert_has(&sandbox.fails(1, &["copy", "demo", "--to", "no/folder.db"]), "no/folder.db");
    overwrite(&sandbox, ContentId::of(&noise(2)));
    sandbox.fails(5, &["copy", "demo", "--to", "new.db"]);
    assert_eq!(files(&sandbox), [LEDGER]);
    sandbox.ok(&["copy", "demo", "--to", "new.db", "--scores-only"]);
}

#[test]
fn withheld_evidence_is_said_and_filled_in_later() {
    let (sandbox, ids) = ledger();
    let sent =
        |arguments: &[&str]| sandbox.run(&[arguments, &["--ledger", "sent.db", "--room", "public"]].concat());
    sandbox.ok(&["copy", "demo", "--to", "sent.db", "--to-room", "public", "--scores-only"]);
    assert_eq!(sent(&["summary", "demo"]).stdout, sandbox.ok(&["summary", "demo"]));
    assert_has(&sent(&["verify"]).exits(0).stdout, "4 payloads omitted");
    assert_has(&sent(&["verify", "--complete"]).exits(4).stderr, "4 withheld payloads");
    assert_has(&sent(&["attempt", &ids[0]]).exits(0).stdout, "1 Message, withheld (omitted)");
    assert_has(&sent(&["transcript", &ids[0]]).exits(4).stderr, "omitted");
    sent(&["cat", &ContentId::of(&noise(1)).to_string()]).exits(4);

    assert_eq!(sandbox.json(&["copy", "demo", "--to", "sent.db", "--to-room", "public"])["filled"], 2);
    sent(&["verify", "--complete"]).exits(0);
}

#[test]
fn a_name_in_use_takes_merge_or_as() {
    let (board, _) = ledger();
    let target = board.path(LEDGER).display().to_string();
    let entrant = Sandbox::new();
    let submitted = attempt("c", 3);
    let mut regraded = Draft::new(submitted.facts.clone());
    regraded.facts.outcome = Outcome::passed(false);
    entrant.publish("demo", [submitted]);
    entrant.publish("regraded", [regraded]);

    let stderr = entrant.fails(1, &["copy", "demo", "--to", &target]);
    assert!(stderr.contains("--merge") && stderr.contains("--as NAME"), "{stderr}");
    entrant.ok(&["copy", "demo", "--to", &target, "--as", "entry"]);
    assert_eq!(candidates(&board.json(&["summary", "entry"])), ["c"]);
    assert_has(&entrant.ok(&["copy", "demo", "--to", &target, "--merge"]), "1 added");
    assert_eq!(candidates(&board.json(&["summary", "demo"])), ["a", "b", "c"]);

    let contradiction = ["copy", "regraded", "--to", &target, "--as", "demo", "--merge"];
    assert_has(&entrant.fails(1, &contradiction), "--replace");
    assert_has(&entrant.ok(&[&contradiction[..], &["--replace"]].concat()), "1 replaced");
    assert_eq!(board.json(&["summary", "demo"])["candidates"][2]["passed"], 0);
    board.ok(&["verify"]);
}

#[test]
fn publish_folds_in_what_is_pending() {
    let (sandbox, _) = ledger();
    assert_eq!(sandbox.json(&["publish"]), json!([]));
    sandbox.fails(3, &["publish", "absent"]);
    for name in ["demo", "other"] {
        sandbox.room().experiment(name).unwrap().record([attempt("c", 3)]).unwrap();
    }
    assert_eq!(candidates(&sandbox.json(&["publish", "demo"])[0]), ["a", "b", "c"]);
    assert_eq!(sandbox.json(&["publish"])[0]["name"], "other");
    assert_has(&sandbox.run(&["publish"]).exits(0).stderr, "nothing is pending");
}

#[test]
fn rm_removes_no_more_than_it_was_asked_to() {
    let (sandbox, _) = ledger();
    let versions = || sandbox.json(&["list", "demo"]).as_array().unwrap().clone();
    sandbox.publish("demo", [attempt("c", 3)]);
    sandbox.publish("other", [attempt("d", 4)]);
    for arguments in
        [&["rm", "demo"][..], &["rm", "demo~1"], &["rm", "--all"], &["rm", "demo", "--candidate", "a"]]
    {
        assert_has(&sandbox.fails(2, arguments), "--yes");
    }
    sandbox.fails(2, &["rm", "--yes"]);
    sandbox.fails(2, &["rm", "demo", "--all", "--yes"]);
    sandbox.fails(2, &["rm", "demo~1", "--candidate", "a", "--yes"]);
    sandbox.fails(1, &["rm", "demo~0", "--yes"]);
    sandbox.fails(1, &["rm", versions()[0]["id"].as_str().unwrap(), "--yes"]);
    sandbox.fails(3, &["rm", "demo", "--candidate", "z", "--yes"]);
    assert_has(&sandbox.fails(1, &["rm", "other", "--candidate", "d", "--yes"]), "only candidate");
    assert_eq!(versions().len(), 2);

    sandbox.ok(&["rm", "demo", "--candidate", "a", "--yes"]);
    assert_eq!(candidates(&sandbox.json(&["summary", "demo"])), ["b", "c"]);
    let log = versions();
    sandbox.ok(&["rm", &log[2]["id"].as_str().unwrap()[..8], "--yes"]);
    assert_eq!(versions(), log[..2]);
    sandbox.ok(&["rm", "demo~1", "--yes"]);
    assert_eq!(versions(), log[..1]);
    sandbox.ok(&["rm", "demo", "--yes"]);
    assert_eq!(sandbox.json(&["list"]).as_array().unwrap().len(), 1);
    sandbox.ok(&["rm", "--all", "--yes"]);
    assert_eq!(sandbox.json(&["list"]), json!([]));
}

#[test]
fn gc_frees_what_was_removed_and_shrinks_the_file() {
    let (sandbox, _) = ledger();
    sandbox.publish("old", (2..20).map(|seed| attempt("c", seed)));
    sandbox.ok(&["rm", "old", "--yes"]);
    let size = || fs::metadata(sandbox.path(LEDGER)).unwrap().len();
    let before = size();
    assert_has(&sandbox.ok(&["gc", "--dry-run"]), "18 Attempts");
    assert!(size() == before && any_file_holds(&sandbox, &noise(3)));
    assert_eq!(sandbox.json(&["gc"])["attempts"], 18);
    assert!(size() < before / 2 && !any_file_holds(&sandbox, &noise(3)));
    sandbox.ok(&["verify", "--complete"]);
}

#[test]
fn purged_bytes_leave_the_file_and_its_log_or_it_says_so() {
    let (sandbox, ids) = ledger();
    // An open Room keeps the log in being, with the bytes in it.
    let room = sandbox.room();
    let sharer = room.certify(attempt("c", 1)).unwrap();
    let logged = room.certify(attempt("d", 4)).unwrap();
    let size_of_log = fs::metadata(sandbox.path("scorestone.db-wal")).unwrap().len();
    assert!(size_of_log > 50_000);

    let reader = Connection::open(sandbox.path(LEDGER)).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM payloads").unwrap();
    assert_has(&sandbox.run(&["purge", &logged.to_string()]).exits(0).stderr, "have not left");
    reader.execute_batch("COMMIT").unwrap();

    let stdout = sandbox.ok(&["purge", &ids[0][..8], "--yes"]);
    assert_has(&stdout, "The bytes have left");
    assert_has(&stdout, &sharer.to_string());
    assert!(!any_file_holds(&sandbox, &noise(1)) && !any_file_holds(&sandbox, &noise(4)));
    assert!(any_file_holds(&sandbox, &noise(2)));
}

#[test]
fn purged_evidence_comes_back_only_when_asked_for() {
    let (sandbox, ids) = ledger();
    sandbox.ok(&["copy", "demo", "--to", "backup.db"]);
    assert_eq!(sandbox.json(&["purge", &ids[0]])["erased"], true);
    assert_has(&sandbox.ok(&["verify"]), "2 payloads purged");
    let restore = ["copy", "demo", "--ledger", "backup.db", "--to", LEDGER];
    sandbox.ok(&restore);
    assert_has(&sandbox.fails(4, &["transcript", &ids[0]]), "purged");
    sandbox.ok(&[&restore[..], &["--restore-purged"]].concat());
    assert_has(&sandbox.ok(&["transcript", &ids[0]]), "question 1");
}

#[test]
fn a_file_that_is_no_sound_ledger_is_refused_and_left_as_it_is() {
    let cut = |sandbox: &Sandbox, length: fn(usize) -> usize| {
        let bytes = fs::read(sandbox.path(LEDGER)).unwrap();
        sandbox.write(LEDGER, &bytes[..length(bytes.len())]);
    };
    let view = "ALTER TABLE versions RENAME TO kept; CREATE VIEW versions AS SELECT * FROM kept";
    let trigger = "CREATE TRIGGER t AFTER INSERT ON versions BEGIN DELETE FROM payloads; END";
    type Case<'a> = (i32, &'a str, &'a dyn Fn(&Sandbox));
    let cases: [Case<'_>; 9] = [
        (5, "truncated", &|sandbox| cut(sandbox, |length| length / 2)),
        (5, "truncated", &|sandbox| cut(sandbox, |length| length - 1)),
        (5, "truncated", &|sandbox| cut(sandbox, |_| 8192)),
        (1, "not a Scorestone ledger", &|sandbox| sandbox.write(LEDGER, "x")),
        (1, "not a Scorestone ledger", &|sandbox| sandbox.write(LEDGER, noise(9))),
        (1, "not a Scorestone ledger", &|sandbox| edit(sandbox, "PRAGMA application_id = 7")),
        (4, "newer format", &|sandbox| edit(sandbox, "PRAGMA user_version = 99")),
        (5, "schema has been changed", &|sandbox| edit(sandbox, view)),
        (5, "schema has been changed", &|sandbox| edit(sandbox, trigger)),
    ];
    for (code, message, spoil) in cases {
        let (sandbox, ids) = ledger();
        sandbox.ok(&["copy", "demo", "--to", "sound.db"]);
        sandbox.write("table.csv", "model,task,passed\na,x,true\n");
        spoil(&sandbox);
        let before = (fs::read(sandbox.path(LEDGER)).unwrap(), files(&sandbox));
        let commands: [&[&str]; 8] = [
            &["summary", "demo"],
            &["verify"],
            &["gc"],
            &["purge", &ids[0]],
            &["rm", "--all", "--yes"],
            &["copy", "demo", "--to", "new.db"],
            &["copy", "demo", "--ledger", "sound.db", "--to", LEDGER],
            &["import", "table.csv"],
        ];
        for arguments in commands {
            assert_has(&sandbox.fails(code, arguments), message);
            assert!(
                before == (fs::read(sandbox.path(LEDGER)).unwrap(), files(&sandbox)),
                "{message} {arguments:?}"
            );
        }
    }
}
