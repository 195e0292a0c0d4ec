//! `gemini --output-format json`, which is one object, or `stream-json`, which ends in a `result` event.

use scorestone::record::{Spend, Usage};
use serde_json::Value;

use super::stated::{Stated, count, members, provider_fault, text};

/// The errors, with their exit codes, that the agent brings on itself.
const OWN_ERRORS: [(&str, u64); 2] = [("FatalTurnLimitedError", 53), ("FatalToolExecutionError", 54)];

pub(super) fn read(events: impl Iterator<Item = Value>) -> Stated {
    let mut stated = Stated::default();
    for event in events {
        match text(&event["type"]) {
            "message" if event["role"] == "assistant" => {
                stated.answer.get_or_insert_default().push_str(text(&event["content"]));
            }
            "tool_use" => stated.answer = None,
            "" | "result" if ["response", "stats", "error"].iter().any(|key| !event[key].is_null()) => {
                let stats = &event["stats"];
                let error = &event["error"];
                if stats["models"].is_object() {
                    stated.spend =
                        members(&stats["models"]).map(|(model, used)| (model, usage(used))).collect();
                } else if stats.is_object() {
                    stated.spend = Spend::of(None, usage(stats));
                }
                stated.answer = event["response"].as_str().map(String::from).or(stated.answer);
                let is_own =
                    OWN_ERRORS.iter().any(|(name, code)| error["type"] == *name || error["code"] == *code);
                let message = format!("{}: {}", text(&error["type"]), text(&error["message"]));
                stated.fault =
                    provider_fault(error["code"].as_u64(), &message).filter(|_| error.is_object() && !is_own);
            }
            _ => {}
        }
    }
    stated
}

/// Thoughts are billed as output, and the prompts of built-in tools as input.
fn usage(used: &Value) -> Usage {
    if used["tokens"].is_object() {
        let tokens = |key| count(&used["tokens"][key]);
        return Usage {
            input: tokens("prompt").map(|prompt| prompt + tokens("tool").unwrap_or(0)),
            output: tokens("candidates").map(|answer| answer + tokens("thoughts").unwrap_or(0)),
            cache_read: tokens("cached"),
            reasoning: tokens("thoughts"),
            ..Usage::default()
        };
    }
    // A stream has thoughts only in its total.
    let [total, input, output, cache_read] =
        ["total_tokens", "input_tokens", "output_tokens", "cached"].map(|key| count(&used[key]));
    let rest = total.zip(input).and_then(|(total, input)| total.checked_sub(input));
    Usage { input, output: rest.max(output), cache_read, ..Usage::default() }
}
