//! The outputs here are made up, in the shapes that each agent documents.

use scorestone::record::Usage;

use super::*;
use scorestone::record::{Fault, Spend};

fn used(nanodollars: Option<u64>, tokens: [Option<u64>; 5]) -> Usage {
    let [input, output, cache_read, cache_write, reasoning] = tokens;
    Usage { nanodollars, input, output, cache_read, cache_write, reasoning }
}

fn fault(agent: Agent, stdout: &str) -> Option<Fault> {
    agent.read(stdout.as_bytes(), b"").fault.map(|(fault, _)| fault)
}

#[test]
fn claude_code_is_read_by_model_as_an_object_an_array_or_a_stream() {
    let result = r#"{"type":"result","subtype":"success","is_error":false,"result":"Done.","total_cost_usd":9,
 "usage":{"input_tokens":1},"modelUsage":{
 "big":{"inputTokens":10,"outputTokens":20,"cacheReadInputTokens":300,"cacheCreationInputTokens":40,"costUSD":0.25},
 "small":{"inputTokens":5,"outputTokens":6,"cacheReadInputTokens":0,"cacheCreationInputTokens":0,"costUSD":0.001}}}"#;
    let spend = Spend::from_iter([
        ("big", used(Some(250_000_000), [Some(350), Some(20), Some(300), Some(40), None])),
        ("small", used(Some(1_000_000), [Some(5), Some(6), Some(0), Some(0), None])),
    ]);
    let expected = Stated { spend, answer: Some("Done.".into()), fault: None };
    let init = r#"{"type":"system","subtype":"init"}"#;
    for stdout in
        [result.into(), format!("[{init},{result}]"), format!("[warn] x\n{init}\n{{\"cut\n{result}\n")]
    {
        assert_eq!(Agent::ClaudeCode.read(stdout.as_bytes(), b""), expected);
    }
}

#[test]
fn claude_code_faults_are_the_providers_errors_alone() {
    for (fields, expected) in [
        (
            r#""subtype":"success","result":"Invalid API key · Please run /login""#,
            Some(Fault::Authentication),
        ),
        (r#""subtype":"success","result":"Slow down","api_error_status":429"#, Some(Fault::RateLimit)),
        (r#""subtype":"success","result":"API Error: 529 Overloaded""#, Some(Fault::Api)),
        (r#""subtype":"success","result":"Prompt is too long""#, None),
        (r#""subtype":"error_max_turns","errors":["Reached maximum number of turns"]"#, None),
        (r#""subtype":"error_max_budget_usd""#, None),
    ] {
        let stdout = format!(r#"{{"type":"result","is_error":true,{fields}}}"#);
        assert_eq!(fault(Agent::ClaudeCode, &stdout), expected, "{fields}");
    }
    let about_errors =
        r#"{"type":"result","subtype":"success","is_error":false,"result":"Fixed API Error: 429"}"#;
    assert_eq!(fault(Agent::ClaudeCode, about_errors), None);
}

#[test]
fn codex_counts_its_last_event_and_outlives_a_reconnection() {
    let stdout = r#"{"type":"turn.completed","usage":{"input_tokens":10,"cached_input_tokens":0,"output_tokens":1}}
{"type":"error","message":"Reconnecting... 1/5"}
{"type":"item.completed","item":{"id":"item_1","type":"agent_message","text":"Done."}}
{"type":"turn.completed","usage":{"input_tokens":30,"cached_input_tokens":8,"output_tokens":7,"reasoning_output_tokens":2}}"#;
    let spend = Spend::of(None, used(None, [Some(30), Some(7), Some(8), None, Some(2)]));
    let expected = Stated { spend, answer: Some("Done.".into()), fault: None };
    assert_eq!(Agent::Codex.read(stdout.as_bytes(), b""), expected);
    let failed = r#"{"type":"turn.failed","error":{"message":"unexpected status 401"}}"#;
    assert_eq!(fault(Agent::Codex, failed), Some(Fault::Authentication));
}

#[test]
fn gemini_counts_thoughts_as_output() {
    let stdout = "Loaded cached credentials.\n{\n  \"response\": \"Done.\",\n  \"stats\": {\"models\": {\"pro\": \
        {\"tokens\": {\"prompt\": 100, \"candidates\": 20, \"total\": 153, \"cached\": 60, \"thoughts\": 30, \
        \"tool\": 3}}}}\n}\n";
    let spend = Spend::of(Some("pro"), used(None, [Some(103), Some(50), Some(60), None, Some(30)]));
    let expected = Stated { spend, answer: Some("Done.".into()), fault: None };
    assert_eq!(Agent::Gemini.read(stdout.as_bytes(), b""), expected);

    let stream = br#"{"type":"result","status":"success","stats":{"total_tokens":150,"input_tokens":100,"output_tokens":20}}"#;
    let spend = Spend::of(None, used(None, [Some(100), Some(50), None, None, None]));
    assert_eq!(Agent::Gemini.read(stream, b"").spend, spend);

    let quota = b"{\n  \"error\": {\"type\": \"Error\", \"message\": \"Quota exceeded\", \"code\": 1}\n}";
    assert_eq!(Agent::Gemini.read(b"", quota).fault.unwrap().0, Fault::RateLimit);
    let turns =
        r#"{"error":{"type":"FatalTurnLimitedError","message":"Reached max session turns","code":53}}"#;
    assert_eq!(fault(Agent::Gemini, turns), None);
}

#[test]
fn unreported_usage_stays_unknown() {
    for agent in [Agent::ClaudeCode, Agent::Codex, Agent::Gemini] {
        assert_eq!(agent.read(b"plain text\n[1, 2]\n{\"a\": 1}", b"{"), Stated::default());
    }
}

#[test]
fn a_usage_file_is_added_up_or_refused() {
    let spend = own::read(br#"{"model":"m","usd":0.5,"input":3} [{"model":"m","usd":1,"input_tokens":4}]"#);
    assert_eq!(spend, Ok(Spend::of(Some("m"), used(Some(1_500_000_000), [Some(7), None, None, None, None]))));
    assert!(own::read(br#"{"dollars":1}"#).unwrap_err().contains("dollars"));
    assert!(own::read(br#"{"usd":-1}"#).unwrap_err().contains("usd"));
}
