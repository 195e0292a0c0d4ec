//! `list`, `attempt`, `cells`, `transcript`, `cat` and `completions`.

use scorestone::record::{Fault, Message, Outcome, ToolCall, ToolResult};
use scorestone::{ContentId, Draft, NewAttachment};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, assert_has, draft};

fn with_evidence() -> Draft {
    let mut draft = draft("agent", "task", Outcome::Verdict { passed: false, reward: 0.5 });
    draft.facts.checks = [("builds".into(), true), ("tests".into(), false)].into();
    let arguments = r#"{"script": "cd src\n\tls", "timeout": 5}"#.into();
    let call = ToolCall { id: "c1".into(), name: "bash".into(), arguments };
    let result = ToolResult { call: "c1".into(), text: "no such folder".into(), failed: true };
    draft.messages = vec![
        Message::new("user", "Fix it.\r\n\r\n[2] assistant"),
        Message { reasoning: "Look first.".into(), tool_calls: vec![call], ..Message::new("assistant", "") },
        Message { tool_results: vec![result], ..Message::new("tool", "") },
    ];
    draft.attachments = vec![NewAttachment::bytes("log.txt", "hello")];
    draft
}

#[test]
fn reading_creates_neither_a_ledger_nor_a_room() {
    let sandbox = Sandbox::new();
    let reads: [&[&str]; 9] = [
        &["summary", "demo"],
        &["cells", "demo"],
        &["list", "demo"],
        &["attempt", "abcd"],
        &["transcript", "abcd"],
        &["cat", "abcd"],
        &["verify"],
        &["purge", "abcd"],
        &["rm", "--all", "--yes"],
    ];
    for arguments in reads.into_iter().chain([&["list"][..], &["gc"], &["publish"]]) {
        assert_has(&sandbox.fails(3, arguments), "scorestone.db: there is no ledger there");
    }
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);

    let id = sandbox.publish("demo", [with_evidence()])[0].to_string();
    for arguments in reads.into_iter().chain([&["attempt", &id][..]]) {
        sandbox.fails(3, &[arguments, &["--room", "other"]].concat());
    }
    assert_has(&sandbox.run(&["list", "--room", "other"]).exits(0).stderr, "--room selects: default");
    assert_eq!(sandbox.run(&["verify"]).exits(0).stderr, "");
}

#[test]
fn versions_go_by_name_id_and_prefix() {
    let sandbox = Sandbox::new();
    sandbox.publish("demo", [draft("agent", "one", Outcome::passed(true))]);
    sandbox.publish("demo", [draft("agent", "two", Outcome::passed(true))]);
    sandbox.room().experiment("waiting").unwrap().record([with_evidence()]).unwrap();

    let listed = sandbox.json(&["list"]);
    assert_eq!((&listed[0]["pending"], &listed[1]["versions"]), (&json!(1), &json!(2)));
    assert_has(&sandbox.ok(&["list"]), "pending");
    let old = sandbox.json(&["list", "demo"])[1]["id"].as_str().unwrap().to_owned();
    assert_has(&sandbox.ok(&["list", "demo"]), &format!("demo~1   {old}"));
    for (reference, name) in [("demo~1", json!("demo")), (&old, Value::Null), (&old[..8], Value::Null)] {
        let summary = sandbox.json(&["summary", reference]);
        assert_eq!((&summary["id"], &summary["name"]), (&json!(old), &name));
    }
    assert_has(&sandbox.fails(3, &["summary", "demo~2"]), "only 2 versions");
    assert_has(&sandbox.fails(3, &["summary", "waiting"]), "scorestone publish waiting");
    let by_variable = Ran::of(sandbox.command(&["list"]).env("SCORESTONE_LEDGER", "elsewhere.db"));
    assert_has(&by_variable.exits(3).stderr, "elsewhere.db");
}

#[test]
fn a_prefix_of_several_ids_is_refused() {
    let sandbox = Sandbox::new();
    let mut ids =
        sandbox.publish("demo", (0..1500).map(|n| draft("agent", &n.to_string(), Outcome::passed(true))));
    ids.sort();
    let prefixes: Vec<String> = ids.iter().map(|id| id.to_string()[..4].to_owned()).collect();
    let shared = prefixes.windows(2).find(|pair| pair[0] == pair[1]).unwrap();
    for command in ["attempt", "transcript", "purge", "rm"] {
        assert_has(&sandbox.fails(2, &[command, &shared[0]]), "give more of the id");
    }
}

