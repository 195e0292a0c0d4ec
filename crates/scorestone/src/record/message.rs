//! Transcripts.

use std::borrow::Cow;

use scorestone_edn::{Collection, Reader, Writer};
use serde::Serialize;

use super::codec::{Record, Validity, read_capped, read_list, read_text, require};
use crate::limits::Caps;
use crate::{Field, Limit, Result};

/// A model's request to use a tool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ToolCall {
    /// The source's id for the call; empty if it has none.
    pub id: String,
    /// The tool.
    pub name: String,
    /// The arguments as the source gave them, usually JSON.
    pub arguments: String,
}

/// What a tool answered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ToolResult {
    /// The id of the call that it answers; empty if that is not known.
    pub call: String,
    /// The answer.
    pub text: String,
    /// Whether the tool reported an error.
    pub failed: bool,
}

/// One turn of a transcript.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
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

    /// A quick upper bound of [`encoded_len`](Self::encoded_len): as if every byte were escaped.
    pub(crate) fn encoded_len_at_most(&self) -> u64 {
        let calls =
            self.tool_calls.iter().map(|call| call.id.len() + call.name.len() + call.arguments.len() + 8);
        let results = self.tool_results.iter().map(|result| result.call.len() + result.text.len() + 8);
        let own = self.role.len() + self.text.len() + self.reasoning.len() + 32;
        2 * (own + calls.chain(results).sum::<usize>()) as u64
    }

    /// The bytes that it takes in a payload, with the space before it.
    pub(crate) fn encoded_len(&self) -> u64 {
        Writer::encode(|writer| self.write(writer)).map_or(u64::MAX, |text| text.as_bytes().len() as u64 + 1)
    }

    fn write(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            writer.word(":calls").items(&self.tool_calls, |writer, call| {
                writer.items([&call.id, &call.name, &call.arguments], |writer, text| writer.string(text));
            });
            writer.word(":reasoning").string(&self.reasoning);
            writer.word(":results").items(&self.tool_results, |writer, result| {
                writer.within(Collection::Vector, |writer| {
                    writer.string(&result.call);
                    writer.string(&result.text);
                    writer.bool(result.failed);
                });
            });
            writer.word(":role").string(&self.role);
            writer.word(":text").string(&self.text);
        });
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let call = |reader: &mut Reader<'_>| {
            Ok(ToolCall { id: read_text(reader)?, name: read_text(reader)?, arguments: read_text(reader)? })
        };
        let result = |reader: &mut Reader<'_>| {
            Ok(ToolResult { call: read_text(reader)?, text: read_text(reader)?, failed: reader.bool()? })
        };
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                tool_calls: read_list(reader.key(":calls")?, |reader| {
                    reader.within(Collection::Vector, call)
                })?,
                reasoning: read_text(reader.key(":reasoning")?)?,
                tool_results: read_list(reader.key(":results")?, |r| r.within(Collection::Vector, result))?,
                role: read_text(reader.key(":role")?)?,
                text: read_text(reader.key(":text")?)?,
            })
        })
    }
}

/// The Messages of one payload: at most 4,096 of them, in at most 4 MiB.
pub(crate) struct Messages<'a>(pub(crate) Cow<'a, [Message]>);

impl Messages<'_> {
    /// The bytes that one payload has for its Messages, after the envelope.
    pub(crate) const ROOM: u64 = Limit::Bytes.ceiling() - 64;
}

impl Record for Messages<'_> {
    const KIND: &'static str = ":scorestone/messages";

    fn write(&self, writer: &mut Writer) {
        writer.items(self.0.iter(), |writer, message| message.write(writer));
    }

    fn read(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        Ok(Self(read_capped(reader, caps, Limit::EvidenceMessages, Message::read)?.into()))
    }

    fn validate(&self) -> Validity {
        require(!self.0.is_empty(), Field::Messages)
    }
}
