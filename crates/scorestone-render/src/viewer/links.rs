//! Where the names and the heads of a table lead in the viewer, and the order that a head asks for.

use std::cmp::Ordering;

use maud::{Markup, html};
use scorestone::AttemptId;

use super::address::{Address, Key, Screen};
use super::visit::Visit;
use crate::report::links::{Links, Sorting};
use crate::report::parts;
use crate::text;

/// The columns whose first order is ascending. That of a figure is descending.
const NAMES: [&str; 2] = ["Candidate", "Environment"];

pub(super) struct PageLinks<'a> {
    visit: &'a Visit<'a>,
    /// The titles of the columns that the page can sort by.
    sortable: &'a [&'a str],
}

impl<'a> PageLinks<'a> {
    pub(super) fn new(visit: &'a Visit<'a>, sortable: &'a [&'a str]) -> Self {
        Self { visit, sortable }
    }

    pub(super) fn candidate_name(&self, label: &str) -> Markup {
        parts::link(self.candidate(label), parts::name(label))
    }

    pub(super) fn environment_name(&self, name: &str) -> Markup {
        parts::link(self.environment(name), parts::name(name))
    }
}

impl Links for PageLinks<'_> {
    fn candidate(&self, label: &str) -> Option<String> {
        self.visit.href(&self.visit.address.sliced(Screen::Attempts).with(Key::Candidate, label))
    }

    fn environment(&self, name: &str) -> Option<String> {
        self.visit.href(&self.visit.address.sliced(Screen::Attempts).with(Key::Environment, name))
    }

    fn disagreements(&self, a: &str, b: &str) -> Option<String> {
        self.visit.href(&self.visit.address.sliced(Screen::Disagreements).with(Key::A, a).with(Key::B, b))
    }

    fn failed_check(&self, name: &str) -> Option<String> {
        self.visit
            .href(&self.visit.address.on(Screen::Attempts).adding(Key::Where, format!("failed_check={name}")))
    }

    fn sorting(&self, title: &str) -> Option<Sorting> {
        if !self.sortable.contains(&title) {
            return None;
        }
        let now = Order::of(self.visit.address).filter(|order| order.title == title);
        let descends = now.map_or(!NAMES.contains(&title), |order| !order.descends);
        let next = self
            .visit
            .address
            .without(Key::Page)
            .with(Key::Sort, format!("{}{title}", if descends { "-" } else { "" }));
        let now = now.map(|order| if order.descends { "descending" } else { "ascending" });
        Some(Sorting { href: self.visit.href(&next)?, now })
    }

    fn has_pages(&self) -> bool {
        true
    }
}

/// The column that an address sorts by.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    pub(super) title: &'a str,
    descends: bool,
}

impl<'a> Order<'a> {
    pub(super) fn of(address: &'a Address) -> Option<Self> {
        let sort = address.get(Key::Sort)?;
        Some(Self { title: sort.trim_start_matches('-'), descends: sort.starts_with('-') })
    }

    pub(super) fn directed(self, ascending: Ordering) -> Ordering {
        if self.descends { ascending.reverse() } else { ascending }
    }

    /// What is unknown comes last either way.
    pub(super) fn figures(self, left: Option<f64>, right: Option<f64>) -> Ordering {
        match (left, right) {
            (Some(left), Some(right)) => self.directed(left.total_cmp(&right)),
            _ => left.is_none().cmp(&right.is_none()),
        }
    }
}

pub(super) fn attempt_address(visit: &Visit<'_>, id: AttemptId) -> Address {
    visit.address.to(Screen::Attempt).with(Key::Id, id)
}

pub(super) fn attempt_link(visit: &Visit<'_>, id: AttemptId) -> Markup {
    visit.link(&attempt_address(visit, id), html! { code { (text::short_id(id)) } })
}

/// A link to the Message with this `number`, from 1. A site without evidence has none.
pub(super) fn message_href(visit: &Visit<'_>, id: AttemptId, number: u64) -> Option<String> {
    let href = visit.href(&attempt_address(visit, id).with(Key::Message, number))?;
    Some(format!("{href}#m{number}"))
}