#[test]
fn an_attempt_reads_back_with_its_evidence() {
    let sandbox = Sandbox::new();
    let id = sandbox.publish("demo", [with_evidence()])[0].to_string();
    let attempt = sandbox.json(&["attempt", &id[..6]]);
    let log = json!({"name": "log.txt", "id": ContentId::of(b"hello"), "size": 5, "withheld": null});
    let expected = json!({
        "id": id, "candidate": "agent", "environment": "task", "passed": false, "reward": 0.5, "fault": null,
        "checks": {"builds": true, "tests": false}, "messages": 3, "messages_withheld": null, "attachments": [log],
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&attempt[key], value, "{key}");
    }
    assert_eq!(attempt["spend"]["usd"], json!({"total": null, "known": 0.0, "unknown": 1}));
    let text = sandbox.ok(&["attempt", &id]);
    for part in ["failed, reward 0.500", "1 of 2 passed", "tests   failed", "unknown", "log.txt"] {
        assert_has(&text, part);
    }
    sandbox.fails(4, &["attempt", &id, "--max-checks", "1"]);
    sandbox.fails(4, &["transcript", &id, "--max-evidence-messages", "2"]);

    let content_id = attempt["content_id"].as_str().unwrap();
    assert_eq!(ContentId::of(sandbox.ok(&["cat", &content_id[..8]]).as_bytes()).to_string(), content_id);
    assert_has(&sandbox.fails(3, &["cat", &id]), content_id);
}

#[test]
fn cat_writes_an_attachment_of_many_parts_exactly() {
    let sandbox = Sandbox::new();
    let mut bytes = vec![0; (2 << 20) + 17];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    let attachments = vec![NewAttachment::bytes("big", bytes.clone())];
    sandbox.publish("demo", [Draft { attachments, ..with_evidence() }]);
    assert!(sandbox.command(&["cat", &ContentId::of(&bytes).to_string()]).output().unwrap().stdout == bytes);
}

#[test]
fn a_transcript_shows_tool_calls_and_its_tail() {
    let sandbox = Sandbox::new();
    let id = sandbox.publish("demo", [with_evidence()])[0].to_string();
    let last = "[3] tool\n← error (c1)\n│ no such folder\n";
    let whole = "[1] user\n│ Fix it.\n│ \n│ [2] assistant\n\n[2] assistant\nreasoning\n┆ Look first.\n→ bash (c1)\n\
                 │ script:\n│   cd src\n│       ls\n│ timeout: 5\n\n";
    assert_eq!(sandbox.ok(&["transcript", &id]), format!("{whole}{last}"));
    assert_eq!(sandbox.ok(&["transcript", &id, "--tail", "1"]), format!("… 2 earlier Messages\n\n{last}"));
    assert_eq!(sandbox.json(&["transcript", &id, "--tail", "9"]), json!(with_evidence().messages));
    assert_eq!(sandbox.json(&["transcript", &id, "--tail", "0"]), json!([]));
}

#[test]
fn cells_are_filtered() {
    let sandbox = Sandbox::new();
    let ids = sandbox.publish(
        "demo",
        [
            draft("a", "x", Outcome::passed(true)),
            draft("a", "y", Outcome::Verdict { passed: false, reward: -0.25 }),
            draft("b", "x", Outcome::Fault(Fault::RateLimit)),
        ],
    );
    let csv = format!(
        "candidate,environment,repetition,attempt,passed,reward,fault,cost_usd,input_tokens,output_tokens,\
         cache_read_tokens,cache_write_tokens,reasoning_tokens\n\
         a,x,0,{},true,1.0,,,,,,,\na,y,0,{},false,-0.25,,,,,,,\nb,x,0,{},,,rate-limit,,,,,,\n",
        ids[0], ids[1], ids[2]
    );
    assert_eq!(sandbox.ok(&["cells", "demo"]), csv);
    let cases: [(&[&str], &[usize]); 7] = [
        (&["--passed"], &[0]),
        (&["--failed"], &[1]),
        (&["--failed", "--faulted"], &[1, 2]),
        (&["--candidate", "b"], &[2]),
        (&["--environment", "x"], &[0, 2]),
        (&["--candidate", "a", "--candidate", "b", "--environment", "y"], &[1]),
        (&["--candidate", "b", "--passed"], &[]),
    ];
    for (filter, expected) in cases {
        let lines = sandbox.ok(&[&["cells", "demo", "--format", "jsonl"], filter].concat());
        let cells: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(sandbox.json(&[&["cells", "demo"], filter].concat()), json!(cells));
        let found: Vec<_> = cells.iter().map(|cell| cell["attempt"].clone()).collect();
        assert_eq!(found, expected.iter().map(|&index| json!(ids[index])).collect::<Vec<_>>(), "{filter:?}");
    }
    assert_has(&sandbox.fails(3, &["cells", "demo", "--candidate", "c"]), "no candidate \"c\"");
    assert_has(&sandbox.fails(3, &["cells", "demo", "--environment", "z"]), "no environment \"z\"");
}

