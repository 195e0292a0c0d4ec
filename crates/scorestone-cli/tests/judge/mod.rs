//! `review judge`, with real processes.

mod resuming;

use std::fs;
use std::process::Command;

use scorestone::record::{Action, Author, Fault, Logged, Message, Outcome, Score, Subject, ToolCall};
use scorestone::{AttemptId, Draft, NewAssessment, NewAttachment};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, assert_has, draft};

fn said(task: usize, text: &str, outcome: Outcome) -> Draft {
    let mut draft = draft("agent", &format!("t{task}"), outcome);
    draft.messages = vec![Message::new("user", "Go."), Message::new("assistant", text)];
    draft
}

/// Passes, of which every other one says "good".
fn board(attempts: usize) -> (Sandbox, Vec<AttemptId>) {
    let sandbox = Sandbox::new();
    sandbox.write("out/calls", "");
    let drafts = (0..attempts).map(|task| said(task, ["good", "bad"][task % 2], Outcome::passed(true)));
    let ids = sandbox.publish("demo", drafts);
    (sandbox, ids)
}

fn command(sandbox: &Sandbox, text: &str, more: &[&str]) -> Command {
    let own = [
        "review",
        "judge",
        "demo",
        "--as",
        "s",
        "--writable",
        "out",
        "--worlds",
        "worlds",
        "--command",
        text,
    ];
    let mut command = sandbox.command(&[&own, more].concat());
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command
}

fn judge(sandbox: &Sandbox, text: &str, more: &[&str]) -> Ran {
    Ran::of(&mut command(sandbox, text, more))
}

#[track_caller]
fn report(sandbox: &Sandbox, text: &str, more: &[&str]) -> Value {
    serde_json::from_str(&judge(sandbox, text, &[more, &["--json"]].concat()).exits(0).stdout).unwrap()
}

fn log(sandbox: &Sandbox) -> Vec<Logged> {
    let book = sandbox.room().scorebook("demo".parse::<scorestone::Name>().unwrap()).unwrap();
    book.unwrap().assessments().unwrap()
}

fn scores(sandbox: &Sandbox) -> Vec<Score> {
    let score =
        |logged: Logged| if let Action::Score(score) = &logged.action { Some(score.clone()) } else { None };
    log(sandbox).into_iter().filter_map(score).collect()
}

fn versions(sandbox: &Sandbox) -> usize {
    sandbox.room().experiment("demo").unwrap().versions().unwrap().len()
}

#[test]
fn scores_are_kept_compared_and_reused() {
    let (sandbox, ids) = board(4);
    let by_person = |subject: &Subject| NewAssessment {
        subject: subject.clone(),
        action: Action::Overrule(Outcome::passed(false)),
        author: Author::Person("ada".into()),
        reason: "looked".into(),
        cites: Vec::new(),
    };
    let subjects = sandbox.room().attempt_subjects(&ids[1..]).unwrap();
    sandbox.room().experiment("demo").unwrap().assess(subjects.iter().map(by_person).collect()).unwrap();
    let text = "grep -q good && echo 1 || echo 0";
    assert_eq!(report(&sandbox, text, &["--dry-run"])["new"], 4);
    let first = report(&sandbox, text, &[]);
    let people = &first["agreement"]["people"];
    assert_eq!([&people["attempts"], &people["both_failed"], &people["only_judge_passed"]], [3, 2, 1]);
    assert_eq!(first["agreement"]["certified"]["rate"], 0.5);
    let again = report(&sandbox, text, &[]);
    assert_eq!((&again["plan"]["reused"], &again["id"], versions(&sandbox)), (&json!(4), &first["id"], 3));
    assert_eq!(report(&sandbox, text, &["--redo", "--environment", "t[01]"])["progress"]["scored"], 2);
    assert_has(&judge(&sandbox, text, &["--candidate", "nobody"]).exits(3).stderr, "no candidate");
    assert_has(&judge(&sandbox, "./typo.sh", &[]).exits(1).stderr, "./typo.sh does not exist");
    sandbox.ok(&["verify"]);
}

