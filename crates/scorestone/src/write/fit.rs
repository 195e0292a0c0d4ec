//! Keeping a draft below the ceilings without losing any of it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Draft, NewAttachment};
use crate::Limit;
use crate::record::{Message, Messages, OVERFLOW_CHECKS, OVERFLOW_SCORES, OVERFLOW_TRANSCRIPT, cut};

/// The most text that the names of the checks, those of the scores, or the inline value may each take. With
/// every byte escaped, that leaves 1 MiB of an Attempt's payload for the list of its Attachments.
const SHARE_BYTES: usize = 480 << 10;

/// How much of an oversized Message stays in the transcript.
const EXCERPT_BYTES: usize = 64 << 10;
const EXCERPT_CALLS: usize = 4;

impl Draft {
    /// Moves whatever the bounded reader would refuse, whole, into Attachments under `overflow/`: a transcript
    /// with a huge Message or too many of them, too many checks or scores, or a large value. Such a transcript
    /// stays readable, with notes where it is cut. The caller keeps its own Attachments to 4,092.
    pub(crate) fn fit(mut self) -> Self {
        let Self { facts, attachments, messages, .. } = &mut self;
        attachments.extend(spill(OVERFLOW_CHECKS, &mut facts.checks));
        attachments.extend(spill(OVERFLOW_SCORES, &mut facts.scores));
        let large = facts.value.take_if(|value| value.as_bytes().len() > SHARE_BYTES);
        attachments.extend(large.map(|value| NewAttachment::bytes("overflow/value.edn", value.into_bytes())));

        let most = Limit::EvidenceMessages.ceiling() as usize;
        if messages.len() > most || messages.iter().any(is_huge) {
            attachments.push(NewAttachment::bytes(OVERFLOW_TRANSCRIPT, json_lines(messages.iter())));
            if messages.len() > most {
                let middle = most / 2..messages.len() - (most / 2 - 1);
                let note = cut::gap(middle.len());
                messages.splice(middle, [note]);
            }
            messages.iter_mut().filter(|message| is_huge(message)).for_each(shorten);
        }
        self
    }
}

fn spill<T: Serialize>(name: &str, map: &mut BTreeMap<String, T>) -> Option<NewAttachment> {
    let fits = map.len() as u64 <= Limit::Checks.ceiling()
        && map.keys().map(String::len).sum::<usize>() <= SHARE_BYTES;
    (!fits).then(|| NewAttachment::bytes(name, json_lines([std::mem::take(map)])))
}

fn json_lines(values: impl IntoIterator<Item = impl Serialize>) -> Vec<u8> {
    let mut lines = Vec::new();
    for value in values {
        serde_json::to_writer(&mut lines, &value).expect("text and numbers under text keys always serialise");
        lines.push(b'\n');
    }
    lines
}

fn is_huge(message: &Message) -> bool {
    message.encoded_len_at_most() > Messages::ROOM && message.encoded_len() > Messages::ROOM
}

fn shorten(message: &mut Message) {
    message.tool_calls.truncate(EXCERPT_CALLS);
    message.tool_results.truncate(EXCERPT_CALLS);
    message.texts_mut().for_each(|text| text.truncate(text.floor_char_boundary(EXCERPT_BYTES)));
    cut::mark(message);
}
