//! A board: the report's sections, with a link on every name.

use maud::{Markup, html};
use scorestone::compare::{Comparison, Matrix};
use scorestone::summary::{Row, Summary};

use super::address::{Key, Screen};
use super::layout::Page;
use super::links::{Order, PageLinks};
use super::paging::{Paging, ROWS};
use super::problem::Result;
use super::visit::Visit;
use super::{forms, slicing};
use crate::report::leaderboard::Ranking;
use crate::report::{self, comparisons, cost, heat_map, leaderboard, parts};
use crate::views::comparison::readable_pairs;
use crate::views::reviewed::effects;
use crate::views::summary::shape;

type Figure = fn(&Row) -> Option<f64>;

/// The columns that sort the leaderboard besides the names, by their titles.
const FIGURES: [(&str, Figure); 9] = [
    ("Score", |row| Some(row.strict_reward_mean)),
    ("Pass rate", |row| row.pass_rate),
    ("Passed", |row| Some(row.passed as f64)),
    ("Verdicts", |row| Some(row.verdicts as f64)),
    ("Reward", |row| row.reward_mean),
    ("Faults", |row| Some(row.faults as f64)),
    ("Missing", |row| Some(row.missing as f64)),
    ("Cost per pass", |row| row.usd_per_pass),
    ("Cost per Attempt", |row| row.usd_per_attempt),
];

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let book = slicing::book(visit)?;
    let summary = book.summary();
    let matrix = Matrix::read(&book)?;
    let baseline = visit.site().map_or(visit.address.get(Key::A), |site| site.baseline);
    let comparison = matrix.compare(readable_pairs(summary.candidates.len(), baseline))?;

    let titles: Vec<&str> = FIGURES.iter().map(|(title, _)| *title).chain(["Candidate"]).collect();
    let links = PageLinks::new(visit, &titles);
    let rows = sorted(summary, Order::of(visit.address));
    let paging = Paging::of(visit.address, rows.len(), 2 * ROWS)?;
    let ranking = Ranking { summary, ranks: &comparison.ranks, tags: &book.candidate_tags()? };
    let body = html! {
        (leaderboard::section_of(&ranking, &rows[paging.range()], paging.pager(visit, "Candidates"), &links))
        (cost::section(summary, &links))
        div.with-choice { (comparisons::section(&comparison, &links)) (baseline_choice(visit, summary, &comparison)) }
        div data-squares=[visit.site().is_none().then_some("pairs")] { (heat_map::section(&matrix, &links)) }
        @if summary.slice.is_none() { (report::verification(&book)) }
    };
    let intro = html! {
        p.shape { (shape(summary)) }
        p.finding { (report::finding(summary, &comparison)) }
        (review(visit, summary))
        (slicing::bar(visit))
    };
    Ok(Page { title: visit.board_name().unwrap_or_default(), kind: "Board", intro, body })
}

/// Each row with its rank.
fn sorted<'a>(summary: &'a Summary, order: Option<Order<'_>>) -> Vec<(&'a Row, usize)> {
    let mut rows: Vec<(&Row, usize)> = summary.candidates.iter().zip(1..).collect();
    let Some(order) = order else { return rows };
    match FIGURES.iter().find(|(title, _)| *title == order.title) {
        Some((_, figure)) => rows.sort_by(|left, right| order.figures(figure(left.0), figure(right.0))),
        None => rows.sort_by(|left, right| order.directed(left.0.index.cmp(&right.0.index))),
    }
    rows
}

/// Says whether the board is the reviewed or the raw one, and leads to the other.
fn review(visit: &Visit<'_>, summary: &Summary) -> Markup {
    let here = visit.address.on(Screen::Board).without(Key::A);
    html! {
        @if let Some(review) = &summary.review {
            p.shape {
                (visit.link(&here.to(Screen::Log), html! { "Reviewed" })) ": " (effects(review)) ". "
                @if let Some(href) = visit.href(&here.with(Key::Raw, 1)) { a href=(href) { "Show it as certified" } }
            }
        } @else if here.has(Key::Raw) {
            p.shape { "As certified, without any Review. " a href=(here.without(Key::Raw)) { "Show it as reviewed" } }
        }
    }
}

fn baseline_choice(visit: &Visit<'_>, summary: &Summary, comparison: &Comparison) -> Markup {
    let fields = html! {
        select name=(Key::A) aria-label="The candidate to compare each other one with" {
            @for Row { name, .. } in parts::listed(&summary.candidates) {
                option value=(name) selected[comparison.baseline.as_ref() == Some(name)] { (parts::label(name, 50)) }
            }
        }
        button formaction="board#comparisons" { "Compare all with it" }
    };
    html! {
        @if visit.site().is_none() && summary.candidates.len() > 2 {
            (forms::choosing(&visit.address.without(Key::A), "baseline", fields))
        }
    }
}
