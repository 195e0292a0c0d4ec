//! The ranking, with each score's interval drawn.

use std::collections::BTreeMap;

use maud::{Markup, html};
use scorestone::compare::Rank;
use scorestone::summary::{Row, Summary};

use super::links::{Links, Unlinked};
use super::parts;
use super::table::HtmlTable;
use crate::cost::{Per, is_priced};
use crate::numbers::{dollars_down, figure, grouped, or_dash, percent};
use crate::score::Scores;
use crate::views::comparison::{rank_notes, rank_range};
use crate::views::summary::notes;

/// How many tags of a candidate are shown.
const MOST_TAGS: usize = 8;

/// `tags` has those of each candidate, by its index.
pub(crate) fn section(summary: &Summary, ranks: &[Rank], tags: &[BTreeMap<String, String>]) -> Markup {
    let rows: Vec<(&Row, usize)> = parts::listed(&summary.candidates).iter().zip(1..).collect();
    let left_out = parts::left_out(summary.candidates.len(), rows.len(), "candidate", "summary --json");
    section_of(&Ranking { summary, ranks, tags }, &rows, left_out, &Unlinked)
}

/// All that a leaderboard is drawn from.
pub(crate) struct Ranking<'a> {
    pub(crate) summary: &'a Summary,
    pub(crate) ranks: &'a [Rank],
    pub(crate) tags: &'a [BTreeMap<String, String>],
}

/// The section for some `rows`, each with its rank. `rest` says where the others are.
pub(crate) fn section_of(
    &Ranking { summary, ranks, tags }: &Ranking<'_>,
    rows: &[(&Row, usize)],
    rest: Markup,
    links: &dyn Links,
) -> Markup {
    let any = |test: fn(&Row) -> bool| summary.candidates.iter().any(test);
    let mut table = HtmlTable::new(rows).sortable(links);
    table.rank(|&(_, rank)| rank);
    table.name("Candidate", |(row, _)| html! { (parts::link(links.candidate(&row.name), parts::name(&row.name))) (tag_list(&tags[row.index])) });
    let scores = Scores::of(summary);
    table.main("Score", |(row, _)| scores.value(row.strict_reward_mean));
    let axis = scores.axis(&summary.candidates);
    let [first, last] = axis.ends();
    table.plot(
        parts::axis([first, first.midpoint(last), last].map(|score| scores.tick(score))),
        |(row, _)| {
            let interval = row.strict_interval.map(|ends| ends.map(|end| axis.share(end)));
            html! { div.track { (parts::whisker(axis.share(row.strict_reward_mean), interval)) } }
        },
    );
    table.figure("95% interval", |(row, _)| or_dash(row.strict_interval, |ends| scores.interval(ends)));
    let has_rivals = ranks.len() > 1;
    if has_rivals {
        table.figure("Could rank", |&(_, rank)| rank_range(&ranks[rank - 1]));
    }
    if scores.differ_from_pass_rates() {
        table.figure("Pass rate", |(row, _)| or_dash(row.pass_rate, percent));
    }
    if summary.has_pass_mark {
        table.figure("Passed", |(row, _)| format!("{}/{}", grouped(row.passed), grouped(row.verdicts)));
    } else {
        table.figure("Verdicts", |(row, _)| grouped(row.verdicts));
    }
    if scores.differ_from_rewards() {
        table.figure("Reward", |(row, _)| or_dash(row.reward_mean, figure));
    }
    if any(|row| row.faults > 0) {
        table.figure("Faults", |(row, _)| grouped(row.faults));
    }
    if any(|row| row.missing > 0) {
        table.figure("Missing", |(row, _)| grouped(row.missing));
    }
    if any(is_priced) {
        // How many are unpriced is said beside the cost plot, which has the room.
        let per = Per::of(summary);
        table.figure(&format!("Cost per {}", per.noun()), |(row, _)| match per.partial_cost(row) {
            Some(known) => format!("at least {}", dollars_down(known)),
            None => per.cost(row).text,
        });
    }
    let body = html! {
        (table.finish("board stacks", |_| None))
        (rest)
        (parts::notes(notes(summary, parts::quoted)))
        @if has_rivals { (parts::notes(rank_notes(parts::listed(ranks)))) }
    };
    let lead = "The dot is the score and the bar its 95% interval. Every environment weighs the same.";
    parts::section("leaderboard", "Leaderboard", lead, body)
}

pub(crate) fn tag_list(tags: &BTreeMap<String, String>) -> Markup {
    html! {
        @if !tags.is_empty() {
            ul.tags {
                @for (key, value) in tags.iter().take(MOST_TAGS) {
                    li { bdi.tag { (parts::label(key, 40)) } " " bdi { (parts::label(value, 160)) } }
                }
                @if tags.len() > MOST_TAGS { li { "and " (tags.len() - MOST_TAGS) " more" } }
            }
        }
    }
}
