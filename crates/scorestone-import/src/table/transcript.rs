//! Messages in the shapes of OpenAI's and Anthropic's APIs.

use jiter::JsonValue;
use scorestone::record::{Message, ToolCall, ToolResult};

const KEYS: &[&str] =
    &["role", "content", "text", "reasoning", "reasoning_content", "tool_calls", "tool_call_id"];

/// Reads a list of messages, and returns whether they say all that it does.
pub(super) fn read(json: &JsonValue<'_>, messages: &mut Vec<Message>) -> bool {
    let JsonValue::Array(items) = json else { return false };
    let mut is_whole = true;
    for item in items.iter() {
        let mut message = Message::new(first(item, &["role"]), "");
        message.reasoning = first(item, &["reasoning", "reasoning_content"]);
        match member(item, "content").or_else(|| member(item, "text")) {
            Some(JsonValue::Array(parts)) => {
                parts.iter().for_each(|part| is_whole &= add_part(part, &mut message))
            }
            Some(content) => message.text = text_of(content),
            None if has_only(item, KEYS) => {}
            None => message.text = text_of(item),
        }
        match member(item, "tool_calls") {
            Some(JsonValue::Array(calls)) => message.tool_calls.extend(calls.iter().map(call)),
            other => is_whole &= other.is_none(),
        }
        if let Some(call) = member(item, "tool_call_id").map(text_of) {
            message.tool_results.push(ToolResult {
                call,
                text: std::mem::take(&mut message.text),
                failed: false,
            });
        }
        is_whole &= has_only(item, KEYS);
        messages.push(message);
    }
    is_whole
}

/// Returns whether the part is of a kind that a Message can hold.
fn add_part(part: &JsonValue<'_>, message: &mut Message) -> bool {
    let append = |text: &mut String, more: String| {
        text.extend((!text.is_empty()).then_some('\n'));
        text.push_str(&more);
    };
    match &*first(part, &["type"]) {
        "text" | "input_text" | "output_text" => append(&mut message.text, first(part, &["text"])),
        "thinking" | "reasoning" => {
            append(&mut message.reasoning, first(part, &["thinking", "reasoning", "text"]))
        }
        "tool_use" => message.tool_calls.push(call(part)),
        "tool_result" => message.tool_results.push(ToolResult {
            call: first(part, &["tool_use_id"]),
            text: first(part, &["content"]),
            failed: first(part, &["is_error"]) == "true",
        }),
        "" => append(&mut message.text, text_of(part)),
        other => {
            append(&mut message.text, format!("[{other}]"));
            return false;
        }
    }
    true
}

fn call(json: &JsonValue<'_>) -> ToolCall {
    let function =
        member(json, "function").filter(|inner| matches!(inner, JsonValue::Object(_))).unwrap_or(json);
    ToolCall {
        id: first(json, &["id"]),
        name: first(function, &["name", "function"]),
        arguments: first(function, &["arguments", "input", "args"]),
    }
}

/// A member that is not null.
pub(super) fn member<'a, 'j>(json: &'a JsonValue<'j>, key: &str) -> Option<&'a JsonValue<'j>> {
    let JsonValue::Object(members) = json else { return None };
    members.iter().find(|(name, value)| name == key && *value != JsonValue::Null).map(|(_, value)| value)
}

/// Whether `json` is an object with nothing under any other key.
pub(super) fn has_only(json: &JsonValue<'_>, keys: &[&str]) -> bool {
    let JsonValue::Object(members) = json else { return false };
    members.iter().all(|(name, value)| keys.contains(&&**name) || *value == JsonValue::Null)
}

/// The text of the first of these members that is there.
fn first(json: &JsonValue<'_>, keys: &[&str]) -> String {
    keys.iter().find_map(|key| member(json, key)).map(text_of).unwrap_or_default()
}

/// A string as it is, and any other value as JSON.
pub(super) fn text_of(json: &JsonValue<'_>) -> String {
    match json {
        JsonValue::Str(text) => text.to_string(),
        other => String::from_utf8_lossy(&other.to_json()).into(),
    }
}
