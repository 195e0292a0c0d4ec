//! The Attempts of a candidate, of an environment, of both or of the whole board, and what fails most among them.

use std::collections::BTreeMap;

use maud::{Markup, html};
use scorestone::compare::{AttemptReads, Matrix};
use scorestone::record::Outcome;
use scorestone::{AttemptId, AttemptLimits, Scorebook, SelectError, Selection};

use super::address::{Address, Key, Screen};
use super::entries::Entries;
use super::forms::{self, Subject};
use super::layout::{Page, tiles};
use super::links::{PageLinks, attempt_address, attempt_link};
use super::problem::{Problem, Result};
use super::visit::Visit;
use super::{environments, slicing};
use crate::cost::Per;
use crate::numbers::{grouped, or_dash};
use crate::report::leaderboard::tag_list;
use crate::report::{details, parts};
use crate::score::Scores;
use crate::views::outcome;

/// Checks take a read of each Attempt, so they are counted up to this many.
const MOST_ATTEMPTS_READ: u64 = 3000;

const HARDEST: usize = 5;

/// How many Attempts of one candidate get a square.
const MOST_SQUARES: usize = 16;

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let book = visit.book()?;
    let address = resolved(visit.address, &book)?;
    let visit = &Visit { address: &address, ..*visit };
    let candidate = address.get(Key::Candidate);
    let environment = address.get(Key::Environment);
    let entries = Entries::select(visit, &book)?;
    let counts = entries.counts()?;
    // Who turns a page, sorts or chooses is after the list.
    let is_opening = ![Key::Page, Key::Sort, Key::Left].into_iter().any(|key| address.has(key));
    let body = html! {
        @if let Some(left) = address.get(Key::Left) {
            p.notice { "Choose the Attempt to put beside " (attempt_link(visit, left.parse()?)) "." }
        }
        @if is_opening && environment.is_some() { (by_candidate(visit, &book, &entries)?) }
        @if is_opening { (what_fails(visit, &entries)?) }
        (entries.section(visit, &book, &counts)?)
    };
    let links = PageLinks::new(visit, &[]);
    let (kind, title, about) = match (candidate, environment) {
        (Some(label), None) => ("Candidate", label, standing(visit, &book, label)?),
        (None, Some(name)) => ("Environment", name, forms::about(visit, Subject::Environment(name))),
        (Some(label), Some(name)) => {
            let others =
                html! { p.shape { (links.candidate_name(label)) " on " (links.environment_name(name)) } };
            ("Candidate on one environment", name, others)
        }
        (None, None) => ("Board", "Attempts", html! {}),
    };
    Ok(Page {
        title: parts::label(title, 200),
        kind,
        intro: html! { (about) (slicing::bar(visit)) (counts.chips(visit)) },
        body,
    })
}

/// Where an address asks for the candidate or the environment of an Attempt, the same with the board's name for it.
fn resolved(address: &Address, book: &Scorebook) -> Result<Address> {
    if !address.has(Key::Within) {
        return Ok(address.clone());
    }
    let key: Key = address.required(Key::Within)?;
    let id: AttemptId = address.required(Key::Id)?;
    let mut found = None;
    Entries::Selected(Selection::all(book).into()).each(|cell| {
        if cell.attempt.is_some_and(|scored| scored.id == id) {
            found = Some(if key == Key::Candidate { cell.candidate } else { cell.environment }.to_owned());
        }
    })?;
    let name = found.ok_or_else(|| {
        Problem::absent(format!("this version of the board does not have the Attempt {id}"))
    })?;
    Ok(address.without(Key::Within).without(Key::Id).with(key, name))
}

/// A candidate's row of the whole board, whatever the conditions.
fn standing(visit: &Visit<'_>, book: &Scorebook, label: &str) -> Result<Markup> {
    let summary = book.summary();
    let Some((row, rank)) = summary.candidates.iter().zip(1..).find(|(row, _)| row.name == label) else {
        return Ok(html! {});
    };
    let scores = Scores::of(summary);
    let per = Per::of(summary);
    let figures = [
        ("Rank", format!("{rank} of {}", grouped(summary.candidates.len() as u64))),
        ("Score", scores.value(row.strict_reward_mean)),
        ("95% interval", or_dash(row.strict_interval, |ends| scores.interval(ends))),
        (if per == Per::Pass { "Cost per pass" } else { "Cost per Attempt" }, per.cost(row).text),
    ];
    Ok(html! {
        (tag_list(&book.candidate_tags()?[row.index]))
        (tiles(figures.map(|(name, value)| (name, html! { (value) }))))
        @if visit.address.has(Key::Where) { p.note { "These are of the whole board, whatever the conditions below." } }
        (forms::about(visit, Subject::Candidate(label)))
    })
}

