//! A source's metadata has one home, whatever the format.

use serde_json::{Value, json};

use crate::support::Bench;

/// The `metadata.json` of the only result in a file.
fn metadata(name: &str, content: &Value) -> Option<String> {
    let bench = Bench::new();
    bench.write(&format!("in/{name}"), format!("{content:#}"));
    bench.add("in");
    let attempt = &bench.attempts()[0];
    let is_kept = attempt.evidence.attachments.iter().any(|one| one.name == "metadata.json");
    is_kept.then(|| bench.attachment(attempt, "metadata.json"))
}

#[test]
fn inspect_gives_the_samples_without_secrets() {
    let of = |given: Value| {
        let sample = json!({"id": 1, "epoch": 1, "scores": {"match": {"value": "C"}}, "metadata": given});
        let eval = json!({"task": "sums", "task_id": "Xy7", "model": "mock/m"});
        metadata("log.json", &json!({"eval": eval, "samples": [sample]}))
    };
    assert_eq!(
        of(json!({"api_key": "k3j9x2k3j9x2k3j9x2", "level": 3})).unwrap(),
        r#"{"api_key":"[redacted]","level":3}"#
    );
    assert_eq!(of(json!({})), None);
    assert_eq!(of(json!({"level": null})), None);
}

#[test]
fn promptfoo_gives_the_tests_without_its_own_entries() {
    let of = |given: Value| {
        let row = json!({"promptIdx": 0, "testIdx": 0, "success": true, "score": 1, "provider": {"id": "mock:m"},
            "testCase": {"metadata": given}, "metadata": {"http": {"status": 200}}});
        metadata("out.json", &json!({"evalId": "eval-1", "results": {"version": 3, "results": [row]}}))
    };
    assert_eq!(of(json!({"topic": "refunds", "pluginConfig": {"a": 1}})).unwrap(), r#"{"topic":"refunds"}"#);
    assert_eq!(of(json!({"_promptfooFileMetadata": {}})), None);
}

#[test]
fn harbor_gives_the_exceptions_type() {
    let of = |exception: Value| {
        let result = json!({"id": "t-1", "task_name": "add", "trial_name": "add__x", "exception_info": exception,
            "agent_info": {"name": "a", "model_info": {"name": "m"}}, "verifier_result": {"rewards": {"reward": 0}}});
        metadata("add__x/result.json", &result)
    };
    assert_eq!(
        of(json!({"exception_type": "AgentTimeoutError"})).unwrap(),
        r#"{"exception_type":"AgentTimeoutError"}"#
    );
    assert_eq!(of(Value::Null), None);
}
