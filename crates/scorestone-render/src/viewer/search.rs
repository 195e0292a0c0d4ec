//! A search of the board's transcripts: what it covered, and a page of its hits.

use maud::{Markup, html};
use scorestone::AttemptId;
use scorestone::search::{
    Coverage, Hit, Line, Outcomes, Part, Passage, Place, Query, Search, Searching, Wanted,
};

use super::address::{Address, Key, Screen};
use super::layout::{Page, empty, tiles};
use super::links::{attempt_address, attempt_link};
use super::problem::Result;
use super::visit::Visit;
use super::{badges, forms, slicing, unfinished};
use crate::numbers::{count, figure, grouped, or_dash, percent};
use crate::report::parts;
use crate::text;

const HITS_PER_PAGE: u64 = 100;
const QUOTE_BYTES: usize = 60;

/// Where a search can look, as the address and as people say it.
const SCOPES: [(&str, &str); 6] = [
    ("", "In transcripts"),
    ("text", "In what was said"),
    ("reasoning", "In reasoning"),
    ("tool_call", "In tool calls"),
    ("tool_result", "In tool results"),
    ("attachments", "In Attachments too"),
];
const ROLES: [&str; 4] = ["system", "user", "assistant", "tool"];

/// The page before there is a pattern.
pub(super) fn blank(visit: &Visit<'_>) -> Page {
    let words = "Search every transcript of this board for a regular expression, such as `give up|gave up`.";
    page(visit, html! { section { (empty(words)) } })
}

pub(super) fn page(visit: &Visit<'_>, body: Markup) -> Page {
    Page { title: "Search".into(), kind: "Board", intro: html! { (form(visit)) (slicing::bar(visit)) }, body }
}

fn form(visit: &Visit<'_>) -> Markup {
    let here = visit.address;
    let is = |key, value: &str| here.get(key).unwrap_or_default() == value;
    let fields = html! {
        input type="search" name=(Key::Pattern) value=[here.get(Key::Pattern)] data-key="/" required
            autofocus[!here.has(Key::Pattern)] aria-label="Pattern" placeholder="A regular expression";
        button.primary { "Search" }
        select name=(Key::Within) aria-label="Where" {
            @for (scope, words) in SCOPES { option value=(scope) selected[is(Key::Within, scope)] { (words) } }
        }
        select name=(Key::Role) aria-label="Role" {
            option value="" { "Any role" }
            @for role in ROLES { option selected[is(Key::Role, role)] { (role) } }
        }
        label { input type="checkbox" name=(Key::Case) value="any" checked[here.has(Key::Case)]; " Ignore case" }
        label { input type="checkbox" name=(Key::Literal) value="1" checked[here.has(Key::Literal)]; " Plain text" }
    };
    forms::choosing(&here.sliced(Screen::Search), "search", fields)
}

pub(super) fn compile(visit: &Visit<'_>) -> Result<Search> {
    let here = visit.address;
    let mut query = Query::new(here.required::<String>(Key::Pattern)?);
    query.fixed = here.has(Key::Literal);
    query.ignore_case = here.has(Key::Case);
    query.roles.extend(here.get(Key::Role).map(String::from));
    match here.get(Key::Within) {
        None => {}
        Some("attachments") => query.attachments = true,
        Some(_) => query.parts.push(here.required::<Part>(Key::Within)?),
    }
    Ok(Search::new(&query)?)
}

/// One page of a search's hits, as they arrive.
pub(super) struct Hits {
    page: u64,
    /// How many have arrived, those of earlier pages included.
    seen: u64,
    /// Each Attempt with its heading and its lines.
    shown: Vec<(AttemptId, Markup, Vec<Markup>)>,
}

impl Hits {
    pub(super) fn new(visit: &Visit<'_>) -> Result<Self> {
        Ok(Self { page: visit.address.number(Key::Page)?, seen: 0, shown: Vec::new() })
    }

    pub(super) fn add(&mut self, visit: &Visit<'_>, hit: &Hit<'_>) -> Wanted {
        self.seen += 1;
        if self.has_more() {
            return Wanted::Counts;
        }
        if self.seen.div_ceil(HITS_PER_PAGE) == self.page {
            match self.shown.last_mut().filter(|last| last.0 == hit.attempt) {
                Some((_, _, lines)) => lines.push(line(visit, hit)),
                None => self.shown.push((hit.attempt, heading(visit, hit), vec![line(visit, hit)])),
            }
        }
        Wanted::Hits
    }

    fn has_more(&self) -> bool {
        self.seen.div_ceil(HITS_PER_PAGE) > self.page
    }

    fn section(&self, visit: &Visit<'_>, if_empty: &str) -> Markup {
        let turn = |title: &str, rel: &str, number| html! { a.button href=(visit.address.numbered(Key::Page, number)) rel=(rel) { (title) } };
        html! {
            section #hits {
                @if self.shown.is_empty() { (empty(if_empty)) }
                @for (_, heading, lines) in &self.shown { div.hits { (heading) ol { @for line in lines { (line) } } } }
                @if self.has_more() || self.page > 1 {
                    nav.pager aria-label="Pages" {
                        span.words { "Page " (grouped(self.page)) " of the matches" }
                        @if self.page > 1 { (turn("← Previous", "prev", self.page - 1)) }
                        @if self.has_more() { (turn("Next →", "next", self.page + 1)) }
                    }
                }
            }
        }
    }
}

