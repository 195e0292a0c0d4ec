//! A page of the entries that an address selects, and counts of them all.

use std::borrow::Cow;
use std::collections::BTreeMap;

use maud::{Markup, html};
use scorestone::explain::Decisions;
use scorestone::record::{Ending, Outcome, Scored};
use scorestone::{Cell, Error, Scorebook, Selection};

use super::address::{Key, Screen};
use super::layout::empty;
use super::links::{Order, PageLinks, attempt_address, attempt_link};
use super::paging::{Paging, ROWS};
use super::problem::Result;
use super::visit::Visit;
use super::{badges, slicing};
use crate::numbers::{count, dollars, grouped, or_dash};
use crate::report::parts;
use crate::report::table::HtmlTable;

const SORTABLE: [&str; 6] = ["Candidate", "Environment", "Outcome", "Cost", "Tokens in", "Tokens out"];

pub(super) enum Entries<'a> {
    Selected(Box<Selection>),
    /// Those of one environment, which a site has sorted out once for all its pages.
    Known(&'a [Cell<'a>]),
}

struct Listed {
    candidate: String,
    environment: String,
    attempt: Option<Scored>,
    decided_by: Option<&'static str>,
}

impl<'a> Entries<'a> {
    pub(super) fn select(visit: &Visit<'a>, book: &Scorebook) -> Result<Self> {
        let known = visit.site().zip(visit.address.get(Key::Environment));
        Ok(match known.and_then(|(site, environment)| site.by_environment.get(environment)) {
            Some(cells) => Self::Known(cells),
            None => Self::Selected(slicing::selection(visit, book)?.into()),
        })
    }

