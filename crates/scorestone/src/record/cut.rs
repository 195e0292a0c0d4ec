//! The notes that say where a transcript was cut to fit. Stored transcripts hold them, so their words never change.

use super::Message;

const GAP_ROLE: &str = "note";
const GAP_END: &str = " messages are left out here; all are in overflow/transcript.jsonl]";
const MARK: &str = "\n[this message is cut; all of it is in overflow/transcript.jsonl]";

/// The Message that stands for `count` others.
pub(crate) fn gap(count: usize) -> Message {
    Message::new(GAP_ROLE, format!("[{count}{GAP_END}"))
}

/// Says of a Message that it is only the start of one.
pub(crate) fn mark(message: &mut Message) {
    message.text.push_str(MARK);
}

/// How many lines of the whole transcript a Message stands for, if it is a gap or was cut.
pub(crate) fn stands_for(message: &Message) -> Option<u64> {
    if message.text.ends_with(MARK) {
        return Some(1);
    }
    let count = message.text.strip_prefix('[')?.strip_suffix(GAP_END)?;
    count.parse().ok().filter(|_| message.role == GAP_ROLE)
}

impl Message {
    /// How many Messages of the [uncut transcript](super::Evidence::uncut_transcript) it stands for, if it is the
    /// note of a gap or only the start of one.
    pub fn stands_for(&self) -> Option<u64> {
        stands_for(self)
    }
}
