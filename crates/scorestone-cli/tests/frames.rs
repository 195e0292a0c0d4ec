//! The columns of `cells`, and `export`. Python's tests read their Parquet with other tools.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use scorestone::record::{Ending, Message, Outcome, Spend, Usage};
use scorestone::{Draft, NewAttachment};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, assert_has, draft};

fn described(environment: &str, metadata: &Value) -> Draft {
    let mut draft = draft("a", environment, Outcome::passed(true));
    draft.attachments.push(NewAttachment::bytes("metadata.json", metadata.to_string()));
    draft.messages = vec![Message::new("user", environment), Message::new("assistant", "done")];
    draft
}

fn board() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut first = described("x", &json!({"repo": "=cmd()", "stars": "-12", "a;=b": [1]}));
    let usage = Usage { nanodollars: Some(250_000_000), input: Some(7), ..Usage::default() };
    first.facts.spend = Spend::of(Some("m"), usage);
    first.facts.timing.started_us = Some(1_700_000_000_000_000);
    first.facts.timing.duration_us = Some(1_500_000);
    first.facts.ending = Some(Ending::Timeout);
    first.facts.checks = [("builds".into(), false)].into();
    first.facts.scores = [("style".into(), 0.5)].into();
    sandbox.publish("demo", [first, described("y", &json!({"repo": "flask", "stars": ""}))]);
    sandbox
}

