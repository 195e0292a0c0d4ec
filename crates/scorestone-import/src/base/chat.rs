//! Prompts that are plain text, or a conversation in JSON as chat APIs take it.

use scorestone::record::{Message, ToolCall, ToolResult};

use super::Json;

/// The text of a message's content: a string, or parts of which those without text are only named.
pub(crate) fn content_text(content: Json<'_>) -> String {
    if !content.is_array() {
        return content.text().into_owned();
    }
    let text = |part: Json<'_>| match part.string().or_else(|| part.get("text").string()) {
        Some(text) => text.into_owned(),
        None => format!("[{}]", part.get("type").text()),
    };
    content.items().map(text).collect::<Vec<_>>().join("\n")
}

pub(crate) fn prompt_messages(prompt: &str) -> Vec<Message> {
    let turns: Vec<_> = Json::parse(prompt.as_bytes()).iter().flat_map(|json| json.items()).collect();
    let conversation: Option<Vec<_>> = turns.into_iter().map(turn).collect();
    conversation.filter(|turns| !turns.is_empty()).unwrap_or_else(|| vec![Message::new("user", prompt)])
}

fn turn(json: Json<'_>) -> Option<Message> {
    let turn = json.object();
    let mut message = Message::new(turn.get("role").string()?, content_text(turn.get("content")));
    message.tool_calls = tool_calls(turn.get("tool_calls"));
    if let Some(call) = turn.get("tool_call_id").name() {
        let text = std::mem::take(&mut message.text);
        message.tool_results.push(ToolResult { call, text, failed: false });
    }
    Some(message)
}

/// The calls in a list in OpenAI's form.
pub(crate) fn tool_calls(calls: Json<'_>) -> Vec<ToolCall> {
    let call = |call: Json<'_>| {
        let function = call.get("function");
        Some(ToolCall {
            id: call.get("id").text().into_owned(),
            name: function.get("name").name()?,
            arguments: function.get("arguments").text().into_owned(),
        })
    };
    calls.items().filter_map(call).collect()
}
