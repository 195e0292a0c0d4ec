//! Two Attempts side by side.

use maud::{Markup, html};
use scorestone::IdPrefix;
use scorestone::Verified;
use scorestone::record::Attempt;

use super::address::{Address, Key, Screen};
use super::layout::{Page, empty};
use super::links::attempt_link;
use super::paging::span;
use super::problem::{Problem, Result};
use super::visit::Visit;
use super::{attachment, facts, paging, transcript};
use crate::report::parts;

/// How many differing checks are listed.
const MOST_CHECKS: usize = 20;

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let body = both(visit, [visit.address.required(Key::Left)?, visit.address.required(Key::Right)?])?;
    Ok(Page { title: "Side by side".into(), kind: "Two Attempts", intro: html! {}, body })
}

/// Each with the page of its transcript that the address asks for. The left is of the old board, if there is one.
pub(super) fn both(visit: &Visit<'_>, [left, right]: [IdPrefix; 2]) -> Result<Markup> {
    let attempts = [visit.attempt(left)?, visit.attempt(right)?];
    let number = visit.address.number(Key::Page)?;
    let lengths = attempts.iter().map(|attempt| transcript::pages(attempt).len() as u64);
    let last = lengths.filter(|_| visit.shows_evidence()).fold(1, u64::max);
    if number > last {
        return Err(Problem::absent("neither transcript has that many pages"));
    }
    let old: Address = match visit.address.get(Key::Old) {
        Some(old) => visit.address.to(Screen::Beside).with(Key::Of, old),
        None => visit.address.clone(),
    };
    let words = format!("Page {number} of {last} of the transcripts");
    Ok(html! {
        (differing_checks(&attempts))
        div.sides {
            (side(&Visit { address: &old, ..*visit }, &attempts[0], number, "left")?)
            (side(visit, &attempts[1], number, "right")?)
        }
        (paging::pager(visit, &words, [number, last], |number| visit.address.numbered(Key::Page, number)))
    })
}

fn side(visit: &Visit<'_>, attempt: &Verified<Attempt>, number: u64, anchor: &str) -> Result<Markup> {
    let treatment = visit.treatment(attempt)?;
    let [candidate, environment] = facts::names(&attempt.facts, treatment.as_ref());
    let pages = transcript::pages(attempt);
    let conversation = match (transcript::absence(visit, attempt), pages.get(number as usize - 1)) {
        (Some(absence), _) => absence,
        (None, None) => empty("This transcript ends on an earlier page."),
        (None, Some(places)) => html! {
            @if pages.len() > 1 { p.note { (span("Messages", places.clone(), attempt.evidence.message_count())) } }
            (visit.part(transcript::conversation(visit, attempt, places.clone(), anchor))?)
        },
    };
    Ok(html! {
        section {
            div {
                h2 { (parts::name(candidate)) }
                p.lead { (facts::standing(&attempt.facts, treatment.as_ref())) " " (parts::name(environment)) " · " (attempt_link(visit, attempt.id)) }
            }
            (facts::tiles(attempt, treatment.as_ref()))
            div.pane tabindex="0" {
                @if let Some(trouble) = attachment::trouble(visit, attempt).filter(|_| number == 1) { (visit.part(trouble)?) }
                (conversation)
                @if let Some(changes) = attachment::changes(visit, attempt) {
                    details { summary { "Changes" } (visit.part(changes)?) }
                }
            }
        }
    })
}

fn differing_checks([left, right]: &[Verified<Attempt>; 2]) -> Markup {
    let differs = |(name, passed): &(&String, &bool)| {
        right.facts.checks.get(*name).is_some_and(|other| other != *passed)
    };
    let differing: Vec<_> = left.facts.checks.iter().filter(differs).collect();
    html! {
        @if !differing.is_empty() {
            section {
                h2 { "Checks that differ" }
                ul.rows {
                    @for (name, passed) in differing.iter().take(MOST_CHECKS) {
                        li { (parts::name(name)) span.badge.bad { "fails on the " @if **passed { "right" } @else { "left" } } }
                    }
                }
                @if differing.len() > MOST_CHECKS { p.note { "And " (differing.len() - MOST_CHECKS) " more." } }
            }
        }
    }
}