fn lines(sandbox: &Sandbox, name: &str) -> Vec<Value> {
    let text = fs::read_to_string(sandbox.path(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn listing(sandbox: &Sandbox, folder: &str) -> Vec<(String, Vec<u8>)> {
    let files = fs::read_dir(sandbox.path(folder)).unwrap().map(|entry| entry.unwrap());
    let mut files: Vec<_> =
        files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap())).collect();
    files.sort();
    files
}

#[test]
fn further_columns_follow_the_spend_in_one_order_and_stay_inert_in_csv() {
    let sandbox = board();
    sandbox.ok(&["review", "tag", "demo", "--environment", "x", "area=web"]);
    let asked = ["cells", "demo", "--columns", "metadata,checks,time", "--columns", "tags,scores,ending"];
    let csv = sandbox.ok(&asked);
    let after_spend = |line: &str| line.splitn(16, ',').last().unwrap().to_owned();
    assert_eq!(
        csv.lines().map(after_spend).collect::<Vec<_>>(),
        [
            "ending,started,duration,tag.area,score.style,check.builds,metadata.a;'=b,metadata.repo,metadata.stars",
            "timeout,2023-11-14T22:13:20.000000Z,1.5,web,0.5,false,[1],'=cmd(),-12",
            ",,,,,,,flask,",
        ]
    );
    let first = &sandbox.json(&asked)[0];
    assert_eq!((&first["cost_usd"], &first["input_tokens"]), (&json!(0.25), &json!(7)));
    assert_eq!((&first["metadata.repo"], &first["metadata.a;=b"]), (&json!("=cmd()"), &json!([1])));
    assert_has(&sandbox.ok(&["cells", "demo", "--columns", "repo", "--format", "table"]), "flask");
    for condition in ["tag.area=web", "score.style<1", "check.builds=false", "metadata.stars<0", "duration>1"]
    {
        assert_eq!(sandbox.json(&["cells", "demo", "--where", condition])[0]["environment"], "x");
    }
}

#[test]
fn a_column_that_the_board_lacks_is_refused_with_those_that_it_has() {
    let sandbox = board();
    let error = sandbox.fails(2, &["cells", "demo", "--columns", "rpeo"]);
    assert_has(&error, "no column \"rpeo\"");
    assert_has(&error, "time");
    assert_has(&error, "metadata.repo");
    let elsewhere = sandbox.json(&["cells", "demo", "--environment", "y", "--columns", "style"]);
    assert_eq!(elsewhere[0].get("score.style"), Some(&Value::Null));
}

#[test]
fn withheld_evidence_is_told_and_marked() {
    let sandbox = board();
    let cells = sandbox.json(&["cells", "demo"]);
    sandbox.ok(&["purge", cells[0]["attempt"].as_str().unwrap()]);
    let ran = sandbox.run(&["cells", "demo", "--columns", "metadata", "--json"]).exits(0);
    assert_has(&ran.stderr, "1 of the Attempts is withheld");
    let cells: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((&cells[0]["evidence"], &cells[1]["evidence"]), (&json!("purged"), &json!("present")));
    assert_has(&sandbox.fails(4, &["cells", "demo", "--columns", "metadata.a;=b"]), "purged");

    let ran = sandbox.run(&["export", "demo", "--format", "jsonl", "--columns", "time", "--json"]).exits(0);
    assert_has(&ran.stderr, "1 transcript withheld");
    let told: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(told["messages"], json!({"path": "export/messages.jsonl", "rows": 2, "withheld": 1}));
    assert_eq!(lines(&sandbox, "export/cells.jsonl")[0]["evidence"], "purged");
}

#[test]
fn an_export_has_whole_transcripts_and_the_ids_that_they_came_from() {
    let sandbox = Sandbox::new();
    let mut long = draft("a", "long", Outcome::passed(true));
    long.messages = (0..5000).map(|number| Message::new("user", number.to_string())).collect();
    let mut huge = draft("a", "huge", Outcome::passed(true));
    huge.messages = vec![Message::new("user", "é\n".repeat(2 << 20))];
    let mut parts = draft("a", "parts", Outcome::passed(true));
    parts.messages = ["p", "q", "r"].map(|letter| Message::new("user", letter.repeat(3 << 20))).into();
    let expected: Vec<_> = [&huge, &long, &parts].into_iter().flat_map(|one| one.messages.clone()).collect();
    sandbox.publish("demo", [long, huge, parts]);

    assert_has(&sandbox.ok(&["export", "demo", "--format", "jsonl"]), "5,004 Messages of 3 Attempts");
    let messages = lines(&sandbox, "export/messages.jsonl");
    assert!(messages.iter().map(|row| &row["text"]).eq(expected.iter().map(|message| &message.text)));
    assert_eq!((&messages[5000]["message"], &messages[5001]["message"]), (&json!(4999), &json!(0)));
    let cells = lines(&sandbox, "export/cells.jsonl");
    assert_eq!(cells[0]["board"], sandbox.json(&["summary", "demo"])["id"]);
    for (row, cell) in [(2500, 1), (5001, 2), (5002, 2), (5003, 2)] {
        assert_eq!(messages[row]["attempt"], cells[cell]["attempt"]);
        let holder = sandbox.ok(&["cat", messages[row]["content_id"].as_str().unwrap()]);
        assert!(holder.contains(&format!("\"{}\"", expected[row].text)));
    }
}

#[test]
fn a_failure_leaves_earlier_files_as_they_were_and_no_others() {
    let sandbox = board();
    sandbox.ok(&["export", "demo", "--format", "jsonl", "-o", "out"]);
    sandbox.ok(&["cells", "demo", "-o", "out/one.parquet"]);
    let before = listing(&sandbox, "out");
    let mut more = described("z", &json!({}));
    more.messages.push(Message::new("user", "z".repeat(1 << 20)));
    sandbox.publish("demo", [more]);

    let limited = |arguments: &str| {
        let mut shell = Command::new("sh");
        shell.current_dir(sandbox.path("")).env_clear();
        shell.args([
            "-c",
            &format!("ulimit -f 256; exec \"$0\" {arguments}"),
            env!("CARGO_BIN_EXE_scorestone"),
        ]);
        Ran::of(&mut shell).exits(1).stderr
    };
    assert_has(&limited("export demo --format jsonl -o out"), "too large");
    assert_has(&limited("export demo --format jsonl -o new/deep"), "too large");
    sandbox.fails(2, &["cells", "demo", "--columns", "none", "-o", "out/one.parquet"]);
    assert!(listing(&sandbox, "out") == before && !sandbox.path("new").exists());
    assert_has(&sandbox.fails(1, &["cells", "demo", "-o", "scorestone.db"]), "not replaced");
    sandbox.ok(&["verify"]);
}

#[test]
fn a_file_has_the_format_of_its_extension_and_keeps_its_links_and_permissions() {
    let sandbox = board();
    sandbox.write("real.txt", "earlier");
    fs::set_permissions(sandbox.path("real.txt"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real.txt", sandbox.path("link.jsonl")).unwrap();
    sandbox.ok(&["cells", "demo", "-o", "link.jsonl"]);
    assert_eq!(json!(lines(&sandbox, "real.txt")), sandbox.json(&["cells", "demo"]));
    assert_eq!(fs::metadata(sandbox.path("real.txt")).unwrap().permissions().mode() & 0o777, 0o600);
    sandbox.ok(&["cells", "demo", "-o", "cells.parquet"]);
    let piped = sandbox.command(&["cells", "demo", "--format", "parquet"]).output().unwrap().stdout;
    assert!(piped.ends_with(b"PAR1") && piped == fs::read(sandbox.path("cells.parquet")).unwrap());
}
