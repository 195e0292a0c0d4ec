use scorestone::Draft;
use scorestone::record::{Fault, Outcome};
use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, draft};

/// One character an environment: `+` passes, `-` fails and `!` faults.
pub(crate) fn drafts(rows: &[(&str, &str)]) -> Vec<Draft> {
    let outcome = |mark| if mark == '!' { Outcome::Fault(Fault::Api) } else { Outcome::passed(mark == '+') };
    let row = |&(name, marks): &(&str, &str)| -> Vec<Draft> {
        marks
            .char_indices()
            .map(|(index, mark)| draft(name, &format!("task-{index}"), outcome(mark)))
            .collect()
    };
    rows.iter().flat_map(row).collect()
}

fn board() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.publish("board", drafts(&[("best", "+++++++++"), ("close", "+++++++-!"), ("poor", "-------+-")]));
    sandbox
}

#[test]
fn pairs_come_in_rank_order_with_a_verdict() {
    let sandbox = board();
    let text = sandbox.ok(&["compare", "board"]);
    let rows: Vec<String> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows[3], "best close 1 +0.125 -0.171 to +0.421 1-0 1.000 1.000 no detectable difference†");
    assert_eq!(rows[4], "best poor 0 +0.889 +0.633 to +1.000 8-0 0.008 0.023 a better");
    assert_has(&text, "Too few disagreements");
    assert_has(&text, "Left out: up to 1 environment");

    let pair = &sandbox.json(&["compare", "board", "--baseline", "poor"])["pairs"][0];
    assert_eq!(
        (&pair["a"], &pair["p"], &pair["p_holm"]),
        (&json!("best"), &json!(2.0 / 256.0), &json!(6.0 / 256.0))
    );
    assert_has(
        &sandbox.fails(3, &["compare", "board", "--baseline", "nobody"]),
        "no candidate called \"nobody\"",
    );
}

#[test]
fn many_candidates_are_set_against_the_leader_but_json_has_every_pair() {
    let sandbox = Sandbox::new();
    sandbox.publish("many", drafts(&["a", "b", "c", "d", "e", "f", "g"].map(|name| (name, "+-"))));
    let rows =
        |flags: &[&str]| sandbox.ok(&[&["compare", "many"], flags].concat()).matches("difference†").count();
    assert_eq!((rows(&[]), rows(&["--all"]), rows(&["--top", "2"])), (6, 21, 2));
    assert_eq!(sandbox.json(&["compare", "many"])["pairs"].as_array().unwrap().len(), 21);
}

#[test]
fn a_flip_names_the_attempt_that_broke() {
    let sandbox = board();
    let ids = sandbox.publish("board", drafts(&[("best", "++-++++++")]));
    let text = sandbox.ok(&["compare", "board~1", "board"]);
    let flip = text.lines().find(|line| line.starts_with("worse")).unwrap();
    assert!(flip.contains("task-2") && flip.ends_with(&ids[2].to_string()[..13]), "{flip}");
    assert_has(&text, "Nothing new of \"close\", \"poor\".");
    assert_has(&text, "Left out of new: 9 Attempts");

    let changed = &sandbox.json(&["compare", "board~1", "board"])["pairs"][0];
    assert_eq!((&changed["b_better"], &changed["difference"]), (&json!(1), &json!(-1.0 / 9.0)));
    assert_eq!(changed["flips"][0]["new"]["attempts"][0]["attempt"], json!(ids[2]));
}

#[test]
fn the_gate_exits_6_and_still_prints_the_comparison() {
    let sandbox = Sandbox::new();
    sandbox.publish("old", drafts(&[("agent", "++++++++--")]));
    for (new, row, code, says) in [
        ("exact", ("agent", "+++++++---"), 0, "The gate passed"),
        ("worse", ("agent", "++++++----"), 6, "worsened by 0.2000"),
        ("crashed", ("agent", "++!!!!!!!!"), 6, "8 of its 10 cells"),
        ("renamed", ("agent-2", "++++++++++"), 6, "no candidate that matches"),
    ] {
        sandbox.publish(new, drafts(&[row]));
        assert_has(&sandbox.run(&["compare", "old", new, "--max-drop", "0.1"]).exits(code).stdout, says);
        let json = sandbox.run(&["compare", "old", new, "--max-drop", "0.1", "--json"]).exits(code).stdout;
        assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["gate"]["passed"], code == 0);
    }
    assert_has(
        &sandbox.run(&["compare", "old", "old", "--max-drop", "1"]).exits(6).stderr,
        "no Attempt of it",
    );
    assert_has(&sandbox.fails(3, &["compare", "old", "renamed"]), "--old-candidate");
    sandbox.ok(&[
        "compare",
        "old",
        "renamed",
        "--old-candidate=agent",
        "--new-candidate=agent-2",
        "--max-drop=0",
    ]);
}

#[test]
fn a_flag_that_would_do_nothing_is_refused() {
    let sandbox = board();
    for flags in [
        &["--max-drop", "0.1"][..],
        &["--max-drop", "0.1", "--baseline", "best"],
        &["--candidate", "best", "--all"],
        &["board", "--baseline", "best"],
        &["board", "--new-candidate", "best"],
        &["board", "--max-drop", "-1"],
        &["board", "--max-drop", "NaN"],
        &["board", "--max-drop", "5%"],
    ] {
        sandbox.fails(2, &[&["compare", "board"], flags].concat());
    }
    sandbox.fails(4, &["compare", "board", "--max-cells", "2"]);
}

#[test]
fn names_stay_text_in_markdown_and_in_a_terminal() {
    let sandbox = Sandbox::new();
    let rows = [("@team|[x](y)", "++"), ("\u{1b}[2J", "--")];
    sandbox.publish("odd", drafts(&rows));
    sandbox.publish("odd", drafts(&rows[1..]));
    assert_has(
        &sandbox.ok(&["compare", "odd", "--format", "markdown"]),
        "| `@team\\|[x](y)` | `\\u{1b}[2J` |",
    );
    assert_has(
        &sandbox.ok(&["compare", "odd~1", "odd", "--format", "markdown"]),
        "Nothing new of `@team|[x](y)`.",
    );
    for command in [&["compare", "odd"][..], &["compare", "odd~1", "odd"], &["details", "odd"]] {
        assert!(!sandbox.ok(command).contains('\u{1b}'));
    }
}

#[test]
fn details_give_pass_k_times_and_checks() {
    let sandbox = Sandbox::new();
    let mut all = drafts(&[("agent", "++"), ("agent", "+-")]);
    for (draft, seconds) in all.iter_mut().zip(1..) {
        draft.facts.timing.duration_us = Some(seconds * 1_000_000);
        draft.facts.checks.insert("lints".into(), seconds > 1);
    }
    sandbox.publish("tries", all);
    let words = |flags: &[&str]| {
        sandbox.ok(&[&["details", "tries"], flags].concat()).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_has(&words(&[]), "pass@1 pass@2 pass^2 median time p90 time agent 75.0% 100.0% 50.0% 2.5 s 3.7 s");
    assert_has(&words(&[]), "agent lints 1 4 25.0%");
    assert_has(&words(&["-k", "3"]), "agent - - 2.5 s");
    sandbox.fails(2, &["details", "tries", "-k", "0"]);
    let agent = &sandbox.json(&["details", "tries"])["candidates"][0];
    let two = &agent["pass_k"][1];
    assert_eq!(json!([two["k"], two["pass_at_k"], two["pass_hat_k"]]), json!([2, 1.0, 0.5]));
}
