use super::*;

pub(super) const WORK: &str = r#"{"type":"init","session_id":"12345678-9"}
{"type":"message","role":"user","content":"The prompt"}
{"type":"message","role":"assistant","content":"Lo","delta":true}
{"type":"message","role":"assistant","content":"ok.","delta":true}
{"type":"tool_use","tool_name":"ls","tool_id":"a","parameters":{}}
{"type":"tool_result","tool_id":"a","status":"error","output":"No.","error":{"message":"No."}}"#;

const RETRY: &str = "Attempt 2 failed with status 429. Retrying with backoff... ApiError";

#[test]
fn thoughts_count_as_output() {
    let stdout = "Loaded cached credentials.\n{\n  \"response\": \"Done.\",\n  \"stats\": {\"models\": {\"pro\": \
        {\"tokens\": {\"prompt\": 100, \"candidates\": 20, \"total\": 153, \"cached\": 60, \"thoughts\": 30, \
        \"tool\": 3}}}}\n}";
    let account = read(Agent::Gemini, stdout, "", Exit(0));
    assert_eq!(
        account.spend,
        Spend::of(Some("pro"), used(None, [Some(103), Some(50), Some(60), None, Some(30)]))
    );
    assert_eq!(account.transcript(), ["assistant: Done."]);

    let result = r#"{"type":"result","status":"success","stats":{"total_tokens":150,"input_tokens":100,"output_tokens":20}}"#;
    let account = read(Agent::Gemini, &[WORK, result].join("\n"), "", Exit(0));
    assert_eq!(account.spend, Spend::of(None, used(None, [Some(100), Some(50), None, None, Some(30)])));
    assert_eq!(account.transcript(), ["assistant: Look. a=ls{}", "tool: a!No."]);
}

#[test]
fn errors_are_told_apart_on_either_stream() {
    for (kind, message, expected) in [
        ("Error", "Quota exceeded", (Ending::Crashed, Some(Fault::RateLimit))),
        ("FatalConfigError", "Bad settings", (Ending::Crashed, Some(Fault::Setup))),
        ("FatalTurnLimitedError", "Enough", (Ending::Limit, None)),
        ("INVALID_STREAM", "Nothing came", (Ending::Crashed, None)),
    ] {
        let json = format!("{{\n  \"error\": {{\"type\": \"{kind}\", \"message\": \"{message}\"}}\n}}");
        assert_eq!(read(Agent::Gemini, "", &json, Exit(1)).outcome(), expected, "{kind}");
        assert_eq!(read(Agent::Gemini, &json, "", Exit(1)).outcome(), expected, "{kind}");
    }
    let failed = r#"{"type":"result","status":"error","error":{"type":"Error","message":"[API Error: No]"}}"#;
    let account = read(Agent::Gemini, failed, "ApiError\n    at main {\n  status: 401\n}", Exit(145));
    assert_eq!(account.outcome(), (Ending::Crashed, Some(Fault::Authentication)));
    let cut = r#"{"type":"error","severity":"error","message":"It was truncated because it exceeded the token limit."}
{"type":"result","status":"error"}"#;
    assert_eq!(read(Agent::Gemini, &[WORK, cut].join("\n"), "", Exit(0)).outcome(), (Ending::Limit, None));
}

#[test]
fn a_retry_on_stderr_is_a_fault_unless_a_tool_is_running() {
    let calling = &WORK[..WORK.rfind('\n').unwrap()];
    for (stdout, fault) in [("", Some(Fault::RateLimit)), (WORK, Some(Fault::RateLimit)), (calling, None)] {
        assert_eq!(read(Agent::Gemini, stdout, RETRY, Timeout).outcome(), (Ending::Timeout, fault));
    }
}

#[test]
fn its_log_stands_in_for_a_missing_total() {
    let request =
        |id| format!(r#"{{"id":"{id}","model":"m","tokens":{{"input":9,"output":2,"thoughts":1}}}}"#);
    let home = home_with(
        ".gemini/tmp/w/chats/session-noon-12345678.jsonl",
        &["a", "a", "b"].map(request).join("\n"),
    );
    let spend = read_at(home.path(), Agent::Gemini, WORK, "", Timeout).spend;
    assert_eq!(spend, Spend::of(Some("m"), used(None, [Some(18), Some(6), None, None, Some(2)])));
}
