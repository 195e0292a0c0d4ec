//! `summary`, and what all output shares: widths, colours, budgets and users' text.

use pulldown_cmark::{Event, Options, Parser, Tag};
use scorestone::record::{Fault, Outcome, Retries, Spend, Usage};
use scorestone::{Digest, Draft};
use scorestone_render::{Medium, Screen};
use unicode_width::UnicodeWidthStr;

use crate::sandbox::{Ran, Sandbox, assert_has, draft, over_a_ceiling};

fn priced(mut draft: Draft, usd: f64) -> Draft {
    draft.facts.spend =
        Spend::of(None, Usage { nanodollars: Usage::nanodollars_from(usd), ..Usage::default() });
    draft
}

/// Three candidates on ten environments: one priced, one partly priced with faults, one that skipped half.
fn board() -> Sandbox {
    let sandbox = Sandbox::new();
    let drafts = (0..10).flat_map(|task| {
        let attempt = |name, outcome| draft(name, &format!("task-{task}"), outcome);
        let flaky = match task {
            0 | 1 => attempt("flaky", Outcome::Fault(Fault::Api)),
            _ => priced(attempt("flaky", Outcome::passed(task < 6)), 2.053),
        };
        let steady = priced(attempt("steady", Outcome::passed(task < 8)), 0.02);
        [Some(steady), Some(flaky), (task < 5).then(|| attempt("partial", Outcome::passed(task < 3)))]
    });
    sandbox.publish("demo", drafts.flatten());
    sandbox
}

fn at_width(sandbox: &Sandbox, width: usize, arguments: &[&str]) -> String {
    Ran::of(sandbox.command(arguments).env("COLUMNS", width.to_string())).exits(0).stdout
}

#[test]
fn the_table_shows_rank_score_interval_cost_and_gaps() {
    let sandbox = board();
    let id = sandbox.json(&["summary", "demo"])["id"].as_str().unwrap().to_owned();
    let expected = format!(
        "\
demo: 3 candidates × 10 environments × 1 repetition

#  candidate  score  95% interval  0%               100%  pass rate  passed                   cost/pass  faults  missing
1  steady     80.0%    49.7-95.6%  ··········━━━━━━●━━━·      80.0%    8/10                      $0.025       0        0
2  flaky      40.0%    15.3-69.6%  ···━━━━━●━━━━━━······      50.0%     4/8  at least $4.10, 2 unpriced       2        0
3  partial    30.0%     9.3-60.6%  ··━━━━●━━━━━━········      60.0%     3/5                     unknown       0        5

The score is the share passed, with faults and missing cells as failures. The pass rate leaves them out.
id {id}
"
    );
    assert_eq!(at_width(&sandbox, 130, &["summary", "demo"]), expected);
}

#[test]
fn losses_rank_from_the_lowest_and_show_no_passes() {
    let sandbox = Sandbox::new();
    let loss = |reward| Outcome::graded(reward, None, true);
    let rows = [
        ("poor", [loss(30.0), loss(28.0)]),
        ("good", [loss(12.0), loss(14.0)]),
        ("flaky", [loss(2.0), Outcome::Fault(Fault::Api)]),
    ];
    sandbox
        .publish("demo", rows.iter().flat_map(|(name, [x, y])| [draft(name, "x", *x), draft(name, "y", *y)]));
    let json = sandbox.json(&["summary", "demo"]);
    assert!(json["lower_is_better"] == true && json["candidates"][0]["passed"].is_null());
    let text = at_width(&sandbox, 130, &["summary", "demo"]);
    for part in
        ["; lower is better", "1  good       13.000", "2  flaky      16.000", "as the worst reward, 30.000"]
    {
        assert_has(&text, part);
    }
    assert!(!text.contains("passed") && !text.contains("/pass"), "{text}");
    assert_has(&sandbox.ok(&["details", "demo"]), "There is no pass@k");

    let count = |filter| sandbox.json(&["cells", "demo", filter]).as_array().unwrap().len();
    assert_eq!(["--passed", "--failed", "--faulted"].map(count), [0, 0, 1]);
    assert_has(&sandbox.ok(&["cells", "demo", "--format", "table"]), " reward 12.000 (lower is better)");
}

