//! Transcripts.

use serde::{Deserialize, Serialize};

use super::validity::{Validity, require};
use crate::Field;

/// A model's request to use a tool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// The source's id for the call; empty if it has none.
    pub id: String,
    /// The tool.
    pub name: String,
    /// The arguments as the source gave them, usually JSON.
    pub arguments: String,
}

/// What a tool answered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    /// The id of the call that it answers; empty if that is not known.
    pub call: String,
    /// The answer.
    pub text: String,
    /// Whether the tool reported an error.
    pub failed: bool,
}

/// One turn of a transcript.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// Who spoke: usually `system`, `user`, `assistant` or `tool`.
    pub role: String,
    /// What was said.
    pub text: String,
    /// The model's visible reasoning, if any.
    pub reasoning: String,
    /// The tools that it called.
    pub tool_calls: Vec<ToolCall>,
    /// The answers of tools.
    pub tool_results: Vec<ToolResult>,
}

impl Message {
    /// A turn of plain text.
    pub fn new(role: impl Into<String>, text: impl Into<String>) -> Self {
        Self { role: role.into(), text: text.into(), ..Self::default() }
    }

    /// Every piece of text in it, to change.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let calls =
            self.tool_calls.iter_mut().flat_map(|call| [&mut call.id, &mut call.name, &mut call.arguments]);
        let results = self.tool_results.iter_mut().flat_map(|result| [&mut result.call, &mut result.text]);
        [&mut self.role, &mut self.text, &mut self.reasoning].into_iter().chain(calls).chain(results)
    }
}

/// The Messages of one payload: at most 4,096 of them, in at most 4 MiB.
pub(crate) struct Messages(pub(crate) Vec<Message>);

impl Messages {
    pub(crate) fn validate(&self) -> Validity {
        require(!self.0.is_empty(), Field::Messages)
    }
}
