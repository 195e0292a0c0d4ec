//! What is read from Inspect's logs.

use scorestone::record::{Fault, Outcome};
use scorestone_import::Options;
use serde_json::{Value, json};

use crate::harness::{DEFLATE, ZSTD, counts, into_t, text, verdict, warnings, with, with_scorer, zip};
use crate::support::{Bench, assert_has};

pub(crate) fn header(ids: &[&str], changes: Value) -> Value {
    let eval = json!({
        "run_id": "R1", "created": "2026-03-01T10:00:00+00:00", "task": "sums", "task_id": "TaskId",
        "model": "mock/small", "dataset": {"sample_ids": ids}, "config": {"epochs": 1},
        "packages": {"inspect_ai": "0.3.299"}, "scorers": [{"name": "grade"}],
    });
    with(json!({"version": 2, "status": "success", "eval": eval}), changes)
}

pub(crate) fn sample(id: &str, value: Value, changes: Value) -> Value {
    let sample = json!({
        "id": id, "epoch": 1, "input": "2+2?", "target": "4", "scores": {"grade": {"value": value}},
        "messages": [{"role": "user", "content": "2+2?"}, {"role": "assistant", "content": "4"}],
        "started_at": "2026-03-01T10:00:01+00:00", "completed_at": "2026-03-01T10:00:02+00:00",
        "total_time": 1.25,
    });
    with(sample, changes)
}

pub(crate) fn errored(id: &str, message: &str) -> Value {
    sample(id, json!(null), json!({"scores": null, "error": {"message": message, "traceback": "line 1"}}))
}

pub(crate) fn eval_log(header: &Value, samples: &[Value]) -> Vec<u8> {
    let name =
        |sample: &Value| format!("samples/{}_epoch_{}.json", sample["id"].as_str().unwrap(), sample["epoch"]);
    let mut members: Vec<_> = samples.iter().map(|sample| (name(sample), text(sample))).collect();
    members.push(("header.json".into(), text(header)));
    zip(ZSTD, &members)
}

pub(crate) fn json_log(header: &Value, samples: &[Value]) -> String {
    text(&with(header.clone(), json!({"samples": samples})))
}

fn imported(changes: Value, samples: &[Value]) -> Bench {
    let bench = Bench::new();
    bench.write("log.eval", eval_log(&header(&[], changes), samples));
    bench.add("log.eval");
    bench
}

fn old() -> Value {
    json!({"eval": {"packages": {"inspect_ai": "0.3.95.dev16+g65"}}})
}

#[test]
fn values_mean_what_they_do_in_inspect() {
    let values = json!(["C", "P", "I", "N", true, "YES", "false", "0.25", 0.75, "odd", [1], "NaN"]);
    let ids = ('a'..).map(String::from);
    let samples: Vec<_> =
        ids.zip(values.as_array().unwrap()).map(|(id, it)| sample(&id, it.clone(), json!({}))).collect();
    let mut expected = [1.0, 0.5, 0.0, 0.0, 1.0, 1.0, 0.0, 0.25, 0.75, 0.0, 0.0].map(verdict).to_vec();
    expected.push(Outcome::Fault(Fault::Unscored));
    assert_eq!(imported(json!({}), &samples).outcomes(), expected);
}

#[test]
fn faults_stay_apart_from_failures() {
    let samples = [
        errored("a", "RateLimitError('Error code: 429')"),
        errored("b", "CancelledError('Cancelled via cancel scope')"),
        sample("c", json!("I"), json!({"limit": {"type": "time", "limit": 5}})),
        sample("d", json!("NaN"), json!({"scores": {"grade": {"reason": "excluded"}}})),
        sample("e", json!("C"), json!({"invalidation": {"timestamp": "2026-03-02T00:00:00Z"}})),
        sample("f", json!("C"), json!({"error": {"message": "ValueError('late')"}})),
    ];
    let [limited, cancelled, excluded] =
        [Fault::RateLimit, Fault::Cancelled, Fault::Excluded].map(Outcome::Fault);
    let bench = imported(json!({}), &samples);
    assert_eq!(bench.outcomes(), [limited, cancelled, verdict(0.0), excluded, excluded, verdict(1.0)]);
    assert_has(&bench.attachment(&bench.attempts()[0], "error.txt"), &["429", "line 1"]);
    assert_eq!(imported(old(), &samples[5..]).outcomes(), [Outcome::Fault(Fault::Error)]);
}

