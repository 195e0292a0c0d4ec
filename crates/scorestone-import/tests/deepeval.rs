//! DeepEval's test runs.

use scorestone::record::{Fault, Outcome};
use serde_json::json;

use crate::harness::{counts, into_t, names, stated, verdict, with_scorer};
use crate::support::{Bench, assert_has};

#[test]
fn metrics_are_scores_and_checks_and_their_errors_faults() {
    let bench = Bench::new();
    bench.copy_written("deepeval", "runs");
    // Its two files are one run.
    let imported = bench.add("runs");
    assert_eq!((names(&imported), counts(&imported)), (vec!["mock/m (temperature=0.5)"], vec![[2, 1, 0]]));
    assert_eq!(stated(&imported).0, 1.0 / 3.0);
    assert_eq!(bench.outcomes(), [verdict(1.0), verdict(0.0), Outcome::Fault(Fault::Verifier)]);
    let attempts = bench.attempts();
    let facts = &attempts[1].facts;
    assert!(facts.environment.name.starts_with("1 + 2? #"));
    assert_eq!(
        (facts.scores["Length"], facts.checks["Exact"], facts.spend.nanodollars()),
        (0.7, false, Some(10_000_000))
    );
    assert_eq!(bench.attachment(&attempts[1], "verifier/reasons.txt"), "Exact: It says about 4.\n");
    assert_eq!(bench.attachment(&attempts[1], "metadata.json"), r#"{"level":1}"#);
    assert_has(&bench.attachment(&attempts[2], "error.txt"), &["Exact: ", "the judge gave no answer"]);

    bench.copy_written("deepeval/latest.json", ".deepeval/.latest_test_run.json");
    assert_eq!(bench.add(".deepeval").merged.present, 3);
    bench.cut_short("runs/run.json");
    assert_has(&bench.refused("runs", &into_t()), &["run.json", "cut short"]);
}

#[test]
fn one_metric_as_the_scorer_keeps_its_verdict_and_its_direction() {
    let bench = Bench::new();
    bench.copy_written("deepeval/run.json", "run.json");
    bench.import("run.json", &with_scorer("Length"));
    let graded = |reward, passed| Outcome::graded(reward, Some(passed), true);
    assert_eq!(bench.outcomes(), [graded(0.1, true), graded(0.7, false), graded(0.1, true)]);
}

#[test]
fn cases_pair_by_what_they_ask_in_early_files_too() {
    let bench = Bench::new();
    for (file, seconds, questions) in
        [("20240101_120000", 1.5, ["a", "b"]), ("20240102_120000", 2.5, ["b", "a"])]
    {
        let case = |question: &str| {
            json!({"name": "test_all", "input": question, "actualOutput": file, "success": question == "a",
                "metricsMetadata": [{"metric": "Exact", "score": 0.5, "success": true}]})
        };
        let talk = json!({"name": "conversational_test_case_0", "success": true, "turns": [{"role": "user", "content": "Hi"}]});
        let run = json!({"testFile": "test_app.py", "runDuration": seconds, "testCases": questions.map(case), "conversationalTestCases": [talk]});
        bench.write(&format!("runs/{file}"), run.to_string());
    }
    let imported = bench.add("runs");
    assert_eq!((names(&imported), imported.summary.environments), (vec!["test_app.py"], 3));
    let rewards = bench.rewards();
    assert!(rewards.len() == 6 && rewards.chunks(2).all(|pair| pair[0] == pair[1]), "{rewards:?}");
    assert_eq!(bench.attempts()[5].facts.scores["Exact"], 0.5);
}
