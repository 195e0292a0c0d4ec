//! A transcript, put together from the pieces that an agent prints.

use scorestone::record::{Message, ToolCall, ToolResult};

/// The most memory that one transcript takes. No real agent comes near it.
const MAX_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Conversation {
    messages: Vec<Message>,
    bytes: usize,
}

impl Conversation {
    /// Adds a Message of plain text.
    pub(super) fn add(&mut self, role: &str, text: &str) {
        if !text.is_empty() && self.admits(&[text]) {
            self.messages.push(Message::new(role, text));
        }
    }

    pub(super) fn think(&mut self, role: &str, reasoning: &str) {
        if !reasoning.is_empty() && self.admits(&[reasoning]) {
            let is_open = |last: &Message| last.text.is_empty() && last.tool_calls.is_empty();
            append(&mut self.turn(role, is_open).reasoning, "\n\n", reasoning);
        }
    }

    /// Adds to what the model is saying, after `joint`.
    pub(super) fn say(&mut self, role: &str, joint: &str, text: &str) {
        if !text.is_empty() && self.admits(&[text]) {
            append(&mut self.turn(role, |last| last.tool_calls.is_empty()).text, joint, text);
        }
    }

    pub(super) fn call(&mut self, role: &str, call: ToolCall) {
        if self.admits(&[&call.id, &call.name, &call.arguments]) {
            self.turn(role, |_| true).tool_calls.push(call);
        }
    }

    pub(super) fn answer(&mut self, result: ToolResult) {
        if self.admits(&[&result.call, &result.text]) {
            self.messages.push(Message { tool_results: vec![result], ..Message::new("tool", "") });
        }
    }

    /// Adds an agent's final answer, unless it was printed before.
    pub(super) fn conclude(&mut self, answer: &str) {
        let last = self.messages.iter().rev().find(|message| message.role == "assistant");
        if !last.is_some_and(|last| last.text.trim_end().ends_with(answer.trim_end())) {
            self.add("assistant", answer);
        }
    }

    /// Adds the error that an agent has stopped with, unless it was just printed.
    pub(super) fn complain(&mut self, words: &str) {
        if self.messages.last().is_none_or(|last| last.text != words) {
            self.add("error", words);
        }
    }

    pub(super) fn waits_for_a_tool(&self) -> bool {
        self.messages.last().is_some_and(|last| !last.tool_calls.is_empty())
    }

    pub(super) fn into_messages(mut self) -> Vec<Message> {
        if self.bytes > MAX_BYTES {
            let note = format!("[the transcript is cut here, at {} MiB]", MAX_BYTES >> 20);
            self.messages.push(Message::new("note", note));
        }
        self.messages
    }

    /// The Message that takes the next piece: the last, if that keeps the order of reasoning, text and calls.
    fn turn(&mut self, role: &str, is_open: impl Fn(&Message) -> bool) -> &mut Message {
        if !self.messages.last().is_some_and(|last| last.role == role && is_open(last)) {
            self.messages.push(Message::new(role, ""));
        }
        self.messages.last_mut().expect("there is one by now")
    }

    fn admits(&mut self, texts: &[&str]) -> bool {
        self.bytes += size_of::<Message>() + texts.iter().map(|text| text.len()).sum::<usize>();
        self.bytes <= MAX_BYTES
    }
}

fn append(text: &mut String, joint: &str, more: &str) {
    if !text.is_empty() {
        text.push_str(joint);
    }
    text.push_str(more);
}