    pub(super) fn each(&self, mut visit: impl FnMut(Cell<'_>)) -> Result<()> {
        match self {
            Self::Known(cells) => cells.iter().copied().for_each(visit),
            Self::Selected(selection) => selection.for_each_cell(|cell| {
                visit(cell);
                Ok::<_, Error>(())
            })?,
        }
        Ok(())
    }

    pub(super) fn counts(&self) -> Result<Counts> {
        let mut counts = Counts::default();
        self.each(|cell| counts.add(&cell))?;
        Ok(counts)
    }

    pub(super) fn section(&self, visit: &Visit<'_>, book: &Scorebook, counts: &Counts) -> Result<Markup> {
        let paging = Paging::of(visit.address, counts.all, ROWS)?;
        let places: Vec<usize> = match Order::of(visit.address) {
            Some(order) => {
                let mut keys = Vec::with_capacity(counts.all);
                self.each(|cell| keys.push((sort_key(&cell, order.title), keys.len())))?;
                keys.sort_unstable_by(|left, right| {
                    order.figures(left.0, right.0).then(left.1.cmp(&right.1))
                });
                keys[paging.range()].iter().map(|&(_, place)| place).collect()
            }
            None => paging.range().collect(),
        };
        let body = html! {
            @if places.is_empty() { (empty("No entry meets these conditions.")) } @else {
                (table(visit, &self.at(visit, book, &places)?))
            }
            (paging.pager(visit, "Entries"))
        };
        let title = count((counts.all - counts.missing) as u64, "Attempt");
        Ok(html! { section #attempts { h2 { (title) } (body) } })
    }

    /// The entries at these `places` in the board's order.
    fn at(&self, visit: &Visit<'_>, book: &Scorebook, places: &[usize]) -> Result<Vec<Listed>> {
        let decisions = match visit.site() {
            Some(site) => Cow::Borrowed(&site.decisions),
            None => Cow::Owned(Decisions::read(book)?),
        };
        let mut rows: Vec<(usize, usize)> = places.iter().copied().zip(0..).collect();
        rows.sort_unstable();
        let mut rows = rows.into_iter().peekable();
        let mut listed = BTreeMap::new();
        let mut place = 0;
        self.each(|cell| {
            if let Some((_, row)) = rows.next_if(|next| next.0 == place) {
                let entry = Listed {
                    candidate: cell.candidate.into(),
                    environment: cell.environment.into(),
                    attempt: cell.attempt.cloned(),
                    decided_by: decisions.of(&cell).map(|decision| decision.action),
                };
                listed.insert(row, entry);
            }
            place += 1;
        })?;
        Ok(listed.into_values().collect())
    }
}

fn sort_key(cell: &Cell<'_>, title: &str) -> Option<f64> {
    match title {
        "Candidate" => Some(cell.candidate_index as f64),
        "Environment" => Some(cell.environment_index as f64),
        "Cost" => cell.attempt?.spend.total().dollars(),
        "Tokens in" => cell.attempt?.spend.total().input.map(|tokens| tokens as f64),
        "Tokens out" => cell.attempt?.spend.total().output.map(|tokens| tokens as f64),
        _ => cell.attempt?.outcome.reward(),
    }
}

fn table(visit: &Visit<'_>, rows: &[Listed]) -> Markup {
    let here = visit.address;
    let links = PageLinks::new(visit, &SORTABLE);
    let usage = |row: &Listed| row.attempt.as_ref().map(|scored| scored.spend.total()).unwrap_or_default();
    let mut table = HtmlTable::new(rows).sortable(&links);
    if let Some(left) = here.get(Key::Left) {
        table.column(html! { th {} }, |row| {
            let other = row.attempt.as_ref().filter(|scored| scored.id.to_string() != left);
            let beside =
                other.map(|other| here.to(Screen::Beside).with(Key::Left, left).with(Key::Right, other.id));
            html! { td.id { @if let Some(beside) = beside { a.button href=(beside) { "Side by side" } } } }
        });
    }
    table.column(html! { th { "Attempt" } }, |row| {
        html! { td.id { @if let Some(scored) = &row.attempt { (attempt_link(visit, scored.id)) } } }
    });
    // A row's names lead to its Attempt, which is what a click on the row means.
    let name = |row: &Listed, name: &str| {
        let href = row.attempt.as_ref().and_then(|scored| visit.href(&attempt_address(visit, scored.id)));
        html! { a href=[href] tabindex="-1" { (parts::name(name)) } }
    };
    if !here.has(Key::Candidate) || here.has(Key::Environment) {
        table.name("Candidate", |row| name(row, &row.candidate));
    }
    if !here.has(Key::Environment) {
        table.name("Environment", |row| name(row, &row.environment));
    }
    table.words("Outcome", |row| {
        html! {
            (badges::outcome(row.attempt.as_ref().map(|scored| scored.outcome)))
            @if let Some(how) = row.decided_by { " " small { @if how == "overrule" { "overruled" } @else { "adopted" } } }
        }
    });
    let ending = |row: &Listed| row.attempt.as_ref()?.ending;
    if rows.iter().any(|row| ending(row).is_some()) {
        table.words("Ending", |row| badges::ending(ending(row)));
    }
    if rows.iter().any(|row| usage(row).input.or(usage(row).output).is_some()) {
        table.figure("Tokens in", |row| or_dash(usage(row).input, grouped));
        table.figure("Tokens out", |row| or_dash(usage(row).output, grouped));
    }
    if rows.iter().any(|row| usage(row).dollars().is_some()) {
        table.figure("Cost", |row| or_dash(usage(row).dollars(), dollars));
    }
    table.finish("list entries stacks", |_| None)
}

/// How many entries meet each of the conditions that are offered.
#[derive(Default)]
pub(super) struct Counts {
    all: usize,
    missing: usize,
    /// By the place of their key among the chips, the key, and the value.
    by_condition: BTreeMap<(u8, &'static str, &'static str), u64>,
}

impl Counts {
    fn add(&mut self, cell: &Cell<'_>) {
        self.all += 1;
        self.missing += usize::from(cell.attempt.is_none());
        let outcome = cell.attempt.map(|scored| scored.outcome);
        let grade = match (outcome.and_then(Outcome::has_passed), outcome.and_then(Outcome::fault)) {
            _ if outcome.is_none() => Some((3, "outcome", "missing")),
            (Some(true), _) => Some((0, "outcome", "passed")),
            (Some(false), _) => Some((1, "outcome", "failed")),
            (None, fault) => fault.map(|fault| (2, "fault", fault.into())),
        };
        let early =
            cell.attempt.and_then(|scored| scored.ending).filter(|&ending| ending != Ending::Finished);
        for condition in grade.into_iter().chain(early.map(|ending| (4, "ending", ending.into()))) {
            *self.by_condition.entry(condition).or_default() += 1;
        }
    }

    pub(super) fn chips(&self, visit: &Visit<'_>) -> Markup {
        html! {
            p.chips {
                @for (&(_, key, value), &number) in &self.by_condition {
                    @let narrower = visit.address.on(Screen::Attempts).adding(Key::Where, format!("{key}={value}"));
                    a.chip href=[visit.href(&narrower).filter(|_| number < self.all as u64)] {
                        @if key != "outcome" { (key) ": " } (value) " " strong { (grouped(number)) }
                    }
                }
            }
        }
    }
}
