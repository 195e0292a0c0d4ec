//! Conversations and their tokens, as benchmarks' harnesses bend the providers' shapes.

use std::mem::take;

use itertools::Either;
use scorestone::record::{Message, ToolResult, Usage};

use crate::base::{Counted, Json, Object, chat_message, tool_call, transcript};

/// The Messages of these turns, which come from a source of `source_bytes`.
pub(crate) fn conversation<'j>(
    turns: impl IntoIterator<Item = Object<'j>>,
    source_bytes: usize,
) -> Vec<Message> {
    // A response of the Responses API has its messages and calls as a list.
    let parts = |turn: Object<'j>| match turn.get("role").is_null() && turn.get("output").is_array() {
        true => Either::Left(turn.get("output").objects()),
        false => Either::Right([turn].into_iter()),
    };
    transcript::gather(turns.into_iter().flat_map(parts).map(|turn| message(&turn)), source_bytes)
}

fn message(turn: &Object<'_>) -> Message {
    let mut message = chat_message(turn);
    // Some keep each call as a string of JSON.
    if message.tool_calls.iter().any(|call| call.name.is_empty()) {
        for (call, written) in message.tool_calls.iter_mut().zip(turn.get("tool_calls").items()) {
            if let Ok(json) = Json::parse(written.text().as_bytes()) {
                *call = tool_call(json);
            }
        }
    }
    if message.role == "tool" && message.tool_results.is_empty() {
        let call = turn.get("tool_call_ids").items().next().unwrap_or(turn.get("id")).text().into();
        let failed = turn.get("error").flag() == Some(true);
        message.tool_results.push(ToolResult { call, text: take(&mut message.text), failed });
    }
    message
}

/// The sum of the `usage` objects of a model's calls, in OpenAI's shapes or Anthropic's.
pub(crate) fn tokens<'j>(usages: impl IntoIterator<Item = Json<'j>>) -> Usage {
    let mut sum = Usage::default();
    for usage in usages.into_iter().filter(|usage| !usage.is_null()).map(of_call) {
        let add = |sum: &mut Option<u64>, more: Option<u64>| {
            *sum = more.map(|more| more.saturating_add(sum.unwrap_or(0))).or(*sum);
        };
        add(&mut sum.input, usage.input);
        add(&mut sum.output, usage.output);
        add(&mut sum.cache_read, usage.cache_read);
        add(&mut sum.cache_write, usage.cache_write);
        add(&mut sum.reasoning, usage.reasoning);
    }
    sum
}

fn of_call(usage: Json<'_>) -> Usage {
    let fields = usage.object();
    let count = |paths: &[&str]| paths.iter().find_map(|path| fields.at(path).count());
    let usage = Usage {
        nanodollars: None,
        input: count(&["prompt_tokens", "input_tokens"]),
        output: count(&["completion_tokens", "output_tokens"]),
        cache_read: count(&[
            "prompt_tokens_details.cached_tokens",
            "input_tokens_details.cached_tokens",
            "cache_read_input_tokens",
        ]),
        cache_write: count(&["cache_creation_input_tokens"]),
        reasoning: count(&[
            "completion_tokens_details.reasoning_tokens",
            "output_tokens_details.reasoning_tokens",
        ]),
    };
    let is_anthropic = count(&["prompt_tokens"]).is_none() && count(&["cache_read_input_tokens"]).is_some();
    Counted { usage, total: count(&["total_tokens"]), cache_is_apart: is_anthropic.then_some(true) }
        .inclusive()
}
