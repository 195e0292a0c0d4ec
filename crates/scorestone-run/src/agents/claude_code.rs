//! `claude --print --output-format stream-json --verbose`, or `json`, which is the stream's `result` alone.

use std::collections::BTreeMap;
use std::path::Path;

use scorestone::record::{AgentError, Spend, ToolCall, ToolResult, Usage};
use serde_json::Value;

use super::events::{count, items, members, shown, text};
use super::session::{Dialect, MAX_IDS, Session, State};

/// The reasons for ending that lie with the provider, unless they turn out to be the model's own failure.
const PROVIDER_REASONS: [&str; 3] = ["api_error", "model_error", "five_hour_line_reached"];

#[derive(Default)]
pub(super) struct ClaudeCode {
    /// The model and usage of each request since the last total, by its message's id.
    requests: BTreeMap<String, (String, Usage)>,
}

impl Dialect for ClaudeCode {
    fn event(&mut self, event: &Value, session: &mut Session) {
        match (text(&event["type"]), text(&event["subtype"])) {
            ("system", "init") => session.start(),
            ("system", "thinking_tokens") => session.advance(),
            ("system", "api_retry") => {
                let status = event["error_status"].as_u64();
                let answer = status.map_or("no answer".into(), |status| format!("status {status}"));
                let words = format!("{} ({answer}) on attempt {}", text(&event["error"]), event["attempt"]);
                session.conversation.add("error", &words);
                session.retry(status, words);
            }
            ("system", "background_tasks_changed") => {
                let is_agent = |task: &Value| {
                    task["ambient"] != true
                        && ["agent", "workflow"].iter().any(|it| text(&task["task_type"]).contains(it))
                };
                session.awaits_subagents = items(&event["tasks"]).any(is_agent);
            }
            // The end of a job in the background starts another turn.
            ("system", "task_notification")
                if event["status"] != "stopped" && matches!(session.state, State::Done) =>
            {
                session.start();
            }
            ("stream_event", _) => self.partial_message(event, session),
            ("assistant", _) if event["message"]["model"] == "<synthetic>" => {
                // The agent itself speaks, in its model's place.
                let role = if event["error"].is_null() { "system" } else { "error" };
                session.conversation.add(role, &content_text(&event["message"]["content"]));
            }
            ("assistant", _) => {
                session.advance();
                self.count_request(&event["message"]);
                add_content(event, "assistant", session);
            }
            ("user", _) => add_content(event, "user", session),
            ("result", _) => self.result(event, session),
            _ => {}
        }
    }

    fn settle(&mut self, _home: &Path, session: &mut Session) {
        let requests = std::mem::take(&mut self.requests).into_values().collect();
        session.add_up("after the last result", requests, "its messages");
    }
}

impl ClaudeCode {
    /// Each block of a message comes as an event of its own, with the usage of the whole request so far.
    fn count_request(&mut self, message: &Value) {
        let mut usage = request_usage(&message["usage"]);
        if message["stop_reason"].is_null() {
            // Until the answer has ended, its count of output is a placeholder.
            usage = Usage { output: None, reasoning: None, ..usage };
        }
        if usage != Usage::default() && self.requests.len() < MAX_IDS {
            let (_, known) =
                self.requests.entry(shown(&message["id"])).or_insert((shown(&message["model"]), usage));
            if usage.output.is_some() {
                *known = usage;
            }
        }
    }

    /// With `--include-partial-messages`, the true count of a request's output follows its message.
    fn partial_message(&mut self, event: &Value, session: &mut Session) {
        session.advance();
        if event["event"]["type"] == "message_delta"
            && let Some((_, known)) = self.requests.get_mut(text(&event["api_message_id"]))
        {
            let Usage { output, reasoning, .. } = request_usage(&event["event"]["usage"]);
            *known = Usage { output, reasoning, ..*known };
        }
    }

