//! `codex exec --json`: one event a line. Each `turn.completed` holds the totals so far.

use scorestone::record::{Spend, Usage};
use serde_json::Value;

use super::stated::{Stated, count, provider_fault, text};

pub(super) fn read(events: impl Iterator<Item = Value>) -> Stated {
    let mut stated = Stated::default();
    for event in events {
        match text(&event["type"]) {
            "turn.completed" => {
                let tokens = |key| count(&event["usage"][key]);
                let usage = Usage {
                    nanodollars: None,
                    input: tokens("input_tokens"),
                    output: tokens("output_tokens"),
                    cache_read: tokens("cached_input_tokens"),
                    cache_write: tokens("cache_write_input_tokens"),
                    reasoning: tokens("reasoning_output_tokens"),
                };
                stated.spend = Spend::of(None, usage);
                stated.fault = None;
            }
            "turn.failed" => stated.fault = provider_fault(None, text(&event["error"]["message"])),
            "error" => stated.fault = provider_fault(None, text(&event["message"])),
            "item.started" | "item.completed" => {
                // Work after an `error` shows that the connection came back.
                if event["item"]["type"] != "error" {
                    stated.fault = None;
                }
                if event["item"]["type"] == "agent_message" {
                    stated.answer = Some(text(&event["item"]["text"]).into());
                }
            }
            _ => {}
        }
    }
    stated
}
