//! `import`

use crate::sandbox::{Sandbox, assert_has};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/results.csv");

#[test]
fn the_example_gives_the_leaderboard_that_summary_reads() {
    let sandbox = Sandbox::new();
    let first = sandbox.run(&["import", EXAMPLE]).exits(0);
    assert_has(&first.stderr, "results: 240 new Attempts, 0 already present; a new experiment");
    assert_eq!(first.stdout, sandbox.ok(&["summary", "results"]));
    assert_has(&sandbox.run(&["import", EXAMPLE]).exits(0).stderr, "240 already present; nothing changed");
    assert_eq!(sandbox.json(&["import", EXAMPLE])[0], sandbox.json(&["summary", "results"]));
}

#[test]
fn a_sources_figure_says_what_ours_leaves_out() {
    let written = concat!(env!("CARGO_MANIFEST_DIR"), "/../scorestone-import/tests/written");
    for (format, line) in [
        (
            "swe_bench",
            "resolved 0.167, ours 0.250 without 1 fault and 1 missing result: the files hold only 5 of the 6 \
             results that were planned; its figure follows if faults and missing results are 0",
        ),
        (
            "deepeval",
            "pass rate 0.333, ours 0.500 without 1 fault: the source counts faults as 0, in a mean of 3 Attempts",
        ),
    ] {
        let said = Sandbox::new().run(&["import", &format!("{written}/{format}")]).exits(0).stderr;
        assert_has(&said, line);
        assert_has(&said, "the board's score is the mean reward of all its cells");
    }
}

#[test]
fn a_contradiction_names_both_ways_out() {
    let sandbox = Sandbox::new();
    let import = ["import", "t.csv", "--candidate", "mine", "--column", "task=q"];
    sandbox.write("t.csv", "q,reward\n1,1\n");
    sandbox.ok(&import);
    sandbox.write("t.csv", "q,reward\n1,0\n");
    let refusal = sandbox.fails(1, &import);
    ["t.csv, line 2", "--replace", "--append"].into_iter().for_each(|part| assert_has(&refusal, part));

    let appended = sandbox.run(&[&import[..], &["--append"]].concat()).exits(0).stderr;
    assert_has(&appended, "1 as further repetitions");
    assert_has(&appended, "added to the existing experiment");
    let replace = ["--replace", "--label", "none"];
    assert_eq!(sandbox.json(&[&import[..], &replace].concat())[0]["candidates"][0]["passed"], 0);
}

#[test]
fn what_was_removed_skipped_or_uneven_is_said() {
    let sandbox = Sandbox::new();
    let key = format!("sk-{}", "a1B2".repeat(10));
    sandbox
        .write("t.csv", format!("model,task,reward,password\na,1,1,x\na,1,1,\na,2,1,\na,3,\x1b[2J {key},\n"));
    assert_has(&sandbox.fails(1, &["import", "t.csv"]), "--skip-unreadable");
    assert!(!sandbox.path("scorestone.db").exists());
    let said = sandbox.run(&["import", "t.csv", "--skip-unreadable"]).exits(0).stderr;
    for part in ["removed 1 secret", "--repetitions 2", "skipped 1 unreadable result", "line 5", "[redacted]"]
    {
        assert_has(&said, part);
    }
    assert!(!said.contains(['\x1b']) && !said.contains(&key));
}

#[test]
fn bad_arguments_are_refused_before_anything_is_read() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.fails(2, &["import", EXAMPLE, "--column", "colour=red"]), "the fields are candidate");
    sandbox.fails(2, &["import", EXAMPLE, "--repetitions", "0"]);
    sandbox.fails(2, &["import", EXAMPLE, "--replace", "--append"]);
    sandbox.write("prices.json", "{}");
    assert_has(&sandbox.fails(1, &["import", EXAMPLE, "--prices", "prices.json"]), "prices.json: no model");
    assert_has(&sandbox.fails(1, &["import", "absent"]), "absent: ");
}

