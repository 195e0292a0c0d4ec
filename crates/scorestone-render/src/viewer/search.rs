//! A search of the board's transcripts: what it covered, and a page of its hits.

use maud::{Markup, html};
use scorestone::Selection;
use scorestone::search::{Coverage, Hit, Line, Outcomes, Part, Passage, Place, Query, Search, Wanted};

use super::address::{Key, Screen};
use super::layout::{Page, empty, tiles};
use super::links::{attempt_address, attempt_link};
use super::problem::{Problem, Result};
use super::visit::Visit;
use super::{badges, forms, slicing};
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

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let body = if visit.address.has(Key::Pattern) {
        visit.part(results(visit))?
    } else {
        html! { section { (empty("Search every transcript of this board for a regular expression, such as `give up|gave up`.")) } }
    };
    Ok(Page {
        title: "Search".into(),
        kind: "Board",
        intro: html! { (form(visit)) (slicing::bar(visit)) },
        body,
    })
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

fn query(visit: &Visit<'_>) -> Result<Query> {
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
    Ok(query)
}

fn results(visit: &Visit<'_>) -> Result<Markup> {
    let search = Search::new(&query(visit)?)?;
    let selection = Selection::new(&*visit.book()?, &slicing::filter(visit.address)?)?;
    let number = visit.address.number(Key::Page)?;
    let skipped = (number - 1).saturating_mul(HITS_PER_PAGE);
    let mut seen = 0;
    let mut shown: Vec<(Markup, Vec<Markup>)> = Vec::new();
    let mut last = None;
    let coverage = search.run(&selection, |hit| {
        seen += 1;
        if seen > skipped.saturating_add(HITS_PER_PAGE) {
            return Ok::<_, Problem>(Wanted::Counts);
        }
        if seen > skipped {
            match shown.last_mut().filter(|_| last == Some(hit.attempt)) {
                Some((_, lines)) => lines.push(line(visit, &hit)),
                None => shown.push((heading(visit, &hit), vec![line(visit, &hit)])),
            }
            last = Some(hit.attempt);
        }
        Ok(Wanted::Hits)
    })?;
    let turn = |title: &str, rel: &str, number| html! { a.button href=(visit.address.numbered(Key::Page, number)) rel=(rel) { (title) } };
    let has_more = seen > skipped.saturating_add(HITS_PER_PAGE);
    Ok(html! {
        (covered(&coverage))
        section #hits {
            @if shown.is_empty() { (empty(if seen == 0 { "No line matches." } else { "The matches end on an earlier page." })) }
            @for (heading, lines) in &shown { div.hits { (heading) ol { @for line in lines { (line) } } } }
            @if has_more || number > 1 {
                nav.pager aria-label="Pages" {
                    span.words { "Page " (grouped(number)) " of the matches" }
                    @if number > 1 { (turn("← Previous", "prev", number - 1)) }
                    @if has_more { (turn("Next →", "next", number + 1)) }
                }
            }
        }
    })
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
        section #coverage {
            h2 { "Coverage" }
            (tiles(figures))
            (parts::notes(cautions.map(|(number, words)| format!("{words}: {}.", count(number, "Attempt")))))
        }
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
