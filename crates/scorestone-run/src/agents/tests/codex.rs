use super::*;

const START: &str = r#"{"type":"thread.started","thread_id":"t1"}"#;

pub(super) const WORK: &str = r#"{"type":"thread.started","thread_id":"t1"}
{"type":"error","message":"Reconnecting... 1/5"}
{"type":"item.completed","item":{"id":"0","type":"reasoning","text":"Hm."}}
{"type":"item.started","item":{"id":"1","type":"command_execution","command":"ls","exit_code":null}}
{"type":"item.completed","item":{"id":"1","type":"command_execution","command":"ls","aggregated_output":"No.\n","exit_code":2,"status":"failed"}}
{"type":"item.completed","item":{"id":"2","type":"mcp_tool_call","server":"s","tool":"t","arguments":{},"result":{"content":[{"text":"Yes."}]},"status":"completed"}}
{"type":"item.completed","item":{"id":"3","type":"agent_message","text":"Done."}}"#;

const COMPLETED: &str = r#"{"type":"turn.completed","usage":{"input_tokens":30,"cached_input_tokens":8,"output_tokens":6,"reasoning_output_tokens":2}}"#;

fn codex(events: &[&str], ending: process::Ending) -> Account {
    read(Agent::Codex, &events.join("\n"), "", ending)
}

#[test]
fn the_last_total_counts_and_a_reconnection_is_outlived() {
    let account = codex(&[WORK, &COMPLETED.replace("30", "10"), COMPLETED], Exit(0));
    assert_eq!(account.spend, Spend::of(None, used(None, [Some(30), Some(6), Some(8), None, Some(2)])));
    assert_eq!(account.outcome(), (Ending::Finished, None));
    let transcript = [
        "error: Reconnecting... 1/5",
        r#"assistant: (Hm.) 1=command_execution{"command":"ls"}"#,
        "tool: 1!No.\n[exit code 2]",
        "assistant: 2=s.t{}",
        "tool: 2=Yes.",
        "assistant: Done.",
    ];
    assert_eq!(account.transcript(), transcript);
}

#[test]
fn its_own_failures_are_graded() {
    for (message, expected) in [
        ("unexpected status 401", (Ending::Crashed, Some(Fault::Authentication))),
        ("Incomplete response returned, reason: max_output_tokens", (Ending::Limit, None)),
        ("Incomplete response returned, reason: content_filter", (Ending::Finished, None)),
    ] {
        let failed = format!(r#"{{"type":"turn.failed","error":{{"message":"{message}"}}}}"#);
        assert_eq!(codex(&[START, &failed], Exit(1)).outcome(), expected);
    }
    let retry = r#"{"type":"error","message":"Reconnecting... 2/5 (429 Too Many Requests)"}"#;
    assert_eq!(codex(&[WORK, retry], Timeout).outcome(), (Ending::Timeout, Some(Fault::RateLimit)));
    assert_eq!(codex(&[WORK], Timeout).outcome(), (Ending::Timeout, None));
    assert_eq!(codex(&[WORK], Exit(101)).outcome(), (Ending::Crashed, None));
    assert_eq!(codex(&[START], Timeout).outcome(), (Ending::Timeout, Some(Fault::Api)));
}

#[test]
fn its_log_names_the_model_and_stands_in_for_a_missing_total() {
    let request = r#"{"type":"token_usage_record","payload":{"model":"m","usage":{"input_tokens":15,"output_tokens":3}}}"#;
    let log = [request, request].join("\n");
    let home = home_with(".codex/sessions/2030/01/02/rollout-noon-t1.jsonl", &log);
    let logged = Spend::of(Some("m"), used(None, [Some(30), Some(6), None, None, None]));
    let read = |stdout: &str| read_at(home.path(), Agent::Codex, stdout, "", Timeout);
    let killed = read(WORK);
    assert_eq!((&killed.spend, killed.notes.len()), (&logged, 1));
    let finished = read(&[WORK, COMPLETED].join("\n"));
    assert_eq!((&finished.spend, finished.notes.len()), (&logged, 0));
    assert_eq!(
        read(&[WORK, &COMPLETED.replace("30", "50")].join("\n")).spend.by_model()[0].1.input,
        Some(50)
    );
    assert_eq!(read(&WORK.replace("t1", "t2")).spend, Spend::default());
}
