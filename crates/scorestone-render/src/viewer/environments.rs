//! A board's environments, hardest first.

use maud::{Markup, html};
use scorestone::compare::{EnvironmentRow, EnvironmentTable, Matrix};

use super::layout::Page;
use super::links::{Order, PageLinks};
use super::paging::{Paging, ROWS};
use super::problem::Result;
use super::slicing;
use super::visit::Visit;
use crate::numbers::{figure, grouped, or_dash, percent};
use crate::report::parts;
use crate::report::table::HtmlTable;
use crate::views::hardest::{are_shares, solvers};
use crate::views::summary::shape;

const SORTABLE: [&str; 5] = ["Environment", "Pass rate", "Reward", "Solved by", "Faults"];

pub(super) fn page(visit: &Visit<'_>) -> Result<Page> {
    let book = slicing::book(visit)?;
    let mut all = Matrix::read(&book)?.hardest();
    if let Some(order) = Order::of(visit.address) {
        let figure = |row: &EnvironmentRow| match order.title {
            "Solved by" => Some(solvers(row) as f64),
            "Faults" => Some(row.all.faults as f64),
            _ => row.all.reward_mean,
        };
        all.rows.sort_by(|left, right| match order.title {
            "Environment" => order.directed(left.environment.cmp(&right.environment)),
            _ => order.figures(figure(left), figure(right)),
        });
    }
    let paging = Paging::of(visit.address, all.rows.len(), ROWS)?;
    let links = PageLinks::new(visit, &SORTABLE);
    let body = html! {
        (table(&all, &all.rows[paging.range()], &links, |name| links.environment_name(name)))
        (paging.pager(visit, "Environments"))
        (slicing::notes(book.summary()))
    };
    let lead = "Over the verdicts. Each candidate that has one weighs the same.";
    let title = if Order::of(visit.address).is_none() { "Hardest first" } else { "All environments" };
    let intro = html! { p.shape { (shape(book.summary())) } (slicing::bar(visit)) };
    Ok(Page {
        title: "Environments".into(),
        kind: "Board",
        intro,
        body: parts::section("hardest", title, lead, body),
    })
}

/// Some `rows` of `all`.
pub(super) fn table(
    all: &EnvironmentTable,
    rows: &[EnvironmentRow],
    links: &PageLinks<'_>,
    name: impl Fn(&str) -> Markup,
) -> Markup {
    let mut table = HtmlTable::new(rows).sortable(links);
    table.name("Environment", |row| name(&row.environment));
    if are_shares(all) {
        table.main("Pass rate", |row| or_dash(row.all.reward_mean, percent));
        table.plot(parts::axis(["0%", "50%", "100%"]), |row| {
            html! { div.track { i.bar.share style={ "width:" (parts::place(row.all.reward_mean.unwrap_or(0.0))) } {} } }
        });
    } else {
        table.main("Reward", |row| or_dash(row.all.reward_mean, figure));
    }
    if all.has_pass_mark {
        table.figure("Passed", |row| {
            format!("{}/{}", or_dash(row.all.passed, grouped), grouped(row.all.verdicts))
        });
    }
    if all.has_pass_mark && all.candidates.len() > 1 {
        table.figure("Solved by", |row| format!("{} of {}", solvers(row), row.results.len()));
    }
    if all.rows.iter().any(|row| row.all.faults > 0) {
        table.figure("Faults", |row| grouped(row.all.faults));
    }
    if all.rows.iter().any(|row| row.all.missing > 0) {
        table.figure("Missing", |row| grouped(row.all.missing));
    }
    table.finish("list stacks", |_| None)
}
