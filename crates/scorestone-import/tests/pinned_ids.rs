//! One Attempt id for each format, as release 0.1.0 gives it. If one changes, an unchanged file no longer
//! agrees with its own earlier import.

use crate::harness::into_t;
use crate::support::Bench;

#[track_caller]
fn assert_id(files: &[(&str, &str)], id: &str) {
    let bench = Bench::new();
    for (name, content) in files {
        bench.write(&format!("in/{name}"), content);
    }
    bench.import("in", &into_t());
    let ids: Vec<_> = bench.attempts().iter().map(|attempt| attempt.id.to_string()).collect();
    assert_eq!(ids, [id]);
}

#[test]
fn table() {
    let content = r#"[{"agent": "a", "model": "m", "task": "add", "trial": 2, "reward": null, "error": "Error code: 429",
 "input_tokens": 7, "checks": {"builds": true}, "seed": 3, "messages": [{"role": "user", "content": "1 + 1?"}]}]"#;
    assert_id(&[("t.json", content)], "b71cc792-80b9-8cd7-aada-41f7dde3c2df");
}

#[test]
fn inspect() {
    let content = r#"{"eval": {"task": "sums", "task_id": "Xy7", "model": "mock/m", "created": "2025-03-01T10:00:00Z",
    "model_generate_config": {"temperature": 0.5}, "packages": {"inspect_ai": "0.3.200"}},
  "samples": [{"id": 1, "epoch": 1, "input": "1 + 1?", "target": "2", "completed_at": "2025-03-01T10:00:05Z",
    "messages": [{"role": "assistant", "content": "2"}],
    "model_usage": {"mock/m": {"input_tokens": 7, "input_tokens_cache_read": 3, "output_tokens": 1}},
    "scores": {"match": {"value": "C", "history": [{"value": "I"}, {"value": "C"}]}}}]}"#;
    assert_id(&[("log.json", &content.replace("0.3.200", "0.3.40"))], "a35956f1-ec31-8c72-ab08-48a8aab7c426");
    // This log tells its ending, which release 0.1.0 did not keep.
    assert_id(&[("log.json", content)], "308d72d0-9071-877d-9c59-07f7574174b3");
}

#[test]
fn harbor() {
    let result = r#"{"id": "t-1", "task_name": "add", "trial_name": "add__x", "source": "sums",
  "agent_info": {"name": "a", "version": "1", "model_info": {"name": "m"}},
  "config": {"agent": {"name": "a", "kwargs": {"turns": 5}}}, "agent_result": {"cost_usd": 0.25},
  "verifier_result": {"rewards": {"reward": 1, "style": 0.5}},
  "started_at": "2025-03-01T10:00:00Z", "finished_at": "2025-03-01T10:00:05Z"}"#;
    let trajectory =
        r#"{"steps": [{"source": "agent", "message": [{"type": "text", "text": "2"}, {"type": "image"}]}]}"#;
    // This trial tells its ending, which release 0.1.0 did not keep.
    assert_id(
        &[("add__x/result.json", result), ("add__x/agent/trajectory.json", trajectory)],
        "638f9b35-f85a-8c15-a425-5684f61061cd",
    );
}

#[test]
fn promptfoo() {
    let content = r#"{"evalId": "eval-1", "config": {"description": "sums"}, "results": {"version": 3, "results": [
  {"id": "r-1", "promptIdx": 0, "testIdx": 0, "success": true, "score": 1, "provider": {"id": "mock:m"},
   "vars": {"a": 1}, "prompt": {"label": "ask", "raw": "[{\"role\": \"user\", \"content\": \"1 + 1?\"}]"},
   "response": {"output": [{"id": "c", "function": {"name": "add", "arguments": "[1, 1]"}}]},
   "gradingResult": {"componentResults": [{"pass": true, "assertion": {"type": "human"}}]}}]}}"#;
    assert_id(&[("out.json", content)], "abb15c43-e1d7-8253-b89d-388a9ad80a67");
}

#[test]
fn lm_eval() {
    let results = r#"{"results": {"sums": {"acc,none": 1, "acc_stderr,none": 0}}, "configs": {"sums": {}},
  "config": {"model": "hf", "model_args": "pretrained=m,dtype=half"}, "date": 1740823200}"#;
    let samples = r#"{"doc_id": 0, "doc_hash": "h", "arguments": [["1 + 1?"]], "resps": [["2"]], "acc": 1}"#;
    assert_id(
        &[("results_2025-03-01T10-00-00.json", results), ("samples_sums_2025-03-01T10-00-00.jsonl", samples)],
        "a088b05f-b832-89b7-bf25-14654bb50134",
    );
}