    fn result(&mut self, result: &Value, session: &mut Session) {
        let spend = total(result);
        // After a crash the total may be all zeros.
        if self.requests.is_empty() || spend.by_model().iter().any(|(_, usage)| usage.input > Some(0)) {
            self.requests.clear();
            session.set_total(text(&result["session_id"]), spend);
        }
        let reason = text(&result["terminal_reason"]);
        if reason.starts_with("aborted") {
            // It was interrupted, which says nothing of what it was doing.
            return;
        }
        if result["is_error"] != true && !text(&result["subtype"]).starts_with("error") {
            session.conversation.conclude(text(&result["result"]));
            session.state = State::Done;
            return;
        }
        let kinds = [
            "subtype",
            "terminal_reason",
            "stop_reason",
            "api_error",
            "api_error_type",
            "startup_failure_reason",
        ];
        let words: Vec<_> = items(&result["errors"]).map(text).chain(result["result"].as_str()).collect();
        let status = result["api_error_status"].as_u64();
        // Versions that give no reason end a failed request as a `success` with `is_error`.
        let is_failed_request = reason.is_empty() && result["subtype"] == "success";
        session.expect_signs_of_work();
        session.fail(AgentError {
            kinds: kinds.iter().filter_map(|key| result[key].as_str()).map(String::from).collect(),
            words: if words.is_empty() { shown(&result["subtype"]) } else { words.join("\n") },
            status,
            from_provider: status.is_some() || PROVIDER_REASONS.contains(&reason) || is_failed_request,
        });
    }
}

fn add_content(event: &Value, role: &str, session: &mut Session) {
    let conversation = &mut session.conversation;
    let role = match &event["parent_tool_use_id"] {
        Value::String(call) => &format!("{role} in {call}"),
        _ => role,
    };
    let content = &event["message"]["content"];
    conversation.add(role, text(content));
    for block in items(content) {
        let kind = text(&block["type"]);
        if kind == "thinking" {
            conversation.think(role, text(&block["thinking"]));
        } else if kind.ends_with("tool_use") {
            let [id, name, arguments] = ["id", "name", "input"].map(|key| shown(&block[key]));
            conversation.call(role, ToolCall { id, name, arguments });
        } else if kind.ends_with("tool_result") {
            let call = shown(&block["tool_use_id"]);
            let failed = block["is_error"] == true;
            conversation.answer(ToolResult { call, text: content_text(&block["content"]), failed });
        } else {
            conversation.say(role, "\n", &block_text(block));
        }
    }
}

fn content_text(content: &Value) -> String {
    if content.is_array() {
        items(content).map(block_text).collect::<Vec<_>>().join("\n")
    } else {
        shown(content)
    }
}

/// Blocks that hold only encoded bytes are named.
fn block_text(block: &Value) -> String {
    match text(&block["type"]) {
        "text" => shown(&block["text"]),
        kind @ ("image" | "document" | "redacted_thinking") => format!("[{kind}]"),
        _ => shown(block),
    }
}

/// `modelUsage` includes subagents and helper models, which `usage` leaves out.
fn total(result: &Value) -> Spend {
    let dollars = |value: &Value| value.as_f64().and_then(Usage::nanodollars_from);
    let by_model = members(&result["modelUsage"]).map(|(model, used)| {
        let keys = ["inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
        // A model that it has no price for is charged at the rate of another.
        let nanodollars = dollars(&used["costUSD"]).filter(|_| used["costBasis"] != "unknown");
        (model, Usage { nanodollars, ..tokens(keys.map(|key| &used[key]), &used["thinkingTokens"]) })
    });
    let spend: Spend = by_model.collect();
    let whole = Usage { nanodollars: dollars(&result["total_cost_usd"]), ..request_usage(&result["usage"]) };
    if spend.by_model().is_empty() && whole != Usage::default() { Spend::of(None, whole) } else { spend }
}

fn request_usage(used: &Value) -> Usage {
    let keys = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    tokens(keys.map(|key| &used[key]), &used["output_tokens_details"]["thinking_tokens"])
}

fn tokens(counts: [&Value; 4], thinking: &Value) -> Usage {
    let [uncached, output, cache_read, cache_write] = counts.map(count);
    Usage {
        nanodollars: None,
        input: uncached.map(|uncached| uncached + cache_read.unwrap_or(0) + cache_write.unwrap_or(0)),
        output,
        cache_read,
        cache_write,
        reasoning: count(thinking),
    }
}
