//! Messages as a conversation, with each tool's result under its call.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use scorestone::record::{Message, ToolCall, ToolResult};

use super::typeset::{is_aligned, prose, verbatim};
use crate::numbers::{self, count};
use crate::report::parts;

/// The text of one page, which its pieces share.
const PAGE_BYTES: usize = 512 << 10;
const LEAST_PIECE_BYTES: usize = 1 << 10;

/// How many calls, and how many results, of one Message are shown.
const MOST_TOOL_USES: usize = 32;

/// Longer text opens folded to this many lines. What the assistant says is what people come to read.
const OPEN_LINES: usize = 12;
const OPEN_LINES_OF_ASSISTANT: usize = 40;

/// How much of a long line counts as one.
const LINE_BYTES: usize = 100;

/// Larger arguments are cut anyway, and are not parsed.
const MOST_PARSED_BYTES: usize = 256 << 10;

pub(super) struct Conversation<'a> {
    pub(super) messages: &'a [Message],
    /// The number of the first, from 1.
    pub(super) first: u64,
    /// What the ids of its elements start with.
    pub(super) anchor: &'a str,
    /// The link to the Message of a number, and to all of its text.
    pub(super) place: &'a dyn Fn(u64) -> Option<String>,
    pub(super) whole: &'a dyn Fn(u64) -> Option<String>,
    pub(super) may_cite: bool,
}

/// A Message's place among those shown, and that of a call or a result within it.
type Spot = (usize, usize);

/// How a text is set, given what came before it.
type Setting = fn(&str, &str) -> Markup;

impl Conversation<'_> {
    pub(super) fn markup(&self) -> Markup {
        let answers = answers(self.messages);
        let moved: BTreeSet<Spot> = answers.values().copied().collect();
        let room = piece_bytes(self.messages);
        html! {
            ol.conversation {
                @for (index, message) in self.messages.iter().enumerate() {
                    @let is_moved = |place: usize| moved.contains(&(index, place));
                    @if !(only_answers(message) && (0..message.tool_results.len()).all(is_moved)) {
                        (self.message(index, &answers, &moved, room))
                    }
                }
            }
        }
    }

    fn message(
        &self,
        index: usize,
        answers: &BTreeMap<Spot, Spot>,
        moved: &BTreeSet<Spot>,
        room: usize,
    ) -> Markup {
        let Message { role, text, reasoning, tool_calls, tool_results } = &self.messages[index];
        let number = self.first + index as u64;
        let known_role =
            ["system", "user", "assistant", "tool", "error"].into_iter().find(|known| known == role);
        let lines = if role == "assistant" { OPEN_LINES_OF_ASSISTANT } else { OPEN_LINES };
        let is_output = role == "tool" || (role == "user" && is_aligned(text));
        let unshown = tool_calls.len().saturating_sub(MOST_TOOL_USES)
            + tool_results.len().saturating_sub(MOST_TOOL_USES);
        html! {
            li.message data-role=[known_role] id={ (self.anchor) (number) } data-item {
                p.who { bdi.role { (parts::label(role, 40)) } (self.handle(number)) }
                @if !reasoning.is_empty() { div.reasoning { p.what { "Reasoning" } (self.piece(reasoning, number, room)) } }
                @if !text.is_empty() { div.said.output[is_output] { (self.folded(text, number, room, lines, prose)) } }
                @for (place, call) in tool_calls.iter().enumerate().take(MOST_TOOL_USES) {
                    div.tool {
                        (self.call(call, number, room))
                        @if let Some(&(later, place)) = answers.get(&(index, place)) {
                            @let is_all_moved = (0..self.messages[later].tool_results.len()).all(|place| moved.contains(&(later, place)));
                            (self.result((later, place), later != index, later != index && place == 0 && is_all_moved, room))
                        }
                    }
                }
                @for place in (0..tool_results.len().min(MOST_TOOL_USES)).filter(|&place| !moved.contains(&(index, place))) {
                    div.tool { (self.result((index, place), false, false, room)) }
                }
                @if unshown > 0 { p.note { (parts::link((self.whole)(number), html! { (unshown) " more calls and results" })) } }
            }
        }
    }

    /// A Message's number, which links to it, and the button that cites it.
    fn handle(&self, number: u64) -> Markup {
        html! {
            span.handle {
                @if self.may_cite { button.scripted.cite type="button" data-cite=(number) { "Cite" } }
                (parts::link((self.place)(number), html! { "#" (number) }))
            }
        }
    }

    fn call(&self, call: &ToolCall, number: u64, room: usize) -> Markup {
        let parsed = (call.arguments.len() <= MOST_PARSED_BYTES).then(|| call.readable_arguments("  "));
        let arguments = parsed.as_deref().unwrap_or(&call.arguments);
        html! {
            div.call {
                p.what { "Call " bdi.function title=(parts::label(&call.id, 80)) { (parts::label(&call.name, 80)) } }
                (self.piece(arguments, number, room))
            }
        }
    }

    /// One that `is_away` from its Message names it, and one `stands_for` a Message that has nothing left.
    fn result(&self, (index, place): Spot, is_away: bool, stands_for: bool, room: usize) -> Markup {
        let ToolResult { call, text, failed } = &self.messages[index].tool_results[place];
        let number = self.first + index as u64;
        html! {
            div.result.failed[*failed] id=[stands_for.then(|| format!("{}{number}", self.anchor))] {
                p.what {
                    span title=(parts::label(call, 80)) { @if *failed { "Error" } @else { "Result" } }
                    @if is_away { (self.handle(number)) }
                }
                @if text.is_empty() { p.note { "Empty." } } @else { (self.piece(text, number, room)) }
            }
        }
    }

    fn piece(&self, whole: &str, number: u64, room: usize) -> Markup {
        self.folded(whole, number, room, OPEN_LINES, |text, _| verbatim(text))
    }

    /// At most `room` bytes of users' text, folded if it has many more than `lines`.
    fn folded(&self, whole: &str, number: u64, room: usize, lines: usize, set: Setting) -> Markup {
        let shown = &whole[..whole.floor_char_boundary(room)];
        let (open, folded) = fold(shown.trim_end_matches('\n'), lines);
        let rest = (whole.len() - shown.len()) as u64;
        let cut = html! {
            @if rest > 0 { p.note { (parts::link((self.whole)(number), html! { "… " (numbers::bytes(rest)) " more: read all of it" })) } }
        };
        html! {
            (set(open, ""))
            @if folded.is_empty() { (cut) } @else {
                details.more {
                    summary { (count(folded.lines().count() as u64, "more line")) }
                    (set(folded, open)) (cut)
                }
            }
        }
    }
}

