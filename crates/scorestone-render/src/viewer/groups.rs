//! Each candidate's figures for each value of a key.

use maud::{Markup, html};
use scorestone::selection::{self, Group, Groups};
use scorestone::summary::Row;

use super::address::{Key, Screen};
use super::layout::Page;
use super::links::PageLinks;
use super::paging::{Paging, ROWS};
use super::problem::Result;
use super::slicing;
use super::visit::Visit;
use crate::report::parts;
use crate::report::table::HtmlTable;
use crate::views::groups::{View, title};
use crate::views::summary::shape;

/// With no more candidates than this, they are the columns. Otherwise the groups are, this many a page.
const COLUMNS: usize = 8;

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    page_of(visit, &slicing::book(visit)?.groups(&key(visit)?)?)
}

pub(super) fn key(visit: &Visit<'_>) -> Result<selection::Key> {
    Ok(visit.address.required::<String>(Key::By)?.as_str().into())
}

pub(super) fn page_of(visit: &Visit<'_>, groups: &Groups) -> Result<Page> {
    let view = View::new(groups);
    let links = PageLinks::new(visit, &[]);
    let within = |group: &Group, screen| {
        let condition = format!("{}={}", groups.by, group.value.as_deref().unwrap_or_default());
        visit.address.sliced(screen).adding(Key::Where, condition)
    };
    let group_name = |group: &Group| visit.link(&within(group, Screen::Board), parts::name(title(group)));
    let figure = |group: &Group, label: &str, column: &str| -> Markup {
        let row = group.summary.candidates.iter().find(|row| row.name == label);
        let attempts = within(group, Screen::Attempts).with(Key::Candidate, label);
        html! {
            td.figure data-column=(parts::label(column, 40)) {
                @if let Some(row) = row { (visit.link(&attempts, html! { (view.figure(row)) })) } @else { "-" }
            }
        }
    };

    let candidates = parts::listed(&groups.whole.candidates);
    let are_columns = candidates.len() <= COLUMNS;
    let paging = Paging::of(visit.address, groups.groups.len(), if are_columns { ROWS } else { COLUMNS })?;
    let shown = &groups.groups[paging.range()];
    let table = if are_columns {
        let mut table = HtmlTable::new(shown).sortable(&links);
        table.name(&parts::label(&groups.by, 40), group_name);
        for Row { name, .. } in candidates {
            table.column(html! { th.figure { (links.candidate_name(name)) } }, |group| {
                figure(group, name, name)
            });
        }
        table.finish("groups stacks", |_| None)
    } else {
        let mut table = HtmlTable::new(candidates).sortable(&links);
        table.name("Candidate", |row| links.candidate_name(&row.name));
        table.main("All", |row| view.figure(row));
        for group in shown {
            table.column(html! { th.figure { (group_name(group)) } }, |row| {
                figure(group, &row.name, title(group))
            });
        }
        table.finish("groups stacks", |_| None)
    };
    let body = html! {
        (table)
        (paging.pager(visit, "Groups"))
        (parts::left_out(groups.whole.candidates.len(), candidates.len(), "candidate", "summary --by KEY --json"))
        (parts::notes(groups.overlap.then_some("An entry that has several values counts under each.")))
        (slicing::notes(&groups.whole))
    };
    let intro = html! { p.shape { (shape(&groups.whole)) } (slicing::bar(visit)) };
    let body = parts::section("groups", "Groups", view.legend(), body);
    Ok(Page { title: format!("By {}", parts::label(&groups.by, 100)), kind: "Board", intro, body })
}
