use super::*;

const INIT: &str = r#"{"type":"system","subtype":"init"}"#;

pub(super) const WORK: &str = r#"{"type":"system","subtype":"init"}
{"type":"assistant","message":{"id":"1","model":"big","content":[{"type":"thinking","thinking":"Hm."}],"usage":{"input_tokens":3,"cache_read_input_tokens":7,"output_tokens":1}}}
{"type":"assistant","message":{"id":"1","model":"big","content":[{"type":"text","text":"Look."},{"type":"tool_use","id":"a","name":"Task","input":{"n":1}}],"usage":{"input_tokens":3,"cache_read_input_tokens":7,"output_tokens":1}}}
{"type":"assistant","parent_tool_use_id":"a","message":{"id":"2","model":"big","content":[{"type":"text","text":"Half \ud83d, whole \ud83d\ude00, none \\ud83d"}],"usage":{"input_tokens":5,"cache_read_input_tokens":0,"output_tokens":1}}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":[{"type":"text","text":"No."},{"type":"image"}]}]}}
{"type":"assistant","message":{"id":"3","model":"big","content":[{"type":"text","text":"Done."}]}}"#;

const RESULT: &str = r#"{"type":"result","subtype":"success","is_error":false,"result":"Done.","total_cost_usd":9,
 "usage":{"input_tokens":1},"modelUsage":{
 "big":{"inputTokens":10,"outputTokens":20,"thinkingTokens":8,"cacheReadInputTokens":300,"cacheCreationInputTokens":40,"costUSD":0.25},
 "odd":{"inputTokens":5,"outputTokens":6,"costUSD":0.001,"costBasis":"unknown"}}}"#;

fn claude(events: &[&str], ending: process::Ending) -> Account {
    read(Agent::ClaudeCode, &events.join("\n"), "", ending)
}

#[test]
fn a_result_is_read_as_an_object_an_array_or_a_stream_and_a_guess_is_no_cost() {
    let spend = Spend::from_iter([
        ("big", used(Some(250_000_000), [Some(350), Some(20), Some(300), Some(40), Some(8)])),
        ("odd", used(None, [Some(5), Some(6), None, None, None])),
    ]);
    for events in [&[RESULT][..], &[&format!("[{INIT},{RESULT}]")], &["[warn] x", INIT, "{\"cut", RESULT]] {
        let account = claude(events, Exit(0));
        assert_eq!((&account.spend, account.outcome()), (&spend, (Ending::Finished, None)));
        assert_eq!(account.transcript(), ["assistant: Done."]);
    }
    let again = RESULT.replacen('{', r#"{"session_id":"another","#, 1);
    assert_eq!(claude(&[RESULT, RESULT, &again], Exit(0)).spend.by_model()[0].1.output, Some(40));
}

#[test]
fn a_stream_gives_the_transcript_and_the_input_even_without_a_result() {
    let transcript = [
        r#"assistant: (Hm.) Look. a=Task{"n":1}"#,
        "assistant in a: Half \u{FFFD}, whole 😀, none \\ud83d",
        "tool: a!No.\n[image]",
        "assistant: Done.",
    ];
    assert_eq!(claude(&[WORK, RESULT], Exit(0)).transcript(), transcript);
    let killed = claude(&[WORK], Timeout);
    assert_eq!(killed.transcript(), transcript);
    assert_eq!(killed.outcome(), (Ending::Timeout, None));
    assert_eq!(killed.spend, Spend::of(Some("big"), used(None, [Some(15), None, Some(7), None, None])));

    let ends = ["1", "2"].map(|id| {
        format!(r#"{{"type":"stream_event","api_message_id":"{id}","event":{{"type":"message_delta","usage":{{"output_tokens":9}}}}}}"#)
    });
    assert_eq!(claude(&[WORK, &ends[0], &ends[1]], Timeout).spend.by_model()[0].1.output, Some(18));
}

#[test]
fn only_the_providers_errors_and_a_failed_start_are_faults() {
    use Ending::{Crashed, Finished, Limit};
    for (fields, expected) in [
        (r#""subtype":"success","result":"Not logged in""#, (Crashed, Some(Fault::Authentication))),
        (
            r#""subtype":"success","result":"Slow down","api_error_status":429"#,
            (Crashed, Some(Fault::RateLimit)),
        ),
        (r#""subtype":"success","result":"API Error: 529 Overloaded""#, (Crashed, Some(Fault::Api))),
        (r#""subtype":"success","result":"Prompt is too long""#, (Limit, None)),
        (r#""subtype":"success","result":"API Error: No","stop_reason":"refusal""#, (Finished, None)),
        (r#""subtype":"success","result":"API Error: Long","api_error":"max_output_tokens""#, (Limit, None)),
        (r#""subtype":"success","terminal_reason":"malformed_tool_use_exhausted""#, (Crashed, None)),
        (r#""subtype":"error_max_turns","errors":["Reached maximum number of turns"]"#, (Limit, None)),
        (r#""subtype":"error_max_budget_usd""#, (Limit, None)),
        (r#""subtype":"error_during_execution","errors":["No shell"]"#, (Crashed, Some(Fault::Setup))),
        (r#""subtype":"error_during_execution","usage":{"output_tokens":4}"#, (Crashed, None)),
    ] {
        let result = format!(r#"{{"type":"result","is_error":true,{fields}}}"#);
        assert_eq!(claude(&[&result], Exit(1)).outcome(), expected, "{fields}");
    }
    let about_errors =
        r#"{"type":"result","subtype":"success","is_error":false,"result":"Fixed API Error: 429"}"#;
    assert_eq!(claude(&[about_errors], Exit(0)).outcome(), (Finished, None));
}

#[test]
fn a_retry_is_a_fault_only_if_it_lasts_to_the_end() {
    let retry =
        r#"{"type":"system","subtype":"api_retry","attempt":3,"error_status":429,"error":"rate_limit"}"#;
    let aborted = r#"{"type":"result","is_error":true,"terminal_reason":"aborted_streaming"}"#;
    let thinking = r#"{"type":"system","subtype":"thinking_tokens"}"#;
    for (events, fault) in [
        (&[WORK, retry, aborted][..], Some(Fault::RateLimit)),
        (&[INIT, retry, thinking, aborted], None),
        (&[INIT, aborted], Some(Fault::Api)),
    ] {
        assert_eq!(claude(events, Timeout).outcome(), (Ending::Timeout, fault), "{events:?}");
    }
}

#[test]
fn a_result_is_not_final_while_a_subagent_works() {
    let tasks = |kind| {
        format!(
            r#"{{"type":"system","subtype":"background_tasks_changed","tasks":[{{"task_type":"{kind}"}}]}}"#
        )
    };
    for (kind, is_final) in [("local_bash", true), ("local_agent", false)] {
        let mut reader = Reader::new(Agent::ClaudeCode, false);
        reader.hear(Stream::Stdout, format!("{}\n{}\n", tasks(kind), RESULT.replace('\n', "")).as_bytes());
        assert_eq!(reader.has_heard_the_end(), is_final);
    }
}
