//! The verbs that correct a board.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, assert_has};

/// `ace` leads with 3 of 3, before `bot` with 2 and `cat` with 1.
pub(crate) fn board() -> Sandbox {
    let sandbox = Sandbox::new();
    let rows = "candidate,task,passed\nace,add,1\nace,sort,1\nace,zip,1\nbot,add,1\nbot,sort,1\nbot,zip,0\n\
                cat,add,0\ncat,sort,0\ncat,zip,1\n";
    sandbox.write("b.csv", rows);
    sandbox.ok(&["import", "b.csv"]);
    sandbox
}

pub(crate) fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

pub(crate) fn attempt(sandbox: &Sandbox, candidate: &str, environment: &str) -> String {
    let cells = sandbox.json(&["cells", "b", "--candidate", candidate, "--environment", environment]);
    cells[0]["attempt"].as_str().unwrap().into()
}

/// The names and passes of the rows, by rank.
pub(crate) fn passes(sandbox: &Sandbox) -> String {
    let summary = sandbox.json(&["summary", "b"]);
    let row = |row: &Value| format!("{}:{}", row["name"].as_str().unwrap(), row["passed"]);
    summary["candidates"].as_array().unwrap().iter().map(row).collect::<Vec<_>>().join(" ")
}

pub(crate) fn versions(sandbox: &Sandbox) -> usize {
    sandbox.json(&["list", "b"]).as_array().unwrap().len()
}

#[test]
fn an_overrule_is_tried_made_logged_and_retracted() {
    let sandbox = board();
    let line = "review overrule b --candidate ace --environment [as]* --fail -m cheated";
    let tried = sandbox.ok(&words(&format!("{line} --dry-run --author ada")));
    for part in ["2 Assessments to be made", "2 → 1", "100.0% → 33.3%", "Nothing was written"] {
        assert_has(&tried, part);
    }
    assert_eq!(versions(&sandbox), 1);

    Ran::of(sandbox.command(&words(line)).env("USER", "ada")).exits(0);
    assert_eq!((passes(&sandbox).as_str(), versions(&sandbox)), ("bot:2 ace:1 cat:1", 2));
    let log = sandbox.json(&words("review log b"));
    let entry = &log[0];
    let shown =
        ["action", "subject", "author", "reason", "retracted", "passed", "reward"].map(|key| &entry[key]);
    assert_eq!(
        json!(shown),
        json!(["overrule", attempt(&sandbox, "ace", "add"), "ada", "cheated", false, false, 0.0])
    );

    let retract = format!("review retract b {:.8} -m wrong --author bo", entry["id"].as_str().unwrap());
    sandbox.ok(&words(&retract));
    assert_eq!(passes(&sandbox), "ace:2 bot:2 cat:1");
    assert_has(&sandbox.ok(&words("review log b")), "(retracted)");
    assert_has(&sandbox.fails(2, &words(&retract)), "retracted already");
}

#[test]
fn what_is_not_there_is_named_and_changes_nothing() {
    let sandbox = board();
    let excluded = attempt(&sandbox, "cat", "add");
    sandbox.ok(&words("review exclude b --candidate cat -m gone --author ada"));
    sandbox.ok(&words("review rename b --environment zip --to pack -m typo --author ada"));
    for (code, line, part) in [
        (3, "exclude b --environment srot -m x", "the nearest name is \"sort\""),
        (3, "exclude b --environment add --environment zip -m x", "renamed to \"pack\""),
        (3, "tag b --candidate cat a=b", "excluded it"),
        (3, &format!("overrule b {excluded} --pass -m x"), "excluded it"),
        (3, "overrule b 00000000 --pass -m x", "no Attempt \"00000000\""),
        (3, "overrule b --candidate ace --failed --pass -m x", "no Attempt fits"),
        (3, "retract b 00000000 -m x", "no Assessment"),
        (3, "adopt b human -m x", "no score \"human\""),
        (3, "exclude other --candidate ace -m x", "no experiment \"other\""),
        (2, "exclude b --candidate ace", "--reason"),
        (2, "exclude b --candidate ace -m \t", "needs a reason"),
        (2, "overrule b --pass -m x", "nothing says what to overrule"),
        (2, "rename b --candidate ace --to ace -m x", "already"),
        (2, "overrule b --candidate ace --environment add --fail --cite 1 -m x", "no Message 1"),
        (1, "exclude b --candidate * -m x", "nothing on the board"),
    ] {
        assert_has(&sandbox.fails(code, &words(&format!("review {line} --author ada"))), part);
    }
    assert_eq!(versions(&sandbox), 3);
}