/// The results of a search that has finished.
pub(super) fn whole(visit: &Visit<'_>, coverage: &Coverage, hits: &Hits) -> Markup {
    let if_empty = if hits.seen == 0 { "No line matches." } else { "The matches end on an earlier page." };
    html! {
        section #coverage { h2 { "Coverage" } (covered(coverage)) }
        (hits.section(visit, if_empty))
    }
}

/// Those of one that goes on at `onward`.
pub(super) fn so_far(visit: &Visit<'_>, searching: &Searching, hits: &Hits, onward: &Address) -> Markup {
    let notice = unfinished::notice(
        &searching.progress(),
        "The figures and the matches are of that part only.",
        onward,
    );
    html! {
        section #coverage { h2 { "Coverage so far" } (covered(searching.so_far())) (notice) }
        (hits.section(visit, "No match to show yet."))
    }
}

fn covered(coverage: &Coverage) -> Markup {
    let fared = |outcomes: &Outcomes| match outcomes.pass_rate {
        Some(rate) => {
            html! { (percent(rate)) " " small { "passed, " (grouped(outcomes.passed)) " of " (grouped(outcomes.verdicts)) } }
        }
        None => html! { (or_dash(outcomes.reward_mean, figure)) " " small { "mean reward" } },
    };
    let mut figures = vec![
        ("Attempts searched", html! { (grouped(coverage.searched)) }),
        ("With a match", html! { (grouped(coverage.matching)) }),
        ("Withheld", html! { span.early[coverage.withheld > 0] { (grouped(coverage.withheld)) } }),
    ];
    for (name, outcomes) in
        [("Of those with a match", &coverage.with_match), ("Of those without", &coverage.without_match)]
    {
        if outcomes.verdicts > 0 {
            figures.push((name, fared(outcomes)));
        }
    }
    let cautions = [
        (coverage.withheld, "Some or all of the evidence is withheld, and could hold a match"),
        (coverage.empty, "There was nothing to search"),
        (coverage.uncertain, "A very long match within a very long line is not ruled out"),
        (coverage.binary, "A binary Attachment was searched as it is, and not unpacked"),
    ];
    let cautions = cautions.into_iter().filter(|(number, _)| *number > 0);
    html! {
        (tiles(figures))
        (parts::notes(cautions.map(|(number, words)| format!("{words}: {}.", count(number, "Attempt")))))
    }
}

fn heading(visit: &Visit<'_>, hit: &Hit<'_>) -> Markup {
    html! {
        h3 {
            (badges::outcome(hit.cell.attempt.map(|scored| scored.outcome))) " " (parts::name(hit.cell.environment)) " "
            small { (parts::name(hit.cell.candidate)) " · " (attempt_link(visit, hit.attempt)) }
        }
    }
}

fn line(visit: &Visit<'_>, hit: &Hit<'_>) -> Markup {
    let own = attempt_address(visit, hit.attempt);
    let message = |screen, number: u64, role: &str| {
        let page = own.on(screen).with(Key::Message, number).with(Key::Quote, quote(hit.passage));
        (format!("{page}#m{number}"), format!("#{number} {role}"))
    };
    let (href, words) = match hit.place {
        Place::Message { overflow_line: Some(number), role, .. } => message(Screen::Whole, *number, role),
        Place::Message { index, role, .. } => message(Screen::Attempt, *index as u64 + 1, role),
        Place::Attachment(name) => (
            own.on(Screen::Attachment).with(Key::File, name).to_string(),
            format!("{name}:{}", hit.passage.line.number),
        ),
    };
    html! { li { a href=(href) data-item { small { bdi { (parts::label(&words, 40)) } } code { (marked(hit.passage)) } } } }
}

/// The line from its first match on, as far as it takes to find it again.
fn quote(Passage { line, ranges, .. }: &Passage) -> String {
    let rest = &line.text[ranges.first().map_or(0, |range| range.start)..];
    text::visible_lines(&rest[..rest.floor_char_boundary(QUOTE_BYTES)]).to_string()
}

fn marked(Passage { line, ranges, is_binary, .. }: &Passage) -> Markup {
    let Line { text: content, is_cut_before, is_cut_after, .. } = line;
    let starts = std::iter::once(0).chain(ranges.iter().map(|range| range.end));
    html! {
        @if *is_binary { "A binary file matches." }
        @if *is_cut_before { "…" }
        @for (start, range) in starts.zip(ranges) {
            (text::visible_lines(&content[start..range.start])) mark { (text::visible_lines(&content[range.clone()])) }
        }
        (text::visible_lines(&content[ranges.last().map_or(0, |range| range.end)..]))
        @if *is_cut_after { "…" }
    }
}
