use std::fs;

use scorestone::record::{Outcome, Spend, Usage};

use crate::compare::drafts;
use crate::sandbox::{Sandbox, assert_has, draft};

/// The text between two marks, without its tags.
fn words_between(page: &str, start: &str, end: &str) -> String {
    let part = page.split_once(start).unwrap().1.split_once(end).unwrap().0;
    let pieces = part.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_frontier_has_priced_candidates_alone() {
    let sandbox = Sandbox::new();
    let mut all = Vec::new();
    for (row, cents) in [
        (("unpriced", "++++"), None),
        (("strong", "+++-"), Some(90)),
        (("wasteful", "++--"), Some(95)),
        (("free", "+---"), Some(0)),
    ] {
        let usage = Usage { nanodollars: cents.map(|cents: u64| cents * 10_000_000), ..Usage::default() };
        all.extend(drafts(&[row]).into_iter().map(|mut draft| {
            draft.facts.spend = Spend::of(None, usage);
            draft
        }));
    }
    sandbox.publish("costs", all);
    let page = sandbox.ok(&["report", "costs", "-o", "-"]);
    assert_eq!(
        words_between(&page, "<div class=\"key\">", "</section>"),
        "On the frontier 2 strong 75.0% at $0.90 4 free 25.0% at $0.00 Behind it 3 wasteful 50.0% at $0.95 \
         Not drawn 1 unpriced unpriced"
    );
    assert_eq!(page.matches("<circle").count(), 3);
    assert_has(&page, "not detectably better than any of the 3 others");
    assert_has(
        &page,
        &format!("scorestone verify  {}", sandbox.json(&["summary", "costs"])["id"].as_str().unwrap()),
    );
}

#[test]
fn users_text_is_escaped_everywhere() {
    let sandbox = Sandbox::new();
    let name = "\"><script>alert(1)</script>\u{202e}";
    sandbox.publish(
        "<script>",
        [name, "other"].map(|candidate| {
            let mut draft = draft(candidate, name, Outcome::passed(candidate == name));
            draft.facts.checks.insert(name.into(), false);
            draft.facts.spend = Spend::of(Some(name), Usage { nanodollars: Some(5), ..Usage::default() });
            draft
        }),
    );
    let page = sandbox.ok(&["report", "<script>", "-o", "-"]);
    assert!(!page.contains("<script") && !page.contains('\u{202e}'));
    assert_has(&page, "&quot;&gt;&lt;script&gt;alert(1)&lt;/script&gt;\\u{202e}");
    assert_has(&page, "default-src 'none'");
}

#[test]
fn odd_boards_draw_only_finite_figures() {
    let sandbox = Sandbox::new();
    sandbox.publish("faults", drafts(&[("a", "!!"), ("b", "!")]));
    sandbox.publish("single", drafts(&[("a", "-")]));
    let extremes = [("a", "x", 1e100), ("a", "y", -1e99), ("b", "x", -1e100), ("b", "y", 1e-300)];
    sandbox.publish(
        "huge",
        extremes.map(|(who, task, reward)| draft(who, task, Outcome::from_scores(None, Some(reward)))),
    );
    for name in ["faults", "single", "huge"] {
        let page = sandbox.ok(&["report", name, "-o", "-"]);
        assert!(!page.contains("NaN") && !page.contains("inf%"), "{name}");
    }
}

#[test]
fn a_large_board_says_what_is_left_out() {
    let sandbox = Sandbox::new();
    let cell =
        |index: u32| draft(&format!("c{}", index % 210), &format!("t{index}"), Outcome::passed(index < 600));
    sandbox.publish("sparse", (0..1200).map(cell));
    let page = sandbox.ok(&["report", "sparse", "-o", "-"]);
    for remark in ["first 200 of 210 candidates", "first 200 of 209 pairs", "1,000 of 1,200 environments"] {
        assert_has(&page, remark);
    }
}

#[test]
fn only_a_page_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.publish("board", drafts(&[("a", "+-")]));
    sandbox.write("results.csv", "candidate,environment,passed\n");
    for precious in ["scorestone.db", "results.csv"] {
        let before = fs::read(sandbox.path(precious)).unwrap();
        assert_has(&sandbox.fails(1, &["report", "board", "-o", precious]), "not replaced");
        assert_eq!(fs::read(sandbox.path(precious)).unwrap(), before);
    }
    sandbox.write("report.html", "stale");
    assert_eq!(sandbox.json(&["report", "board"])["path"], "report.html");
    assert_eq!(
        fs::read_to_string(sandbox.path("report.html")).unwrap(),
        sandbox.ok(&["report", "board", "-o", "-"])
    );
    assert_has(&sandbox.fails(1, &["report", "board", "-o", "absent/report.html"]), "absent/report.html");
}