#[test]
fn no_name_is_a_formula_in_csv() {
    let sandbox = Sandbox::new();
    let cases = [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-2", "'-2"),
        ("a;+b", "a;'+b"),
        ("\t=1", "\\t=1"),
        ("a,\"b\"\n=1", "a,\"b\"\\n=1"),
        ("plain-name", "plain-name"),
    ];
    sandbox.publish("demo", cases.map(|(name, _)| draft(name, name, Outcome::passed(true))));
    for (name, written) in cases {
        let csv = sandbox.ok(&["cells", "demo", &format!("--candidate={name}")]);
        let row = csv::Reader::from_reader(csv.as_bytes()).into_records().next().unwrap().unwrap();
        assert_eq!((&row[0], &row[1]), (written, written));
    }
}

#[test]
fn hidden_characters_are_spelled_out_in_every_view_and_exact_in_json() {
    let hidden = ['\u{1b}', '\u{7}', '\r', '\u{7f}', '\u{9b}', '\u{202e}', '\u{2066}', '\u{2028}'];
    let text: String = hidden.iter().flat_map(|&character| [character, 'x']).collect();
    let mut attempt = draft(&text, &text, Outcome::passed(true));
    attempt.facts.checks = [(text.clone(), true)].into();
    attempt.facts.scores = [(text.clone(), 1.0)].into();
    attempt.messages = with_evidence().messages;
    attempt.messages.iter_mut().flat_map(Message::texts_mut).for_each(|part| part.clone_from(&text));
    attempt.attachments = vec![NewAttachment::bytes(&text, "")];
    let (sandbox, name) = (Sandbox::new(), "de\u{202e}mo");
    let id = sandbox.publish(name, [attempt])[0].to_string();
    let views: [&[&str]; 10] = [
        &["list"],
        &["list", name],
        &["summary", name],
        &["summary", name, "--format", "markdown"],
        &["cells", name],
        &["cells", name, "--format", "table"],
        &["cells", name, "--environment", "\u{1b}"],
        &["attempt", &id],
        &["transcript", &id],
        &["rm", name],
    ];
    for arguments in views {
        for flags in [&[][..], &["--json"]] {
            let Ran { stdout, stderr, .. } = sandbox.run(&[arguments, flags].concat());
            assert!(
                !stdout.contains(hidden) && !stderr.contains(hidden),
                "{arguments:?}: {stdout:?} {stderr:?}"
            );
        }
    }
    assert_has(&sandbox.ok(&["summary", name]), "\\u{1b}x");
    assert_eq!(sandbox.json(&["attempt", &id])["candidate"], text);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let sandbox = Sandbox::new();
    let many = (0..400).map(|task| draft("b", &format!("{task:0>200}"), Outcome::passed(true)));
    let id = sandbox.publish("demo", [with_evidence()].into_iter().chain(many))[0].to_string();
    let closed = |arguments: &[&str]| {
        let (_, writer) = std::io::pipe().unwrap();
        Ran::of(sandbox.command(arguments).stdout(writer))
    };
    let content = ContentId::of(b"hello").to_string();
    let commands: [&[&str]; 8] = [
        &["summary", "demo"],
        &["summary", "demo", "--json"],
        &["cells", "demo"],
        &["cells", "demo", "--json"],
        &["transcript", &id],
        &["cat", &content],
        &["completions", "bash"],
        &["--help"],
    ];
    for arguments in commands {
        assert_eq!(closed(arguments).exits(0).stderr, "", "{arguments:?}");
    }
    closed(&["verify", "demo", "--complete"]).exits(4);
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.publish("demo", [with_evidence()]);
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    assert_has(&Ran::of(sandbox.command(&["cells", "demo"]).stdout(full)).exits(1).stderr, "No space");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_has(&Sandbox::new().ok(&["completions", shell]), "max-cells");
    }
}
