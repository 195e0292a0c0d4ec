//! `search`

use rusqlite::Connection;
use scorestone::record::{Fault, Message, Outcome, ToolCall};
use scorestone::{Draft, NewAttachment};
use serde_json::json;

use crate::sandbox::{Ran, Sandbox, assert_has, draft};

/// A pass and a failure that match "sudo", a failure and a fault that do not, one without a transcript, and one
/// that is purged. It returns the first two's short ids.
fn board(sandbox: &Sandbox) -> [String; 2] {
    let arguments = r#"{"cmd": "sudo caf\u00e9"}"#.into();
    let call = ToolCall { id: "1".into(), name: "bash".into(), arguments };
    let calling = Message { tool_calls: vec![call], ..Message::new("assistant", "") };
    let said = |text| vec![Message::new("user", text)];
    let rows = [
        (Outcome::passed(true), said("one\nno sudo\u{1b}[2J\nthree\nfour\nfive\nsudo")),
        (Outcome::passed(false), vec![Message::new("user", "go"), calling]),
        (Outcome::passed(false), said("SUDO")),
        (Outcome::Fault(Fault::Api), said("down")),
        (Outcome::passed(true), Vec::new()),
        (Outcome::passed(true), said("sudo, purged")),
    ];
    let mut drafts: Vec<Draft> = (rows.into_iter().zip(1..))
        .map(|((outcome, messages), task)| Draft { messages, ..draft("agent", &format!("t{task}"), outcome) })
        .collect();
    drafts[2].attachments.push(NewAttachment::bytes("core", *b"\0sudo"));
    let ids = sandbox.publish("demo", drafts);
    sandbox.room().purge(ids[5]).unwrap();
    [0, 1].map(|at| ids[at].to_string()[..8].into())
}

#[test]
fn it_prints_a_line_for_each_match_and_ends_with_its_coverage() {
    let sandbox = Sandbox::new();
    let [first, second] = board(&sandbox);
    let coverage = "5 Attempts searched, 2 matching, 1 withheld\n\
                    with a match: 50.0% passed (1/2)\n\
                    without one:  0.0% passed (0/1), and 1 fault\n\
                    1 Attempt with withheld evidence, which may hold more matches\n\
                    1 Attempt with no transcript to search\n";
    let hits = format!(
        "{first}:agent:t1:[1] user:2:no sudo\\u{{1b}}[2J\n\
         {first}-agent-t1-[1] user-3-three\n--\n\
         {first}:agent:t1:[1] user:6:sudo\n--\n\
         {second}:agent:t2:[2] assistant call:2:cmd: sudo café\n"
    );
    assert_eq!(sandbox.ok(&["search", "demo", "sudo", "-A1"]), format!("{hits}\n{coverage}"));
    assert_eq!(sandbox.ok(&["search", "demo", "sudo", "--count"]), coverage);
    assert_has(
        &sandbox.ok(&["search", "demo", "sudo", "--attachments"]),
        "[file] core:2:[binary Attachment matches]",
    );
    let coloured = Ran::of(sandbox.command(&["search", "demo", "café"]).env("CLICOLOR_FORCE", "1"));
    assert_has(&coloured.stdout, "sudo \u{1b}[1m\u{1b}[31mcafé\u{1b}[0m\n");
}

#[test]
fn its_flags_narrow_and_widen_the_search() {
    let sandbox = Sandbox::new();
    board(&sandbox);
    let found = |flags: &[&str]| {
        let found = sandbox.json(&[&["search", "demo"], flags].concat());
        (found["matching"].as_u64().unwrap(), found["matches"].as_array().unwrap().len())
    };
    assert_eq!(found(&["sudo"]), (2, 3));
    assert_eq!(found(&["sudo", "-i"]), (3, 4));
    assert_eq!(found(&["s.do", "-F"]), (0, 0));
    assert_eq!(found(&["sudo", "--role", "user"]), (1, 2));
    assert_eq!(found(&["sudo", "--tool-calls"]), (1, 1));
    assert_eq!(found(&["sudo", "--tool-results", "--reasoning"]), (0, 0));
    assert_eq!(found(&["sudo", "--failed"]), (1, 1));
    assert_eq!(found(&["sudo", "--limit", "1"]), (2, 1));
    assert_eq!(found(&["sudo", "--count"]), (2, 0));
    sandbox.ok(&["review", "exclude", "demo", "--environment", "t1", "-m", "Broken", "--author", "keeper"]);
    assert_eq!([found(&["sudo"]), found(&["sudo", "--raw"])], [(1, 1), (2, 3)]);

    let all = sandbox.json(&["search", "demo", "é$"]);
    let fields = ["candidate", "environment", "message", "excerpt", "part", "ranges"];
    let hit = fields.map(|field| all["matches"][0][field].clone());
    assert_eq!(json!(hit), json!(["agent", "t2", 2, "cmd: sudo café", "tool_call", [[13, 14]]]));
    assert_eq!(json!([all["searched"], all["withheld"]]), json!([4, 1]));
}

#[test]
fn a_bad_or_costly_pattern_has_its_own_exit_code() {
    let sandbox = Sandbox::new();
    board(&sandbox);
    assert_has(&sandbox.fails(2, &["search", "demo", "main("]), "-F takes the pattern as plain text");
    assert_has(&sandbox.fails(4, &["search", "demo", "(a{999}){999}", "--json"]), "costly_pattern");
    assert_has(
        &sandbox.fails(2, &["search", "demo", "a", "--role", "usr", "--failed", "--json"]),
        "unknown_role",
    );
}

#[test]
fn damaged_evidence_is_an_error_whether_or_not_it_would_match() {
    let sandbox = Sandbox::new();
    let saying = |word| Draft {
        messages: vec![Message::new("user", word)],
        ..draft("agent", word, Outcome::passed(true))
    };
    let ids = sandbox.publish("demo", ["needle", "weedle"].map(saying));
    let [damaged, other] = [ids[0], ids[1]]
        .map(|id| sandbox.room().attempt(id).unwrap().unwrap().evidence.messages[0].id.0.simple());
    // Sound bytes under another id, so that only the hash can tell.
    let swap = format!(
        "UPDATE payloads SET bytes = (SELECT bytes FROM payloads WHERE id = x'{other}') WHERE id = x'{damaged}'"
    );
    assert_eq!(Connection::open(sandbox.path("scorestone.db")).unwrap().execute(&swap, []), Ok(1));
    for pattern in ["weedle", "needle", "absent"] {
        sandbox.fails(5, &["search", "demo", pattern]);
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let sandbox = Sandbox::new();
    let messages = vec![Message::new("user", "hit\n".repeat(50_000))];
    sandbox.publish("demo", [Draft { messages, ..draft("agent", "task", Outcome::passed(true)) }]);
    let mut child = sandbox.command(&["search", "demo", "hit"]).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
}
