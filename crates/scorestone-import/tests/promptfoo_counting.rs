//! Which of promptfoo's rows count, for whom, and under which test.

use itertools::Itertools;
use scorestone::record::{Fault, Outcome};
use scorestone_import::{Imported, Options};
use serde_json::{Value, json};

use crate::harness::{counts, into_t, names, verdict, with, with_scorer};
use crate::promptfoo::{imported, output, row};
use crate::support::{Bench, assert_has};

/// Writes the run `name` of one provider.
fn put(bench: &Bench, name: &str, rows: &[Value], changes: Value) {
    let run = with(output(&[json!("mock:small")], rows), json!({"evalId": name}));
    bench.write(&format!("in/{name}.json"), with(run, changes).to_string());
}

fn paid(index: u32, word: &str, is_cached: bool) -> Value {
    row(0, index, word, json!({"cost": 0.25, "response": {"cached": is_cached}}))
}

fn graded(components: Value) -> Value {
    json!({"success": false, "score": 0.5, "failureReason": 1, "gradingResult": {"componentResults": components}})
}

fn outage() -> Value {
    let assertion = json!({"type": "llm-rubric", "metric": "tone"});
    json!({"pass": false, "reason": "overloaded", "assertion": assertion, "metadata": {"graderError": true}})
}

fn cents(bench: &Bench) -> u64 {
    let usages = bench.attempts().iter().flat_map(|it| it.facts.spend.by_model().to_vec()).collect_vec();
    usages.iter().filter_map(|(_, usage)| usage.nanodollars).sum::<u64>() / 10_000_000
}

fn shape(imported: &Imported) -> (u64, Vec<[u64; 3]>) {
    (imported.summary.environments, counts(imported))
}

#[test]
fn replays_count_once_in_any_order() {
    let write = || {
        let bench = Bench::new();
        let fresh = [paid(0, "a", true), paid(1, "a", false), paid(2, "a", false), paid(3, "b", true)];
        put(&bench, "0", &fresh, json!({}));
        put(&bench, "1", &[paid(0, "a", true), paid(1, "b", true), paid(2, "b", true)], json!({}));
        put(&bench, "2", &[paid(0, "c", true), paid(1, "a", true)], json!({}));
        bench
    };
    let together = write().add("in");
    assert_eq!(counts(&together), [[4, 0, 0]]);
    for order in (0..3).permutations(3) {
        let bench = write();
        for _ in 0..2 {
            let last =
                order.iter().map(|run| bench.add(&format!("in/{run}.json"))).collect_vec().pop().unwrap();
            assert_eq!((last.merged.id, cents(&bench)), (together.merged.id, 100), "{order:?}");
        }
    }
}

#[test]
fn a_replay_stands_for_an_answer_that_was_not_graded_and_beside_an_error() {
    let bench = Bench::new();
    let error = json!({"success": false, "error": "boom", "failureReason": 2});
    put(
        &bench,
        "0",
        &[with(paid(0, "a", false), graded(json!([outage()]))), row(0, 1, "b", error)],
        json!({}),
    );
    put(&bench, "1", &[paid(0, "a", true), paid(1, "b", true)], json!({}));
    assert_eq!((counts(&bench.add("in")), cents(&bench)), (vec![[2, 1, 0]], 50));
}

#[test]
fn a_graders_outage_is_a_fault_of_the_scores_that_it_enters() {
    let unmarked =
        |kind: &str| json!([{"pass": false, "reason": "API error: 503", "assertion": {"type": kind}}]);
    let scores = json!({"namedScores": {"tone": 0, "length": 1}});
    let bench = imported(&[
        row(0, 0, "a", with(graded(json!([{"pass": false, "componentResults": [outage()]}])), scores)),
        row(0, 1, "b", graded(unmarked("factuality"))),
        row(0, 2, "c", graded(unmarked("javascript"))),
        row(0, 3, "d", with(graded(json!([outage()])), json!({"success": true, "score": 1}))),
    ]);
    let fault = Outcome::Fault(Fault::Verifier);
    assert_eq!(bench.outcomes(), [fault, fault, verdict(0.5), verdict(1.0)]);
    assert_eq!(bench.attachment(&bench.attempts()[0], "error.txt"), "overloaded");
    for (scorer, outcome) in [("length", verdict(1.0)), ("tone", fault)] {
        bench.import("out.json", &with_scorer(scorer));
        assert_eq!(bench.outcomes()[0], outcome);
    }
}

#[test]
fn a_described_test_has_one_name_whichever_others_ran() {
    let rows = ["a", "b"].map(|word| json!({"testCase": {"description": "greets", "vars": {"word": word}}}));
    let rows = [row(0, 0, "a", rows[0].clone()), row(0, 1, "b", rows[1].clone())];
    let names_in =
        |rows| imported(rows).attempts().iter().map(|it| it.facts.environment.name.clone()).collect_vec();
    assert!(names_in(&rows).contains(&names_in(&rows[..1])[0]));
}

#[test]
fn tests_that_differ_only_in_their_assertions_pair_across_filtered_runs() {
    let asserting =
        |index, text: &str| row(0, index, "a", json!({"testCase": {"assert": [{"value": text}]}}));
    for order in [&["in"][..], &["in/full.json", "in/part.json"], &["in/part.json", "in/full.json"]] {
        let bench = Bench::new();
        put(&bench, "full", &[asserting(0, "x"), asserting(1, "y")], json!({}));
        put(&bench, "part", &[asserting(0, "y")], json!({}));
        for _ in 0..2 {
            let last = order.iter().map(|path| bench.add(path)).collect_vec().pop().unwrap();
            assert_eq!(shape(&last), (2, vec![[3, 0, 0]]), "{order:?}");
        }
    }
}

