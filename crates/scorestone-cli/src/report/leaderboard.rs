//! The ranking, with each pass rate's interval drawn.

use indicatif::HumanCount;
use maud::{Markup, html};
use scorestone::summary::{Row, Summary};

use super::listed;
use super::parts::{self, figure};
use crate::output::text;
use crate::views::comparison::or_dash;
use crate::views::summary::{self as board, has_gaps, is_priced_at_all};

/// A column's title, and what it says of a row.
type Column = (&'static str, fn(&Row) -> String);

pub(super) fn section(summary: &Summary) -> Markup {
    let (rows, columns) = (listed(summary), columns(summary));
    let head = html! {
        th.rank { "#" }
        th.name { "Candidate" }
        th.figure { "Pass rate" }
        th.plot { div.axis { span { "0%" } span { "50%" } span { "100%" } } }
        @for (title, _) in &columns { th.figure { (title) } }
    };
    let body = html! {
        @for (row, rank) in rows.iter().zip(1..) {
            tr {
                td.rank { (rank) }
                th.name scope="row" { (parts::name(&row.name)) }
                td.figure.main { (or_dash(row.pass_rate.map(text::percent))) }
                td.plot { div.track { @if let Some(rate) = row.pass_rate { (parts::whisker(rate, row.pass_interval)) } } }
                @for (title, value) in &columns { (figure(title, value(row))) }
            }
        }
    };
    let body = html! {
        (parts::table("board stacks", rows.len(), head, body))
        (parts::left_out(summary.candidates.len(), rows.len(), "candidate", "summary --json"))
        (parts::notes(board::notes(summary, board::quoted)))
    };
    let lead = "The dot is the pass rate and the bar its 95% interval. Every environment weighs the same.";
    parts::section("leaderboard", "Leaderboard", lead, body)
}

fn columns(summary: &Summary) -> Vec<Column> {
    let any = |test: fn(&Row) -> bool| summary.candidates.iter().any(test);
    let columns: [(bool, Column); 7] = [
        (true, ("95% interval", |row| or_dash(row.pass_interval.map(text::percent_interval)))),
        (true, ("Passed", |row| format!("{}/{}", HumanCount(row.passed), HumanCount(row.verdicts)))),
        (
            any(|row| row.reward_mean != row.pass_rate),
            ("Reward", |row| or_dash(row.reward_mean.map(text::figure))),
        ),
        (any(|row| row.faults > 0), ("Faults", |row| HumanCount(row.faults).to_string())),
        (any(|row| row.missing > 0), ("Missing", |row| HumanCount(row.missing).to_string())),
        (has_gaps(summary), ("Strict", |row| text::figure(row.strict_reward_mean))),
        (
            any(|row| is_priced_at_all(row.spend.totals.usd, row.verdicts + row.faults)),
            ("Cost per pass", cost_per_pass),
        ),
    ];
    columns.into_iter().filter_map(|(shown, column)| shown.then_some(column)).collect()
}

/// How many are unpriced is said beside the cost plot, which has the room.
fn cost_per_pass(row: &Row) -> String {
    let usd = row.spend.totals.usd;
    match row.usd_per_pass {
        Some(usd) => text::dollars(usd),
        None if !is_priced_at_all(usd, row.verdicts + row.faults) => "unknown".into(),
        None if row.passed == 0 => "no pass".into(),
        None => text::at_least_dollars(usd.known() / row.passed as f64),
    }
}
