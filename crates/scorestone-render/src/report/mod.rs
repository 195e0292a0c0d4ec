//! The report: one page without scripts or outside requests. Users' text reaches it only through `maud`,
//! which escapes it, and every section has a cap that keeps the page small.

pub(crate) mod comparisons;
pub(crate) mod cost;
pub(crate) mod details;
mod fill;
pub(crate) mod heat_map;
pub(crate) mod leaderboard;
pub(crate) mod links;
pub(crate) mod parts;
pub(crate) mod review;
pub(crate) mod table;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use scorestone::Scorebook;
use scorestone::compare::{AttemptReads, CompareError, Comparison, Matrix, Verdict};
use scorestone::summary::Summary;

use self::details::MOST_ATTEMPTS_READ;
use self::links::Unlinked;
use self::parts::{label, section};
use crate::numbers::count;
use crate::score::Scores;
use crate::text;
use crate::views::comparison::readable_pairs;
use crate::views::reviewed::effects;
use crate::views::summary::shape;

pub(crate) const STYLE: &str = include_str!("report.css");

const MOST_SCORECARDS_LISTED: usize = 256;

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

/// The report as one self-contained HTML page. The same Scorebook gives the same bytes.
pub fn report(book: &Scorebook, baseline: Option<&str>, reads: AttemptReads) -> Result<String, CompareError> {
    let summary = book.summary();
    let matrix = Matrix::read(book)?;
    let comparison = matrix.compare(readable_pairs(summary.candidates.len(), baseline))?;
    let reads_attempts = summary.candidates.iter().map(|row| row.verdicts).sum::<u64>() <= MOST_ATTEMPTS_READ;
    let details = matrix.details(if reads_attempts { reads } else { AttemptReads::Skipped })?;
    let tags = book.candidate_tags()?;
    let steps = book.review_steps()?;
    let title = match &summary.name {
        Some(name) => label(name.as_str(), 200),
        None if summary.review.is_some() => format!("Review {}", text::short_id(summary.id)),
        None => format!("Scorebook {}", text::short_id(summary.id)),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                link rel="icon" href="data:,";
                title { (title) " · Scorestone" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.brand { "Scorestone report" }
                    h1 { (title) }
                    p.shape { (shape(summary)) }
                    p.finding { (finding(summary, &comparison)) }
                    @if let Some(review) = &summary.review { p.shape { "Reviewed: " (effects(review)) "." } }
                }
                main {
                    (leaderboard::section(summary, &comparison.ranks, &tags))
                    (review::section(summary, &steps))
                    (cost::section(summary, &Unlinked))
                    (comparisons::section(&comparison, &Unlinked))
                    (heat_map::section(&matrix, &Unlinked))
                    (details::repetitions(&details, reads_attempts))
                    (details::checks(&details.candidates, &Unlinked))
                    (verification(book))
                }
            }
        }
    };
    Ok(page.into_string())
}

/// Who leads, and how much of the lead the evidence bears out.
pub(crate) fn finding(summary: &Summary, comparison: &Comparison) -> Markup {
    let leader = &summary.candidates[0];
    if leader.verdicts == 0 {
        return html! { strong { (parts::name(&leader.name)) } " has no verdict: its Attempts faulted or are missing." };
    }
    let others = summary.candidates.len() - 1;
    let pairs: Vec<_> = comparison.pairs.iter().filter(|pair| *pair.a == leader.name).collect();
    let beaten = pairs.iter().filter(|pair| pair.verdict == Verdict::ABetter).count();
    let rivals = match &summary.candidates[1..] {
        [rival] => parts::name(&rival.name),
        _ if beaten == 0 => html! { "any of the " (others) " others" },
        _ if beaten == others && others == 2 => html! { "both others" },
        _ if beaten == others => html! { "all " (others) " others" },
        _ => html! { (beaten) " of the " (others) " others" },
    };
    html! {
        strong { (parts::name(&leader.name)) }
        @if others > 0 { " ranks first, with" } @else { " has" }
        " a score of " strong { (Scores::of(summary).value(leader.strict_reward_mean)) } "."
        @if others > 0 && pairs.len() == others {
            " It is " @if beaten == 0 { "not " } "detectably better than " (rivals) "."
        }
    }
}

pub(crate) fn verification(book: &Scorebook) -> Markup {
    let Summary { id, scorecards, .. } = book.summary();
    let room = book.room().name().as_str();
    let room = if room == "default" { String::new() } else { format!(" --room={}", text::shell_word(room)) };
    let lead = "One id pins every Attempt behind this page. With the ledger, these commands check that nothing has \
                changed and give the figures again. They cannot show that the results were honestly obtained.";
    let body = html! {
        pre tabindex="0" {
            @for command in ["verify ", "summary", "compare"] {
                "scorestone " (command) " " (id) (text::visible(&room)) "\n"
            }
        }
        details.ids {
            summary { (count(scorecards.len() as u64, "Scorecard")) }
            ul { @for id in scorecards.iter().take(MOST_SCORECARDS_LISTED) { li { code { (id) } } } }
            (parts::left_out(scorecards.len(), MOST_SCORECARDS_LISTED, "Scorecard", "summary --json"))
        }
    };
    section("verify", "Verify this report", lead, body)
}