/// The start that is open and the rest, which is empty unless it is worth folding.
fn fold(text: &str, lines: usize) -> (&str, &str) {
    let bytes = lines * LINE_BYTES;
    let start = &text[..text.floor_char_boundary(bytes)];
    let last_break = start.match_indices('\n').take(lines).last().map(|(place, _)| place);
    let has_all_lines = start.matches('\n').count() >= lines;
    let end = last_break.filter(|&place| has_all_lines || place > bytes / 2).unwrap_or(start.len());
    let (open, rest) = text.split_at(end);
    if rest.len() < bytes / 3 && rest.lines().count() < lines / 2 {
        return (text, "");
    }
    (open.strip_suffix('\r').unwrap_or(open), rest.strip_prefix('\n').unwrap_or(rest))
}

/// The most bytes of one piece, so that the short ones are whole and the long ones share what they leave.
fn piece_bytes(messages: &[Message]) -> usize {
    let lengths = messages.iter().flat_map(|message| {
        let calls = message.tool_calls.iter().take(MOST_TOOL_USES).map(|call| call.arguments.len());
        let results = message.tool_results.iter().take(MOST_TOOL_USES).map(|result| result.text.len());
        [message.text.len(), message.reasoning.len()].into_iter().chain(calls).chain(results)
    });
    let mut lengths: Vec<usize> = lengths.collect();
    lengths.sort_unstable();
    let mut left = PAGE_BYTES;
    for (index, &length) in lengths.iter().enumerate() {
        let share = left / (lengths.len() - index);
        if length > share {
            return share.max(LEAST_PIECE_BYTES);
        }
        left -= length;
    }
    PAGE_BYTES
}

