//! What a row's Attempt keeps: checks, Messages, other columns and costs, but no secret.

use scorestone::prices::Prices;
use scorestone::record::{Message, ToolCall, ToolResult};
use scorestone::{Error, Withheld};
use scorestone_import::Options;
use serde_json::{Value, json};

use crate::support::Bench;

fn row(more: Value) -> String {
    let mut row = json!({"model": "a", "task": "t", "reward": 1});
    row.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    row.to_string()
}

#[test]
fn checks_are_read_and_whatever_is_not_stays_as_evidence() {
    let bench = Bench::new();
    let table = [
        row(json!({"checks": {"a": true, "b": "failed", "c": "skipped"}, "seed": [7]})),
        row(json!({"checks": [{"name": "a", "passed": 1}, {"name": "b", "status": "failed"}]})),
    ];
    bench.table(table.join("\n"), &Options::default());
    let attempts = bench.attempts();
    for attempt in &attempts {
        assert_eq!(attempt.facts.checks, [("a".into(), true), ("b".into(), false)].into());
    }
    assert_eq!(
        bench.attachment(&attempts[0], "columns.json"),
        r#"{"checks":{"a":true,"b":"failed","c":"skipped"},"seed":[7]}"#
    );
    assert!(attempts[1].evidence.attachments.is_empty());
}

#[test]
fn the_usual_shapes_of_messages_give_one_transcript() {
    let bench = Bench::new();
    let call =
        json!({"id": "1", "type": "function", "function": {"name": "ls", "arguments": "{\"all\":true}"}});
    let plain = json!([
        {"role": "assistant", "content": "Looking.", "reasoning_content": "Hm.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "a.txt"},
    ]);
    let blocks = json!([
        {"role": "assistant", "content": [
            {"type": "thinking", "thinking": "Hm."},
            {"type": "text", "text": "Looking."},
            {"type": "tool_use", "id": "1", "name": "ls", "input": {"all": true}}]},
        {"role": "tool", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "a.txt"}]},
    ]);
    let tool_calls =
        vec![ToolCall { id: "1".into(), name: "ls".into(), arguments: r#"{"all":true}"#.into() }];
    let tool_results = vec![ToolResult { call: "1".into(), text: "a.txt".into(), failed: false }];
    let wanted = [
        Message { reasoning: "Hm.".into(), tool_calls, ..Message::new("assistant", "Looking.") },
        Message { tool_results, ..Message::new("tool", "") },
    ];
    let rows = [plain, blocks, json!(wanted)].map(|messages| row(json!({"messages": messages})));
    bench.table(rows.join("\n"), &Options::default());
    for attempt in bench.attempts() {
        assert_eq!(bench.transcript(&attempt).unwrap(), wanted);
        assert!(attempt.evidence.attachments.is_empty());
    }

    let items = json!([
        {"type": "function_call", "id": "x", "call_id": "1", "name": "ls", "arguments": "{\"all\":true}"},
        {"type": "function_call_output", "call_id": "1", "output": "a.txt"},
        {"role": "user", "content": [{"type": "image_url"}]},
    ]);
    let (messages, is_whole) = scorestone_import::read_messages(items.to_string().as_bytes());
    assert_eq!((&messages[0].tool_calls, &messages[1]), (&wanted[0].tool_calls, &wanted[1]));
    assert_eq!((&*messages[2].text, is_whole), ("[image_url]", false));
}

#[test]
fn text_that_was_cut_inside_an_emoji_costs_no_score() {
    let bench = Bench::new();
    bench.table(
        row(json!({"messages": [{"role": "user", "content": "CUT"}]})).replace("CUT", r"\ud83d"),
        &Options::default(),
    );
    assert_eq!(bench.transcript(&bench.attempts()[0]).unwrap()[0].text, "\u{fffd}");
}

#[test]
fn a_huge_transcript_stays_whole_and_its_attempt_within_the_ceilings() {
    let (bench, text) = (Bench::new(), "word ".repeat(1 << 20));
    bench.table(row(json!({"messages": [{"role": "user", "content": text}]})), &Options::default());
    assert!(bench.attachment(&bench.attempts()[0], "overflow/transcript.jsonl").contains(&text));
}

#[test]
fn secrets_are_removed_before_hashing() {
    let table = |tail: &str| {
        let key = format!("sk-{}", tail.repeat(10));
        let messages = json!([{"role": "user", "content": format!("use {key}")}]);
        row(
            json!({"model": format!("https://me:{tail}@host"), "task": "task-sk-learn-pipeline", "messages": messages,
                   "error": key, "config": {"api_key": tail, "max_tokens": 5}}),
        )
    };
    let bench = Bench::new();
    bench.write("t.csv", table("a1B2"));
    let report = bench.import("t.csv", &Options::default());
    assert_eq!(
        (report.secrets_removed, report.experiments[0].merged.id),
        (4, crate::support::id_of(table("c3D4")))
    );
    let attempt = &bench.attempts()[0];
    assert_eq!(&*attempt.facts.environment.name, "task-sk-learn-pipeline");
    assert_eq!(
        bench.attachment(attempt, "columns.json"),
        r#"{"config":{"api_key":"[redacted]","max_tokens":5}}"#
    );
}

#[test]
fn omitted_evidence_is_filled_in_and_purged_evidence_only_on_request() {
    let (bench, table) = (Bench::new(), row(json!({"messages": [{"role": "user", "content": "hi"}]})));
    let (id, transcript) = (crate::support::id_of(&table), || bench.transcript(&bench.attempts()[0]));
    assert_eq!(bench.table(&table, &Options { scores_only: true, ..Options::default() }).merged.id, id);
    assert_eq!(transcript(), Err(Error::Withheld(Withheld::Omitted)));
    bench.table(&table, &Options::default());
    assert_eq!(transcript(), Ok(vec![Message::new("user", "hi")]));

    bench.room.purge(bench.attempts()[0].id).unwrap();
    bench.table(&table, &Options::default());
    assert_eq!(transcript(), Err(Error::Withheld(Withheld::Purged)));
    bench.table(&table, &Options { restore_purged: true, ..Options::default() });
    assert!(transcript().is_ok());
}

#[test]
fn prices_supersede_and_count_nothing_twice() {
    let bench = Bench::new();
    let header = "candidate,task,reward,input_tokens,cache_read_tokens,output_tokens,cost_usd";
    bench.write("t.csv", format!("{header}\nbig,1,1,1000,900,50,\nbig,2,1,1000,900,50,2\nother,1,1,5,,5,\n"));
    bench.import("t.csv", &Options::default());
    let rates = json!({"input_cost_per_token": 3e-6, "cache_read_input_token_cost": 3e-7, "output_cost_per_token": 15e-6});
    let prices = Prices::parse(json!({"big": rates}).to_string().as_bytes()).ok();
    let report = bench.import("t.csv", &Options { prices, ..Options::default() });
    let merged = report.experiments[0].merged;
    assert_eq!((merged.added, merged.replaced, merged.present), (0, 1, 2));
    assert_eq!(report.unpriced_models, ["other".into()].into());
    let costs: Vec<_> = bench.attempts().iter().map(|attempt| attempt.facts.spend.nanodollars()).collect();
    assert_eq!(costs, [Some(1_320_000), Some(2_000_000_000), None]);
}
