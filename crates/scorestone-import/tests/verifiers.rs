//! Runs of verifiers.

use itertools::Itertools;
use scorestone::record::{Ending, Fault, Outcome};
use serde_json::json;

use crate::harness::{counts, into_t, names, stated, verdict, with_scorer};
use crate::support::{Bench, assert_has};

fn written() -> Bench {
    let bench = Bench::new();
    bench.copy_written("verifiers", "run");
    bench
}

#[test]
fn rollouts_are_repetitions_with_their_other_scores() {
    let bench = written();
    let imported = bench.add("run");
    assert_eq!(names(&imported), ["mock/m (temperature=0.5, digits=1)"]);
    // The third example never ran. A sandbox's error is a fault, and a call that cannot be parsed is the model's.
    assert_eq!((counts(&imported), stated(&imported).0), (vec![[3, 1, 2]], 0.375));
    assert_eq!(bench.outcomes(), [verdict(1.0), Outcome::Fault(Fault::Error), verdict(0.5), verdict(0.0)]);
    let attempts = bench.attempts();
    let facts = &attempts[2].facts;
    assert_eq!(
        (facts.scores["correct"], facts.scores["format"], facts.timing.duration_us),
        (0.0, 1.0, Some(1_501_000))
    );
    assert_eq!(
        (facts.spend.by_model()[0].1.input, attempts[3].facts.ending),
        (Some(7), Some(Ending::Crashed))
    );
    assert_eq!(bench.attachment(&attempts[0], "metadata.json"), r#"{"level":"easy","task":"sums"}"#);
    let messages = bench.transcript(&attempts[0]).unwrap();
    assert_eq!((&*messages[1].tool_calls[0].name, &*messages[2].tool_results[0].text), ("add", "2"));
}

#[test]
fn a_run_that_grows_and_is_sorted_counts_once() {
    let bench = written();
    let all = std::fs::read_to_string(bench.path("run/results.jsonl")).unwrap();
    bench.write("run/results.jsonl", all.lines().take(2).join("\n"));
    assert_eq!(counts(&bench.add("run")), [[2, 0, 4]]);
    bench.write("run/results.jsonl", all.lines().sorted_by_key(|line| &line[..18]).join("\n"));
    assert_eq!(counts(&bench.add("run/metadata.json")), [[3, 1, 2]]);
    bench.copy_written("verifiers", "other");
    assert_eq!(bench.add("other").merged.added, 0);
    bench.edit("other/results.jsonl", "150", "160");
    assert_eq!(bench.add("other").merged.added, 4);
}

#[test]
fn another_reward_function_can_be_the_scorer() {
    let bench = written();
    bench.add("run");
    assert_eq!(counts(&bench.import("run", &with_scorer("format")).experiments[0]), [[3, 1, 2]]);
    let facts = &bench.attempts()[2].facts;
    assert_eq!((facts.outcome, facts.scores["reward"]), (verdict(1.0), 0.5));
    assert_has(
        &bench.refused("run", &with_scorer("style")),
        &["no scorer `style`", "`reward`, `correct`, `format`"],
    );
}

#[test]
fn early_ids_give_way_to_the_order_that_the_prompts_show() {
    for prompts in [["a", "b", "a", "b"], ["a", "a", "b", "b"]] {
        let bench = Bench::new();
        let row = |(index, prompt): (usize, &str)| json!({"id": index / 2, "prompt": prompt, "completion": "", "task": "default", "reward": f64::from(prompt == "a"), "brief": 1});
        bench.write("run/results.jsonl", prompts.into_iter().enumerate().map(row).join("\n"));
        let metadata = json!({"env": "sums", "model": "m", "num_examples": 2, "rollouts_per_example": 2, "avg_brief": 1});
        bench.write("run/metadata.json", metadata.to_string());
        bench.add("run");
        assert_eq!(bench.rewards(), [1.0, 1.0, 0.0, 0.0]);
        assert_eq!(bench.attempts()[0].facts.scores["brief"], 1.0);
    }
}

#[test]
fn damage_and_other_versions_are_named() {
    let bench = written();
    bench.cut_short("run/results.jsonl");
    assert_has(&bench.refused("run", &into_t()), &["results.jsonl", "4", "not valid JSON"]);
    bench.cut_short("run/metadata.json");
    assert_has(&bench.refused("run", &into_t()), &["metadata.json: it is not valid JSON"]);
    bench.write("traces.jsonl", r#"{"id": "e", "env": {"id": "sums"}, "task": {"data": {}}, "traces": []}"#);
    assert_has(&bench.refused("traces.jsonl", &into_t()), &["version 1 interface"]);
}