#[test]
fn tokens_follow_one_convention() {
    let tokens = |changes: Value, model: &str, [input, output, total, cached, reasoning]: [u64; 5]| {
        let usage = json!({
            "input_tokens": input, "output_tokens": output, "total_tokens": total,
            "input_tokens_cache_read": cached, "reasoning_tokens": reasoning,
        });
        let bench = imported(changes, &[sample("a", json!(1), json!({"model_usage": {model: usage}}))]);
        let usage = bench.attempts()[0].facts.spend.by_model()[0].1;
        [usage.input.unwrap(), usage.output.unwrap()]
    };
    assert_eq!(tokens(json!({}), "openai/x", [100, 50, 1050, 900, 20]), [1000, 50]);
    assert_eq!(tokens(json!({}), "openai/x", [100, 50, 170, 20, 20]), [120, 50]);
    assert_eq!(tokens(old(), "openai/x", [1000, 50, 1050, 900, 20]), [1000, 50]);
    assert_eq!(tokens(old(), "anthropic/x", [1000, 50, 1050, 900, 0]), [1900, 50]);
    assert_eq!(tokens(old(), "google/x", [100, 50, 180, 40, 30]), [100, 80]);
}

#[test]
fn other_scorers_give_scores_and_checks_and_can_be_chosen() {
    let parts = json!({"scores": {"parts": {"value": {"builds": true, "style": 0.25, "tests": "I"}}}});
    let declared = json!({"eval": {"scorers": [{"name": "grade"}, {"name": "parts"}]}});
    let bench = imported(declared, &[sample("a", json!("C"), parts)]);
    let facts = bench.attempts()[0].facts.clone();
    assert_eq!(json!(facts.checks), json!({"parts.builds": true, "parts.tests": false}));
    assert_eq!(json!(facts.scores), json!({"parts.builds": 1.0, "parts.style": 0.25, "parts.tests": 0.0}));
    assert_eq!(facts.timing.duration_us, Some(1_250_000));

    assert_has(&bench.refused("log.eval", &with_scorer("nope")), &["no scorer `nope`", "`grade`"]);
    bench.import("log.eval", &with_scorer("parts.style"));
    assert_eq!(bench.rewards(), [0.25]);
}

