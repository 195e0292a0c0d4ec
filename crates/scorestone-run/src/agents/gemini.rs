//! `gemini --output-format stream-json`, which ends in a `result` event, or `json`, which is one object.

use std::collections::BTreeMap;
use std::path::Path;

use scorestone::record::{AgentError, Spend, ToolCall, ToolResult, Usage, Work};
use serde_json::Value;

use super::events::{count, members, shown, text};
use super::logs;
use super::session::{Dialect, Session, State};

/// The errors that do not come from a request. Those of other types do.
const LOCAL_ERRORS: [&str; 7] =
    ["Fatal", "TypeError", "RangeError", "ReferenceError", "SyntaxError", "no_space_left", INVALID_STREAM];

/// The errors that keep it from starting.
const STARTUP_ERRORS: [&str; 5] = [
    "FatalAuthenticationError",
    "FatalConfigError",
    "FatalInputError",
    "FatalSandboxError",
    "FatalUntrustedWorkspaceError",
];

/// The error of a model whose answer cannot be used.
const INVALID_STREAM: &str = "INVALID_STREAM";

/// How much of a session's id is in the name of its log.
const LOG_ID_BYTES: usize = 8;

#[derive(Default)]
pub(super) struct Gemini {
    sessions: logs::Ids,
    /// The last `error` event since the model's last answer, which a `result` does not repeat.
    complaint: Option<String>,
    /// The status of the last failed request, which a stream leaves to the stack traces on stderr.
    status: Option<u64>,
}

impl Dialect for Gemini {
    fn event(&mut self, event: &Value, session: &mut Session) {
        match text(&event["type"]) {
            "init" => {
                self.sessions.enter(text(&event["session_id"]));
                self.forget_errors();
                session.start();
            }
            // The user's message is the prompt.
            "message" if event["role"] == "assistant" => {
                self.forget_errors();
                session.advance();
                let joint = if event["delta"] == true { "" } else { "\n" };
                session.conversation.say("assistant", joint, text(&event["content"]));
            }
            "tool_use" => {
                self.forget_errors();
                session.advance();
                let [id, name, arguments] =
                    ["tool_id", "tool_name", "parameters"].map(|key| shown(&event[key]));
                session.conversation.call("assistant", ToolCall { id, name, arguments });
            }
            "tool_result" => {
                session.advance();
                let mut parts = vec![shown(&event["output"]), shown(&event["error"]["message"])];
                parts.retain(|part| !part.is_empty());
                parts.dedup();
                let failed = event["status"] == "error";
                session.conversation.answer(ToolResult {
                    call: shown(&event["tool_id"]),
                    text: parts.join("\n"),
                    failed,
                });
            }
            "error" => {
                session.conversation.add("error", text(&event["message"]));
                if event["severity"] == "error" {
                    self.complaint = Some(shown(&event["message"]));
                }
            }
            "result" => self.result(event, session),
            "" if ["response", "stats", "error"].iter().any(|key| !event[key].is_null()) => {
                self.sessions.enter(text(&event["session_id"]));
                self.result(event, session);
            }
            _ => {}
        }
    }

    /// With `json`, the error that ends it goes to stderr.
    fn stderr_event(&mut self, event: &Value, session: &mut Session) {
        if event["error"]["type"].is_string() && session.work == Work::Unknown {
            self.result(event, session);
        }
    }

    /// Retries show only here, as in `Attempt 2 failed with status 429. Retrying with backoff...`.
    fn stderr_line(&mut self, line: &str, session: &mut Session) {
        if let Some(status) = line.strip_prefix("  status: ") {
            self.status = status.trim_end().parse().ok();
        }
        let is_retry =
            line.starts_with("Attempt ") && line.contains(" failed") && line.contains(". Retrying ");
        if is_retry && !session.has_result() && !session.conversation.waits_for_a_tool() {
            let status = line.split_once("with status ").and_then(|(_, rest)| rest.get(..3)?.parse().ok());
            session.conversation.add("error", line.trim_end());
            session.retry(status, line.trim_end().into());
        }
    }

    /// An interrupt rarely gets a result out of it. Its log has the main model's requests, each several times.
    fn settle(&mut self, home: &Path, session: &mut Session) {
        if let State::Failed(error @ AgentError { status: None, from_provider: true, .. }) =
            &mut session.state
        {
            error.status = self.status;
        }
        for id in self.sessions.all() {
            if session.total(id).is_some() {
                continue;
            }
            let mut requests = BTreeMap::new();
            logs::read(home, ".gemini/tmp", id.get(..LOG_ID_BYTES).unwrap_or(id), |event| {
                if event["tokens"].is_object() {
                    let usage = detailed_usage(&event["tokens"], "input", "output");
                    requests.insert(shown(&event["id"]), (shown(&event["model"]), usage));
                }
            });
            session.add_up(id, requests.into_values().collect(), "its log");
        }
    }
}

impl Gemini {
    fn forget_errors(&mut self) {
        self.complaint = None;
        self.status = None;
    }

    fn result(&mut self, result: &Value, session: &mut Session) {
        let stats = &result["stats"];
        if stats["models"].is_object() {
            let by_model = members(&stats["models"]).map(|(model, used)| (model, usage(used)));
            session.set_total(self.sessions.current(), by_model.collect());
        } else if stats.is_object() {
            session.set_total(self.sessions.current(), Spend::of(None, usage(stats)));
        }
        session.conversation.conclude(text(&result["response"]));

        let error = &result["error"];
        let kind = text(&error["type"]);
        let complaint = self.complaint.take();
        if kind == "FatalCancellationError" {
            // It was interrupted, which says nothing of what it was doing.
        } else if error.is_object() {
            if STARTUP_ERRORS.contains(&kind) {
                session.expect_signs_of_work();
            }
            session.fail(AgentError {
                kinds: vec![kind.into()],
                words: shown(&error["message"]),
                status: error["code"].as_u64().filter(|code| *code >= 400),
                from_provider: !LOCAL_ERRORS.iter().any(|local| kind.starts_with(local))
                    || kind == "FatalAuthenticationError",
            });
        } else if complaint.is_some() || result["status"] == "error" {
            // A stream has no name for what `json` calls so.
            let kinds = vec![INVALID_STREAM.into()];
            session.fail(AgentError { kinds, words: complaint.unwrap_or_default(), ..AgentError::default() });
        } else {
            session.state = State::Done;
        }
    }
}

fn usage(used: &Value) -> Usage {
    if used["tokens"].is_object() {
        return detailed_usage(&used["tokens"], "prompt", "candidates");
    }
    // A stream has thoughts only in its total.
    let [total, input, answer, cache_read] =
        ["total_tokens", "input_tokens", "output_tokens", "cached"].map(|key| count(&used[key]));
    let output = total.zip(input).and_then(|(total, input)| total.checked_sub(input));
    let reasoning = output.zip(answer).and_then(|(output, answer)| output.checked_sub(answer));
    Usage { input, output: output.max(answer), cache_read, reasoning, ..Usage::default() }
}

/// Thoughts are billed as output, and the prompts of built-in tools as input.
fn detailed_usage(used: &Value, prompt: &str, answer: &str) -> Usage {
    let tokens = |key| count(&used[key]);
    Usage {
        input: tokens(prompt).map(|prompt| prompt + tokens("tool").unwrap_or(0)),
        output: tokens(answer).map(|answer| answer + tokens("thoughts").unwrap_or(0)),
        cache_read: tokens("cached"),
        reasoning: tokens("thoughts"),
        ..Usage::default()
    }
}
