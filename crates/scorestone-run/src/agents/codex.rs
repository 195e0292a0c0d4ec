//! `codex exec --json`: one event a line. Each `turn.completed` holds the totals of its thread so far.

use std::collections::BTreeSet;
use std::path::Path;

use scorestone::record::{AgentError, Spend, ToolCall, ToolResult, Usage};
use serde_json::Value;

use super::events::{count, items, members, shown, text};
use super::logs;
use super::session::{Dialect, MAX_IDS, Session, State};

/// The fields of a tool's item that are not its arguments.
const NO_ARGUMENTS: [&str; 8] =
    ["id", "type", "status", "aggregated_output", "exit_code", "result", "error", "agents_states"];

#[derive(Default)]
pub(super) struct Codex {
    threads: logs::Ids,
    /// The tools that were called and have not answered.
    running: BTreeSet<String>,
}

impl Dialect for Codex {
    fn event(&mut self, event: &Value, session: &mut Session) {
        match text(&event["type"]) {
            "thread.started" => {
                self.threads.enter(text(&event["thread_id"]));
                self.running.clear();
                session.start();
            }
            "turn.started" => session.start(),
            "turn.completed" => {
                session.set_total(self.threads.current(), Spend::of(None, usage(&event["usage"])));
                session.state = State::Done;
            }
            "turn.failed" => {
                let words = shown(&event["error"]["message"]);
                session.fail(AgentError { words, from_provider: true, ..AgentError::default() });
            }
            "error" => {
                session.conversation.add("error", text(&event["message"]));
                session.retry(None, shown(&event["message"]));
            }
            "item.started" => self.item(&event["item"], false, session),
            "item.updated" if event["item"]["type"] == "todo_list" => call(&event["item"], session),
            "item.completed" => self.item(&event["item"], true, session),
            _ => {}
        }
    }

    /// Its output names no model, and has no usage unless a turn completes. Its log has both.
    fn settle(&mut self, home: &Path, session: &mut Session) {
        for thread in self.threads.all() {
            let mut requests = Vec::new();
            logs::read(home, ".codex/sessions", thread, |event| {
                if event["type"] == "token_usage_record" {
                    requests.push((shown(&event["payload"]["model"]), usage(&event["payload"]["usage"])));
                }
            });
            let logged: Spend = requests.iter().map(|(_, usage)| (Spend::UNSTATED, *usage)).collect();
            let tokens =
                |spend: &Spend| spend.by_model().first().map(|(_, usage)| (usage.input, usage.output));
            match session.total(thread).map(tokens) {
                Some(printed) if tokens(&logged) == printed => {
                    session.set_total(thread, requests.into_iter().collect());
                }
                Some(printed) if tokens(&logged) < printed => {}
                _ => session.add_up(thread, requests, "its log"),
            }
        }
    }
}

impl Codex {
    fn item(&mut self, item: &Value, is_complete: bool, session: &mut Session) {
        let id = text(&item["id"]);
        let kind = text(&item["type"]);
        if kind == "error" {
            return session.conversation.add("error", text(&item["message"]));
        }
        // A command that was left running may end at any time, which says nothing of the model.
        let was_running = is_complete && self.running.remove(id);
        if !was_running {
            session.advance();
        }
        match kind {
            "reasoning" | "agent_message" | "plan" if !is_complete => {}
            "reasoning" => session.conversation.think("assistant", text(&item["text"])),
            "agent_message" | "plan" => session.conversation.say("assistant", "\n\n", text(&item["text"])),
            _ => {
                if !was_running {
                    call(item, session);
                }
                if is_complete {
                    session.conversation.answer(result(item));
                } else if self.running.len() < MAX_IDS {
                    self.running.insert(id.into());
                }
            }
        }
    }
}

fn call(item: &Value, session: &mut Session) {
    let (name, arguments) = match text(&item["type"]) {
        "mcp_tool_call" => {
            (format!("{}.{}", text(&item["server"]), text(&item["tool"])), shown(&item["arguments"]))
        }
        kind => (kind.into(), fields(item, |key| !NO_ARGUMENTS.contains(&key))),
    };
    session.conversation.call("assistant", ToolCall { id: shown(&item["id"]), name, arguments });
}

fn result(item: &Value) -> ToolResult {
    let status = text(&item["status"]);
    let text = match text(&item["type"]) {
        "command_execution" => match item["exit_code"].as_i64() {
            Some(0) | None => shown(&item["aggregated_output"]),
            Some(code) => format!("{}\n[exit code {code}]", text(&item["aggregated_output"]).trim_end()),
        },
        "file_change" => status.into(),
        "mcp_tool_call" if item["error"].is_object() => shown(&item["error"]["message"]),
        "mcp_tool_call" => {
            let parts = items(&item["result"]["content"]).map(|part| part.get("text").unwrap_or(part));
            let structured = item["result"].get("structured_content").filter(|content| !content.is_null());
            parts.chain(structured).map(shown).collect::<Vec<_>>().join("\n")
        }
        // A search, for one, tells its query only now.
        _ => fields(item, |key| !["id", "type"].contains(&key)),
    };
    ToolResult { call: shown(&item["id"]), text, failed: ["failed", "declined"].contains(&status) }
}

fn fields(item: &Value, is_wanted: impl Fn(&str) -> bool) -> String {
    let wanted = members(item).filter(|(key, _)| is_wanted(key));
    Value::from_iter(wanted.map(|(key, value)| (key.clone(), value.clone()))).to_string()
}

fn usage(used: &Value) -> Usage {
    let tokens = |key| count(&used[key]);
    Usage {
        nanodollars: None,
        input: tokens("input_tokens"),
        output: tokens("output_tokens"),
        cache_read: tokens("cached_input_tokens"),
        cache_write: tokens("cache_write_input_tokens"),
        reasoning: tokens("reasoning_output_tokens"),
    }
}
