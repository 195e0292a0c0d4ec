//! How the views show a Review.

use scorestone::NewAssessment;
use scorestone::record::{Action, Author, Outcome, Subject};

use crate::sandbox::{Sandbox, assert_has, draft};

const HOSTILE: &str = "=1+1 <b>[x](http://e.example)</b> `c` \u{1b}[31m";

/// `a` leads until its two passes are overruled. Returns the first of them.
fn reviewed() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let results = [("a", "x", true), ("a", "y", true), ("b", "x", true), ("b", "y", false)];
    let ids = sandbox
        .publish("board", results.map(|(who, task, passed)| draft(who, task, Outcome::passed(passed))));
    let room = sandbox.room();
    let said = |subject, action| NewAssessment {
        subject,
        action,
        author: Author::Person(HOSTILE.into()),
        reason: HOSTILE.into(),
        cites: Vec::new(),
    };
    let subjects = room.attempt_subjects(&ids[..2]).unwrap().into_iter();
    let mut log: Vec<_> = subjects.map(|one| said(one, Action::Overrule(Outcome::passed(false)))).collect();
    let b = Subject::Candidate { name: "b".into(), digest: None };
    log.push(said(b.clone(), Action::Tag { key: "link".into(), value: HOSTILE.into() }));
    log.push(said(b, Action::Rename { benchmark: None, name: HOSTILE.into() }));
    room.experiment("board").unwrap().assess(log).unwrap();
    (sandbox, ids[0].to_string())
}

#[test]
fn every_view_says_that_it_is_reviewed_unless_it_is_raw() {
    let (sandbox, _) = reviewed();
    for view in [
        &["summary", "board"][..],
        &["compare", "board"],
        &["compare", "board~1", "board"],
        &["details", "board"],
        &["power", "board", "--detect", "0.1"],
        &["history", "board"],
        &["report", "board", "-o", "-"],
        &["cells", "board"],
    ] {
        let ran = sandbox.run(view).exits(0);
        assert_has(&(ran.stdout.clone() + &ran.stderr), "2 Attempts overruled");
        assert!(!ran.stdout.contains('\u{1b}'), "{view:?}");
        let raw = sandbox.run(&[view, &["--raw"]].concat()).exits(0);
        assert!(!(raw.stdout + &raw.stderr).contains("overruled"), "{view:?}");
    }
    assert_eq!(sandbox.json(&["summary", "board", "--raw"])["candidates"][0]["name"], "a");
}

#[test]
fn cells_marks_what_was_decided_after_its_fixed_fields() {
    let (sandbox, id) = reviewed();
    let csv = sandbox.ok(&["cells", "board"]);
    assert!(csv.lines().next().unwrap().ends_with(",reasoning_tokens,decided_by,assessment"));
    assert_has(&csv, &format!("a,x,0,{id},false,0.0,,,,,,,,overrule,"));
    assert_has(&csv, "\n'=1+1");
    let cells = sandbox.json(&["cells", "board"]);
    assert!(cells[0]["decided_by"].is_null() && cells[2]["decided_by"] == "overrule");
}

#[test]
fn an_attempt_stays_as_certified_beside_what_was_made_of_it() {
    let (sandbox, id) = reviewed();
    let text = sandbox.ok(&["attempt", &id]);
    assert!(text.starts_with("passed, reward 1.000 (as certified)\n") && !text.contains('\u{1b}'));
    assert_has(&text, "In \"board\": failed, reward 0.000 (overruled)");
    let json = sandbox.json(&["attempt", &id]);
    assert!(json["passed"] == true && json["reviews"][0]["outcome"]["passed"] == false);
    assert_eq!(json["reviews"][0]["assessments"][0]["reason"], HOSTILE);
}

#[test]
fn compare_and_the_report_say_what_moved_in_text_that_stays_text() {
    let (sandbox, _) = reviewed();
    let change = sandbox.json(&["compare", "board~1", "board"]);
    let step = &change["steps"][0];
    assert!(step["action"] == "overrule" && step["count"] == 2);
    assert!(step["moved"][0]["before"]["rank"] == 1 && step["moved"][0]["after"]["rank"] == 2);
    assert!(change["pairs"][0]["kind"] == "corrected" && change["pairs"][1]["a"] == HOSTILE);

    let markdown = sandbox.ok(&["compare", "board~1", "board", "--format", "markdown"]);
    assert!(markdown.split("``").step_by(2).all(|outside_code| !outside_code.contains("<b>")), "{markdown}");
    let page = sandbox.ok(&["report", "board", "-o", "-"]);
    assert_has(&page, "100.0% → 0.0%");
    assert_has(&page, "link</bdi> <bdi>=1+1 &lt;b&gt;");
    assert!(!page.contains("<b>[x]") && !page.contains("<code>c<") && !page.contains("<a "));
}
