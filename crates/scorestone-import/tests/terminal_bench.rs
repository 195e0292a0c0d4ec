//! Runs of Terminal-Bench 1.

use scorestone::record::{Ending, Fault, Outcome};
use serde_json::{Value, json};

use crate::harness::{counts, into_t, names, stated, verdict};
use crate::support::{Bench, assert_has, columns};

/// A run with ids of its own.
fn run(bench: &Bench, folder: &str) {
    bench.copy_written("terminal_bench", folder);
    bench.edit(&format!("{folder}/run_metadata.json"), r#""uuid": ""#, &format!(r#""uuid": "{folder}"#));
}

#[test]
fn a_run_keeps_its_tests_endings_and_tokens() {
    let bench = Bench::new();
    run(&bench, "first");
    let imported = bench.add("first");
    assert_eq!((names(&imported), counts(&imported)), (vec!["terminus + mock/m"], vec![[3, 2, 1]]));
    assert_eq!(stated(&imported).0, 0.4);
    let [verifier, setup] = [Fault::Verifier, Fault::Setup].map(Outcome::Fault);
    assert_eq!(bench.outcomes(), [verdict(1.0), verdict(1.0), verdict(0.0), verifier, setup]);
    let attempts = bench.attempts();
    let endings: Vec<_> = attempts.iter().filter_map(|attempt| attempt.facts.ending).collect();
    assert_eq!(endings, [Ending::Finished, Ending::Timeout, Ending::Limit, Ending::Finished]);
    let facts = &attempts[2].facts;
    assert_eq!((facts.checks["test_builds"], facts.checks["test_works"]), (true, false));
    assert_eq!((facts.spend.by_model()[0].1.input, facts.timing.duration_us), (Some(100), Some(90_000_000)));
    assert_eq!(facts.environment.benchmark.as_deref(), Some("chores@0.1"));
    assert!(attempts[4].facts.spend.by_model().is_empty());
    for again in ["first/results.json", "first/run_metadata.json"] {
        assert_eq!(bench.add(again).merged.id, imported.merged.id);
    }
}

#[test]
fn runs_of_one_set_up_are_repetitions() {
    let bench = Bench::new();
    for folder in ["runs/a", "runs/b", "runs/slow"] {
        run(&bench, folder);
    }
    let lock = |multiplier: f64| json!({"agent": {"extra_kwargs": {"no_rebuild": false}}, "run_config": {"global_timeout_multiplier": multiplier}});
    bench.write("runs/b/tb.lock", lock(1.0).to_string());
    bench.write("runs/slow/tb.lock", lock(2.0).to_string());
    let imported = bench.add("runs");
    assert_eq!(names(&imported), ["terminus + mock/m", "terminus + mock/m (timeout_multiplier=2)"]);
    assert!(counts(&imported).contains(&[6, 4, 2]));
}

#[test]
fn submissions_without_a_model_stay_apart() {
    let bench = Bench::new();
    for folder in ["board/20250901_agent_one", "board/20250902_agent_two/a", "board/20250902_agent_two/b"] {
        run(&bench, folder);
        bench.edit(&format!("{folder}/run_metadata.json"), r#""mock/m""#, "null");
    }
    assert_eq!(names(&bench.add("board")), ["20250901_agent_one", "20250902_agent_two"]);
}

#[test]
fn the_trials_own_files_serve_where_the_runs_is_absent() {
    let bench = Bench::new();
    run(&bench, "first");
    let whole = bench.add("first").merged.id;
    let results: Value =
        serde_json::from_slice(&std::fs::read(bench.path("first/results.json")).unwrap()).unwrap();
    for trial in results["results"].as_array().unwrap() {
        let [task, name] = ["task_id", "trial_name"].map(|key| trial[key].as_str().unwrap());
        bench.write(&format!("first/{task}/{name}/results.json"), trial.to_string());
    }
    assert_eq!(bench.add("first").merged.id, whole);
    std::fs::remove_file(bench.path("first/results.json")).unwrap();
    let fresh = scorestone_import::Options { fresh: true, ..into_t() };
    assert_eq!(counts(&bench.import("first", &fresh).experiments[0]), [[3, 2, 1]]);
    assert_eq!(counts(&bench.add("first/add")), [[3, 2, 1]]);
}

#[test]
fn damage_is_named_and_columns_ask_for_a_table() {
    let bench = Bench::new();
    run(&bench, "first");
    let options =
        scorestone_import::Options { candidate: Some("a".into()), ..columns(&["repetition=trial_name"]) };
    assert_eq!(bench.import("first/results.json", &options).sources["table"], 1);
    bench.edit("first/results.json", r#""is_resolved": true"#, r#""is_resolved": "yes""#);
    assert_has(&bench.refused("first", &into_t()), &["results.json", r#"its is_resolved is "yes""#]);
    bench.cut_short("first/results.json");
    assert_has(&bench.refused("first", &into_t()), &["cut short"]);
}
