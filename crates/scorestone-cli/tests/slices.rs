//! `--where`, `--by` and `environments`.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

const TABLE: &str = "agent,model,task,passed,ending,repo
cli,big,t1,1,finished,django
cli,big,t2,1,finished,django
cli,big,t3,0,timeout,=\u{1b}[31m|flask
cli,small,t1,0,timeout,django
cli,small,t2,1,finished,django
cli,small,t3,0,finished,=\u{1b}[31m|flask
";

fn board(flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("board.csv", TABLE);
    sandbox.ok(&[&["import", "board.csv"], flags].concat());
    sandbox
}

#[test]
fn every_view_of_a_slice_says_so() {
    let sandbox = board(&[]);
    for view in ["summary", "compare", "details", "environments"] {
        let text = sandbox.ok(&[view, "board", "--where", "repo=django"]);
        assert_has(&text, "Only \"repo=django\": 4 of 6 Attempts, in 2 of 3 environments.");
        assert_eq!(
            sandbox.json(&[view, "board", "--where", "repo=django"])["slice"]["where"],
            json!(["repo=django"])
        );
    }
    let small = sandbox.json(&["summary", "board", "--where", "model=small", "--where", "repo=django"]);
    assert_eq!(small["candidates"].as_array().unwrap().len(), 1);
    assert_eq!(small["candidates"][0]["strict_reward_mean"], 0.5);
}

#[test]
fn groups_have_scores_where_they_divide_the_tasks_and_counts_elsewhere() {
    let sandbox = board(&[]);
    let by_repo = sandbox.ok(&["summary", "board", "--by", "repo"]);
    assert_has(&by_repo, "50.0% (2)");
    assert!(!by_repo.contains('\u{1b}'));
    let markdown = sandbox.ok(&["summary", "board", "--by", "repo", "--format", "markdown"]);
    assert_has(&markdown, "\\|flask");
    assert_has(
        &sandbox.ok(&["summary", "board", "--by", "ending"]),
        "the Attempts that passed, of all there",
    );
    let failures = sandbox.json(&["summary", "board", "--failed", "--by", "ending"]);
    assert_eq!(failures["groups"][1]["value"], "timeout");
    assert_eq!(failures["groups"][1]["slice"]["attempts"], 2);
}

#[test]
fn environments_come_hardest_first_and_can_be_cut_to_disagreements() {
    let sandbox = board(&[]);
    let names = |flags: &[&str]| {
        let table = sandbox.json(&[&["environments", "board"], flags].concat());
        Vec::from_iter(table["rows"].as_array().unwrap().iter().map(|row| row["environment"].clone()))
    };
    assert_eq!(names(&[]), ["t3", "t1", "t2"]);
    assert_eq!(names(&["--disagree", "cli (big)", "cli (small)"]), ["t1"]);
}

#[test]
fn a_gate_sees_only_its_slice() {
    let sandbox = board(&[]);
    sandbox.write("board.csv", TABLE.replace("big,t2,1", "big,t2,0"));
    sandbox.ok(&["import", "board.csv", "--fresh"]);
    let gate = ["compare", "board~1", "board", "--max-drop", "0.1", "--where"];
    sandbox.run(&[&gate[..], &["repo=django"]].concat()).exits(6);
    assert_has(&sandbox.ok(&[&gate[..], &["repo!=django"]].concat()), "Old has 2 of 6 Attempts");
}

#[test]
fn a_tag_that_widens_a_slice_is_no_new_run() {
    let sandbox = board(&[]);
    for task in ["t1", "t2"] {
        sandbox.ok(&["review", "tag", "board", "--environment", task, "area=web", "--author", "ada"]);
    }
    sandbox.run(&["compare", "board~1", "board", "--max-drop", "1", "--where", "area=web"]).exits(6);
}

#[test]
fn reviews_select_in_the_same_way() {
    let sandbox = board(&[]);
    sandbox.ok(&[
        "review",
        "overrule",
        "board",
        "--where",
        "ending=timeout",
        "--fault",
        "timeout",
        "-m",
        "slow host",
    ]);
    assert_eq!(sandbox.json(&["cells", "board", "--where", "fault=timeout"]).as_array().unwrap().len(), 2);
}

#[test]
fn what_cannot_be_answered_is_refused_with_its_cause() {
    assert_has(&board(&[]).fails(2, &["cells", "board", "--where", "rep=x"]), "metadata.repo");
    assert_has(
        &board(&[]).fails(3, &["summary", "board", "--where", "repo=rails"]),
        "no entry has repo=rails",
    );
    let refusal = board(&["--scores-only"]).fails(4, &["summary", "board", "--by", "repo"]);
    assert_has(&refusal, "6 of the Attempts, since their evidence was omitted");
}
