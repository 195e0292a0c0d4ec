//! An experiment through its versions.

use maud::{Markup, html};
use scorestone::compare::{ChangeKind, EnvironmentTrend, History, HistoryVersion, Trend};
use scorestone::{Name, ScorebookLimits};

use super::address::{Address, Key, Screen, version};
use super::layout::Page;
use super::paging::Paging;
use super::problem::{Problem, Result};
use super::visit::Visit;
use crate::numbers::{count, figure, grouped, or_dash, time};
use crate::report::parts;
use crate::report::table::HtmlTable;
use crate::score::Scores;
use crate::text;
use crate::views::summary::shape;

const VERSIONS_PER_PAGE: usize = 20;
const LEADERS: usize = 3;

/// How many of a candidate's latest runs its trend draws.
const DRAWN_RUNS: usize = 60;

fn read(visit: &Visit<'_>) -> Result<History> {
    let name: Name = visit.address.required(Key::Of)?;
    let experiment = visit.room_as_shown().experiment(name.as_str())?;
    let history = History::bounded(&experiment, &ScorebookLimits::default())?;
    history.ok_or_else(|| Problem::absent(format!("the Room has no published experiment \"{name}\"")))
}

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let history = read(visit)?;
    let body = html! { (versions(visit, &history)?) (trends(&history)) (flips(visit, &history)) };
    let intro = html! {
        p.shape { (count(history.versions.len() as u64, "version")) @if history.lower_is_better { "; lower is better" } }
    };
    Ok(Page { title: parts::label(history.name.as_str(), 200), kind: "History", intro, body })
}

/// The first few candidates of the current version, with their trends if it has several.
pub(super) fn leaders(visit: &Visit<'_>) -> Result<Markup> {
    let name: Name = visit.address.required(Key::Of)?;
    let has_past = visit.room.experiment(name.as_str())?.versions()?.len() > 1;
    let trends = if has_past { read(visit)?.candidates } else { Vec::new() };
    let Some(book) = visit.room.scorebook_bounded(name, &ScorebookLimits::default())? else {
        return Ok(html! {});
    };
    let summary = book.summary();
    let scores = Scores::of(summary);
    Ok(html! {
        ol {
            @for (leader, rank) in summary.candidates.iter().take(LEADERS).zip(1..) {
                li {
                    span.mark { (rank) }
                    a href=(visit.address.to(Screen::Attempts).with(Key::Candidate, &leader.name)) { (parts::name(&leader.name)) }
                    @if let Some(trend) = trends.iter().find(|trend| trend.name == leader.name) { (sparkline(trend)) }
                    strong { (scores.value(leader.strict_reward_mean)) }
                }
            }
        }
        p.note { (shape(summary)) }
    })
}

fn board(visit: &Visit<'_>, history: &History, back: usize) -> Address {
    visit.address.to(Screen::Board).with(Key::Of, version(&history.name, back))
}

fn versions(visit: &Visit<'_>, history: &History) -> Result<Markup> {
    let paging = Paging::of(visit.address, history.versions.len(), VERSIONS_PER_PAGE)?;
    let rows: Vec<(usize, &HistoryVersion)> =
        paging.range().map(|back| (back, &history.versions[back])).collect();
    let mut table = HtmlTable::new(&rows);
    table.name("Version", |&(back, _)| {
        visit.link(&board(visit, history, back), parts::name(&version(&history.name, back)))
    });
    if history.versions.iter().any(|one| one.entry.label.is_some()) {
        table.words("Label", |(_, one)| parts::name(&or_dash(one.entry.label.as_ref(), ToString::to_string)));
    }
    table.words("Brought", |&(back, one)| {
        let words = html! { bdi { (brought(one, history.versions.get(back + 1))) } };
        let change =
            board(visit, history, back).to(Screen::Change).with(Key::Old, version(&history.name, back + 1));
        if back + 1 < history.versions.len() { visit.link(&change, words) } else { words }
    });
    if history.versions.iter().any(|one| one.review.is_some()) {
        table.figure("Assessments", |(_, one)| {
            or_dash(one.review, |review| grouped(review.effects.assessments))
        });
    }
    table.figure("Published", |(_, one)| time(one.entry.version.time_ms.saturating_mul(1000)));
    table.words("Id", |(_, one)| {
        let id = one.entry.version.id;
        visit
            .link(&visit.address.to(Screen::Board).with(Key::Of, id), html! { code { (text::short_id(id)) } })
    });
    let body = html! { (table.finish("list stacks", |_| None)) (paging.pager(visit, "Versions")) };
    Ok(parts::section(
        "versions",
        "Versions",
        "Newest first. What a version brought leads to what changed with it.",
        body,
    ))
}