fn only_answers(message: &Message) -> bool {
    let Message { text, reasoning, tool_calls, tool_results, .. } = message;
    text.is_empty() && reasoning.is_empty() && tool_calls.is_empty() && !tool_results.is_empty()
}

/// The result of each call that has one with its id, in its own Message or before anything more is said.
fn answers(messages: &[Message]) -> BTreeMap<Spot, Spot> {
    let mut answers = BTreeMap::new();
    let mut open: Vec<(Spot, &str)> = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        if !only_answers(message) {
            let calls = message.tool_calls.iter().enumerate().take(MOST_TOOL_USES);
            open = calls.map(|(place, call)| ((index, place), call.id.as_str())).collect();
        }
        for (place, result) in message.tool_results.iter().enumerate().take(MOST_TOOL_USES) {
            if let Some(found) = open.iter().position(|(_, id)| !id.is_empty() && *id == result.call) {
                answers.insert(open.remove(found).0, (index, place));
            }
        }
    }
    answers
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markup(messages: &[Message]) -> String {
        let nowhere = |_| None;
        Conversation { messages, first: 1, anchor: "m", place: &nowhere, whole: &nowhere, may_cite: false }
            .markup()
            .into_string()
    }

    #[test]
    fn every_piece_and_every_anchor_is_there_once_however_calls_and_results_pair() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let mut pieces = 0;
            let mut piece = || {
                pieces += 1;
                format!("[piece {pieces}]")
            };
            let mut messages = Vec::new();
            for _ in 0..random.usize(1..8) {
                let mut message =
                    Message::new("assistant", if random.bool() { piece() } else { String::new() });
                for _ in 0..random.usize(..5).saturating_sub(2) {
                    let id = ["", "a", "b"][random.usize(..3)].into();
                    message.tool_calls.push(ToolCall { id, name: "tool".into(), arguments: piece() });
                }
                for _ in 0..random.usize(..3) {
                    let call = ["", "a", "b"][random.usize(..3)].into();
                    message.tool_results.push(ToolResult { call, text: piece(), failed: false });
                }
                messages.push(message);
            }
            let page = markup(&messages);
            let once = |text: String| assert_eq!(page.matches(&text).count(), 1, "{text} in {messages:?}");
            (1..=pieces).for_each(|number| once(format!("[piece {number}]")));
            (1..=messages.len()).for_each(|number| once(format!("id=\"m{number}\"")));
        }
    }

    #[test]
    fn a_result_stands_under_its_call() {
        let call = |id: &str| ToolCall { id: id.into(), name: "sh".into(), arguments: format!("ask {id}") };
        let result = |id: &str| Message {
            tool_results: vec![ToolResult { call: id.into(), text: format!("answer {id}"), failed: false }],
            ..Message::new("tool", "")
        };
        let asking = Message { tool_calls: vec![call("a"), call("b")], ..Message::new("assistant", "") };
        let page = markup(&[asking, result("b"), result("a")]);
        assert!(["ask a", "answer a", "ask b", "answer b"].map(|text| page.find(text).unwrap()).is_sorted());
    }

    #[test]
    fn folding_loses_only_the_break_between_the_two_parts() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..500 {
            let breaks = random.u32(2..900);
            let text: String = (0..random.usize(..3000))
                .map(|_| if random.u32(..breaks) == 0 { '\n' } else { 'é' })
                .collect();
            let (open, folded) = fold(&text, OPEN_LINES);
            assert!([format!("{open}{folded}"), format!("{open}\n{folded}")].contains(&text));
            assert!(open.len() < 2 * OPEN_LINES * LINE_BYTES && open.lines().count() < 2 * OPEN_LINES);
        }
    }

    #[test]
    fn long_pieces_share_a_page_and_leave_short_ones_whole() {
        let mut messages = vec![Message::new("tool", "x".repeat(1 << 20)); 40];
        messages.push(Message::new("user", format!("{}the end", "y".repeat(9000))));
        let page = markup(&messages);
        assert!(page.len() < PAGE_BYTES + (64 << 10) && page.contains("the end"));
    }
}
