//! promptfoo's output files.

use scorestone::record::{Fault, Outcome};
use serde_json::{Value, json};

use crate::harness::{counts, into_t, names, verdict, with, with_scorer};
use crate::support::{Bench, assert_has};

pub(crate) fn row(column: u32, index: u32, word: &str, changes: Value) -> Value {
    let row = json!({
        "promptIdx": column, "testIdx": index, "provider": {"id": "mock:small", "label": ""},
        "prompt": {"raw": format!("Say {word}"), "label": "Say {{word}}"}, "vars": {"word": word},
        "response": {"output": word}, "success": true, "score": 1, "failureReason": 0, "latencyMs": 20,
    });
    with(row, changes)
}

pub(crate) fn output(providers: &[Value], rows: &[Value]) -> Value {
    let head = json!({"raw": "Say {{word}}", "label": "Say {{word}}", "provider": "mock:small"});
    let results = json!({"version": 3, "prompts": vec![head; providers.len()], "results": rows});
    json!({"evalId": "eval-1", "results": results, "config": {"providers": providers}})
}

pub(crate) fn imported(rows: &[Value]) -> Bench {
    let bench = Bench::new();
    bench.write("out.json", output(&[json!("mock:small")], rows).to_string());
    bench.add("out.json");
    bench
}

#[test]
fn only_errors_are_faults_and_a_retry_replaces_them() {
    let failed = |changes| with(json!({"success": false, "score": 0}), changes);
    let mut rows = vec![
        row(0, 0, "a", failed(json!({"score": 0.6, "error": "Expected b", "failureReason": 1}))),
        row(0, 1, "b", failed(json!({"error": "API error: 429 Too Many Requests", "failureReason": 2}))),
        row(0, 2, "c", failed(json!({"error": "No output"}))),
        row(0, 3, "d", failed(json!({"error": "boom", "failureReason": null}))),
        row(0, 4, "e", failed(json!({"error": "Expected f", "failureReason": null, "gradingResult": {}}))),
    ];
    let bench = imported(&rows);
    let [limited, error] = [Fault::RateLimit, Fault::Error].map(Outcome::Fault);
    assert_eq!(bench.outcomes(), [verdict(0.6), limited, verdict(0.0), error, verdict(0.0)]);
    rows[1] = row(0, 1, "b", json!({}));
    bench.write("retried.json", output(&[json!("mock:small")], &rows).to_string());
    assert_eq!(counts(&bench.add("retried.json")), [[4, 1, 0]]);
    assert_eq!(counts(&bench.add("out.json")), [[4, 1, 0]]);
}

#[test]
fn equal_tests_are_repetitions_and_namesakes_are_not() {
    let described = json!({"testCase": {"description": "greets"}});
    let bench = imported(&[
        row(0, 1, "a", json!({"score": 0.2})),
        row(0, 0, "a", json!({"score": 0.1})),
        row(0, 2, "b", described.clone()),
        row(0, 3, "c", described),
    ]);
    assert_eq!(bench.rewards()[2..], [0.1, 0.2]);
    let summary = bench.add("out.json").summary;
    assert_eq!((summary.environments, summary.repetitions), (3, 2));
    assert_eq!(&*bench.attempts()[3].facts.environment.name, "word=a");
}

#[test]
fn one_provider_with_two_setups_is_two_candidates_and_an_absent_row_is_missing() {
    let providers = [
        json!({"id": "mock:small", "config": {"temperature": 0, "apiKey": "hunter2-made-up"}}),
        json!({"mock:small": {"config": {"temperature": 1}}}),
    ];
    let rows = [row(1, 0, "a", json!({})), row(0, 0, "a", json!({})), row(0, 1, "b", json!({}))];
    let bench = Bench::new();
    bench.write("out.json", output(&providers, &rows).to_string());
    let imported = bench.add("out.json");
    assert_eq!(
        names(&imported),
        [0, 1].map(|heat| format!("mock:small + Say {{{{word}}}} (temperature={heat})"))
    );
    assert_eq!(counts(&imported), [[2, 0, 0], [1, 0, 1]]);
    assert!(!bench.everything().contains("hunter2"));
}

#[test]
fn a_replay_has_its_cost_and_neither_tokens_nor_timing() {
    let replay = json!({"cost": 0.25, "response": {"cached": true, "tokenUsage": {"cached": 9, "total": 9}}});
    let fresh = json!({"cost": 0, "response": {"tokenUsage": {"prompt": 7, "completion": 2, "total": 9}}});
    let attempts = imported(&[row(0, 0, "a", replay), row(0, 1, "b", fresh)]).attempts();
    let figures = [0, 1].map(|index| {
        let (facts, usage) = (&attempts[index].facts, attempts[index].facts.spend.by_model()[0].1);
        [usage.nanodollars, usage.input, usage.cache_read, facts.timing.duration_us]
    });
    assert_eq!(figures, [[Some(250_000_000), None, None, None], [None, Some(7), None, Some(20_000)]]);
}

#[test]
fn assertions_are_checks_and_a_chat_is_messages() {
    let result = |kind: &str, pass: bool| json!({"pass": pass, "reason": kind, "assertion": {"type": kind}});
    let set = with(result("assert-set", true), json!({"componentResults": [result("regex", true)]}));
    let components = [result("contains", true), set, result("regex", true), result("contains", false)];
    let chat = json!([{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Hi"}]);
    let changes = json!({
        "gradingResult": {"componentResults": components}, "namedScores": {"tone": 0.5},
        "prompt": {"raw": chat.to_string()},
        "response": {"output": [{"id": "c", "function": {"name": "wave", "arguments": "{}"}}]},
    });
    let bench = imported(&[row(0, 0, "a", changes)]);
    let attempt = &bench.attempts()[0];
    let checks =
        json!({"assert-set": true, "assert-set/regex": true, "contains": true, "contains #2": false});
    assert_eq!(json!(attempt.facts.checks), checks);
    let [system, _, answer] = &bench.transcript(attempt).unwrap()[..] else { panic!() };
    assert_eq!([&*system.role, &answer.tool_calls[0].name], ["system", "wave"]);
    bench.import("out.json", &with_scorer("tone"));
    assert_eq!(bench.outcomes(), [verdict(0.5)]);
}

#[test]
fn version_2_counts_repetitions_and_cut_text_is_read() {
    let unnumbered = |word| row(0, 0, word, json!({"promptIdx": null, "testIdx": null}));
    let results = json!({"version": 2, "timestamp": "2024-06-05T21:10:32Z", "results": (["a", "b", "a"].map(unnumbered))});
    let bench = Bench::new();
    bench.write("out.json", results.to_string().replace(r#""output":"b""#, r#""output":"b\ud83d""#));
    let imported = bench.add("out.json");
    assert_eq!((counts(&imported), imported.summary.repetitions), (vec![[3, 0, 0]], 2));
    assert_eq!(bench.transcript(&bench.attempts()[2]).unwrap()[1].text, "b\u{fffd}");

    bench.write("rows.jsonl", row(0, 0, "a", json!({})).to_string());
    assert_has(&bench.refused("rows.jsonl", &into_t()), &["promptfoo export"]);
}