#[test]
fn every_width_is_kept_to_and_what_is_left_out_is_named() {
    let sandbox = board();
    sandbox.publish("demo", [draft(&"模型-a-long-name/".repeat(12), "task-0", Outcome::passed(true))]);
    let book = sandbox.room().scorebook("demo".parse::<scorestone::Reference>().unwrap()).unwrap().unwrap();
    for width in 30..200 {
        let text = scorestone_render::summary(book.summary(), Medium::Terminal(Screen::plain(width)), None);
        assert!(text.lines().all(|line| line.width() <= width), "at {width}:\n{text}");
        for title in ["interval", "passed", "cost/pass", "faults", "missing", "80.0%"] {
            assert_has(&text, title);
        }
    }
}

#[test]
fn a_narrow_table_keeps_a_partial_cost_in_short() {
    let text = at_width(&board(), 80, &["summary", "demo"]);
    assert_has(&text, "≥$4.10");
    assert_has(&text, "≥ means at least: those rows have 2 unpriced Attempts.");
}

#[test]
fn a_skipped_environment_is_missing_and_not_uneven() {
    let sandbox = Sandbox::new();
    let pair = |candidate, task| (0..3).map(move |_| draft(candidate, task, Outcome::passed(true)));
    sandbox.publish("demo", pair("a", "x").chain(pair("a", "y")).chain(pair("b", "x")));
    assert!(!sandbox.ok(&["summary", "demo"]).contains("uneven"));
    sandbox.publish("demo", pair("b", "y").take(1));
    assert_has(&sandbox.ok(&["summary", "demo"]), "uneven");
}

#[test]
fn names_that_differ_never_look_the_same() {
    let sandbox = Sandbox::new();
    let name = |middle| format!("{0}{middle}{0}", "x".repeat(60));
    sandbox.publish("demo", ["A", "B"].map(|middle| draft(&name(middle), "task", Outcome::passed(true))));
    let text = at_width(&sandbox, 80, &["summary", "demo"]);
    assert!(text.contains('A') && text.contains('B'), "{text}");
}

#[test]
fn it_says_what_the_table_cannot_show() {
    let sandbox = Sandbox::new();
    let version = |text: &str| {
        let mut draft = draft("agent", "edited", Outcome::passed(true));
        draft.facts.environment.digest = Some(Digest::of([text]));
        draft.facts.retries = Some(Retries { count: 2, nanodollars: Some(250_000_000) });
        draft
    };
    sandbox.publish("demo", [version("old"), version("new"), draft("agent", "once", Outcome::passed(false))]);
    sandbox.room().experiment("demo").unwrap().record([version("newer")]).unwrap();
    let text = sandbox.ok(&["summary", "demo"]);
    for part in [
        "Repetitions are uneven",
        "1 environment changed content between Attempts: \"edited\"",
        "4 retried faults (cost $0.50)",
        "1 pending Attempt",
    ] {
        assert_has(&text, part);
    }
}

#[test]
fn long_boards_say_how_many_more_there_are() {
    let sandbox = Sandbox::new();
    sandbox
        .publish("demo", (0..230).map(|number| draft(&format!("c{number}"), "task", Outcome::passed(true))));
    assert_has(&sandbox.ok(&["summary", "demo"]), "… and 30 more");
    assert_has(&sandbox.ok(&["summary", "demo", "--top", "3"]), "… and 227 more");
    assert!(!sandbox.ok(&["summary", "demo", "--top", "230"]).contains("more"));
    assert_eq!(sandbox.json(&["summary", "demo"])["candidates"].as_array().unwrap().len(), 230);

    let long = |number| draft(&format!("{number:x>4000}"), "task", Outcome::passed(true));
    sandbox.publish("long", (0..40).map(long));
    let markdown = sandbox.ok(&["summary", "long", "--format", "markdown"]);
    assert!(markdown.len() < 65_000);
    assert_has(&markdown, "… and 26 more");
}

