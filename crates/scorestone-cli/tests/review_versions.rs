//! What becomes of Assessments in later versions.

use serde_json::{Value, json};

use crate::review::{attempt, board, passes, words};
use crate::sandbox::{Sandbox, assert_has};

fn run(sandbox: &Sandbox, lines: &[&str]) {
    for line in lines {
        sandbox.ok(&words(line));
    }
}

fn review(sandbox: &Sandbox) -> Value {
    sandbox.json(&["summary", "b"])["review"].clone()
}

/// The passes, verdicts and missing cells of each row, by name.
fn rows(sandbox: &Sandbox) -> String {
    let summary = sandbox.json(&["summary", "b"]);
    let row = |row: &Value| {
        format!("{}:{}/{}+{}", row["name"].as_str().unwrap(), row["passed"], row["verdicts"], row["missing"])
    };
    let mut rows: Vec<String> = summary["candidates"].as_array().unwrap().iter().map(row).collect();
    rows.sort();
    rows.join(" ")
}

/// The board has `ace`, and a stranger's `ace` is in the row `guest`, each Attempt by a renaming of its own.
fn shared_name() -> Sandbox {
    let sandbox = Sandbox::new();
    let header = "candidate,task,trial,passed\n";
    sandbox.write("b.csv", format!("{header}ace,add,1,1\nace,zip,1,1\nbot,add,1,1\nbot,zip,1,0\n"));
    sandbox.write("theirs.csv", format!("{header}ace,add,7,0\nace,zip,7,0\n"));
    let merge = "copy theirs --ledger theirs.db --to scorestone.db --as b --merge --candidate guest";
    run(&sandbox, &["import b.csv", "import theirs.csv --ledger theirs.db", merge]);
    sandbox
}

#[test]
fn assessments_follow_rows_that_are_read_again_under_another_benchmark() {
    let sandbox = board();
    let cheat = "review overrule b --candidate ace --environment add --fail -m cheated";
    let score = "action,candidate,environment,score,value\nscore,cat,add,human,1\n";
    sandbox.write("scores.csv", score);
    let exclusion = "review exclude b --candidate bot --environment sort -m leaked";
    let tag = "review tag b --candidate cat --environment zip seen=twice";
    run(&sandbox, &[cheat, exclusion, tag, "review apply b scores.csv"]);
    let reviewed = "ace:2/3+0 bot:1/2+1 cat:1/3+0";
    assert_eq!(rows(&sandbox), reviewed);

    for flags in [" --benchmark one", " --benchmark two", "", " --benchmark one"] {
        let tried = sandbox.json(&words(&format!("import b.csv --dry-run{flags}")));
        assert_has(&tried.to_string(), "\"overruled\":1");
        run(&sandbox, &[&format!("import b.csv{flags}"), "verify b"]);
        assert_eq!((rows(&sandbox).as_str(), &review(&sandbox)["idle"]), (reviewed, &json!(0)), "{flags}");
        let steps = sandbox.json(&words("compare b~1 b"))["steps"].clone();
        assert_eq!((&steps[0]["action"], &steps[0]["moved"]), (&json!("carry"), &json!([])));
    }
    assert_has(&sandbox.ok(&["attempt", &attempt(&sandbox, "ace", "add")]), "cheated");

    assert_eq!(sandbox.json(&words("cells b --where seen=twice")).as_array().unwrap().len(), 1);

    run(&sandbox, &["review adopt b human --candidate cat --failed -m graded"]);
    let overrule = sandbox.json(&words("review log b"))[0]["id"].clone();
    sandbox.ok(&["review", "retract", "b", overrule.as_str().unwrap(), "-m", "allowed"]);
    assert_eq!(rows(&sandbox), "ace:3/3+0 bot:1/2+1 cat:2/3+0");
}

#[test]
fn an_exclusion_of_a_revised_attempt_stands_and_is_marked() {
    let sandbox = board();
    run(&sandbox, &["review exclude b --candidate bot --environment zip -m outage"]);
    assert_eq!(review(&sandbox)["revised"], 0);
    let table = std::fs::read_to_string(sandbox.path("b.csv")).unwrap();
    sandbox.write("b.csv", table.replace("bot,zip,0", "bot,zip,1"));
    run(&sandbox, &["import b.csv --replace"]);
    assert_eq!((passes(&sandbox).as_str(), &review(&sandbox)["revised"]), ("ace:3 bot:2 cat:1", &json!(1)));
    let revised =
        sandbox.json(&words("cells b --raw --candidate bot --environment zip"))[0]["attempt"].clone();
    assert_eq!(sandbox.json(&["attempt", revised.as_str().unwrap()])["reviews"][0]["revised"], true);
}

#[test]
fn an_attempt_that_is_excluded_from_a_joined_pair_is_not_missing() {
    for join in ["--environment zip2 --to zip", "--candidate bot --to ace"] {
        let sandbox = Sandbox::new();
        sandbox.write("b.csv", "candidate,task,passed\nace,zip,1\nace,zip,0\nbot,zip2,1\nbot,zip2,1\n");
        let rename = format!("review rename b {join} -m same");
        run(&sandbox, &["import b.csv --repetitions 2", &rename]);
        let before = rows(&sandbox);
        assert!(before.split(' ').all(|row| row.ends_with("+0")), "{before}");
        run(&sandbox, &["review exclude b --failed -m outage"]);
        assert_eq!(rows(&sandbox), before.replace("1/2", "1/1").replace("3/4", "3/3"));
    }
}

#[test]
fn rm_takes_the_row_that_the_reviewed_board_shows() {
    for (removed, left) in [("guest", "ace:2/2+0 bot:1/2+0"), ("ace", "bot:1/2+0 guest:0/2+0")] {
        for is_excluded in [false, true] {
            let sandbox = shared_name();
            if is_excluded {
                run(&sandbox, &[&format!("review exclude b --candidate {removed} -m withdrawn")]);
            }
            let rm = format!("rm b --candidate {removed} --yes");
            run(&sandbox, &[&rm]);
            assert_eq!(rows(&sandbox), left);
            assert_eq!(sandbox.json(&words("cells b --raw")).as_array().unwrap().len(), 4);
            sandbox.fails(3, &words(&rm));
        }
    }
}

#[test]
fn attempts_in_another_row_fill_no_plan() {
    let sandbox = shared_name();
    for line in
        ["import b.csv --repetitions 2", "import b.csv --repetitions 2", "import b.csv --benchmark one"]
    {
        run(&sandbox, &[line, "verify b"]);
        assert_eq!(rows(&sandbox), "ace:2/2+2 bot:1/2+2 guest:0/2+0", "{line}");
    }
    run(&sandbox, &["rm b --candidate guest --yes"]);
    assert_eq!(rows(&sandbox), "ace:2/2+2 bot:1/2+2");
}

#[test]
fn a_submission_under_a_name_of_its_own_moves_no_score() {
    let steps = shared_name().json(&words("compare b~1 b"))["steps"].clone();
    assert_eq!((&steps[0]["count"], &steps[0]["moved"]), (&json!(2), &json!([])));
}

#[test]
fn a_reason_that_was_purged_is_refused() {
    let sandbox = board();
    let made = sandbox.json(&words("review exclude b --candidate cat -m private"));
    sandbox.ok(&["purge", made["assessments"][0]["id"].as_str().unwrap()]);
    let said = sandbox.run(&words("review exclude b --candidate bot -m private")).stderr;
    assert_has(&said, "this very reason was purged");
    assert_eq!(passes(&sandbox), "ace:3 bot:2");
}
