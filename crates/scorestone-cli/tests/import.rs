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
    assert_eq!(sandbox.json(&[&import[..], &["--replace"]].concat())[0]["candidates"][0]["passed"], 0);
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