/// A square for each Attempt on one environment, in the order of the leaderboard.
fn by_candidate(visit: &Visit<'_>, book: &Scorebook, entries: &Entries<'_>) -> Result<Markup> {
    let mut tries: BTreeMap<usize, Vec<(AttemptId, Outcome)>> = BTreeMap::new();
    entries.each(|cell| {
        tries.entry(cell.candidate_index).or_default().extend(cell.attempt.map(|one| (one.id, one.outcome)))
    })?;
    let ranked = book.summary().candidates.iter();
    let rows: Vec<_> = ranked.filter_map(|row| Some((&row.name, tries.get(&row.index)?))).collect();
    if rows.is_empty() {
        return Ok(html! {});
    }
    // One candidate's own pass and failure differ in the least else.
    let contrast = |tries: &[(AttemptId, Outcome)]| {
        let first = |passed| {
            tries.iter().find(|(_, outcome)| outcome.has_passed() == Some(passed)).map(|(id, _)| *id)
        };
        first(true).zip(first(false))
    };
    let all: Vec<_> = rows.iter().flat_map(|(_, tries)| tries.iter().copied()).collect();
    let contrast = rows.iter().find_map(|(_, tries)| contrast(tries)).or_else(|| contrast(&all));
    let links = PageLinks::new(visit, &[]);
    let body = html! {
        ul.tries-of {
            @for (label, tries) in parts::listed(&rows) {
                li {
                    (links.candidate_name(label))
                    span.squares {
                        @for &(id, graded) in tries.iter().take(MOST_SQUARES) {
                            @let words = outcome::outcome(graded).text;
                            a.good[graded.has_passed() == Some(true)].bad[graded.has_passed() == Some(false)].caution[graded.fault().is_some()]
                                href=[visit.href(&attempt_address(visit, id))] title=(words) aria-label=(words) tabindex="-1" {}
                        }
                        @if tries.len() > MOST_SQUARES { small { "+" (tries.len() - MOST_SQUARES) } }
                    }
                }
            }
        }
        (parts::left_out(rows.len(), parts::listed(&rows).len(), "candidate", "cells"))
        @if let Some((pass, failure)) = contrast {
            @let beside = visit.address.to(Screen::Beside).with(Key::Left, pass).with(Key::Right, failure);
            p.actions { a.button href=[visit.href(&beside)] { "A pass beside a failure" } }
        }
    };
    Ok(parts::section(
        "tries",
        "By candidate",
        "A square for each Attempt, in the order of the leaderboard.",
        body,
    ))
}

/// The hardest environments of one candidate, and the checks that fail most often.
fn what_fails(visit: &Visit<'_>, entries: &Entries<'_>) -> Result<Markup> {
    let here = visit.address;
    // A slice takes a pass over the board, which a site cannot afford for each environment.
    let Entries::Selected(selection) = entries else { return Ok(html! {}) };
    let slice = match selection.slice() {
        Err(SelectError::Empty(_)) => return Ok(html! {}),
        slice => slice?,
    };
    let is_small = slice.summary().attempts() <= MOST_ATTEMPTS_READ;
    let has_hardest = here.has(Key::Candidate) && slice.summary().environments > 1 && !here.has(Key::Where);
    if !is_small && !has_hardest {
        return Ok(html! {});
    }
    let matrix = Matrix::read(&slice)?;
    let links = PageLinks::new(visit, &[]);
    let checks = || {
        Ok(details::checks(
            &matrix.details(AttemptReads::Bounded(AttemptLimits::default()))?.candidates,
            &links,
        ))
    };
    Ok(html! {
        @if has_hardest { (hardest(visit, &matrix, &links)) }
        @if is_small { (visit.part(checks())?) }
    })
}

fn hardest(visit: &Visit<'_>, matrix: &Matrix<'_>, links: &PageLinks<'_>) -> Markup {
    let all = matrix.hardest();
    let name = |name: &str| match visit.href(&visit.address.on(Screen::Attempts).with(Key::Environment, name))
    {
        None => links.environment_name(name),
        own => parts::link(own, parts::name(name)),
    };
    let body = html! {
        (environments::table(&all, &all.rows[..all.rows.len().min(HARDEST)], links, name))
        @if let Some(href) = visit.href(&visit.address.on(Screen::Environments).without(Key::Sort)).filter(|_| all.rows.len() > HARDEST) {
            p.actions { a href=(href) { "All " (grouped(all.rows.len() as u64)) " environments" } }
        }
    };
    parts::section("hardest", "Where it does worst", "Its hardest environments, over its verdicts.", body)
}