#[test]
fn json_over_the_output_budget_is_refused_whole() {
    let sandbox = Sandbox::new();
    // Each control character takes one byte to store and six to print.
    let model = |number| (format!("{number}{}", "\u{1}".repeat(4000)), Usage::default());
    let wide = |candidate: u32| {
        let mut draft = draft(&candidate.to_string(), "task", Outcome::passed(true));
        let models: Vec<_> = (0..750).map(model).collect();
        draft.facts.spend = models.iter().map(|(name, usage)| (name.as_str(), *usage)).collect();
        draft
    };
    sandbox.publish("wide", [wide(0), wide(1)]);
    assert_has(&sandbox.fails(4, &["summary", "wide", "--json"]), "output budget");
    assert_has(&sandbox.ok(&["summary", "wide"]), "100.0%");
}

#[test]
fn colour_is_for_terminals_and_never_against_no_color() {
    let sandbox = board();
    let coloured = |variables: &[(&str, &str)]| {
        let ran = Ran::of(sandbox.command(&["summary", "demo"]).envs(variables.iter().copied()));
        ran.exits(0).stdout.contains('\u{1b}')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn names_stay_text_in_markdown_and_html() {
    let names =
        ["a|b", "a\\|b", "`x`", "``", "<script>", "[x](y)", "@team", "*a*", "&amp;", "$1 $2", "end\\"];
    let sandbox = Sandbox::new();
    sandbox.publish("<b>*x*", names.map(|name| draft(name, "task", Outcome::passed(true))));
    let markdown = sandbox.ok(&["summary", "<b>*x*", "--format", "markdown"]);
    let events: Vec<_> = Parser::new_ext(&markdown, Options::all()).collect();
    for name in names.iter().chain(&["<b>*x*"]) {
        assert!(events.contains(&Event::Code((*name).into())), "{name} in\n{markdown}");
    }
    let rows = events.iter().filter(|event| **event == Event::Start(Tag::TableRow));
    assert_eq!(rows.count(), names.len());

    let book = sandbox.room().scorebook("<b>*x*".parse::<scorestone::Reference>().unwrap()).unwrap().unwrap();
    let html = scorestone_render::summary_html(book.summary());
    assert!(!html.contains("<script>") && !html.contains("<b>"), "{html}");
    assert_has(&html, "&lt;script&gt;");
    assert_has(&html, "&amp;amp;");
}

#[test]
fn invalid_limits_are_refused_before_the_ledger_is_touched() {
    let sandbox = Sandbox::new();
    sandbox.write("scorestone.db", "not a ledger, which would be exit code 1");
    for value in ["0", "-1", "4097", "1.5", "many", "", "99999999999999999999999"] {
        let stderr = sandbox.fails(2, &["summary", "demo", "--max-cells", value]);
        assert_has(&stderr, "max_cells must be a whole number from 1 to 4096");
    }
    sandbox.fails(2, &["summary", "demo", "--max-checks", "1"]);
    sandbox.fails(2, &["summary", "demo", "--max-cells", "1", "--unbounded"]);
    sandbox.fails(2, &["attempt", "abcd", "--max-checks", "1025"]);
    sandbox.fails(2, &["attempt", "not-an-id"]);
    sandbox.fails(1, &["summary", "demo", "--max-cells", "4096"]);
}

#[test]
fn a_refusal_names_the_limit_and_the_way_on() {
    let sandbox = board();
    sandbox.ok(&["summary", "demo", "--max-cells", "30"]);
    assert_has(&sandbox.fails(4, &["summary", "demo", "--max-cells", "29"]), "--max-cells is 29; raise it");

    sandbox.publish("deep", (0..129).map(|_| draft("agent", "task", Outcome::passed(true))));
    assert_eq!(sandbox.json(&["summary", "deep"])["repetitions"], 129);

    sandbox.publish("vast", over_a_ceiling());
    assert_has(&sandbox.fails(4, &["summary", "vast"]), "--unbounded");
    assert_eq!(sandbox.json(&["summary", "vast", "--unbounded"])["repetitions"], 3);
    let error: serde_json::Value =
        serde_json::from_str(&sandbox.fails(4, &["summary", "vast", "--json"])).unwrap();
    assert_eq!(error["error"]["kind"], "refused");
    assert_eq!(error["error"]["detail"], "max_bytes");
}