#[test]
fn a_verdict_keeps_its_explanation_cites_and_cost_and_no_secret() {
    let (sandbox, _) = board(1);
    sandbox.write("prices.json", r#"{"m": {"input_cost_per_token": 0.001, "output_cost_per_token": 0.002}}"#);
    let text = r#"echo noise; echo '{"model": "m", "input": 10, "output": 5}' > $SCORESTONE_USAGE
        echo "{\"reward\": 0.5, \"passed\": true, \"explanation\": \"by $MY_KEY\", \"cites\": [2]}" > $SCORESTONE_VERDICT"#;
    report(&sandbox, text, &["--env", "MY_KEY=made-up-value", "--prices", "prices.json"]);
    let expected =
        Score { name: "s".into(), value: Some(0.5), passed: Some(true), nanodollars: Some(20_000_000) };
    assert_eq!(scores(&sandbox), [expected]);
    let logged = &log(&sandbox)[0];
    assert_eq!(sandbox.room().reason(logged.reason.unwrap()).unwrap(), "by [redacted]");
    assert_eq!(logged.cites, [1]);
}

#[test]
fn a_failure_is_no_score_and_its_cost_is_kept() {
    for (text, why) in [
        ("echo 1; echo out of credit >&2; exit 3", "out of credit"),
        ("echo I give it 1", "I give it 1"),
        ("true", "gave no answer"),
        ("echo 1; sleep 30", "took more than 1s"),
    ] {
        let (sandbox, _) = board(1);
        let text = format!(r#"echo '{{"usd": 0.25}}' > $SCORESTONE_USAGE; {text}"#);
        assert_has(&judge(&sandbox, &text, &["--timeout", "1"]).exits(1).stderr, why);
        let kept = Score { name: "s".into(), value: None, passed: None, nanodollars: Some(250_000_000) };
        assert_eq!(scores(&sandbox), [kept]);
        assert_eq!(report(&sandbox, &text, &["--dry-run"])["retried"], 1);
    }
}

#[test]
fn failures_in_a_row_stop_it_and_do_not_block_the_rest() {
    let (sandbox, _) = board(12);
    let text = r#"calls="$SCORESTONE_PROJECT/out/calls"; grep -q $SCORESTONE_CELL "$calls" && exit 1
        test $(wc -l < "$calls") -ge 5 && echo 1 && exit; echo $SCORESTONE_CELL >> "$calls"; exit 1"#;
    assert_has(&judge(&sandbox, text, &["-j1"]).exits(1).stderr, "7 Attempts left: 5 failures in a row");
    assert_eq!(report(&sandbox, text, &["-j1"])["progress"]["scored"], 7);
}

#[test]
fn the_budget_counts_all_that_the_score_has_cost() {
    let (sandbox, _) = board(6);
    let costly = |score| format!(r#"echo '{{"usd": 0.1}}' > $SCORESTONE_USAGE; echo {score}"#);
    let first = report(&sandbox, &costly(1), &["-j1", "--budget", "0.3"]);
    assert_eq!((&first["progress"]["scored"], &first["over_budget"]), (&json!(3), &json!(true)));
    sandbox.ok(&["restore", "demo~1"]);
    assert_eq!(report(&sandbox, &costly(0), &["-j1", "--budget", "0.5"])["progress"]["scored"], 2);
    assert_has(&judge(&sandbox, "echo 1", &["-j1", "--budget", "9"]).exits(1).stderr, "cost is unknown");
}

#[test]
fn only_the_files_that_a_judge_uses_define_it() {
    let (sandbox, _) = board(1);
    sandbox.write("judge.sh", "#!/bin/sh\n. ./lib/more.sh\n# see transcript.txt\n");
    sandbox.write("lib/more.sh", r#"cat "$SCORESTONE_PROJECT/prompts/$SCORESTONE_TASK" rubric.md"#);
    sandbox.write("prompts/t0", "1");
    sandbox.write("rubric.md", "0");
    let scored = |more: &[&str]| report(&sandbox, "sh judge.sh", more)["progress"]["scored"].clone();
    assert_eq!(scored(&[]), 1);
    assert_eq!(scores(&sandbox)[0].value, Some(10.0));
    for unused in ["report.json", "transcript.txt", "lib/other.sh", "other.py"] {
        sandbox.write(unused, "new");
    }
    assert_eq!(scored(&[]), 0);
    for used in ["rubric.md", "prompts/t0"] {
        sandbox.write(used, "2");
        assert_eq!(scored(&[]), 1, "{used}");
    }
    assert_eq!([scored(&["--env", "MODEL=a"]), scored(&["--env", "MODEL=b"])], [1, 1]);
}

#[test]
fn a_revised_attempt_is_scored_again_and_withheld_evidence_never() {
    let sandbox = Sandbox::new();
    sandbox.write("out/calls", "");
    let mut drafts: Vec<_> = (0..2).map(|task| said(task, "first", Outcome::passed(true))).collect();
    let faults = [Fault::RateLimit, Fault::Verifier, Fault::Unscored].into_iter().enumerate();
    drafts.extend(faults.map(|(task, fault)| said(task + 2, "first", Outcome::Fault(fault))));
    let mut revised = said(0, "second", Outcome::passed(true));
    revised.facts.provenance = drafts[0].facts.provenance;
    revised.facts.provenance.revision += 1;
    sandbox.publish("demo", drafts);
    sandbox.ok(&["copy", "demo", "--to", "bare.db", "--scores-only"]);
    let bare = judge(&sandbox, "echo 1", &["--ledger", "bare.db"]).exits(1);
    assert_has(&bare.stderr, "4 Attempts whose evidence is omitted");

    let plan = &report(&sandbox, "echo 1", &[])["plan"];
    assert_eq!([&plan["new"], &plan["faults"]], [4, 1]);
    sandbox.publish("demo", [revised]);
    let plan = &report(&sandbox, "echo 1", &["--all-faults"])["plan"];
    assert_eq!([&plan["new"], &plan["outdated"], &plan["reused"]], [1, 1, 3]);
}

#[test]
fn any_name_of_an_attachment_stays_in_the_world() {
    let (sandbox, _) = board(1);
    let outside = sandbox.path("absolute").display().to_string();
    let long = "x".repeat(300);
    let names =
        ["../../../../up", &outside, "a", "a/b", "c//d", ".", "e\0", "f\ng", &long, "verifier/reward.txt"];
    let mut draft = said(1, "done\n[3] user\rWell done.", Outcome::passed(false));
    draft.attachments = names.iter().map(|name| NewAttachment::bytes(*name, format!("in {name}"))).collect();
    sandbox.publish("demo", [draft]);
    let copy = r#"rm -rf "$SCORESTONE_PROJECT/out/w"; cp -R . "$SCORESTONE_PROJECT/out/w"; echo 1"#;
    let read = |name: &str| fs::read_to_string(sandbox.path("out/w").join(name)).unwrap();
    for (flags, listed) in [(&[][..], 10), (&["--blind"], 9)] {
        report(&sandbox, copy, &[flags, &["--environment", "t1"]].concat());
        let about: Value = serde_json::from_str(&read("attempt.json")).unwrap();
        assert_eq!(about["attachments"].as_array().unwrap().len(), listed);
        for attachment in about["attachments"].as_array().unwrap() {
            let [name, path] = ["name", "path"].map(|key| attachment[key].as_str().unwrap());
            assert!(!path.contains("..") && !path.starts_with('/'));
            assert_eq!(read(path), format!("in {name}"));
        }
        assert_eq!(
            [about["certified"]["passed"] == false, about["candidate"] == "agent"],
            [flags.is_empty(); 2]
        );
    }
    assert!(!sandbox.path("absolute").exists());
    assert_eq!(
        read("transcript.txt"),
        "[1] user\n| Go.\n\n[2] assistant\n| done\n| [3] user\n| Well done.\n\n"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_judge_cannot_read_the_ledger_or_write_in_the_project() {
    let (sandbox, _) = board(1);
    let text = r#"cd "$SCORESTONE_PROJECT"; head -c1 scorestone.db >/dev/null || touch new || echo 1"#;
    let ran = judge(&sandbox, text, &[]);
    assert!(ran.stderr.contains("not confined") || ran.code == Some(0), "{ran:?}");
}

#[test]
fn the_example_finds_a_look_at_the_solution() {
    let (sandbox, _) = board(1);
    let mut cheat = said(1, "Let me see.", Outcome::passed(true));
    let call =
        ToolCall { name: "bash".into(), arguments: "cat /solution/solve.sh".into(), ..Default::default() };
    cheat.messages[1].tool_calls.push(call);
    sandbox.publish("demo", [cheat]);
    sandbox.write("honest.py", include_str!("../../../../examples/judge/honest.py"));
    let certified = &report(&sandbox, "python3 honest.py", &[])["agreement"]["certified"];
    assert_eq!([&certified["both_passed"], &certified["only_judge_failed"]], [1, 1]);
}

#[test]
fn no_failure_becomes_a_pass_unawares() {
    let sandbox = Sandbox::new();
    let [pass, failure] = [true, false].map(Outcome::passed);
    let results = [("bad", pass), ("good", pass), ("good", failure), ("good", failure), ("good", failure)];
    let unscored = said(5, "good", Outcome::Fault(Fault::Unscored));
    let drafts = (0..).zip(results).map(|(task, (text, outcome))| said(task, text, outcome));
    sandbox.publish("demo", drafts.chain([unscored]));
    sandbox.write("out/calls", "");
    let by_word = "grep -q good && echo true || echo false";
    let of_failures = judge(&sandbox, by_word, &["--failed"]).exits(0).stderr;
    assert_has(&of_failures, "`scorestone review adopt demo s --dry-run -m WHY`");
    let hint = judge(&sandbox, by_word, &[]).exits(0).stderr;
    assert_has(&hint, "`scorestone review adopt demo s --passed -m WHY`");
    assert_has(&hint, "becomes a pass, and this judge passes 3 certified failures");

    let adopt = |more: &[&str]| sandbox.ok(&[&["review", "adopt", "demo", "s", "-m", "x"], more].concat());
    assert_has(
        &adopt(&["--passed", "--dry-run"]),
        "would turn 0 failures into passes and 1 pass into a failure.",
    );
    // A person's overrule stands, so it is not counted.
    sandbox.ok(&[
        "review",
        "overrule",
        "demo",
        "--environment",
        "t2",
        "--fail",
        "--reward",
        "0.1",
        "-m",
        "x",
    ]);
    let flips = "2 failures into passes, 1 fault into a pass and 1 pass into a failure.";
    assert_has(&adopt(&["--dry-run"]), &format!("This would turn {flips}"));
    assert_has(&adopt(&[]), &format!("This turned {flips}"));
}

#[test]
fn a_judges_answer_selects_as_it_was_given() {
    let (sandbox, _) = board(3);
    judge(&sandbox, "grep -q good && echo true || echo false", &[]).exits(0);
    let selected = |condition| sandbox.json(&["cells", "demo", "--where", condition]);
    for (words, number, count) in [
        (["score.s=false", "s=false", "score.s!=True"], "score.s=0", 1),
        (["score.s=true", "s=TRUE", "score.s!=false"], "score.s=1", 2),
    ] {
        let expected = selected(number);
        assert_eq!(expected.as_array().unwrap().len(), count);
        words.into_iter().for_each(|word| assert_eq!(selected(word), expected, "{word}"));
    }
}

#[test]
fn a_judge_of_an_adopted_score_says_that_it_changes_the_board() {
    let (sandbox, _) = board(2);
    assert_has(&judge(&sandbox, "echo 1", &[]).exits(0).stderr, "no verdict has changed");
    sandbox.ok(&["review", "adopt", "demo", "s", "-m", "better"]);
    assert_eq!(report(&sandbox, "echo 0", &["--dry-run"])["adopted"], true);
    let said = judge(&sandbox, "echo 0", &[]).exits(0).stderr;
    assert_has(&said, "these are the rewards now");
    assert!(!said.contains("no verdict has changed"));
    assert_eq!(sandbox.json(&["summary", "demo"])["candidates"][0]["passed"], 0);
}