#[test]
fn credentials_within_cells_and_errors_are_removed() {
    let texts = [
        r#"{"api_key": "LEAK", "n": "kept"}"#,
        r#"{'note': "it's kept", 'api_key': 'LEAK'}"#,
        r#"can't be kept: {'headers': {'api-key': 'LEAK'}}"#,
        r#"["--api-key", "LEAK", "--model", "kept"]"#,
        r#"[{"name": "OPENAI_API_KEY", "value": "LEAK"}, {"name": "MODE", "value": "kept"}]"#,
        "401 api_key=LEAK kept",
        r#"401 api_key="LEAK" kept"#,
    ];
    let sandbox = Sandbox::new();
    let (mut csv, mut lines) = (String::from("model,task,reward,error,config\n"), String::new());
    for (task, text) in texts.iter().enumerate() {
        csv += &format!("a,{task},,\"{0}\",\"{0}\"\n", text.replace('"', "\"\""));
        let error = serde_json::from_str(text).unwrap_or_else(|_| serde_json::json!(text));
        let row =
            serde_json::json!({"model": "b", "task": task, "reward": 0, "error": error, "config": text});
        lines += &format!("{row}\n");
    }
    sandbox.write("a.csv", csv);
    sandbox.write("b.jsonl", lines);
    sandbox.ok(&["import", "a.csv", "b.jsonl"]);
    let room = sandbox.room();
    let attempts = room.attempts(&Default::default(), 100).unwrap();
    let attachments: Vec<_> = attempts.iter().flat_map(|attempt| &attempt.evidence.attachments).collect();
    assert_eq!(attachments.len(), 4 * texts.len());
    for attachment in attachments {
        let text = std::io::read_to_string(room.attachment(attachment).unwrap()).unwrap();
        assert!(!text.contains("LEAK") && text.contains("kept"), "{text}");
    }
}

#[test]
fn tables_of_one_name_are_separate_experiments() {
    let sandbox = Sandbox::new();
    for file in ["a/x/t.csv", "b/x/t.csv", "c/t.csv", "c/u.csv", "c/u.tsv", "c/v.csv"] {
        sandbox.write(&format!("in/{file}"), "model,task,reward\na,1,1\n");
    }
    let summaries = sandbox.json(&["import", "in"]);
    let names: Vec<_> = summaries.as_array().unwrap().iter().map(|summary| &summary["name"]).collect();
    assert_eq!(names, ["a-x-t", "b-x-t", "c-t", "u.csv", "u.tsv", "v"]);
}

#[test]
fn a_refusal_gives_the_command_of_its_first_reading_and_a_dry_run_makes_no_ledger() {
    let sandbox = Sandbox::new();
    sandbox.write("my scores.csv", "model,task,score,passed\nbad,a,9,no\ngood,a,2,yes\n");
    let refusal = sandbox.fails(1, &["import", "my scores.csv"]);
    assert_has(&refusal, "`scorestone import 'my scores.csv' --lower-is-better`");
    let shown = sandbox.json(&["import", "my scores.csv", "--lower-is-better", "--dry-run"]);
    assert_eq!(shown[0]["candidates"][0]["name"], "good");
    assert!(!sandbox.path("scorestone.db").exists());
}

#[test]
fn another_scorer_is_offered_only_where_there_is_one() {
    let sandbox = Sandbox::new();
    sandbox.write("report.json", r#"{"a__b-1": {"patch_is_None": false, "resolved": true}}"#);
    assert_has(&sandbox.run(&["import", "report.json"]).exits(0).stderr, "the reward is from resolved\n");
    let metrics = r#""metricsData": [{"name": "Bias", "score": 1, "success": true}]"#;
    let case = format!(r#"{{"name": "a", "input": "q", "actualOutput": "a", "success": true, {metrics}}}"#);
    sandbox
        .write("run.json", format!(r#"{{"testCases": [{case}], "metricsScores": [{{"metric": "Bias"}}]}}"#));
    assert_has(&sandbox.run(&["import", "run.json"]).exits(0).stderr, "; --scorer picks another");
}
