//! Repetitions, times and checks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indicatif::HumanCount;
use maud::{Markup, html};
use scorestone::compare::{CandidateDetails, Check, Details};

use super::MOST_ATTEMPTS_READ;
use super::parts::{self, figure, place};
use crate::output::text;
use crate::views::details::Figures;
use crate::views::summary::DEFAULT_ROWS;

const MOST_CHECKS: usize = 50;

pub(super) fn sections(details: &Details, has_read_attempts: bool) -> Markup {
    html! { (repetitions(details, has_read_attempts)) (checks(&details.candidates)) }
}

fn repetitions(details: &Details, has_read_attempts: bool) -> Markup {
    let rows = &details.candidates[..details.candidates.len().min(DEFAULT_ROWS)];
    let figures = Figures::new(rows, &[]);
    if has_read_attempts && !figures.adds_to_summary() {
        return html! {};
    }
    let titles = figures.titles();
    let telling = |(row, _): &(&CandidateDetails, u32)| details.repetitions > 1 || row.time.is_some();
    let listed: Vec<_> = rows.iter().zip(1..).filter(telling).collect();
    let head =
        html! { th.rank { "#" } th.name { "Candidate" } @for title in &titles { th.figure { (title) } } };
    let body = html! {
        @for &(row, rank) in &listed {
            tr {
                td.rank { (rank) }
                th.name scope="row" { (parts::name(&row.name)) }
                @for (title, value) in titles.iter().zip(figures.of(row)) { (figure(title, value)) }
            }
        }
    };
    let skipped = format!(
        "Times and checks are left out, as there are over {} verdicts; `scorestone details` has them.",
        HumanCount(MOST_ATTEMPTS_READ)
    );
    let body = html! {
        @if figures.adds_to_summary() {
            (parts::table("tries stacks", listed.len(), head, body))
            (parts::left_out(details.candidates.len(), rows.len(), "candidate", "details --json"))
            (parts::notes(figures.notes(rows)))
        }
        (parts::notes((!has_read_attempts).then_some(skipped)))
    };
    let title = match rows.iter().any(|row| row.time.is_some()) {
        true if details.repetitions == 1 => "Time",
        false if has_read_attempts => "Repetitions",
        _ => "Repetitions and time",
    };
    parts::section("repetitions", title, "Over the verdicts. Times are of those that state one.", body)
}

/// One check, over all candidates.
struct Total<'a> {
    failed: u64,
    ran: u64,
    worst: (&'a str, &'a Check),
}

fn checks(candidates: &[CandidateDetails]) -> Markup {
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
    let several = candidates.len() > 1;
    let head = html! {
        th.name { "Check" }
        th.figure { "Failed" }
        th.plot { div.axis { span { "0%" } span { "50%" } span { "100%" } } }
        th.figure { "Verdicts" }
        @if several { th { "Most often for" } }
    };
    let body = html! {
        @for (name, Total { failed, ran, worst: (candidate, worst) }) in failing.iter().take(MOST_CHECKS) {
            @let overall = *failed as f64 / *ran as f64;
            tr {
                th.name scope="row" { (parts::name(name)) }
                td.figure.main { (text::percent(overall)) }
                td.plot { div.track { i.bar style={ "width:" (place(overall)) } {} } }
                (figure("Verdicts", format!("{}/{}", HumanCount(*failed), HumanCount(*ran))))
                @if several {
                    td.worst data-column="Most often for" { (parts::name(candidate)) " " small { (text::percent(share(worst))) } }
                }
            }
        }
    };
    let body = html! {
        (parts::table("checks stacks", failing.len().min(MOST_CHECKS), head, body))
        (parts::left_out(failing.len(), MOST_CHECKS, "failing check", "details --json"))
    };
    parts::section("checks", "Checks that failed", "Those with the most failures come first.", body)
}
