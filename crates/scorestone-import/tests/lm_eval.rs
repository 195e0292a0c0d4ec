//! lm-evaluation-harness's results and samples.

use scorestone::record::{Fault, Outcome};
use scorestone_import::Options;
use serde_json::{Value, json};

use crate::harness::{counts, into_t, names, warnings, with, with_scorer};
use crate::support::{Bench, assert_has};

const TIME: &str = "2026-03-01T10-00-00.123456";

fn results(changes: Value) -> Value {
    let results = json!({
        "results": {"two_sums": {"match,exact": 0.5, "match_stderr,exact": "N/A", "match,loose": 1.0}},
        "configs": {"two_sums": {"filter_list": [{"name": "exact"}, {"name": "loose"}]}},
        "n-samples": {"two_sums": {"original": 100, "effective": 2}}, "n-shot": {"two_sums": 5},
        "config": {"model": "api", "model_args": "model=small,api_key=hunter2-made-up,max_retries=3,top_k=4"},
        "model_name": "small", "date": 1772359200.5,
    });
    with(results, changes)
}

fn line(id: u32, changes: Value) -> String {
    let line = json!({
        "doc_id": id, "arguments": {"gen_args_0": {"arg_0": "2+2=", "arg_1": {}}},
        "resps": [["4"]], "filtered_resps": ["4"],
    });
    format!("{}\n", with(line, changes))
}

/// Two documents under two filters, which the lines do not name.
fn lines() -> Vec<String> {
    [(0, 1), (1, 0), (0, 1), (1, 1)].map(|(id, value)| line(id, json!({"match": value}))).into()
}

fn run(results: &Value, lines: &[String]) -> Bench {
    let bench = Bench::new();
    bench.write(&format!("run/results_{TIME}.json"), results.to_string());
    bench.write(&format!("run/samples_two_sums_{TIME}.jsonl"), lines.concat());
    bench
}

#[test]
fn filters_are_readings_of_one_attempt() {
    let bench = run(&results(json!({})), &lines());
    let imported = bench.add("run");
    assert_eq!(names(&imported), ["small (shots=5, top_k=4)"]);
    assert_eq!((imported.headlines[0].theirs, &imported.headlines[0].reason), (0.5, &None));
    assert_eq!(bench.rewards(), [1.0, 0.0]);
    assert_eq!(json!(bench.attempts()[1].facts.scores), json!({"match,loose": 1.0}));
    assert!(!bench.everything().contains("hunter2"));
    bench.import("run", &with_scorer("loose"));
    assert_eq!(bench.rewards(), [1.0, 1.0]);
}

#[test]
fn a_cut_file_is_incomplete_until_the_whole_one_comes() {
    let bench = run(&results(json!({})), &lines()[..1]);
    let cut = bench.add("run");
    assert_eq!(counts(&cut), [[1, 0, 1]]);
    assert_has(cut.headlines[0].reason.as_ref().unwrap(), &["only 1 of the 2"]);
    bench.write("renamed/scores.json", results(json!({})).to_string());
    bench.write(
        &format!("renamed/samples_two_sums_{TIME}.jsonl"),
        format!("\u{feff}{}", lines().join("\r\n")),
    );
    let whole = bench.add("renamed");
    assert_eq!(counts(&whole), [[2, 0, 0]]);
    assert_eq!(whole.merged.id, run(&results(json!({})), &lines()).add("run").merged.id);
}

#[test]
fn a_group_is_one_benchmark() {
    let group = json!({
        "results": {"maths": {"alias": "maths"}, "roots": {"match,none": 0.0}},
        "group_subtasks": {"maths": ["two_sums", "roots"]}, "n-samples": {"roots": {"effective": 3}},
    });
    let report = run(&results(group), &lines()).import("run", &Options::default());
    let [maths] = &report.experiments[..] else { panic!() };
    assert_eq!(
        (maths.name.as_str(), counts(maths), maths.headlines[0].theirs),
        ("maths", vec![[2, 0, 3]], 0.2)
    );
    assert_has(&warnings(&report), &["roots has no samples file"]);
}

#[test]
fn a_metric_of_the_whole_corpus_rewards_no_document() {
    let likely = json!({
        "arguments": {"gen_args_0": {"arg_1": " 4"}}, "resps": [[["-0.5", "True"]]],
        "filter": "none", "perplexity": -0.5, "top": 1,
    });
    let outcomes = |figures: Value| {
        let results = with(results(json!({"results": null})), json!({"results": {"two_sums": figures}}));
        let bench = run(&results, &[line(0, likely.clone())]);
        bench.add("run");
        assert_eq!(bench.transcript(&bench.attempts()[0]).unwrap()[1].text, " 4\n[log-likelihood -0.5]");
        bench.outcomes()
    };
    let perplexity = json!({"perplexity,none": 1.6, "perplexity_stderr,none": 0});
    assert_eq!(outcomes(perplexity.clone()), [Outcome::Fault(Fault::Unscored)]);
    assert_eq!(outcomes(with(perplexity, json!({"top,none": 1}))), [Outcome::passed(true)]);
}

#[test]
fn half_a_run_and_a_damaged_line_are_named() {
    let bench = run(&results(json!({})), &[lines()[0].clone(), "{\"doc_id\": 1, \"res".into()]);
    assert_has(&bench.refused("run", &into_t()), &["samples_two_sums", "not valid JSON"]);
    bench.write(&format!("figures/results_{TIME}.json"), results(json!({})).to_string());
    assert_has(&bench.refused("figures", &into_t()), &["--log_samples"]);
    bench.write(&format!("lines/samples_two_sums_{TIME}.jsonl"), lines().concat());
    assert_has(&bench.refused("lines", &into_t()), &["names the model"]);
}
