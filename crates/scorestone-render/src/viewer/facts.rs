//! What an Attempt states, and what a Review made of it.

use maud::{Markup, html};
use scorestone::Verified;
use scorestone::explain::Treatment;
use scorestone::record::{Attempt, Facts};
use scorestone::summary::{Measure, SpendSummary};

use super::{badges, layout, value};
use crate::cost::cost;
use crate::numbers::{self, dollars, duration, figure, grouped, or_dash};
use crate::report::parts;
use crate::views::attempt::grader_words;

/// How many models and scores are listed.
const MOST_LISTED: usize = 50;

/// The names of its candidate and its environment on the board.
pub(super) fn names<'a>(facts: &'a Facts, treatment: Option<&'a Treatment>) -> [&'a str; 2] {
    treatment
        .map_or([&facts.candidate.name, &facts.environment.name], |now| [&now.candidate, &now.environment])
}

/// The outcome that counts, and the certified one if that is another.
pub(super) fn standing(facts: &Facts, treatment: Option<&Treatment>) -> Markup {
    let certified = badges::outcome(Some(facts.outcome));
    html! {
        @match treatment {
            Some(Treatment { outcome: None, .. }) => { span.badge.caution { "excluded" } small { " certified as " (certified) } }
            Some(Treatment { outcome, decided_by: Some(how), .. }) => {
                (badges::outcome(*outcome))
                small { @if *how == "overrule" { " overruled;" } @else { " by an adopted score;" } " certified as " (certified) }
            }
            _ => (certified),
        }
    }
}

fn tokens(measure: Measure) -> String {
    or_dash(measure.total(), grouped)
}

pub(super) fn tiles(attempt: &Attempt, treatment: Option<&Treatment>) -> Markup {
    let is_decided = treatment.is_some_and(|now| now.decided_by.is_some());
    let reward = if is_decided { "Certified reward" } else { "Reward" };
    let facts = &attempt.facts;
    let spend = SpendSummary::from(&facts.spend).totals;
    let passed = facts.checks.values().filter(|passed| **passed).count();
    let tiles = [
        (reward, facts.outcome.reward().map(|reward| html! { (figure(reward)) @if facts.outcome.is_lower_better() { small { " lower is better" } } })),
        ("Ending", facts.ending.map(|ending| badges::ending(Some(ending)))),
        ("Checks passed", (!facts.checks.is_empty()).then(|| html! { (passed) " of " (facts.checks.len()) })),
        ("Cost", Some(html! { (cost(spend.usd, 1, 1)) })),
        ("Tokens in", spend.input.total().map(|total| html! { (grouped(total)) })),
        ("Tokens out", spend.output.total().map(|total| html! { (grouped(total)) })),
        ("Time", facts.timing.duration_us.map(|micros| html! { (duration(micros as f64 / 1e6)) })),
    ];
    layout::tiles(tiles.into_iter().filter_map(|(name, value)| Some((name, value?))))
}

/// Failed ones first. The bounded reader allows 1,024.
pub(super) fn checks(facts: &Facts) -> Markup {
    let list = |passed: bool| {
        html! {
            ul.rows {
                @for (name, _) in facts.checks.iter().filter(|(_, result)| **result == passed) {
                    li { (parts::name(name)) @if passed { span.badge.good { "passed" } } @else { span.badge.bad { "failed" } } }
                }
            }
        }
    };
    let passed = facts.checks.values().filter(|passed| **passed).count();
    html! { (list(false)) @if passed > 5 { details { summary { (passed) " passed" } (list(true)) } } @else { (list(true)) } }
}

/// All the rest. The inline value counts as evidence.
pub(super) fn record(attempt: &Verified<Attempt>, shows_evidence: bool) -> Markup {
    let facts = &attempt.facts;
    let spend = SpendSummary::from(&facts.spend);
    let retries = facts.retries.map(|earlier| {
        let cost = earlier
            .nanodollars
            .map_or_else(|| "unknown".into(), |nanodollars| dollars(nanodollars as f64 / 1e9));
        format!("{} earlier, cost {cost}", earlier.count)
    });
    let fields = [
        ("Benchmark", facts.environment.benchmark.as_deref().map(String::from)),
        ("Started", facts.timing.started_us.map(numbers::time)),
        ("Retries", retries),
        ("Graded by", Some(grader_words(&facts.grader))),
    ];
    let value = facts.value.as_ref().filter(|_| shows_evidence);
    html! {
        dl.fields {
            @for (name, score) in facts.scores.iter().take(MOST_LISTED) { dt { "Score" } dd { (parts::name(name)) " " strong { (figure(*score)) } } }
            @for (model, used) in spend.by_model.iter().take(MOST_LISTED) {
                dt { "Model" }
                dd {
                    (parts::name(model)) br;
                    small {
                        "cost " (cost(used.usd, 1, 1)) ", in " (tokens(used.input)) ", out " (tokens(used.output))
                        @for (name, part) in [("cache read", used.cache_read), ("cache write", used.cache_write), ("reasoning", used.reasoning)] {
                            @if let Some(total) = part.total() { ", " (name) " " (grouped(total)) }
                        }
                    }
                }
            }
            @for (name, value) in fields { @if let Some(value) = value { dt { (name) } dd { bdi { (parts::label(&value, 400)) } } } }
            @if let Some(value) = value { (value::field(value, &facts.grader)) }
            dt { "Id" } dd { code { (attempt.id) } }
            dt { "Content id" } dd { code { (attempt.content_id()) } }
        }
        (parts::left_out(facts.scores.len(), MOST_LISTED, "score", "attempt --json"))
        (parts::left_out(spend.by_model.len(), MOST_LISTED, "model", "attempt --json"))
    }
}
