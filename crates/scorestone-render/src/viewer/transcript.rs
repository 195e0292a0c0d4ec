//! A transcript in pages. Each reads only the payloads that hold its Messages.

use std::ops::Range;

use maud::{Markup, html};
use scorestone::Verified;
use scorestone::record::{Attempt, Message};

use super::address::{Key, Screen};
use super::conversation::Conversation;
use super::layout::{Page, empty};
use super::links::{attempt_address, attempt_link, message_href};
use super::paging::{Paging, pager, span};
use super::problem::{Problem, Result};
use super::typeset::verbatim;
use super::visit::Visit;
use crate::numbers::count;

pub(super) const MESSAGES_PER_PAGE: u64 = 60;

/// A payload has up to 4 MiB, so this bounds what a page reads, however large its Messages are.
const PAYLOADS_PER_PAGE: usize = 3;

/// How much of one long text a page has.
pub(super) const TEXT_BYTES: usize = 128 << 10;

/// The places of each page's Messages, from 0.
pub(super) fn pages(attempt: &Attempt) -> Vec<Range<u64>> {
    let mut pages = Vec::new();
    let mut start = 0;
    for parts in attempt.evidence.messages.chunks(PAYLOADS_PER_PAGE) {
        let end = start + parts.iter().map(|part| u64::from(part.count)).sum::<u64>();
        let firsts = (start..end).step_by(MESSAGES_PER_PAGE as usize);
        pages.extend(firsts.map(|first| first..end.min(first + MESSAGES_PER_PAGE)));
        start = end;
    }
    pages
}

/// Why there is no conversation to show, if that is so.
pub(super) fn absence(visit: &Visit<'_>, attempt: &Attempt) -> Option<Markup> {
    match attempt.evidence.message_count() {
        0 => Some(empty("This Attempt has no transcript.")),
        _ if visit.shows_evidence() => None,
        messages => {
            Some(empty(&format!("Its {} were not published with this site.", count(messages, "Message"))))
        }
    }
}

/// One of the [`pages`], whose elements have ids that start with `anchor`.
pub(super) fn conversation(
    visit: &Visit<'_>,
    attempt: &Verified<Attempt>,
    places: Range<u64>,
    anchor: &str,
) -> Result<Markup> {
    let first = places.start + 1;
    let messages = visit.room.excerpt(attempt, places)?;
    let own = attempt_address(visit, attempt.id);
    let page = visit.href(&own.numbered(Key::Message, first));
    let conversation = Conversation {
        messages: &messages,
        first,
        anchor,
        place: &|number| Some(format!("{}#m{number}", page.as_ref()?)),
        whole: &|number| visit.href(&own.on(Screen::Message).with(Key::Message, number)),
        may_cite: visit.may_review() && visit.address.screen == Screen::Attempt,
    };
    Ok(conversation.markup())
}

fn no_message(attempt: &Attempt) -> Problem {
    Problem::absent(format!("the transcript has {}", count(attempt.evidence.message_count(), "Message")))
}

/// The page that has the Message that the address names.
pub(super) fn section(visit: &Visit<'_>, attempt: &Verified<Attempt>) -> Result<Markup> {
    if let Some(absence) = absence(visit, attempt) {
        return Ok(absence);
    }
    let pages = pages(attempt);
    let place = visit.address.number(Key::Message)? - 1;
    let index = pages.iter().position(|page| page.contains(&place)).ok_or_else(|| no_message(attempt))?;
    let words = span("Messages", pages[index].clone(), attempt.evidence.message_count());
    let pager = pager(visit, &words, [index as u64 + 1, pages.len() as u64], |number| {
        attempt_address(visit, attempt.id).numbered(Key::Message, pages[number as usize - 1].start + 1)
    });
    let conversation = visit.part(conversation(visit, attempt, pages[index].clone(), "m"))?;
    Ok(html! { (pager) (conversation) (pager) })
}

/// All of one Message, as plain text.
pub(super) fn message_page(visit: &Visit<'_>) -> Result<Page> {
    let attempt = visit.attempt(visit.address.required(Key::Id)?)?;
    let number = visit.address.number(Key::Message)?;
    let message =
        visit.room.excerpt(&attempt, number - 1..number)?.pop().ok_or_else(|| no_message(&attempt))?;
    let text = plain(&message);
    let paging = Paging::of(visit.address, text.len(), TEXT_BYTES)?;
    let Range { start, end } = paging.range();
    let pager = paging.pager(visit, "Bytes");
    let shown = &text[text.ceil_char_boundary(start)..text.ceil_char_boundary(end)];
    let intro = html! {
        p.shape {
            "Of the Attempt " (attempt_link(visit, attempt.id)) ". "
            a href=[message_href(visit, attempt.id, number)] { "Back to the conversation" }
        }
    };
    let body = html! { section { (pager) div.file { (verbatim(shown)) } (pager) } };
    Ok(Page { title: format!("Message {number}"), kind: "Transcript", intro, body })
}

fn plain(Message { role, text, reasoning, tool_calls, tool_results }: &Message) -> String {
    let mut plain = String::new();
    let mut add = |heading: &str, content: &str| plain.extend(["── ", heading, " ──\n", content, "\n\n"]);
    for (heading, content) in [("reasoning", reasoning), (role.as_str(), text)] {
        if !content.is_empty() {
            add(heading, content);
        }
    }
    for call in tool_calls {
        add(&format!("call {} {}", call.name, call.id), &call.arguments);
    }
    for result in tool_results {
        add(&format!("{} {}", if result.failed { "error" } else { "result" }, result.call), &result.text);
    }
    plain
}
