//! One payload of a transcript.

use scorestone_edn::{Collection, Reader, Writer};

use crate::codec::parts::*;
use crate::limits::Caps;
use crate::record::{Message, Messages, ToolCall, ToolResult};
use crate::{Limit, Result};

impl Message {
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
        Writer::encode(|writer| self.write_v1(writer))
            .map_or(u64::MAX, |text| text.as_bytes().len() as u64 + 1)
    }

    pub(super) fn write_v1(&self, writer: &mut Writer) {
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

    pub(super) fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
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

impl Messages {
    /// The bytes that one payload has for its Messages, after the envelope.
    pub(crate) const ROOM: u64 = Limit::Bytes.ceiling() - 64;
}

impl Messages {
    pub(in crate::codec) fn write_v1(&self, writer: &mut Writer) {
        writer.items(self.0.iter(), |writer, message| message.write_v1(writer));
    }

    pub(in crate::codec) fn read_v1(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        Ok(Self(read_capped(reader, caps, Limit::EvidenceMessages, Message::read_v1)?))
    }
}
