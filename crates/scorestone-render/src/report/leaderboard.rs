//! The ranking, with each pass rate's interval drawn.

use maud::{Markup, html};
use scorestone::summary::{Row, Summary};

use super::parts;
use super::table::HtmlTable;
use crate::cost::{cost_per_pass, is_priced, partial_cost_per_pass};
use crate::numbers::{dollars_down, figure, grouped, or_dash, percent, percent_interval};
use crate::text;
use crate::views::summary::{has_gaps, has_rewards, notes};

pub(super) fn section(summary: &Summary) -> Markup {
    let rows: Vec<(&Row, usize)> = parts::listed(&summary.candidates).iter().zip(1..).collect();
    let any = |test: fn(&Row) -> bool| summary.candidates.iter().any(test);
    let mut table = HtmlTable::new(&rows);
    table.rank(|&(_, rank)| rank);
    table.name("Candidate", |(row, _)| parts::name(&row.name));
    table.main("Pass rate", |(row, _)| or_dash(row.pass_rate, percent));
    table.plot(parts::percent_axis(), |(row, _)| {
        html! { div.track { @if let Some(rate) = row.pass_rate { (parts::whisker(rate, row.pass_interval)) } } }
    });
    table.figure("95% interval", |(row, _)| or_dash(row.pass_interval, percent_interval));
    table.figure("Passed", |(row, _)| format!("{}/{}", grouped(row.passed), grouped(row.verdicts)));
    if has_rewards(&summary.candidates) {
        table.figure("Reward", |(row, _)| or_dash(row.reward_mean, figure));
    }
    if any(|row| row.faults > 0) {
        table.figure("Faults", |(row, _)| grouped(row.faults));
    }
    if any(|row| row.missing > 0) {
        table.figure("Missing", |(row, _)| grouped(row.missing));
    }
    if has_gaps(summary) {
        table.figure("Strict", |(row, _)| figure(row.strict_reward_mean));
    }
    if any(is_priced) {
        // How many are unpriced is said beside the cost plot, which has the room.
        table.figure("Cost per pass", |(row, _)| match partial_cost_per_pass(row) {
            Some(known) => format!("at least {}", dollars_down(known)),
            None => cost_per_pass(row).text,
        });
    }
    let body = html! {
        (table.finish("board stacks", |_| None))
        (parts::left_out(summary.candidates.len(), rows.len(), "candidate", "summary --json"))
        (parts::notes(notes(summary, text::quoted)))
    };
    let lead = "The dot is the pass rate and the bar its 95% interval. Every environment weighs the same.";
    parts::section("leaderboard", "Leaderboard", lead, body)
}
