//! The Room's experiments, and how those that are being run or recorded get on.

use maud::{Markup, html};
use scorestone::{Listed, Name};

use super::address::{Address, Key, Screen, version};
use super::layout::{Page, empty};
use super::paging::Paging;
use super::problem::Result;
use super::visit::Visit;
use crate::numbers::{count, grouped, time};
use crate::report::parts;

const PER_PAGE: usize = 20;

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let all = visit.room.experiments()?;
    let paging = Paging::of(visit.address, all.len(), PER_PAGE)?;
    let body = html! {
        div #experiments data-live=(visit.address) {
            @for listed in &all[paging.range()] { (card(visit, listed)?) }
            @if all.is_empty() {
                section {
                    (empty("This Room has no experiments yet. `scorestone import` and `scorestone run` make one, and it appears here."))
                }
            }
            (paging.pager(visit, "Experiments"))
        }
    };
    let intro =
        html! { p.shape { "In the Room " (parts::name(visit.room.name().as_str())) ", newest first." } };
    Ok(Page { title: "Experiments".into(), kind: "Verified on every read", intro, body })
}

fn card(visit: &Visit<'_>, listed: &Listed) -> Result<Markup> {
    let name = parts::name(listed.name.as_str());
    let board = Address::new(Screen::Board).with(Key::Of, &listed.name);
    let Some(current) = listed.current else {
        return Ok(
            html! { section.experiment { div { h2 { (name) } p.lead { "Nothing is published yet." } (progress(visit, listed)?) } } },
        );
    };
    let latest = || -> Result<Markup> {
        let log = visit.room.experiment(listed.name.as_str())?.log()?;
        Ok(html! {
            @if let Some(label) = log.iter().find_map(|entry| entry.label.as_ref()) { " · last label " (parts::name(&label.to_string())) }
            @if let Some(number) = log.first().and_then(|entry| entry.assessments) { " · " (count(number, "Assessment")) }
        })
    };
    Ok(html! {
        section.experiment data-item {
            div {
                h2 { a href=(board) { (name) } }
                p.lead { (time(current.time_ms.saturating_mul(1000))) (visit.part(latest())?) }
                p.actions {
                    a href=(board.to(Screen::History)) { (count(listed.versions, "version")) }
                    @if listed.versions > 1 {
                        a href=(board.to(Screen::Change).with(Key::Old, version(&listed.name, 1))) { "What changed" }
                    }
                }
                (visit.part(progress(visit, listed))?)
            }
            div.leaders data-load=(board.to(Screen::Leaders).with(Key::Seen, current.id)) {}
        }
    })
}

fn progress(visit: &Visit<'_>, listed: &Listed) -> Result<Markup> {
    let planned = visit.room.planned_cells(&listed.name)?;
    Ok(html! {
        @if listed.pending > 0 || planned.is_some() {
            p.progress {
                @if let Some(planned) = planned { progress value=(listed.pending) max=(planned) aria-label="Progress" {} }
                span {
                    strong { (count(listed.pending, "Attempt")) } " recorded and not yet published"
                    @if let Some(planned) = planned { ", in a run that plans " (grouped(planned)) }
                    "."
                }
            }
        }
    })
}

/// The experiment's progress and its current version, by which the script tells that a page is out of date.
pub(super) fn news(visit: &Visit<'_>) -> Result<Markup> {
    let name: Name = visit.address.required(Key::Of)?;
    let listed = visit.room.experiments()?.into_iter().find(|listed| listed.name == name);
    let Some(listed) = listed else { return Ok(html! {}) };
    Ok(html! {
        div data-version=[listed.current.map(|version| version.id)] {
            p.notice.newer hidden { "This experiment has a newer version. " a href="" { "Show it" } }
            (visit.part(progress(visit, &listed))?)
        }
    })
}