#[test]
fn a_transcript_has_reasoning_tools_and_attached_text() {
    let content =
        json!([{"type": "reasoning", "reasoning": "hm"}, {"type": "text", "text": "attachment://k"}]);
    let call = json!({"id": "c1", "function": "bash", "arguments": {"cmd": "attachment://k"}});
    let messages = json!([
        {"role": "user", "content": [{"type": "image", "image": "attachment://i"}]},
        {"role": "assistant", "content": content, "tool_calls": [call]},
        {"role": "tool", "content": "", "tool_call_id": "c1", "error": {"message": "denied"}},
    ]);
    let changes = json!({"messages": messages, "attachments": {"k": "long text"}});
    let bench = imported(json!({}), &[sample("a", json!(1), changes)]);
    let [user, assistant, tool] = &bench.transcript(&bench.attempts()[0]).unwrap()[..] else { panic!() };
    assert_eq!([&*user.text, &assistant.reasoning, &assistant.text], ["[image]", "hm", "long text"]);
    assert_eq!(assistant.tool_calls[0].arguments, r#"{"cmd":"long text"}"#);
    assert_eq!((&*tool.tool_results[0].text, tool.tool_results[0].failed), ("denied", true));
}

#[test]
fn an_unfinished_archive_may_mix_shapes_and_repeat_names() {
    let shell = sample("set/b", json!("C"), json!({"messages": null, "message_refs": [[1, 3]]}));
    let shell = text(&shell).replace(r#""messages":null,"#, "");
    let said = |content: &str| json!({"role": "user", "content": content});
    let members = [
        ("_journal/start.json", text(&header(&["a", "set/b", "c"], json!({})))),
        ("samples/a_epoch_1.json", text(&sample("a", json!("I"), json!({})))),
        ("samples/set/b_epoch_1/sample.json", shell),
        ("samples/set/b_epoch_1/messages/2.json", text(&json!([said("attachment://0")]))),
        ("samples/set/b_epoch_1/messages/0.json", text(&json!([said("unused"), said("first")]))),
        ("samples/set/b_epoch_1/attachments/0.json", text(&json!(["second"]))),
        ("samples/set/b_epoch_1/events/stats.json", "{}".into()),
        ("samples/a_epoch_1.json", text(&sample("a", json!("P"), json!({})))),
    ];
    for method in [DEFLATE, ZSTD] {
        let bench = Bench::new();
        bench.write("log.eval", zip(method, &members));
        assert_eq!(counts(&bench.add("log.eval")), [[2, 0, 1]]);
        assert_eq!(bench.rewards(), [0.5, 1.0]);
        let messages = bench.transcript(&bench.attempts()[1]).unwrap();
        assert_eq!(messages.iter().map(|it| &it.text).collect::<Vec<_>>(), ["first", "second"]);
    }
}

#[test]
fn ids_that_are_only_positions_plan_nothing() {
    let bench = Bench::new();
    bench.write("log.json", json_log(&header(&["1"], json!({})), &[sample("a", json!(1), json!({}))]));
    assert_eq!(counts(&bench.add("log.json")), [[1, 0, 0]]);
}

#[test]
fn the_headline_comes_with_the_reason_for_a_difference() {
    let score =
        json!({"name": "grade", "scorer": "grade", "reducer": "max", "metrics": {"accuracy": {"value": 1}}});
    let samples = [sample("a", json!("C"), json!({})), sample("a", json!("I"), json!({"epoch": 2}))];
    let bench = Bench::new();
    bench.write("log.eval", eval_log(&header(&["a"], json!({"results": {"scores": [score]}})), &samples));
    let headline = bench.add("log.eval").headlines.remove(0);
    assert_eq!((headline.theirs, headline.ours), (1.0, Some(0.5)));
    assert_has(&headline.reason.unwrap(), &["`max`"]);
}

#[test]
fn damage_is_named_and_a_skipped_sample_is_missing() {
    let (bench, header) = (Bench::new(), header(&["a", "b"], json!({})));
    let samples = ["a", "b"].map(|id| sample(id, json!(1), json!({})));
    let (archive, json) = (eval_log(&header, &samples), json_log(&header, &samples));
    bench.write("cut.eval", &archive[..archive.len() - 30]);
    assert_has(&bench.refused("cut.eval", &into_t()), &["not a whole zip archive"]);
    bench.write("cut.json", &json[..json.len() - 30]);
    assert_has(&bench.refused("cut.json", &into_t()), &["cut short"]);

    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    bench.write("deep.json", json.replacen(r#""4""#, &deep, 1));
    assert_has(&bench.refused("deep.json", &into_t()), &["sample a, epoch 1", "200 levels"]);
    let report = bench.import("deep.json", &Options { skip_unreadable: true, ..into_t() });
    assert_eq!(counts(&report.experiments[0]), [[1, 0, 1]]);
}

#[test]
fn no_changed_byte_of_an_archive_changes_a_score() {
    let archive = eval_log(&header(&["a"], json!({})), &[sample("a", json!(0.5), json!({}))]);
    let (bench, mut rng) = (Bench::new(), fastrand::Rng::with_seed(3));
    for _ in 0..150 {
        let mut damaged = archive.clone();
        damaged[rng.usize(..archive.len())] ^= 1 << rng.u8(..8);
        let path = bench.write("log.eval", damaged);
        if scorestone_import::import(&bench.room, &[path], &into_t()).is_ok() {
            assert!(bench.rewards().iter().all(|reward| *reward == 0.5));
        }
    }
    assert_eq!(bench.rewards(), [0.5]);
}

#[test]
fn a_sample_over_the_limit_keeps_its_score() {
    let name = "samples/a_epoch_1.json";
    let summaries = json!([{"id": "a", "epoch": 1, "scores": {"grade": {"value": "C"}}}]);
    let members = [
        ("header.json", text(&header(&["a"], json!({})))),
        ("summaries.json", text(&summaries)),
        (name, "{}".into()),
    ];
    let mut archive = zip(ZSTD, &members);
    // The last directory entry has its member's size 22 bytes before its name, and the end record is as long.
    let size = archive.len() - 22 - name.len() - 22;
    archive[size..size + 4].copy_from_slice(&((1_u32 << 30) + 1).to_le_bytes());
    let bench = Bench::new();
    bench.write("log.eval", archive);
    assert_has(&warnings(&bench.import("log.eval", &into_t())), &["over the size limit"]);
    assert_eq!(bench.rewards(), [1.0]);
}
