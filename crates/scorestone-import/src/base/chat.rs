//! Messages in the shapes of OpenAI's and Anthropic's APIs, and in our own.

use itertools::Itertools;
use scorestone::record::{Message, ToolCall, ToolResult};

use super::{Json, Object, transcript};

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
    let messages =
        transcript::gather(json.objects().map(|item| message(&item, &mut is_whole)), json.bytes().len());
    is_whole &= !transcript::is_cut(&messages);
    (messages, is_whole)
}

/// A prompt that is a conversation in JSON, or else plain text.
pub(crate) fn prompt_messages(prompt: &str) -> Vec<Message> {
    let turns: Vec<_> = Json::parse(prompt.as_bytes()).unwrap_or(Json::NULL).objects().collect();
    if turns.is_empty() || turns.iter().any(|turn| turn.get("role").string().is_none()) {
        return vec![Message::new("user", prompt)];
    }
    transcript::gather(turns.iter().map(chat_message), prompt.len())
}

/// One message of a conversation whose source is attached anyway.
pub(crate) fn chat_message(turn: &Object<'_>) -> Message {
    message(turn, &mut true)
}

/// A model's output. It can be any JSON, so only calls in OpenAI's form are taken for calls.
pub(crate) fn reply(output: Json<'_>) -> Message {
    let listed = output.get("tool_calls").or(output).items();
    let tool_calls: Vec<_> =
        listed.filter(|it| it.get("function").get("name").name().is_some()).map(tool_call).collect();
    let content = if tool_calls.is_empty() { output } else { output.get("content") };
    Message { tool_calls, ..Message::new("assistant", content.text()) }
}

/// Content as text alone: a string, or parts of which those without text are only named.
pub(crate) fn content_text(content: Json<'_>) -> String {
    if content.is_array() { content.items().map(part_text).join("\n") } else { content.text().into() }
}

fn part_text(part: Json<'_>) -> String {
    match (part.get("text").string(), part.get("type").name()) {
        (Some(text), _) => text.into(),
        (None, Some(kind)) => format!("[{kind}]"),
        (None, None) => part.text().into(),
    }
}

fn message(fields: &Object<'_>, is_whole: &mut bool) -> Message {
    let mut message = Message::new(fields.get("role").text(), "");
    let content = fields.get("content").or(fields.get("text"));
    if message.role.is_empty() && content.is_null() {
        // The Responses API lists calls and their results between the messages.
        *is_whole &= add_part(fields.whole(), &mut message);
        message.role = match (&message.tool_calls[..], &message.tool_results[..]) {
            ([], []) => "unknown",
            (_, []) => "assistant",
            _ => "tool",
        }
        .into();
        return message;
    }
    *is_whole &= fields.has_only(KEYS);
    message.reasoning = fields.get("reasoning").or(fields.get("reasoning_content")).text().into();
    if content.is_array() {
        content.items().for_each(|part| *is_whole &= add_part(part, &mut message));
    } else {
        message.text = content.text().into();
    }
    message.tool_calls.extend(fields.get("tool_calls").items().map(tool_call));
    message.tool_results.extend(fields.get("tool_results").items().map(result));
    *is_whole &= message.tool_calls.iter().all(|call| !call.name.is_empty());
    if let Some(call) = fields.get("tool_call_id").name() {
        let text = std::mem::take(&mut message.text);
        message.tool_results.push(ToolResult { call, text, failed: false });
    }
    message
}

/// Returns whether the part is of a kind that a Message can hold.
fn add_part(part: Json<'_>, message: &mut Message) -> bool {
    let append = |text: &mut String, more: &str| {
        if !text.is_empty() {
            text.push('\n');
        }
        text.push_str(more);
    };
    match &*part.get("type").text() {
        "text" | "input_text" | "output_text" => append(&mut message.text, &part.get("text").text()),
        "thinking" => append(&mut message.reasoning, &part.get("thinking").text()),
        "tool_use" | "function_call" => message.tool_calls.push(tool_call(part)),
        "tool_result" | "function_call_output" => message.tool_results.push(result(part)),
        other => {
            append(&mut message.text, &part_text(part));
            return other.is_empty() && (part.get("text").is_null() || part.object().has_only(&["text"]));
        }
    }
    true
}

pub(crate) fn tool_call(json: Json<'_>) -> ToolCall {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_is_read_as_a_tables_messages_are() {
        let chat = r#"[{"role": "user", "content": [{"text": "Look"}, {"type": "note", "text": "here"}]},
            {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "ls", "input": {}}]}]"#;
        let messages = prompt_messages(chat);
        assert_eq!((&*messages[0].text, &*messages[1].tool_calls[0].name), ("Look\nhere", "ls"));
        assert_eq!(read_messages(chat.as_bytes()), (messages, false));
    }

    #[test]
    fn other_json_is_no_conversation_and_no_call() {
        let people = r#"[{"name": "Ada"}]"#;
        assert_eq!(prompt_messages(people), [Message::new("user", people)]);
        assert_eq!(reply(Json::parse(people.as_bytes()).unwrap()), Message::new("assistant", people));
    }
}
