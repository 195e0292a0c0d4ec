//! Gathering a transcript in memory that follows the size of its source.
//!
//! Three bytes of JSON can stand for a Message, and a reference for any amount of text.

use scorestone::record::{Message, ToolCall, ToolResult};

const LEAST_ALLOWANCE: usize = 32 << 20;
const ALLOWANCE_PER_SOURCE_BYTE: usize = 3;

const CUT: &str =
    "[the transcript is cut here, at the limit on its size; its source's record is attached whole]";

/// The bytes that the transcript of a source of this size may take.
pub(crate) fn allowance(source_bytes: usize) -> usize {
    LEAST_ALLOWANCE.saturating_add(source_bytes.saturating_mul(ALLOWANCE_PER_SOURCE_BYTE))
}

/// Takes Messages until they are over the [`allowance`], and then ends with a note. The caller attaches the
/// source, so nothing is lost.
pub(crate) fn gather(messages: impl IntoIterator<Item = Message>, source_bytes: usize) -> Vec<Message> {
    let mut room = allowance(source_bytes);
    let mut gathered = Vec::new();
    for mut message in messages {
        let Some(left) = room.checked_sub(size_in_memory(&mut message)) else {
            gathered.push(Message::new("note", CUT));
            break;
        };
        room = left;
        gathered.push(message);
    }
    gathered
}

/// Whether [`gather`] left Messages out.
pub(super) fn is_cut(messages: &[Message]) -> bool {
    messages.last().is_some_and(|last| last.text == CUT)
}

fn size_in_memory(message: &mut Message) -> usize {
    size_of::<Message>()
        + message.tool_calls.len() * size_of::<ToolCall>()
        + message.tool_results.len() * size_of::<ToolResult>()
        + message.texts_mut().map(|text| text.len()).sum::<usize>()
}