fn brought(version: &HistoryVersion, before: Option<&HistoryVersion>) -> String {
    let changed: Vec<_> = version.candidates.iter().filter(|one| one.kind != ChangeKind::Unchanged).collect();
    let assessments = |version: &HistoryVersion| version.review.map(|review| review.effects.assessments);
    match changed[..] {
        [] if assessments(version) != before.and_then(assessments) => "a review".into(),
        [] => "nothing new".into(),
        [one] => format!("{}: {}", parts::label(&one.name, 60), one.kind),
        [first, ..] if changed.iter().all(|one| one.kind == first.kind) => {
            format!("{}: {}", count(changed.len() as u64, "candidate"), first.kind)
        }
        _ => format!("changes to {}", count(changed.len() as u64, "candidate")),
    }
}

fn trends(history: &History) -> Markup {
    let rows = parts::listed(&history.candidates);
    if rows.iter().all(|trend| trend.runs.len() < 2) {
        return parts::section(
            "trends",
            "Trends",
            "No candidate has been run twice, so there is nothing to draw.",
            html! {},
        );
    }
    let mut table = HtmlTable::new(rows);
    table.name("Candidate", |trend| parts::name(&trend.name));
    table.main("Latest", |trend| or_dash(trend.runs.last(), |run| figure(run.score)));
    table.column(html! { th { "Trend" } }, |trend| html! { td.trend { (sparkline(trend)) } });
    table.figure("First", |trend| or_dash(trend.runs.first(), |run| figure(run.score)));
    table.figure("Runs", |trend| grouped(trend.runs.len() as u64));
    table.figure("Flaky", |trend| grouped(trend.environments.iter().filter(|one| one.flaky).count() as u64));
    let body = html! {
        (table.finish("list stacks", |_| None))
        (parts::left_out(history.candidates.len(), rows.len(), "candidate", "history --json"))
    };
    parts::section(
        "trends",
        "Trends",
        "The score of each run on its own. Each line spans its own range.",
        body,
    )
}

fn sparkline(trend: &Trend) -> Markup {
    let runs = &trend.runs[trend.runs.len().saturating_sub(DRAWN_RUNS)..];
    if runs.len() < 2 {
        return html! {};
    }
    let low = runs.iter().map(|run| run.score).fold(f64::INFINITY, f64::min);
    let high = runs.iter().map(|run| run.score).fold(f64::NEG_INFINITY, f64::max);
    let x = |index: usize| parts::place(index as f64 / (runs.len() - 1) as f64);
    let y =
        |index: usize| parts::place(if high > low { (high - runs[index].score) / (high - low) } else { 0.5 });
    html! {
        svg.spark role="img" aria-label={ "Scores from " (figure(low)) " to " (figure(high)) } {
            @for index in 1..runs.len() { line x1=(x(index - 1)) y1=(y(index - 1)) x2=(x(index)) y2=(y(index)) {} }
            @for (index, run) in runs.iter().enumerate() {
                circle cx=(x(index)) cy=(y(index)) r="2.5" {
                    title { @if let Some(label) = &run.label { (parts::label(&label.to_string(), 60)) ": " } (figure(run.score)) }
                }
            }
        }
    }
}

fn flips(visit: &Visit<'_>, history: &History) -> Markup {
    let all =
        history.candidates.iter().flat_map(|trend| trend.environments.iter().map(move |one| (trend, one)));
    let mut flipped: Vec<(&Trend, &EnvironmentTrend)> = all.filter(|(_, one)| one.flips > 0).collect();
    if flipped.is_empty() {
        return html! {};
    }
    flipped.sort_by_key(|(_, one)| {
        one.last_flip.as_ref().map(|flip| (std::cmp::Reverse(flip.version), flip.direction))
    });
    let rows = parts::listed(&flipped);
    let mut table = HtmlTable::new(rows);
    table.name("Environment", |(trend, one)| {
        let attempts = visit.address.to(Screen::Attempts).with(Key::Candidate, &trend.name);
        visit.link(&attempts.with(Key::Environment, &one.environment), parts::name(&one.environment))
    });
    table.words("Candidate", |(trend, _)| parts::name(&trend.name));
    table.words("Last flip", |(_, one)| {
        let Some(flip) = &one.last_flip else { return html! {} };
        let back = history.versions.partition_point(|version| version.entry.version.number > flip.version);
        let when = flip.label.as_ref().map_or_else(|| version(&history.name, back), ToString::to_string);
        html! { (figure(flip.old)) " → " (figure(flip.new)) " in " (visit.link(&board(visit, history, back), parts::name(&when))) }
    });
    table.figure("Flips", |(_, one)| grouped(one.flips));
    table.figure("Flaky", |(_, one)| if one.flaky { "yes" } else { "no" }.into());
    let body = html! {
        (table.finish("list stacks", |_| None))
        (parts::left_out(flipped.len(), rows.len(), "flipped environment", "history --json"))
        (parts::notes(["Flaky: it has flipped both ways, or has both passed and failed within one run."]))
    };
    parts::section(
        "flips",
        "What flipped",
        "Environments whose mean reward changed from one run to the next, the latest first.",
        body,
    )
}
