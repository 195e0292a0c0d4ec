//! Messages in the shapes of OpenAI's and Anthropic's APIs, and in our own.

use scorestone::record::{Message, ToolCall, ToolResult};

use crate::base::{Json, Object};

const KEYS: &[&str] = &[
    "role",
    "content",
    "text",
    "reasoning",
    "reasoning_content",
    "tool_calls",
    "tool_call_id",
    "tool_results",
];

/// Reads a JSON array of messages in the shapes of OpenAI's and Anthropic's APIs, or as [`Message`] serialises.
/// The flag tells whether the Messages say all that the JSON does; if not, keep the JSON as an Attachment.
pub fn read_messages(json: &[u8]) -> (Vec<Message>, bool) {
    let json = Json::parse(json).unwrap_or(Json::NULL);
    let mut is_whole = json.is_array();
    let messages = json.items().map(|item| message(item, &mut is_whole)).collect();
    (messages, is_whole)
}

fn message(json: Json<'_>, is_whole: &mut bool) -> Message {
    let fields = json.object();
    let mut message = Message::new(fields.get("role").text(), "");
    let content = fields.get("content").or(fields.get("text"));
    if message.role.is_empty() && content.is_null() {
        // The Responses API lists calls and their results between the messages.
        *is_whole &= add_part(json, &mut message);
        message.role = match (&message.tool_calls[..], &message.tool_results[..]) {
            ([], []) => "unknown",
            (_, []) => "assistant",
            _ => "tool",
        }
        .into();
        return message;
    }
    *is_whole &= has_only(&fields, KEYS);
    message.reasoning = fields.get("reasoning").or(fields.get("reasoning_content")).text().into();
    if content.is_array() {
        content.items().for_each(|part| *is_whole &= add_part(part, &mut message));
    } else {
        message.text = content.text().into();
    }
    message.tool_calls.extend(fields.get("tool_calls").items().map(call));
    message.tool_results.extend(fields.get("tool_results").items().map(result));
    *is_whole &= message.tool_calls.iter().all(|call| !call.name.is_empty());
    if let Some(call) = fields.get("tool_call_id").name() {
        message.tool_results.push(ToolResult {
            call,
            text: std::mem::take(&mut message.text),
            failed: false,
        });
    }
    message
}

/// Returns whether the part is of a kind that a Message can hold.
fn add_part(part: Json<'_>, message: &mut Message) -> bool {
    let append = |text: &mut String, more: &str| {
        text.extend((!text.is_empty()).then_some('\n'));
        text.push_str(more);
    };
    match &*part.get("type").text() {
        "text" | "input_text" | "output_text" => append(&mut message.text, &part.get("text").text()),
        "thinking" => append(&mut message.reasoning, &part.get("thinking").text()),
        "tool_use" | "function_call" => message.tool_calls.push(call(part)),
        "tool_result" | "function_call_output" => message.tool_results.push(result(part)),
        "" => append(&mut message.text, &part.text()),
        other => {
            append(&mut message.text, &format!("[{other}]"));
            return false;
        }
    }
    true
}

fn call(json: Json<'_>) -> ToolCall {
    let call = json.object();
    let function = Some(call.get("function")).filter(|inner| inner.is_object()).unwrap_or(json).object();
    ToolCall {
        id: first(&call, &["call_id", "id"]),
        name: first(&function, &["name", "function"]),
        arguments: first(&function, &["arguments", "input", "args"]),
    }
}

fn result(json: Json<'_>) -> ToolResult {
    let result = json.object();
    ToolResult {
        call: first(&result, &["call", "call_id", "tool_use_id"]),
        text: first(&result, &["text", "content", "output"]),
        failed: first(&result, &["failed", "is_error"]) == "true",
    }
}

/// The text of the first of these fields that has any.
fn first(fields: &Object<'_>, keys: &[&str]) -> String {
    keys.iter().find_map(|key| fields.get(key).name()).unwrap_or_default()
}

/// Whether there is nothing under any other key.
pub(super) fn has_only(fields: &Object<'_>, keys: &[&str]) -> bool {
    fields.iter().all(|(key, value)| keys.contains(&key) || value.is_null() || value.bytes() == b"[]")
}
