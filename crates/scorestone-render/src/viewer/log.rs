//! A board's Assessments.

use maud::{Markup, html};
use scorestone::review::LogEntry;
use scorestone::{AttemptId, Error};

use super::address::{Key, Screen};
use super::forms;
use super::layout::{Page, empty};
use super::links::{attempt_address, message_href};
use super::paging::Paging;
use super::problem::Result;
use super::typeset::verbatim;
use super::visit::Visit;
use crate::numbers::time;
use crate::report::{parts, review};
use crate::text;
use crate::views::correction::{details, subject};
use crate::views::reviewed::effects;

const PER_PAGE: usize = 50;
const REASON_BYTES: usize = 4000;

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let book = visit.book()?;
    let Some(reviewed) = &book.summary().review else {
        let hint = "The board is as it was certified. The page of an Attempt, a candidate or an environment is where \
                    it is overruled, excluded or tagged.";
        let body = html! { section { (empty(hint)) } };
        return Ok(Page { title: "No Assessments".into(), kind: "Review", intro: html! {}, body });
    };
    let total = reviewed.effects.assessments as usize;
    let paging = Paging::of(visit.address, total, PER_PAGE)?;
    let mut listed = Vec::new();
    // An error that is `None` only ends the walk.
    let walked = book.for_each_log_entry(
        total - paging.range().end,
        |entry| -> std::result::Result<(), Option<Error>> {
            listed.push(entry);
            if listed.len() < paging.range().len() { Ok(()) } else { Err(None) }
        },
    );
    walked.err().flatten().map_or(Ok(()), Err)?;
    listed.reverse();

    let log = html! { (entries(visit, &listed)) (paging.pager(visit, "Assessments")) };
    let body = html! { (parts::section("log", "Log", "Newest first. One that is retracted stays here, and no longer counts.", log)) };
    let intro = html! {
        p.shape { "Reviewed: " (effects(reviewed)) "." }
        p.actions {
            (visit.link(&visit.address.to(Screen::Moves), html! { "What they moved" }))
            @if let Some(href) = visit.href(&visit.address.to(Screen::Board).with(Key::Raw, 1)) { a href=(href) { "The board as certified" } }
        }
    };
    Ok(Page { title: "Assessments".into(), kind: "Review", intro, body })
}

/// The report's steps. Each replays the board, so they have a page of their own.
pub(super) fn moves(visit: &Visit<'_>) -> Result<Page> {
    let book = visit.book()?;
    let body = html! {
        (review::section(book.summary(), &book.review_steps()?))
        @if book.summary().review.is_none() { section { (empty("The board is as it was certified.")) } }
    };
    Ok(Page { title: "What the Assessments moved".into(), kind: "Review", intro: html! {}, body })
}

pub(super) fn entries(visit: &Visit<'_>, entries: &[LogEntry]) -> Markup {
    html! { ol.log { @for one in entries { (entry(visit, one)) } } }
}

fn entry(visit: &Visit<'_>, entry: &LogEntry) -> Markup {
    let LogEntry { id, deed, author, judge, time_ms, reason, reason_withheld, cites, retracted, .. } = entry;
    let attempt: Option<AttemptId> = deed.subject.parse().ok().filter(|_| deed.kind == "attempt");
    let is_here = attempt.is_some() && visit.address.screen == Screen::Attempt;
    // A version that lacks the Attempt has no names for it, and the Room may have lost it too.
    let linked = attempt.filter(|_| deed.candidate.is_some());
    let cited = if is_here {
        visit.address.get(Key::Id).and_then(|id| id.parse().ok()).filter(|id| Some(*id) == attempt)
    } else {
        linked
    };
    let words = html! { bdi { (parts::label(&subject(deed), 300)) } };
    html! {
        li.retracted[*retracted] data-item[!is_here] {
            p {
                span.badge.verb { (deed.action) } " "
                @if !is_here { (parts::link(linked.and_then(|id| visit.href(&attempt_address(visit, id))), words)) " " }
                bdi { (parts::label(&details(deed), 300)) }
                @if *retracted { " " span.badge { "retracted" } }
            }
            @if let Some(reason) = reason {
                @let start = &reason[..reason.floor_char_boundary(REASON_BYTES)];
                blockquote { (verbatim(start)) }
                @if start.len() < reason.len() { (parts::notes(["The reason goes on; `scorestone review log --json` has all of it."])) }
            }
            p.note {
                code { (text::short_id(id)) } " by " @if judge.is_some() { "the judge " } (parts::name(author))
                ", " (time(time_ms.saturating_mul(1000)))
                @if let Some(how) = reason_withheld { "; its reason was " (how) }
                @if !cites.is_empty() { "; cites" }
                @for &number in cites {
                    " " (parts::link(cited.and_then(|id| message_href(visit, id, number.into())), html! { "#" (number) }))
                }
            }
            @if !*retracted && deed.action != "retract" { (forms::retract(visit, *id)) }
        }
    }
}
