//! Repetitions, times and checks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maud::{Markup, html};
use scorestone::compare::{CandidateDetails, Check, Details};

use super::links::Links;
use super::parts::{self, place};
use super::table::HtmlTable;
use crate::numbers::{grouped, percent};
use crate::views::pass_k::{Figure, STRICT_TITLE, notes};

/// Times and checks cost a read of every Attempt, so they are included up to this many verdicts.
pub(crate) const MOST_ATTEMPTS_READ: u64 = 20_000;

const MOST_CHECKS: usize = 50;

pub(crate) fn repetitions(details: &Details, has_read_attempts: bool) -> Markup {
    let rows = parts::listed(&details.candidates);
    let figures = Figure::all(rows, details.has_pass_mark, &[]);
    let adds_to_summary = !matches!(figures[..], [] | [Figure::AnyPasses(1, _)]);
    if has_read_attempts && !adds_to_summary {
        return html! {};
    }
    let has_tries = details.has_pass_mark && details.repetitions > 1;
    let telling = |(row, _): &(&CandidateDetails, usize)| has_tries || row.time.is_some();
    let listed: Vec<_> = rows.iter().zip(1..).filter(telling).collect();
    let table_of = |figures: &[Figure]| {
        let mut table = HtmlTable::new(&listed);
        table.rank(|&(_, rank)| rank);
        table.name("Candidate", |(row, _)| parts::name(&row.name));
        for figure in figures {
            table.figure(&figure.title(), |(row, _)| figure.of(row));
        }
        table.finish("tries stacks", |_| None)
    };
    let strict = Figure::strict(&figures, rows);
    let skipped = format!(
        "Times and checks are left out, as there are over {} verdicts; `scorestone details` has them.",
        grouped(MOST_ATTEMPTS_READ)
    );
    let body = html! {
        @if adds_to_summary {
            (table_of(&figures))
            (parts::left_out(details.candidates.len(), rows.len(), "candidate", "details --json"))
            (parts::notes(notes(&figures, rows)))
            @if has_tries && !strict.is_empty() { p.lead { (STRICT_TITLE) ":" } (table_of(&strict)) }
        }
        @if !has_read_attempts { (parts::notes([skipped])) }
    };
    let is_timed = figures.contains(&Figure::MedianTime);
    let title = if !has_tries && (is_timed || !details.has_pass_mark) {
        "Time"
    } else if !is_timed && has_read_attempts {
        "Repetitions"
    } else {
        "Repetitions and time"
    };
    parts::section("repetitions", title, "Over the verdicts. Times are of those that state one.", body)
}

/// One check, over all candidates.
struct Total<'a> {
    failed: u64,
    ran: u64,
    worst: (&'a str, &'a Check),
}

pub(crate) fn checks(candidates: &[CandidateDetails], links: &dyn Links) -> Markup {
    let share = |check: &Check| check.failed as f64 / check.ran as f64;
    let mut totals = BTreeMap::<&str, Total<'_>>::new();
    for candidate in candidates {
        for check in &candidate.checks {
            let worst = (&*candidate.name, check);
            let total = totals.entry(&check.name).or_insert(Total { failed: 0, ran: 0, worst });
            total.failed += check.failed;
            total.ran += check.ran;
            if share(check) > share(total.worst.1) {
                total.worst = worst;
            }
        }
    }
    let mut failing: Vec<_> = totals.into_iter().filter(|(_, total)| total.failed > 0).collect();
    if failing.is_empty() {
        return html! {};
    }
    failing.sort_by_key(|(_, total)| Reverse(total.failed));
    let overall = |total: &Total<'_>| total.failed as f64 / total.ran as f64;
    let mut table = HtmlTable::new(&failing[..failing.len().min(MOST_CHECKS)]);
    table.name("Check", |(name, _)| parts::link(links.failed_check(name), parts::name(name)));
    table.main("Failed", |(_, total)| percent(overall(total)));
    table.plot(parts::axis(["0%", "50%", "100%"]), |(_, total)| {
        html! { div.track { i.bar style={ "width:" (place(overall(total))) } {} } }
    });
    table.figure("Verdicts", |(_, total)| format!("{}/{}", grouped(total.failed), grouped(total.ran)));
    if candidates.len() > 1 {
        table.column(html! { th { "Most often for" } }, |(_, Total { worst: (candidate, check), .. })| {
            html! { td.worst data-column="Most often for" { (parts::name(candidate)) " " small { (percent(share(check))) } } }
        });
    }
    let body = html! {
        (table.finish("checks stacks", |_| None))
        (parts::left_out(failing.len(), MOST_CHECKS, "failing check", "details --json"))
    };
    parts::section("checks", "Checks that failed", "Those with the most failures come first.", body)
}
