//! The conditions that narrow a page to some of a board's entries.

use std::borrow::Cow;

use maud::{Markup, html};
use scorestone::summary::Summary;
use scorestone::{Filter, Scorebook, Selection};

use super::address::{Address, Key, Screen};
use super::forms;
use super::problem::Result;
use super::visit::Visit;
use crate::report::parts;
use crate::views::sliced;

/// What the fields suggest. Any key of a tag, a score or the source's metadata works too.
const CONDITIONS: [&str; 9] = [
    "outcome=failed",
    "ending=timeout",
    "fault=rate-limit",
    "environment=*",
    "candidate=*",
    "failed_check=*",
    "cost_usd>1",
    "tag.KEY=VALUE",
    "metadata.KEY=VALUE",
];
const KEYS: [&str; 5] = ["ending", "outcome", "benchmark", "model", "fault"];

/// The entries that an address asks for.
pub(super) fn filter(address: &Address) -> Result<Filter> {
    let mut filter = Filter::default();
    filter.candidates.extend(address.get(Key::Candidate).map(String::from));
    filter.environments.extend(address.get(Key::Environment).map(String::from));
    for condition in address.all(Key::Where) {
        filter.conditions.push(condition.parse()?);
    }
    Ok(filter)
}

/// Those entries of the visit's `book`.
pub(super) fn selection(visit: &Visit<'_>, book: &Scorebook) -> Result<Selection> {
    match visit.selection {
        Some(found) => Ok(found.clone()),
        None => Ok(Selection::new(book, &filter(visit.address)?)?),
    }
}

/// The board, or the slice of it that the address asks for.
pub(super) fn book<'a>(visit: &Visit<'a>) -> Result<Cow<'a, Scorebook>> {
    let is_whole = filter(visit.address)?.is_empty();
    let book = visit.book()?;
    Ok(if is_whole { book } else { Cow::Owned(selection(visit, &book)?.slice()?) })
}

pub(super) fn notes(summary: &Summary) -> Markup {
    parts::notes(
        summary.slice.iter().flat_map(|slice| sliced::notes(slice, summary.environments, parts::quoted)),
    )
}

/// The conditions in force, each of which can be taken away, and the fields that add one or group by a key.
pub(super) fn bar(visit: &Visit<'_>) -> Markup {
    let here = visit.address;
    let without = |dropped: &str| {
        let kept = here.all(Key::Where).filter(|condition| *condition != dropped);
        kept.fold(here.on(here.screen).without(Key::Where), |address, kept| address.adding(Key::Where, kept))
    };
    let condition = html! {
        input name=(Key::Where) list="conditions" data-key=[(here.screen != Screen::Search).then_some("/")] required
            aria-label="Only the entries where" placeholder="Such as ending=timeout";
        button { "Filter" }
        datalist #conditions { @for condition in CONDITIONS { option value=(condition) {} } }
    };
    let key = html! {
        input name=(Key::By) list="keys" value=[here.get(Key::By)] required aria-label="Group by" placeholder="Group by";
        button { "Group" }
        datalist #keys { @for key in KEYS { option value=(key) {} } }
    };
    html! {
        @if visit.site().is_none() {
            div.filters {
                @for condition in here.all(Key::Where) {
                    a.chip.active href=(without(condition)) title="Remove this condition" { (parts::name(condition)) " ×" }
                }
                (forms::choosing(here, "condition", condition))
                @if matches!(here.screen, Screen::Board | Screen::Groups) {
                    (forms::choosing(&here.sliced(Screen::Groups), "grouping", key))
                }
            }
        }
    }
}
