//! `copy --merge` as a board's keeper uses it, and `check`.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

const MERGE: [&str; 7] = ["copy", "n", "--ledger", "theirs.db", "--to", "scorestone.db", "--merge"];

/// A board of one row, and a submission of these rows.
fn submitted(rows: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let header = "candidate,environment,repetition,reward,timeout_multiplier\n";
    sandbox.write("board.csv", format!("{header}leader,a,1,1,1\nleader,b,1,1,1\n"));
    sandbox.write("theirs.csv", format!("{header}{rows}"));
    sandbox.ok(&["import", "board.csv", "--name", "n"]);
    sandbox.ok(&["import", "theirs.csv", "--name", "n", "--ledger", "theirs.db"]);
    sandbox
}

fn merge<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    [&MERGE[..], flags].concat()
}

#[test]
fn a_refusal_names_the_rows_the_environments_and_the_flags() {
    let sandbox = submitted("leader,c,1,0,1\n");
    let before = std::fs::read(sandbox.path("scorestone.db")).unwrap();
    let said = sandbox.fails(1, &MERGE);
    for part in ["\"leader\"", "\"c\"", "--allow repetitions --allow environments"] {
        assert_has(&said, part);
    }
    assert!(!sandbox.fails(1, &merge(&["--allow", "repetitions"])).contains("--allow repetitions"));
    let preview = sandbox.json(&merge(&["--allow", "repetitions,environments", "--dry-run"]));
    assert_eq!(preview["board"]["environments"], 3);
    assert!(std::fs::read(sandbox.path("scorestone.db")).unwrap() == before);

    sandbox.ok(&merge(&["--allow", "repetitions", "--allow", "environments"]));
    assert_eq!(sandbox.json(&["summary", "n"]), preview["board"]);
    assert_has(&sandbox.ok(&["copy", "n", "--to", "new.db", "--merge", "--dry-run"]), "Nothing was written");
    assert!(!sandbox.path("new.db").exists());
}

#[test]
fn rules_refuse_a_submission_and_flag_a_row() {
    let sandbox = submitted("agent,a,1,1,9\nagent,b,1,0,1\n");
    sandbox.write("rules.toml", "environments = 2\n[settings]\n\"*timeout_multiplier\" = 1\n");
    assert_has(&sandbox.ok(&["check", "n", "--rules", "rules.toml"]), "no rule is broken");
    assert_has(&sandbox.fails(6, &merge(&["--rules", "rules.toml"])), "timeout_multiplier is \"9\", not 1");

    sandbox.ok(&merge(&["--candidate", "team\u{202e}", "--author", "kim"]));
    assert_has(&sandbox.run(&["check", "n", "--rules", "rules.toml"]).exits(6).stdout, "team\\u{202e}");
    let found = sandbox.run(&["check", "n", "--rules", "rules.toml", "--json"]).exits(6).stdout;
    let found: serde_json::Value = serde_json::from_str(&found).unwrap();
    assert_eq!(found["candidates"][0], json!({"name": "leader", "violations": []}));
    assert_eq!(found["candidates"][1]["violations"][0]["rule"], "settings");

    sandbox.write("rules.toml", "\nenvironment = 2\n");
    assert_has(
        &sandbox.fails(1, &["check", "n", "--rules", "rules.toml"]),
        "rules.toml: line 2: unknown field",
    );
}

#[test]
fn a_submission_on_another_scale_needs_leave() {
    let sandbox = submitted("agent,a,1,-100,1\nagent,b,1,1,1\n");
    let said = sandbox.fails(1, &merge(&["--allow", "repetitions,environments"]));
    for part in ["rewards outside 0 to 1", "--allow scale"] {
        assert_has(&said, part);
    }
    sandbox.ok(&merge(&["--allow", "scale"]));
    assert_eq!(sandbox.json(&["summary", "n"])["worst_reward"], -100.0);

    let sandbox = submitted("agent,a,1,9,1\nagent,b,1,2,1\n");
    sandbox.write("board.csv", "candidate,environment,reward\nleader,a,8\nleader,b,3\n");
    sandbox.ok(&["import", "board.csv", "--name", "n", "--fresh", "--pass-at", "5"]);
    assert_has(&sandbox.fails(1, &MERGE), "without a pass mark");
    sandbox.ok(&["import", "theirs.csv", "--name", "n", "--ledger", "theirs.db", "--pass-at", "5"]);
    sandbox.ok(&MERGE);
    assert_eq!(sandbox.json(&["summary", "n"])["candidates"][0]["passed"], 1);
}
