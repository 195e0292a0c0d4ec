use serde_json::json;

use crate::compare::drafts;
use crate::sandbox::{Sandbox, assert_has};

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn ranks_have_a_range_in_compare_and_the_report() {
    let sandbox = Sandbox::new();
    sandbox.publish("board", drafts(&[("best", "+++++++++"), ("close", "++++++++-"), ("poor", "---------")]));
    assert_has(&words(&sandbox.ok(&["compare", "board"])), "could be 1 best 1-2 2 close 1-2 3 poor 3");
    let ranks = &sandbox.json(&["compare", "board"])["ranks"];
    assert_eq!(ranks[1], json!({"name": "close", "rank": 2, "rank_range": [1, 2]}));
    assert_has(&sandbox.ok(&["report", "board", "-o", "-"]), r#"data-column="Could rank">1-2<"#);
}

#[test]
fn the_gate_that_knows_noise_says_what_it_could_detect() {
    let sandbox = Sandbox::new();
    for (name, marks) in [("old", "++++++++++--"), ("noisy", "+++++++---+-"), ("broken", "++++--------")] {
        sandbox.publish(name, drafts(&[("agent", marks)]));
    }
    let passed = words(&sandbox.ok(&["compare", "old", "noisy", "--gate"]));
    assert_has(&passed, "The gate passed (--gate) candidate drop Holm p could detect agent 0.167 0.312 0.");
    let failed = sandbox.run(&["compare", "old", "broken", "--gate", "--max-drop", "0.4"]).exits(6);
    assert_has(&failed.stdout, "The gate failed (--gate --max-drop 0.4)");
    let gate = &sandbox.json(&["compare", "old", "broken", "--gate", "--max-drop", "0.5"])["gate"];
    assert_eq!((&gate["passed"], &gate["tests"][0]["p_holm"]), (&json!(true), &json!(1.0 / 64.0)));
    sandbox.run(&["compare", "old", "old", "--gate"]).exits(6);
    sandbox.fails(2, &["compare", "old", "--gate"]);
}

#[test]
fn power_says_when_repetitions_cannot_do_it() {
    let sandbox = Sandbox::new();
    let rows = [("a", "++++--+-"), ("a", "++++---+"), ("b", "--++++--"), ("b", "--++++--")];
    sandbox.publish("board", drafts(&rows));
    assert_has(&sandbox.ok(&["power", "board", "--detect", "0.1"]), "More repetitions cannot do it");
    let alone = sandbox.json(&["power", "board", "--detect", "0.1", "--candidate", "a"]);
    assert_eq!(alone["variance"], json!({"basis": "repetitions", "between": 0.0, "within": 0.25}));
    assert_has(&sandbox.fails(2, &["power", "board", "--detect", "5"]), "0.05 is five points");
    sandbox.fails(3, &["power", "board", "--detect", "0.1", "--candidate", "nobody"]);
}

#[test]
fn details_show_strict_figures_scores_faults_and_suspect_environments() {
    let sandbox = Sandbox::new();
    let mut all = drafts(&[("a", "++--"), ("a", "+!--"), ("b", "--+-"), ("b", "--+-")]);
    all[0].facts.scores.insert("style".into(), 0.25);
    sandbox.publish("board", all);
    let text = words(&sandbox.ok(&["details", "board"]));
    for part in [
        "failed tries candidate pass@1 pass@2 pass^2 a 37.5% 50.0% 25.0%",
        "style a 0.250 1",
        "Faults candidate api a 1",
        "nobody passes environment verdicts faults task-3 4 0",
        "task-2 0.0% 100.0% 1",
    ] {
        assert_has(&text, part);
    }
}
