//! One Attempt: what it states, its evidence, and its Assessments.

use maud::{Markup, html};
use scorestone::explain::Treatment;
use scorestone::record::{Attempt, OVERFLOW_TRANSCRIPT};

use super::address::{Key, Screen};
use super::forms::{self, Subject};
use super::layout::Page;
use super::problem::Result;
use super::visit::Visit;
use super::{attachment, facts, log, transcript};
use crate::report::parts;
use crate::views::treatment::fields;

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let attempt = visit.attempt(visit.address.required(Key::Id)?)?;
    let treatment = visit.treatment(&attempt)?;
    let [candidate, environment] = facts::names(&attempt.facts, treatment.as_ref());
    let changes = attachment::changes(visit, &attempt).map(|changes| visit.part(changes)).transpose()?;
    let attachments = (!attempt.evidence.attachments.is_empty()).then(|| attachment::list(visit, &attempt));
    let conversation = html! { (overflow(visit, &attempt)) (transcript::section(visit, &attempt)?) };
    let trouble = attachment::trouble(visit, &attempt).map(|trouble| visit.part(trouble)).transpose()?;
    let main = [
        ("trouble", "What went wrong", trouble),
        ("transcript", "Transcript", Some(conversation)),
        ("changes", "Changes", changes),
    ];
    let aside = [
        ("review", "Review", review(visit, &attempt, treatment.as_ref())),
        ("checks", "Checks", (!attempt.facts.checks.is_empty()).then(|| facts::checks(&attempt.facts))),
        ("attachments", "Attachments", attachments.transpose()?),
        ("record", "Record", Some(facts::record(&attempt, visit.shows_evidence()))),
    ];
    let sections = |parts: &[(&str, &str, Option<Markup>)]| {
        html! { @for (id, title, body) in parts { @if let Some(body) = body { section id=(id) { h2 { (title) } (body) } } } }
    };

    // The board may call them otherwise, as among namesakes, so the list finds them by the Attempt's id.
    let around = |key| visit.address.to(Screen::Attempts).with(Key::Id, attempt.id).with(Key::Within, key);
    let is_on_board = visit.board_name().is_some() && treatment.as_ref().is_none_or(|now| !now.excluded);
    let link = |key: Key, words: Markup| {
        let address = match visit.site() {
            Some(site) => site.place_of(attempt.id, key),
            None => Some(around(key)),
        };
        parts::link(address.filter(|_| is_on_board).and_then(|address| visit.href(&address)), words)
    };
    let intro = html! {
        p.finding { (facts::standing(&attempt.facts, treatment.as_ref())) " " (link(Key::Candidate, parts::name(candidate))) }
        (facts::tiles(&attempt, treatment.as_ref()))
        p.actions {
            @for (id, title, _) in main.iter().chain(&aside).filter(|part| part.2.is_some()) { a.jump href={ "#" (id) } { (title) } }
            @if is_on_board {
                (link(Key::Environment, html! { "All Attempts on this environment" }))
                @if let Some(href) = visit.href(&around(Key::Environment).with(Key::Left, attempt.id)) { a href=(href) { "Put another beside it" } }
            }
        }
    };
    let body = html! { div.columns { div { (sections(&main)) } aside { (sections(&aside)) } } };
    Ok(Page { title: parts::label(environment, 200), kind: "Attempt on the environment", intro, body })
}

fn overflow(visit: &Visit<'_>, attempt: &Attempt) -> Markup {
    html! {
        @if let Some(whole) = attempt.evidence.attachment(OVERFLOW_TRANSCRIPT).filter(|_| visit.shows_evidence()) {
            p.notice {
                @let href = visit.href(&visit.address.to(Screen::Whole).with(Key::Id, attempt.id));
                "This transcript was too large for one record, and is cut where it says so. "
                a href=[href.or_else(|| visit.href(&attachment::address(visit, attempt, whole)))] { "Read all of it" }
            }
        }
    }
}

fn review(visit: &Visit<'_>, attempt: &Attempt, treatment: Option<&Treatment>) -> Option<Markup> {
    let certified = facts::names(&attempt.facts, None);
    let outcome = treatment.and_then(|now| now.outcome).unwrap_or(attempt.facts.outcome);
    let has_passed = outcome.has_passed();
    let has_assessments = treatment.is_some_and(|now| !now.assessments.is_empty());
    (has_assessments || visit.may_review()).then(|| {
        html! {
            @if let Some(treatment) = treatment {
                dl.fields { @for (name, value) in fields(treatment, certified) { dt { (name) } dd { bdi { (parts::label(&value, 400)) } } } }
                (log::entries(visit, &treatment.assessments))
            }
            @if treatment.is_none_or(|now| !now.excluded) { (forms::about(visit, Subject::Attempt { id: attempt.id, has_passed })) }
        }
    })
}
