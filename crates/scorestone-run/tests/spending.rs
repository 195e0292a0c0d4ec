//! Usage, prices and budgets.

use scorestone::prices::Prices;
use scorestone::record::{Fault, Outcome};
use scorestone_run::Options;

use crate::project::{PASS, Project, assert_has, one_at_a_time};

const DIME: &str = r#"echo '{"usd": 0.1}' > $SCORESTONE_USAGE"#;

fn budget(usd: f64) -> Options<'static> {
    Options { budget: Some(usd), ..one_at_a_time() }
}

#[test]
fn a_budget_counts_earlier_runs() {
    let project = Project::new();
    project.define("repetitions = 10", "true", &[DIME]);
    let run =
        |usd| project.try_run(budget(usd)).map(|report| (report.progress.ran, report.over_budget)).unwrap();
    assert_eq!([0.0, 0.3, 0.3, 0.8, 1.0].map(run), [(0, true), (3, true), (0, true), (5, true), (2, false)]);
}

#[test]
fn a_budget_counts_retries() {
    let project = Project::new();
    project.define("", "exit 75", &[DIME]);
    assert_eq!([(); 4].map(|()| project.try_run(budget(0.3)).unwrap().progress.ran), [1, 1, 1, 0]);
}

#[test]
fn a_budget_stops_a_candidate_whose_cost_is_unknown() {
    let project = Project::new();
    let report = project.define("repetitions = 3", "true", &["true", DIME]).try_run(budget(9.0)).unwrap();
    assert_eq!((report.progress.ran, &*report.stopped[0].candidate), (4, "c00"));
    assert_has(&report.stopped[0].reason, "its cost is unknown");
}

#[test]
fn an_agents_output_gives_tokens_to_price_or_a_fault() {
    let project = Project::new();
    let agent = |event: &str| format!("echo '{event}'\nusage = 'codex'\nmodel = 'made-up'");
    let completed =
        agent(r#"{"type": "turn.completed", "usage": {"input_tokens": 1000, "output_tokens": 10}}"#);
    let failed = agent(r#"{"type": "turn.failed", "error": {"message": "Quota exceeded"}}"#);
    let absurd = r#"echo '{"usd": 8e9} {"usd": 8e9}' > $SCORESTONE_USAGE"#;
    let prices =
        Prices::parse(br#"{"made-up": {"input_cost_per_token": 1e-6, "output_cost_per_token": 1e-5}}"#);
    project.define("", "true", &[&completed, &failed, "echo oops > $SCORESTONE_USAGE", absurd]);
    project.try_run(Options { prices: prices.ok(), ..Options::default() }).unwrap();
    let attempts = project.attempts();
    let found: Vec<_> = attempts.iter().map(|it| (it.facts.outcome, it.facts.spend.nanodollars())).collect();
    assert_eq!(
        found,
        [(PASS, Some(1_100_000)), (Outcome::Fault(Fault::RateLimit), None), (PASS, None), (PASS, None)]
    );
    assert_eq!(&*attempts[0].facts.spend.by_model()[0].0, "made-up");
    assert_has(&project.text(&attempts[2], "scorestone/notes"), "$SCORESTONE_USAGE is malformed");
}

#[test]
fn a_budget_counts_redone_verdicts_and_older_definitions() {
    let project = Project::new();
    project.define("", "false", &[DIME]).run();
    let redo =
        || project.try_run(Options { redo: vec!["failed".into()], ..budget(0.3) }).unwrap().progress.ran;
    assert_eq!([(); 4].map(|()| redo()), [1, 1, 0, 0]);
    project.define("", "true", &[DIME]);
    assert_eq!([0.3, 0.4].map(|usd| project.try_run(budget(usd)).unwrap().progress.ran), [0, 1]);
}

#[test]
fn a_budget_counts_redos_that_ended_in_a_fault() {
    let project = Project::new();
    project.write("state/down", "");
    let agent = format!("{DIME}; [ ! -s $SCORESTONE_PROJECT/state/down ] || exit 75");
    project.define("writable = ['state']", "true", &[&agent]).run();
    project.write("state/down", "yes");
    let redo = || project.try_run(Options { redo: vec!["all".into()], ..budget(0.3) }).unwrap().progress.ran;
    assert_eq!([(); 4].map(|()| redo()), [1, 1, 0, 0]);
}

#[test]
fn each_shard_has_its_own_budget() {
    let project = Project::new();
    project.define("repetitions = 3", "true", &[DIME, DIME]);
    let run =
        |shard: &str| project.try_run(Options { shard: shard.parse().unwrap(), ..budget(0.2) }).unwrap();
    assert_eq!(["1/2", "2/2", "1/2"].map(|shard| run(shard).progress.ran), [2, 2, 0]);
}