#[test]
fn columns_whose_settings_are_in_a_file_stay_apart() {
    let bench = Bench::new();
    let rows = [0, 1, 2].map(|column| row(column, 0, "a", json!({})));
    let listed = json!(["file://providers.yaml", {"id": "mock:small", "config": {"temperature": 1}}]);
    let run = with(output(&[json!(0), json!(1), json!(2)], &rows), json!({"config": {"providers": listed}}));
    bench.write("out.json", run.to_string());
    let imported = bench.add("out.json");
    assert_eq!(counts(&imported), [[1, 0, 0]; 3]);
    let last =
        bench.attempts().into_iter().find(|it| it.facts.candidate.name.contains("temperature")).unwrap();
    assert_has(&bench.attachment(&last, "source.json"), &["\"promptIdx\":2"]);

    let from_file = json!({"config": {"providers": "file://providers.yaml"}});
    for team in ["red", "blue"] {
        let run = with(output(&[json!(0)], &rows[..1]), with(from_file.clone(), json!({"evalId": team})));
        bench.write(&format!("teams/{team}/out.json"), run.to_string());
    }
    assert_has(&bench.refused("teams", &into_t()), &["candidate"]);
}

#[test]
fn different_servers_are_different_candidates_and_different_keys_are_not() {
    let bench = Bench::new();
    let configs = [
        json!({}),
        json!({"env": {"MOCK_API_KEY": "hunter2-made-up", "OTHER_BASE_URL": "http://grader.test"}}),
        json!({"env": {"MOCK_BASE_URL": "http://one.test"}}),
        json!({"providers": [{"id": "mock:small", "env": {"MOCK_BASE_URL": "http://two.test"}}]}),
        json!({"providers": [{"id": "mock:small", "config": "file://hot.yaml"}]}),
    ];
    for (run, config) in configs.into_iter().enumerate() {
        put(&bench, &run.to_string(), &[row(0, 0, "a", json!({}))], json!({"config": config}));
    }
    for query in ["model=a&key=hunter2", "model=a&key=hunter3", "model=b"] {
        let id = format!("https://api.test/chat?{query}");
        let head = json!({"results": {"prompts": [{"provider": id}]}});
        put(&bench, query, &[row(0, 0, "a", json!({"provider": {"id": id}}))], head);
    }
    let imported = bench.add("in");
    assert_eq!(counts(&imported).iter().map(|row| row[0]).sorted().collect_vec(), [1, 1, 1, 1, 2, 2]);
    assert!(!names(&imported).concat().contains("hunter"));
}

#[test]
fn rows_that_claim_one_cell_all_count_and_another_export_adds_none() {
    let bench = Bench::new();
    let rows = |prefix: &str| [1, 2].map(|id| row(0, 0, "a", json!({"id": format!("{prefix}{id}")})));
    put(&bench, "first", &rows("r"), json!({"evalId": "same"}));
    put(&bench, "export", &rows("x"), json!({"evalId": "same"}));
    put(&bench, "shard", &[row(0, 0, "b", json!({}))], json!({"evalId": "same"}));
    for path in ["in", "in/shard.json", "in/first.json"] {
        assert_eq!(shape(&bench.add(path)), (2, vec![[3, 0, 0]]));
    }
}

#[test]
fn two_setups_in_one_column_are_refused_unless_they_are_named() {
    let bench = Bench::new();
    let providers = [0, 1].map(|heat| json!({"id": "mock:small", "config": {"temperature": heat}}));
    bench.write(
        "out.json",
        output(&providers, &[0, 1].map(|id| row(1, 0, "a", json!({"id": id})))).to_string(),
    );
    assert_has(&bench.refused("out.json", &into_t()), &["one column", "label"]);
    let named = Options { candidate: Some("both".into()), ..into_t() };
    assert_eq!(counts(&bench.import("out.json", &named).experiments[0]), [[2, 0, 0]]);
}

#[test]
fn a_named_score_has_its_own_figure_and_stays_the_experiments_scorer() {
    let bench = Bench::new();
    let toned = |index, word, tone: f64| row(0, index, word, json!({"namedScores": {"tone": tone}}));
    let metrics = json!({"testPassCount": 2, "namedScores": {"tone": 0.75}, "namedScoresCount": {"tone": 2}});
    let head = json!({"raw": "Say {{word}}", "label": "Say {{word}}", "metrics": metrics});
    put(&bench, "0", &[toned(0, "a", 0.25), toned(1, "b", 0.5)], json!({"results": {"prompts": [head]}}));
    let headline = bench.import("in", &with_scorer("tone")).experiments.remove(0).headlines.remove(0);
    assert_eq!((&*headline.metric, headline.theirs, headline.reason), ("tone", 0.375, None));
    put(&bench, "1", &[toned(0, "c", 0.75)], json!({}));
    assert_has(&bench.refused("in/1.json", &into_t()), &["`score`, `tone`"]);
}

#[test]
fn tests_that_differ_only_in_a_key_stay_apart() {
    let bench = Bench::new();
    let [first, second] = ["a1B2", "c3D4"].map(|part| format!("sk-{}", part.repeat(6)));
    put(&bench, "0", &[paid(0, &first, false), paid(1, &second, false)], json!({}));
    assert_eq!(bench.add("in").summary.environments, 2);
}

#[test]
fn a_model_has_the_host_that_only_the_configuration_names() {
    let bench = Bench::new();
    let run = output(&[json!("togetherai:acme/open")], &[paid(0, "a", false)]);
    bench.write("in/0.json", run.to_string().replace("mock:small", "acme/open"));
    bench.add("in");
    assert_eq!(&*bench.attempts()[0].facts.spend.by_model()[0].0, "togetherai:acme/open");
}
