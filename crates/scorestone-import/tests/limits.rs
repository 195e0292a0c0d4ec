//! Small files that stand for far more than they hold.

use serde_json::{Value, json};

use crate::harness::into_t;
use crate::inspect::{eval_log, header, sample};
use crate::support::{Bench, assert_has};

fn log_with(header_changes: Value, sample_changes: Value) -> Bench {
    let bench = Bench::new();
    bench.write(
        "log.eval",
        eval_log(&header(&["a"], header_changes), &[sample("a", json!("C"), sample_changes)]),
    );
    bench
}

fn transcript_bytes(bench: &Bench) -> u64 {
    let attachments = &bench.attempts()[0].evidence.attachments;
    attachments.iter().find(|one| one.name == "overflow/transcript.jsonl").unwrap().size
}

#[test]
fn a_list_past_the_limit_is_refused_and_one_at_it_is_read() {
    let with_tokens = |count: usize| {
        let bench = Bench::new();
        let tokens = vec!["7"; count].join(",");
        bench.write("t.jsonl", format!(r#"{{"agent": "a", "task": "t", "reward": 1, "ids": [{tokens}]}}"#));
        bench
    };
    assert_has(&with_tokens(1_250_001).refused("t.jsonl", &into_t()), &["limit of 1250000"]);
    assert_eq!(with_tokens(1_250_000).add("t.jsonl").summary.candidates[0].verdicts, 1);
}

#[test]
fn a_transcript_of_empty_messages_is_cut_and_its_source_kept() {
    let messages = format!("[{}]", vec!["{}"; 400_000].join(","));
    let (read, is_whole) = scorestone_import::read_messages(messages.as_bytes());
    assert!(!is_whole && read.len() < 400_000);
    assert_has(&read.last().unwrap().text, &["the transcript is cut here"]);
}

#[test]
fn a_long_text_is_not_put_back_without_end() {
    let part = json!({"type": "text", "text": "attachment://long"});
    let changes = json!({
        "messages": [{"role": "user", "content": vec![part; 2000]}], "attachments": {"long": " ".repeat(1 << 20)},
    });
    let bench = log_with(json!({}), changes);
    bench.add("log.eval");
    assert!(transcript_bytes(&bench) < 40 << 20);
    assert_eq!(bench.rewards(), [1.0]);
}

#[test]
fn scores_that_repeat_a_long_name_are_refused() {
    let entries: serde_json::Map<_, _> = (0..5000).map(|key| (key.to_string(), json!(1))).collect();
    let bench = log_with(json!({}), json!({"scores": {"x".repeat(10_000): {"value": entries}}}));
    assert_has(&bench.refused("log.eval", &into_t()), &["its scores are over the limit"]);
}

#[test]
fn settings_under_a_long_key_stay_one_setting() {
    let entries: serde_json::Map<_, _> = (0..5000).map(|key| (key.to_string(), json!(1))).collect();
    let bench = log_with(json!({"eval": {"task_args": {"x".repeat(10_000): entries}}}), json!({}));
    bench.add("log.eval");
    assert!(bench.attachment(&bench.attempts()[0], "candidate.json").len() < 100_000);
}

#[test]
fn a_plan_far_beyond_the_results_is_refused() {
    let bench = log_with(json!({"eval": {"config": {"epochs": 250_101}}}), json!({}));
    assert_has(&bench.refused("log.eval", &into_t()), &["plans 250101 results and holds 1", "250100"]);
}
