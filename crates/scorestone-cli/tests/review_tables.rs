//! `review apply`, and adopting the scores that it brings.

use serde_json::json;

use crate::review::{attempt, board, passes, versions, words};
use crate::sandbox::{Sandbox, assert_has};

const APPLY: &[&str] = &["review", "apply", "b", "fixes", "--author", "ada"];

#[test]
fn a_table_is_one_version_however_it_was_saved() {
    let plain = "action,candidate,environment,to,passed,reward,key,value,reason\n\
                 rename,cat,,kit,,,,,new name\n\
                 overrule,kit,add,,yes,0.5,,,half right\n\
                 tag,kit,,,,,org,Acme,\n\
                 exclude,,zip,,,,,,broken\n";
    let spreadsheet = format!(
        "\u{feff}Fixes of May\r\n\r\n{}",
        plain.replace(',', ";").replace("0.5", "0,5").replace('\n', "\r\n")
    );
    let lines = r#"{"action": "rename", "candidate": "cat", "to": "kit", "reason": "new name"}
        {"action": "overrule", "candidate": "kit", "environment": "add", "passed": true, "reward": 0.5, "reason": "x"}
        {"action": "tag", "candidate": "kit", "key": "org", "value": "Acme", "reason": null}
        {"action": "exclude", "environment": "zip", "reason": "broken"}"#;
    for table in [plain, &spreadsheet, &plain.replace(',', "\t"), lines] {
        let sandbox = board();
        sandbox.write("fixes", table);
        let applied = sandbox.json(APPLY);
        assert_eq!(applied["summary"]["candidates"][2]["strict_reward_mean"], 0.25, "{table}");
        assert_eq!((passes(&sandbox).as_str(), versions(&sandbox)), ("ace:2 bot:2 kit:1", 2));
    }
}

#[test]
fn one_bad_row_refuses_the_table_with_its_line() {
    let sandbox = board();
    let id = attempt(&sandbox, "cat", "add");
    for (code, row, part) in [
        (3, "exclude,,dog,,,why", "no candidate \"dog\""),
        (3, "exclude,,cat,,,why", "no candidate \"cat\""),
        (3, &format!("overrule,{id},,,true,why"), "it is excluded"),
        (1, "overrule,,ace,add,false,", "needs a reason"),
        (1, "overrule,,ace,,false,why", "a candidate and an environment"),
        (1, "overrule,,ace,add,maybe,why", "\"maybe\""),
        (1, "exclude,,ace,,false,why", "does not narrow"),
        (1, "delete,,ace,,,why", "\"delete\""),
    ] {
        sandbox.write(
            "fixes",
            format!("action,attempt,candidate,environment,passed,reason\nexclude,,cat,,,why\n{row}\n"),
        );
        let error = sandbox.fails(code, APPLY);
        assert_has(&error, "line 3");
        assert_has(&error, part);
    }
    sandbox.write("fixes", "action,candidate,enviroment,reason\nexclude,ace,add,why\n");
    assert_has(&sandbox.fails(1, APPLY), "\"enviroment\"");
    sandbox.write("fixes", format!("action,candidate,attempt_id,reason\nexclude,cat,{id},why\n"));
    assert_has(&sandbox.fails(1, APPLY), "\"attempt_id\"");
    sandbox.write("fixes", "action,candidate,Remarks,reason\nexclude,ace,ask Bo,why\n");
    sandbox.ok(&[APPLY, &["--dry-run"]].concat());
    let rows = format!("score,{id},human,7,,\nadopt,,human,,,why\noverrule,{id},,,true,why");
    sandbox.write("fixes", format!("action,attempt,score,value,passed,reason\n{rows}\n"));
    assert_has(&sandbox.fails(1, APPLY), "line 4: a pass or a failure implies no reward");
    assert_eq!(versions(&sandbox), 1);
}

#[test]
fn a_row_means_one_attempt_of_a_pair() {
    let sandbox = Sandbox::new();
    sandbox.write("b.csv", "candidate,task,repetition,passed\na,x,0,0\na,x,1,0\n");
    sandbox.ok(&words("import b.csv"));
    let table = |repetition| {
        format!("action,candidate,environment,repetition,passed,reason\noverrule,a,x,{repetition},1,why\n")
    };
    sandbox.write("fixes", table(""));
    assert_has(&sandbox.fails(1, APPLY), "several Attempts");
    sandbox.write("fixes", table("1"));
    sandbox.ok(APPLY);
    assert_eq!(sandbox.json(&words("cells b --passed"))[0]["repetition"], 1);
}

#[test]
fn scores_change_nothing_until_they_are_adopted() {
    let sandbox = board();
    sandbox.write(
        "fixes",
        "action,candidate,environment,score,value\nscore,cat,add,human,0.9\nscore,cat,sort,human,0.7\n",
    );
    sandbox.ok(APPLY);
    assert_eq!(passes(&sandbox), "ace:3 bot:2 cat:1");

    let adopt = |rest: &str| format!("review adopt b {rest} -m better --author ada");
    assert_has(&sandbox.fails(3, &words(&adopt("humans"))), "the nearest name is \"human\"");
    assert_has(&sandbox.fails(3, &words(&adopt("human --candidate ace"))), "none of the selected");
    assert_has(&sandbox.fails(1, &words(&adopt("human --lower-is-better"))), "direction");
    let tried = sandbox.json(&words(&adopt("human --candidate cat --dry-run")));
    let effects = &tried["summary"]["review"];
    assert_eq!(
        json!([effects["adopted"], effects["unscored"], tried["assessments"][0]["kind"]]),
        json!([2, 1, "candidate"])
    );
    assert_has(&sandbox.ok(&words(&adopt("human --pass-at 0.8"))), "7 Attempts kept their verdict");
    assert_eq!(passes(&sandbox), "ace:3 cat:2 bot:2");
}
