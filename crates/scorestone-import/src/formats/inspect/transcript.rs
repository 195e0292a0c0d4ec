//! A sample's messages, with the text that the log keeps apart put back.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use foldhash::HashMap;
use itertools::Itertools;
use scorestone::record::{Message, ToolCall, ToolResult};

use crate::base::{Json, Object, quoted, transcript};

pub(super) struct Transcript<'s, 'j> {
    sample: &'s Object<'j>,
    attachments: OnceCell<HashMap<String, Json<'j>>>,
    source_bytes: usize,
    /// How much more text may be put back. A short reference to a long text can be repeated without end.
    room: Cell<usize>,
}

impl<'s, 'j> Transcript<'s, 'j> {
    pub(super) fn of(sample: &'s Object<'j>, source_bytes: usize) -> Self {
        let room = Cell::new(transcript::allowance(source_bytes));
        Self { sample, attachments: OnceCell::new(), source_bytes, room }
    }

    pub(super) fn messages(&self) -> Vec<Message> {
        let stored = self.sample.get("messages").items();
        let ranges = self.sample.get("message_refs");
        if ranges.is_null() {
            return transcript::gather(stored.map(|message| self.message(message)), self.source_bytes);
        }
        let pool: Vec<_> = stored.collect();
        let range = |range: Json<'_>| {
            let mut ends = range.items().filter_map(Json::count);
            pool.get(ends.next()? as usize..ends.next()? as usize)
        };
        let used = ranges.items().filter_map(range).flatten();
        transcript::gather(used.map(|message| self.message(*message)), self.source_bytes)
    }

    /// What was asked: its text, or the role and the text of each message.
    pub(super) fn input(&self) -> Option<Vec<String>> {
        let input = self.sample.get("input");
        let turns =
            input.items().map(|message| self.message(message)).flat_map(|turn| [turn.role, turn.text]);
        let plain = (!input.is_array()).then(|| self.text(input).into_owned());
        (!input.is_null()).then(|| turns.chain(plain).collect())
    }

    fn text(&self, value: Json<'j>) -> Cow<'j, str> {
        let text = value.text();
        let Some(key) = text.strip_prefix("attachment://").or_else(|| text.strip_prefix("tc://")) else {
            return text;
        };
        let attachments = self.attachments.get_or_init(|| {
            let all = self.sample.get("attachments");
            let numbered = all.items().enumerate().map(|(index, text)| (index.to_string(), text));
            numbered.chain(all.object().iter().map(|(key, text)| (key.to_owned(), text))).collect()
        });
        let Some(attached) = attachments.get(key) else { return text };
        let Some(left) = self.room.get().checked_sub(attached.bytes().len()) else { return text };
        self.room.set(left);
        attached.text()
    }

    fn message(&self, json: Json<'j>) -> Message {
        let fields = json.object();
        let mut message = Message::new(fields.get("role").text(), "");
        let content = fields.get("content");
        if content.is_array() {
            content.items().for_each(|part| self.add_part(&mut message, &part.object()));
        } else {
            message.text = self.text(content).into_owned();
        }
        message.tool_calls.extend(fields.get("tool_calls").items().map(|call| ToolCall {
            id: call.get("id").text().into_owned(),
            name: call.get("function").text().into_owned(),
            arguments: self.arguments(call.get("arguments")),
        }));
        if message.role == "tool" {
            let mut text = std::mem::take(&mut message.text);
            let error = fields.get("error");
            add_line(&mut text, &error.get("message").or(error).text());
            let call = fields.get("tool_call_id").text().into_owned();
            message.tool_results.push(ToolResult { call, text, failed: !error.is_null() });
        }
        message
    }

    /// JSON in which the strings that stand for attachments are their text again.
    fn arguments(&self, json: Json<'j>) -> String {
        let inner = |value| self.arguments(value);
        if memchr::memmem::find(json.bytes(), b"\"attachment://").is_none() {
            String::from_utf8_lossy(json.bytes()).into_owned()
        } else if json.is_object() {
            let field = |(key, value)| format!("{}:{}", quoted(key), inner(value));
            format!("{{{}}}", json.object().iter().map(field).join(","))
        } else if json.is_array() {
            format!("[{}]", json.items().map(inner).join(","))
        } else {
            quoted(&self.text(json))
        }
    }

    fn add_part(&self, message: &mut Message, part: &Object<'j>) {
        let text = |key| self.text(part.get(key)).into_owned();
        match &*part.get("type").text() {
            "text" => add_line(&mut message.text, &text("text")),
            "reasoning" => {
                let hidden = part.get("redacted").flag() == Some(true) || text("reasoning").is_empty();
                add_line(&mut message.reasoning, &text(if hidden { "summary" } else { "reasoning" }));
            }
            "tool_use" => {
                let [id, name, arguments, mut result, error] =
                    ["id", "name", "arguments", "result", "error"].map(text);
                add_line(&mut result, &error);
                message.tool_calls.push(ToolCall { id: id.clone(), name, arguments });
                message.tool_results.push(ToolResult { call: id, text: result, failed: !error.is_empty() });
            }
            other => add_line(&mut message.text, &format!("[{other}]")),
        }
    }
}

fn add_line(text: &mut String, line: &str) {
    if !text.is_empty() && !line.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}
