//! What the Review changed, step by step.

use maud::{Markup, html};
use scorestone::explain::Step;
use scorestone::summary::Summary;

use super::parts;
use super::table::HtmlTable;
use crate::numbers::grouped;
use crate::score::Scores;
use crate::views::steps::{both, grounds, headline, members, name};

/// How many rows of a step are open, and how many all steps together may list.
const OPEN_MOVES: usize = 5;
const MOST_MOVES: usize = 1000;

pub(crate) fn section(summary: &Summary, steps: &[Step]) -> Markup {
    let Some(review) = &summary.review else { return html! {} };
    let scores = Scores::of(summary);
    let literal = |words: &str| parts::label(words, 400);
    let table = |moves| {
        let mut table = HtmlTable::new(moves);
        table.name("Candidate", |one| parts::name(&name(one)));
        table.figure("Score", |one| both(one, |standing| scores.value(standing.score)));
        table.figure("Rank", |one| both(one, |standing| standing.rank.to_string()));
        table.finish("moves stacks", |_| None)
    };
    let most = MOST_MOVES / steps.len().max(1);
    let body = html! {
        ol.steps {
            @for step in steps {
                @let listed = &step.moved[..step.moved.len().min(most)];
                @let (open, folded) = listed.split_at(listed.len().min(OPEN_MOVES));
                li {
                    h3 { (headline(step)) }
                    p { (grounds(step, &literal)) }
                    ul { @for line in members(step, &literal) { li { small { (line) } } } }
                    @if listed.is_empty() { p { "No score or rank moved." } }
                    @if !open.is_empty() { (table(open)) }
                    @if !folded.is_empty() {
                        details { summary { (folded.len()) " more moved" } (table(folded)) }
                    }
                    @if step.moved.len() > listed.len() {
                        p.note { "Left out: " (grouped((step.moved.len() - listed.len()) as u64)) " that moved less." }
                    }
                }
            }
        }
        p.note { "The board as certified has the id " code { (review.scorebook) } "." }
    };
    let lead = "The Attempts are as they were certified. These Assessments lead from that board to this one, \
                each step starting where the one before ended.";
    parts::section("review", "Review", lead, body)
}
