//! The whole of a transcript that was cut to fit its Attempt, from the Attachment that has a Message on each line.

use std::io::{BufRead, Read};

use maud::html;
use scorestone::record::{Message, OVERFLOW_TRANSCRIPT};

use super::address::Key;
use super::attachment;
use super::conversation::Conversation;
use super::layout::Page;
use super::links::attempt_link;
use super::paging::{pager, span};
use super::problem::{Problem, Result};
use super::transcript::{MESSAGES_PER_PAGE, TEXT_BYTES};
use super::visit::Visit;
use crate::numbers::{self, count};

/// How much of the Attachment one page parses.
const PAGE_BYTES: u64 = 16 << 20;

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let attempt = visit.attempt(visit.address.required(Key::Id)?)?;
    let whole = attempt.evidence.attachment(OVERFLOW_TRANSCRIPT);
    let whole = whole.ok_or_else(|| Problem::absent("this Attempt's transcript was not cut"))?;
    let asked = visit.address.number(Key::Message)?;
    let index = (asked - 1) / MESSAGES_PER_PAGE;
    let first = index * MESSAGES_PER_PAGE + 1;

    let mut content = visit.room.attachment(whole)?;
    let mut messages = Vec::new();
    // Where in the Attachment each of them starts.
    let mut offsets = Vec::new();
    let mut offset = 0;
    let mut total = 0;
    let mut room = PAGE_BYTES;
    while !content.fill_buf()?.is_empty() {
        total += 1;
        if total < first || messages.len() as u64 == MESSAGES_PER_PAGE {
            offset += content.skip_until(b'\n')? as u64;
            continue;
        }
        let mut line = Vec::new();
        let mut size = content.by_ref().take(room).read_until(b'\n', &mut line)? as u64;
        if line.ends_with(b"\n") {
            room -= size;
        } else {
            size += content.skip_until(b'\n')? as u64;
        }
        let note = || {
            Message::new(
                "note",
                format!("[This line of {} is not shown here. Its number leads to it.]", numbers::bytes(size)),
            )
        };
        let message: Option<Message> = serde_json::from_slice(&line).ok();
        offsets.push((offset, message.is_some()));
        messages.push(message.unwrap_or_else(note));
        offset += size;
    }
    if asked > total {
        return Err(Problem::absent(format!("the whole transcript has {}", count(total, "Message"))));
    }

    let stored = |number: u64| {
        let page = offsets[(number - first) as usize].0 / TEXT_BYTES as u64 + 1;
        visit.href(&attachment::address(visit, &attempt, whole).numbered(Key::Page, page))
    };
    let place = |number: u64| {
        if offsets[(number - first) as usize].1 { Some(format!("#m{number}")) } else { stored(number) }
    };
    let conversation = Conversation {
        messages: &messages,
        first,
        anchor: "m",
        place: &place,
        whole: &stored,
        may_cite: false,
    };
    let words = span("Messages", first - 1..first - 1 + messages.len() as u64, total);
    let pager = pager(visit, &words, [index + 1, total.div_ceil(MESSAGES_PER_PAGE)], |number| {
        visit.address.numbered(Key::Message, (number - 1) * MESSAGES_PER_PAGE + 1)
    });
    let intro = html! {
        p.shape { "Of the Attempt " (attempt_link(visit, attempt.id)) ". Past the cut, its Messages have other numbers there." }
    };
    let body = html! { section { (pager) (conversation.markup()) (pager) } };
    Ok(Page { title: "The whole transcript".into(), kind: "Transcript", intro, body })
}
