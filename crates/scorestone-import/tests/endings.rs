//! How each source tells that a candidate's work stopped.

use scorestone::record::Ending::{self, Crashed, Finished, Limit, Timeout};
use serde_json::{Value, json};

use crate::harness::with;
use crate::inspect::{errored, eval_log, header, sample};
use crate::promptfoo::{imported, row};
use crate::support::Bench;

fn endings(bench: &Bench) -> Vec<Option<Ending>> {
    bench.attempts().iter().map(|attempt| attempt.facts.ending).collect()
}

fn endings_of_log(version: &str, samples: &[Value]) -> Vec<Option<Ending>> {
    let bench = Bench::new();
    let header = header(&[], json!({"eval": {"packages": {"inspect_ai": version}}}));
    bench.write("log.eval", eval_log(&header, samples));
    bench.add("log.eval");
    endings(&bench)
}

#[test]
fn inspect_tells_limits_and_whose_error_it_was() {
    let graded = |id, changes| sample(id, json!("I"), changes);
    let scoring = json!({"event": "span_begin", "type": "scorers"});
    let error = json!({"event": "error"});
    let samples = [
        graded("a", json!({})),
        graded("b", json!({"limit": {"type": "working", "limit": 5}})),
        graded("c", json!({"limit": {"type": "message", "limit": 5}})),
        graded("d", json!({"output": {"choices": [{"stop_reason": "max_tokens"}]}})),
        with(errored("e", "KeyError"), json!({"events": [error, scoring]})),
        with(errored("f", "KeyError"), json!({"events": [scoring, error]})),
        with(errored("g", "CancelledError"), json!({"events": [error]})),
        errored("h", "KeyError"),
    ];
    let told = [Finished, Timeout, Limit, Limit, Crashed, Finished].map(Some);
    assert_eq!(endings_of_log("0.3.299", &samples), [&told[..], &[None, None]].concat());
    assert_eq!(endings_of_log("0.3.47", &samples[..1]), [None]);
}

#[test]
fn promptfoo_tells_why_the_provider_stopped() {
    let timed_out = json!({
        "success": false, "failureReason": 2, "error": "Evaluation timed out after 50ms", "response": null,
    });
    let rows = [
        row(0, 0, "a", json!({"response": {"finishReason": "stop"}})),
        row(0, 1, "b", json!({"response": {"finishReason": "length"}})),
        row(0, 2, "c", timed_out),
        row(0, 3, "d", json!({})),
    ];
    assert_eq!(endings(&imported(&rows)), [Some(Finished), Some(Limit), Some(Timeout), None]);
}
