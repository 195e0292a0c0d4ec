//! The figures that the summary leaves out.

use std::collections::BTreeSet;

use scorestone::compare::{CandidateDetails, Details};
use scorestone::record::{Ending, Fault};

use super::comparison::title;
use super::pass_k::{Figure, STRICT_TITLE, notes};
use super::reviewed;
use crate::numbers::{count, figure, grouped, percent};
use crate::page::{DEFAULT_ROWS, Medium, Page};
use crate::table::Table;

/// How many failing checks are listed for each candidate, and environments of each kind, unless more are asked for.
pub const DEFAULT_CHECKS: usize = 10;

const SCORES_PER_CANDIDATE: usize = 10;

const ENDINGS: [Ending; 4] = [Ending::Finished, Ending::Timeout, Ending::Limit, Ending::Crashed];

/// The details of the `top` candidates, with at most `checks` failing checks for each and as many environments of
/// each kind. `ks` may be empty, for the usual ones.
pub fn details(details: &Details, medium: Medium, top: Option<usize>, ks: &[usize], checks: usize) -> String {
    let mut page = Page::new(medium);
    page.heading(&format!("{}: repetitions, times and checks", title(&details.source, &page)));
    let rows = top.unwrap_or(DEFAULT_ROWS);
    let shown = &details.candidates[..rows.min(details.candidates.len())];
    let figures = Figure::all(shown, details.has_pass_mark, ks);
    if !figures.is_empty() {
        page.table(&table_of(&figures, &details.candidates, rows));
    }
    if !details.has_pass_mark {
        page.note("There is no pass@k, as nothing says which rewards pass.");
    }
    notes(&figures, shown).iter().for_each(|note| page.note(note));
    if !figures.contains(&Figure::MedianTime) {
        page.note("No verdict states how long it took.");
    }
    let has_failing_check = shown.iter().flat_map(|one| &one.checks).any(|check| check.failed > 0);
    if !has_failing_check {
        let has_checks = shown.iter().any(|one| !one.checks.is_empty());
        page.note(if has_checks { "No check failed." } else { "No verdict has checks." });
    }
    let strict = Figure::strict(&figures, shown);
    if !strict.is_empty() {
        page.heading(STRICT_TITLE);
        page.table(&table_of(&strict, &details.candidates, rows));
    }
    failing_checks(shown, checks, &mut page);
    other_scores(shown, &mut page);
    endings_and_faults(shown, &mut page);
    environments_worth_a_look(details, checks, &mut page);
    reviewed::finish(page, &details.source)
}

fn table_of<'a>(
    figures: &[Figure],
    candidates: &'a [CandidateDetails],
    rows: usize,
) -> Table<'a, CandidateDetails> {
    let mut table = Table::top(candidates, rows);
    table.name("candidate", |candidate| &candidate.name);
    let mut order = u8::MAX;
    for figure in figures {
        table.right(&figure.title(), |candidate| figure.of(candidate)).optional(order);
        order = order.saturating_sub(1);
    }
    table
}

fn failing_checks(candidates: &[CandidateDetails], most: usize, page: &mut Page) {
    let all = || candidates.iter().flat_map(|candidate| &candidate.checks);
    let failing = all().filter(|check| check.failed > 0).count();
    if failing == 0 {
        return;
    }
    page.heading("Checks that failed most often");
    let mut listed = Vec::new();
    for candidate in candidates {
        let checks = candidate.checks.iter().take_while(|check| check.failed > 0).take(most);
        listed.extend(checks.map(|check| (&candidate.name, check)));
    }
    let mut table = Table::part(&listed, failing);
    table.name("candidate", |(candidate, _)| candidate);
    table.name("check", |(_, check)| &check.name);
    table.right("failed", |(_, check)| grouped(check.failed));
    table.right("of", |(_, check)| grouped(check.ran));
    table.right("share", |(_, check)| percent(check.failed as f64 / check.ran as f64)).optional(0);
    page.table(&table);
    if failing > listed.len() {
        let most = count(most as u64, "check");
        page.note(&format!("At most {most} of each candidate; --checks N lists more."));
    }
}

fn other_scores(candidates: &[CandidateDetails], page: &mut Page) {
    let all =
        candidates.iter().flat_map(|candidate| candidate.scores.iter().map(move |score| (candidate, score)));
    let mut listed: Vec<_> = all.collect();
    if listed.is_empty() {
        return;
    }
    listed.sort_by_key(|(_, score)| &score.name);
    page.heading("Other scores");
    let mut table = Table::top(&listed, DEFAULT_ROWS.max(candidates.len() * SCORES_PER_CANDIDATE));
    table.name("score", |(_, score)| &score.name);
    table.name("candidate", |(candidate, _)| &candidate.name);
    table.right("mean", |(_, score)| figure(score.mean));
    table.right("verdicts", |(_, score)| grouped(score.verdicts)).optional(0);
    page.table(&table);
}

fn endings_and_faults(candidates: &[CandidateDetails], page: &mut Page) {
    let occurs = |&&ending: &&Ending| candidates.iter().any(|one| one.endings.count(ending) > 0);
    let endings: Vec<&Ending> = ENDINGS.iter().filter(occurs).collect();
    let faults: BTreeSet<&Fault> = candidates.iter().flat_map(|one| one.faults.keys()).collect();
    if !endings.is_empty() {
        page.heading("How Attempts ended");
        let mut table = Table::new(candidates);
        table.name("candidate", |one| &one.name);
        for &ending in endings {
            table.right(&ending.to_string(), |one| grouped(one.endings.count(ending)));
        }
        page.table(&table);
    }
    if !faults.is_empty() {
        page.heading("Faults");
        let faulty: Vec<&CandidateDetails> = candidates.iter().filter(|one| !one.faults.is_empty()).collect();
        let mut table = Table::new(&faulty);
        table.name("candidate", |one| &one.name);
        for fault in faults {
            table
                .right(&fault.to_string(), |one| grouped(one.faults.get(fault).copied().unwrap_or(0)))
                .optional(0);
        }
        page.table(&table);
    }
}

fn environments_worth_a_look(details: &Details, most: usize, page: &mut Page) {
    if !details.unsolved.is_empty() {
        page.heading("Environments that nobody passes");
        let mut table = Table::top(&details.unsolved, most);
        table.name("environment", |one| &one.environment);
        table.right("verdicts", |one| grouped(one.verdicts));
        table.right("faults", |one| grouped(one.faults));
        page.table(&table);
    }
    if !details.inverted.is_empty() {
        let show = if details.has_pass_mark { percent } else { figure };
        page.heading("Environments where weaker candidates do better");
        let mut table = Table::top(&details.inverted, most);
        table.name("environment", |one| &one.environment);
        table.right("stronger half", |one| show(one.stronger));
        table.right("weaker half", |one| show(one.weaker));
        table.right("candidates in each", |one| grouped(one.candidates as u64)).optional(0);
        page.table(&table);
        page.note("A small gap, or one among few candidates, may be chance.");
    }
    if details.unsolved.len().max(details.inverted.len()) > most {
        page.note("--checks N lists more environments.");
    }
}
