//! Which of Inspect's samples are the same execution, and which logs the same candidate.

use serde_json::{Value, json};

use crate::harness::{counts, into_t, names, with};
use crate::inspect::{errored, eval_log, header, json_log, sample};
use crate::support::{Bench, assert_has};

fn passed(id: &str) -> Value {
    sample(id, json!("C"), json!({}))
}

#[test]
fn a_retry_replaces_its_fault_and_fills_its_plan_in_any_order() {
    let ids = ["a", "b", "c"];
    let first = eval_log(&header(&ids, json!({})), &[passed("a"), errored("b", "ValueError()")]);
    let later =
        json!({"completed_at": "2026-03-01T11:00:00+00:00", "error_retries": [{"message": "ValueError()"}]});
    let again = json!({
        "eval": {"run_id": "R2", "created": "2026-03-01T10:59:00+00:00"}, "plan": {"config": {"max_connections": 1}},
    });
    let retry = eval_log(&header(&ids, again), &[passed("a"), sample("b", json!("I"), later), passed("c")]);
    let [forwards, backwards] = [Bench::new(), Bench::new()];
    for bench in [&forwards, &backwards] {
        bench.write("first.eval", &first);
        bench.write("retry.eval", &retry);
    }
    assert_eq!(counts(&forwards.add("first.eval")), [[1, 1, 1]]);
    let retried = forwards.add("retry.eval");
    assert_eq!(counts(&retried), [[3, 0, 0]]);
    assert_eq!((retried.merged.present, retried.merged.replaced, retried.merged.added), (1, 1, 1));
    assert_eq!(forwards.attempts()[1].facts.retries.unwrap().count, 1);
    backwards.add("retry.eval");
    assert_eq!(backwards.add("first.eval").merged.id, retried.merged.id);
}

#[test]
fn copies_and_conversions_add_nothing_and_another_run_adds_repetitions() {
    let (bench, log) = (Bench::new(), header(&["a"], json!({})));
    let samples = [sample("a", json!("C"), json!({"input": "é/😀"}))];
    bench.write("log.eval", eval_log(&log, &samples));
    let id = bench.add("log.eval").merged.id;
    let pretty = serde_json::to_string_pretty(&with(log.clone(), json!({"samples": samples}))).unwrap();
    bench.write("saved.json", format!("\u{feff}{}", pretty.replace('\n', "\r\n").replace('é', r"\u00e9")));
    assert_eq!(bench.add("saved.json").merged.id, id);

    bench.write("converted.json", json_log(&log, &[with(samples[0].clone(), json!({"attachments": {}}))]));
    assert_eq!(counts(&bench.add("converted.json")), [[1, 0, 0]]);
    bench.write("other.eval", eval_log(&header(&["a"], json!({"eval": {"task_id": "OtherId"}})), &samples));
    let other = bench.add("other.eval");
    assert_eq!((counts(&other), other.merged.further_repetitions), (vec![[2, 0, 0]], 1));
}

#[test]
fn runs_that_share_a_derived_task_id_are_separate() {
    let bench = Bench::new();
    for run in ["R1", "R2"] {
        let log = header(&["a"], json!({"eval": {"task_id": "e4763d5d", "run_id": run}}));
        bench.write(&format!("logs/{run}.json"), json_log(&log, &[passed("a")]));
    }
    assert_eq!(counts(&bench.add("logs")), [[2, 0, 0]]);
}

#[test]
fn a_recorded_change_of_score_replaces_and_an_unrecorded_one_is_refused() {
    let (bench, log) = (Bench::new(), header(&["a"], json!({})));
    let write = |name: &str, value: &str, changes| {
        bench.write(name, json_log(&log, &[sample("a", json!(value), changes)]))
    };
    write("first.json", "I", json!({}));
    write("changed.json", "C", json!({}));
    write("edited.json", "C", json!({"scores": {"grade": {"history": [{"value": "I"}, {"value": "C"}]}}}));
    let events = json!([{"event": "score", "timestamp": "2026-04-01T00:00:00Z"}, {"event": "span_end"}]);
    write("rescored.json", "P", json!({"events": events}));

    bench.add("first.json");
    assert_has(&bench.refused("changed.json", &into_t()), &["sample a, epoch 1"]);
    for (name, reward) in [("edited.json", 1.0), ("first.json", 1.0), ("rescored.json", 0.5)] {
        bench.add(name);
        assert_eq!(bench.rewards(), [reward]);
    }
}

#[test]
fn settings_name_a_candidate_and_credentials_do_not() {
    let setups = [
        json!({}),
        json!({"eval": {"model_args": {"api_key": "hunter2-made-up"}}, "plan": {"config": {"max_retries": 9}}}),
        json!({"plan": {"config": {"temperature": 0.5}}}),
        json!({"eval": {"config": {"time_limit": 600}}}),
        json!({"plan": {"steps": [{"solver": "react", "params": {"attempts": 3}}]}}),
    ];
    let bench = Bench::new();
    for (index, setup) in setups.into_iter().enumerate() {
        let log = header(&["a"], with(setup, json!({"eval": {"task_id": format!("Id{index}")}})));
        let event = json!({"config": {"extra_headers": {"Authorization": "hunter2-made-up"}}});
        bench.write(
            &format!("logs/{index}.eval"),
            eval_log(&log, &[with(passed("a"), json!({"events": [event]}))]),
        );
    }
    let expected = ["", " (solver=react, react.attempts=3)", " (temperature=0.5)", " (time_limit=600)"];
    assert_eq!(names(&bench.add("logs")), expected.map(|settings| format!("mock/small{settings}")));
    assert!(!bench.everything().contains("hunter2"));
}