#[test]
fn outcomes_follow_the_scale_of_the_board() {
    let sandbox = Sandbox::new();
    sandbox.write("b.csv", "candidate,task,score\na,x,2\na,y,8\n");
    for (name, scale) in
        [("marked", " --pass-at 5"), ("plain", ""), ("loss", " --pass-at 5 --lower-is-better")]
    {
        sandbox.ok(&words(&format!("import b.csv --name {name}{scale}")));
    }
    let line = |rest: &str| format!("review overrule {rest} --environment x -m why --author ada --dry-run");
    for (rest, passed, reward) in [
        ("marked --reward 9", json!(true), 9.0),
        ("marked --reward -1", json!(false), -1.0),
        ("marked --reward 6 --pass", json!(true), 6.0),
        ("plain --reward 1", json!(null), 1.0),
        ("loss --reward 9", json!(false), 9.0),
    ] {
        let made = &sandbox.json(&words(&line(rest)))["assessments"][0];
        assert_eq!((&made["passed"], &made["reward"]), (&passed, &json!(reward)), "{rest}");
    }
    for (rest, hint) in [
        ("marked --reward 6", "--pass or --fail"),
        ("marked --pass", "--reward"),
        ("loss --fail", "--reward"),
    ] {
        assert_has(&sandbox.fails(1, &words(&line(rest))), hint);
    }
}

#[test]
fn excluding_the_only_attempt_of_a_pair_is_pointed_out() {
    let sandbox = board();
    let line =
        format!("review exclude b --attempt {} -m flaky --author ada", attempt(&sandbox, "bot", "add"));
    assert_has(&sandbox.ok(&words(&line)), "No Attempt is left of \"bot\" on \"add\"");
    let all = sandbox.json(&words("review exclude b --environment sort --passed --failed -m x --author ada"));
    assert_eq!((&all["absent_pairs"], &all["summary"]["environments"]), (&json!([]), &json!(2)));
}

#[test]
fn a_renaming_takes_the_benchmark_of_the_environment_that_it_joins() {
    let sandbox = Sandbox::new();
    sandbox.write("b.csv", "candidate,benchmark,task,passed\na,old,x,1\na,new,x,0\na,new,y,1\na,old,z,1\n");
    sandbox.ok(&words("import b.csv"));
    assert_has(
        &sandbox.fails(2, &words("review exclude b --environment x -m x --author ada")),
        "more than one",
    );
    sandbox.ok(&words("review rename b --environment old/x --to new/x -m same --author ada"));
    sandbox.ok(&words("review rename b --environment y --to old/w -m moved --author ada"));
    let cells = sandbox.json(&words("cells b"));
    let names: Vec<&Value> = cells.as_array().unwrap().iter().map(|cell| &cell["environment"]).collect();
    assert_eq!(json!(names), json!(["new/x", "new/x", "old/w", "old/z"]));
}

#[test]
fn other_commands_know_the_reviewed_board() {
    let sandbox = board();
    let joined =
        sandbox.json(&words("review rename b --candidate bot --candidate cat --to duo -m one --author ada"));
    assert_eq!(joined["moved"].as_array().unwrap().len(), 2);
    assert_eq!(sandbox.json(&words("list b"))[0]["assessments"], 2);

    sandbox.write("more.csv", "candidate,task,passed\ncat,new,1\n");
    let tried = sandbox.json(&words("import more.csv --name b --label second --dry-run"));
    let imported = sandbox.json(&words("import more.csv --name b --label second"));
    assert_eq!((&tried[0]["id"], passes(&sandbox).as_str()), (&imported[0]["id"], "ace:3 duo:4"));

    sandbox.ok(&words("rm b --candidate duo --yes"));
    assert_eq!(passes(&sandbox), "ace:3");
    assert_has(&sandbox.ok(&words("restore b~3")), "leaves behind 2 Assessments");
    assert_eq!(passes(&sandbox), "ace:3 bot:2 cat:1");
}

#[test]
fn the_import_suggests_the_renaming_until_it_is_made() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "b.csv",
        "candidate,task,passed\na,add,1\na,win-3.11,1\nb,add,1\nb,win-3.11,1\nc,add,1\nc,win-3-11,1\n",
    );
    let command = "review rename b --environment win-3-11 --to win-3.11 -m WHY";
    assert_has(&sandbox.run(&words("import b.csv")).exits(0).stderr, command);
    sandbox.ok(&words(&format!("{command} --author ada")));
    sandbox.write("more.csv", "candidate,task,passed\nd,add,1\nd,win-3-11,0\n");
    let warned = sandbox.run(&words("import more.csv --name b")).exits(0).stderr;
    assert!(!warned.contains("look like one task"), "{warned}");
    assert_eq!(passes(&sandbox), "a:2 b:2 c:2 d:1");
}
