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
        "results": {"maths": {"alias": "maths"}, "roots": {"match,exact": 0.0}},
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

#[test]
fn a_made_up_name_is_no_model() {
    let bench = Bench::new();
    let write = |folder: &str, name: &str, arguments: &str, date: u32| {
        let config = json!({"model": "dummy", "model_args": arguments});
        let results = results(json!({"model_name": name, "config": config, "date": date, "n-shot": null}));
        bench.write(&format!("{folder}/{name}/results_{TIME}.json"), results.to_string());
        bench.write(&format!("{folder}/{name}/samples_two_sums_{TIME}.jsonl"), lines().concat());
    };
    write("in/ours", "k3j9x2ab", "", 1);
    write("in/ours", "qwertyui", "", 2);
    write("in/ours", "pythia70", "pretrained=pythia70", 3);
    write("in/theirs", "zz81mm0q", "", 4);
    assert_has(&bench.refused("in", &into_t()), &["--candidate"]);
    assert_eq!(names(&bench.add("in/ours")), ["dummy", "pythia70"]);
}

#[test]
fn a_tasks_version_is_part_of_its_definition() {
    let of = |version: Value| {
        let line = line(0, json!({"match": 1, "doc_hash": "h"}));
        let bench = run(&results(json!({"versions": {"two_sums": version}})), &[line]);
        bench.add("run");
        bench.attempts()[0].facts.environment.digest
    };
    assert_eq!(of(json!("Yaml")), of(json!(null)));
    assert_eq!(of(json!(2.0)), of(json!(2)));
    assert_ne!(of(json!(2.0)), of(json!(3.0)));
}

/// A group of two tasks with one document each, whose values are the tasks' figures.
fn group(own: Value, tasks: [Value; 2]) -> Bench {
    let mut file =
        results(json!({"results": null, "configs": null, "group_subtasks": {"all": ["one", "two"]}}));
    let bench = Bench::new();
    file["results"] = json!({"all": own});
    for (name, values) in ["one", "two"].into_iter().zip(tasks) {
        for (metric, value) in values.as_object().unwrap() {
            file["results"][name][format!("{metric},none")] = value.clone();
            file["results"][name][format!("{metric}_stderr,none")] = json!(0);
        }
        file["n-samples"][name] = json!({"effective": 1});
        bench.write(&format!("run/samples_{name}_{TIME}.jsonl"), line(0, values));
    }
    bench.write(&format!("run/results_{TIME}.json"), file.to_string());
    bench
}

#[test]
fn a_group_is_read_by_the_metric_that_it_aggregates() {
    let values = [json!({"acc": 1, "norm": 0.25}), json!({"acc": 1, "norm": 0.75})];
    let bench = group(json!({"norm,none": 0.5}), values);
    let headline = bench.add("run").headlines.remove(0);
    assert_eq!((&*headline.metric, headline.theirs, headline.reason), ("norm,none", 0.5, None));
    assert_eq!(bench.rewards(), [0.25, 0.75]);

    for (name, rewards) in [("all", [1.0, 1.0]), ("two", [0.25, 1.0])] {
        bench.import("run", &Options { scorers: [(name.into(), "acc".into())].into(), ..into_t() });
        assert_eq!(bench.rewards(), rewards, "{name}");
    }
}

#[test]
fn the_tasks_of_a_benchmark_have_one_metric() {
    let bench = group(json!({}), [json!({"acc": 1, "norm": 0.25}), json!({"norm": 0.75})]);
    bench.add("run");
    assert_eq!(bench.rewards(), [0.25, 0.75]);

    let report =
        group(json!({}), [json!({"acc": 1}), json!({"norm": 0.75})]).import("run", &Options::default());
    assert_eq!(report.experiments.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["one", "two"]);
    assert_has(&warnings(&report), &["share no metric"]);
}

#[test]
fn a_metric_in_which_less_is_better_says_so() {
    let bench = Bench::new();
    for (model, value) in [("bad", 0.75), ("good", 0.25)] {
        let results =
            results(json!({"model_name": model, "higher_is_better": {"two_sums": {"match": false}}}));
        bench.write(&format!("in/{model}/results_{TIME}.json"), results.to_string());
        let lines = [0, 1].map(|id| line(id, json!({"match": value})));
        bench.write(&format!("in/{model}/samples_two_sums_{TIME}.jsonl"), lines.concat());
    }
    let imported = bench.add("in");
    assert_eq!(counts(&imported), [[2, 0, 0]; 2]);
    assert!(bench.outcomes().iter().all(|outcome| outcome.is_lower_better()));
}