#[test]
fn indexes_and_merged_shards_are_no_further_results() {
    let bench = Bench::new();
    let log = |id: &str| eval_log(&header(&["a"], json!({"eval": {"task_id": id}})), &[passed("a")]);
    bench.write("logs/run.eval", log("Merged"));
    bench.write("logs/run.shards/0/part.eval", log("Shard"));
    bench.write("logs/logs.json", json!({"run.eval": header(&["a"], json!({}))}).to_string());
    let report = bench.import("logs", &into_t());
    assert_eq!((counts(&report.experiments[0]), report.ignored.len()), (vec![[1, 0, 0]], 0));
}

fn candidates(evals: [Value; 2]) -> usize {
    let bench = Bench::new();
    for (run, eval) in ["RunOne", "RunTwo"].into_iter().zip(evals) {
        let header =
            header(&["a"], json!({"eval": with(json!({"task_id": run, "model": "openai/m"}), eval)}));
        bench.write(&format!("in/{run}.json"), json_log(&header, &[passed("a")]));
    }
    bench.add("in").summary.candidates.len()
}

#[test]
fn one_name_on_two_servers_is_two_candidates() {
    let at = |url: &str| json!({"model_base_url": url});
    assert_eq!(candidates([at("https://one.example/v1"), at("https://two.example/v1")]), 2);
    assert_eq!(candidates([at("http://localhost:8001"), at("http://localhost:8002")]), 2);
    assert_eq!(candidates([json!({}), json!({"model_args": {"base_url": "https://one.example"}})]), 2);
    let graded_at = |url| json!({"model_roles": {"grader": {"model": "openai/g", "base_url": url}}});
    assert_eq!(candidates(["https://one.example", "https://two.example"].map(graded_at)), 2);

    assert_eq!(candidates([at("http://localhost:8001/v1/"), at("http://127.0.0.1:8001/v1")]), 1);
    assert_eq!(candidates([at("http://localhost:41001/v1"), at("http://localhost:52002/v1")]), 1);
    assert_eq!(candidates([json!({}), at("https://api.openai.com/v1/")]), 1);
}

#[test]
fn a_runs_own_arguments_do_not_split_a_candidate() {
    let arguments =
        |run: &str| json!({"task_args": {"run_id": run, "notes": format!("/tmp/tmp.Ab12Cd3{run}/n.md")}});
    assert_eq!(candidates(["one", "two"].map(arguments)), 1);
}

#[test]
fn logs_without_a_model_in_different_folders_are_not_pooled() {
    let bench = Bench::new();
    for run in ["RunOne", "RunTwo"] {
        let header = header(&["a"], json!({"eval": {"task_id": run, "model": "none/none"}}));
        bench.write(&format!("in/{run}/log.json"), json_log(&header, &[passed("a")]));
    }
    assert_has(&bench.refused("in", &into_t()), &["--candidate"]);
}

#[test]
fn a_replay_from_the_cache_is_no_repetition() {
    let call = |cache: Option<&str>| json!({"event": "model", "cache": cache});
    let [read, written, fresh] = [Some("read"), Some("write"), None].map(call);
    let scoring = json!({"event": "span_begin", "type": "scorers"});
    let early_scoring = json!({"event": "step", "type": "scorer"});
    for (first, second, verdicts) in [
        (json!([written]), json!([read, scoring, fresh]), 1),
        (json!([written]), json!([read, early_scoring, fresh]), 1),
        (json!([read]), json!([read]), 1),
        (json!([written]), json!([read, written]), 2),
        (json!([written]), json!([scoring, read]), 2),
    ] {
        let bench = Bench::new();
        for (run, events) in [("RunOne", &first), ("RunTwo", &second)] {
            let header = header(&["a"], json!({"eval": {"task_id": run}}));
            let sample = sample("a", json!("C"), json!({"events": events}));
            bench.write(&format!("in/{run}.json"), json_log(&header, &[sample]));
        }
        assert_eq!(counts(&bench.add("in")), [[verdicts, 0, 0]], "{second}");
    }
}

#[test]
fn ids_that_look_like_keys_stay_apart_and_are_not_missing() {
    let bench = Bench::new();
    let ids = ["a1B2", "c3D4"].map(|part| format!("sk-{}", part.repeat(6)));
    let log = header(&[&ids[0], &ids[1], "plain"], json!({}));
    bench.write("log.eval", eval_log(&log, &[passed(&ids[0]), passed(&ids[1]), passed("plain")]));
    let imported = bench.add("log.eval");
    assert_eq!((imported.summary.environments, counts(&imported)), (3, vec![[3, 0, 0]]));
}

#[test]
fn a_merged_log_takes_the_place_of_shards_that_were_imported_before() {
    let bench = Bench::new();
    let log =
        |eval: Value, ids: &[&str], samples: &[Value]| eval_log(&header(ids, json!({"eval": eval})), samples);
    let earlier = with(passed("a"), json!({"completed_at": "2026-02-01T10:00:00+00:00"}));
    bench.write("logs/other.eval", log(json!({"task_id": "Other"}), &["a"], &[earlier]));
    bench.write("logs/run.shards/0/part.eval", log(json!({"task_id": "ShardOne"}), &["a"], &[passed("a")]));
    bench.write(
        "logs/run.shards/1/part.eval",
        log(json!({"task_id": "ShardTwo"}), &["b", "c"], &[passed("b")]),
    );
    assert_eq!(bench.add("logs").summary.candidates[0].verdicts, 3);
    let merged = json!({"task_id": "Merged", "shards": {"selection": "ids", "ledger": []}});
    bench.write("logs/run.eval", log(merged, &["a", "b", "c"], &["a", "b", "c"].map(passed)));
    assert_eq!([(); 2].map(|()| counts(&bench.add("logs"))), [[[4, 0, 0]]; 2]);
}
