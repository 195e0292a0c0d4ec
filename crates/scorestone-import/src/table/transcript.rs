//! Messages in the shapes of OpenAI's and Anthropic's APIs.

use scorestone::record::{Message, ToolCall, ToolResult};

use crate::harness::tool_calls;
use crate::json::{Json, Object};

const KEYS: &[&str] = &["role", "content", "text", "reasoning", "reasoning_content", "tool_calls", "tool_call_id"];

/// Reads a list of messages, and returns whether they say all that it does.
pub(super) fn read(json: Json<'_>, messages: &mut Vec<Message>) -> bool {
    let mut is_whole = json.is_array();
    for item in json.items() {
        let fields = item.object();
        let mut message = Message::new(fields.get("role").text(), "");
        message.reasoning = fields.get("reasoning").or(fields.get("reasoning_content")).text().into();
        message.tool_calls = tool_calls(fields.get("tool_calls"));
        is_whole &= message.tool_calls.len() == fields.get("tool_calls").items().count();
        let content = fields.get("content").or(fields.get("text"));
        if content.is_array() {
            content.items().for_each(|part| is_whole &= add_part(part, &mut message));
        } else {
            message.text = if message.role.is_empty() { content.or(item) } else { content }.text().into();
        }
        if let Some(call) = fields.get("tool_call_id").name() {
            message.tool_results.push(ToolResult { call, text: std::mem::take(&mut message.text), failed: false });
        }
        is_whole &= has_only(&fields, KEYS);
        messages.push(message);
    }
    is_whole
}

/// Returns whether the part is of a kind that a Message can hold.
fn add_part(part: Json<'_>, message: &mut Message) -> bool {
    let append = |text: &mut String, more: &str| {
        text.extend((!text.is_empty()).then_some('\n'));
        text.push_str(more);
    };
    let fields = part.object();
    let text = |key| fields.get(key).text().into_owned();
    match &*text("type") {
        "text" | "input_text" | "output_text" => append(&mut message.text, &text("text")),
        "thinking" => append(&mut message.reasoning, &text("thinking")),
        "tool_use" => message.tool_calls.push(ToolCall { id: text("id"), name: text("name"), arguments: text("input") }),
        "tool_result" => {
            let failed = fields.get("is_error").flag() == Some(true);
            message.tool_results.push(ToolResult { call: text("tool_use_id"), text: text("content"), failed });
        }
        "" => append(&mut message.text, &part.text()),
        other => {
            append(&mut message.text, &format!("[{other}]"));
            return false;
        }
    }
    true
}

/// Whether there is nothing under any other key.
pub(super) fn has_only(fields: &Object<'_>, keys: &[&str]) -> bool {
    fields.iter().all(|(key, value)| keys.contains(&key) || value.is_null())
}
