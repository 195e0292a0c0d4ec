//! pass@k, pass^k, times and checks.

use scorestone::compare::{CandidateDetails, Details};

use super::comparison::title;
use crate::numbers::{count, duration, grouped, or_dash, percent};
use crate::page::{DEFAULT_ROWS, Medium, Page};
use crate::table::Table;

/// How many failing checks are listed for each candidate unless more are asked for.
pub const DEFAULT_CHECKS: usize = 10;

/// The details of the `top` candidates, with at most `checks` failing checks for each. `ks` may be empty, for
/// the usual ones.
pub fn details(details: &Details, medium: Medium, top: Option<usize>, ks: &[usize], checks: usize) -> String {
    let mut page = Page::new(medium);
    page.heading(&format!("{}: repetitions, times and checks", title(&details.source, &page)));
    let mut table = Table::top(&details.candidates, top.unwrap_or(DEFAULT_ROWS));
    let shown = table.rows();
    let figures = Figure::all(shown, details.has_pass_mark, ks);
    table.name("candidate", |candidate| &candidate.name);
    let mut order = u8::MAX;
    for figure in &figures {
        table.right(&figure.title(), |candidate| figure.of(candidate)).optional(order);
        order = order.saturating_sub(1);
    }
    if !figures.is_empty() {
        page.table(&table);
    }
    if !details.has_pass_mark {
        page.note("There is no pass@k, as nothing says which rewards pass.");
    }
    notes(&figures, shown).iter().for_each(|note| page.note(note));
    if !figures.contains(&Figure::MedianTime) {
        page.note("No verdict states how long it took.");
    }
    failing_checks(shown, checks, &mut page);
    page.finish(&format!("id {}", details.source.id))
}

fn failing_checks(candidates: &[CandidateDetails], most: usize, page: &mut Page) {
    let all = || candidates.iter().flat_map(|candidate| &candidate.checks);
    let failing = all().filter(|check| check.failed > 0).count();
    if failing == 0 {
        return page.note(if all().next().is_none() { "No verdict has checks." } else { "No check failed." });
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

/// One thing that the table says of each candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Figure {
    AnyPasses(usize),
    AllPass(usize),
    MedianTime,
    P90Time,
}

impl Figure {
    /// Those that say something of these candidates.
    pub(crate) fn all(candidates: &[CandidateDetails], has_pass_mark: bool, ks: &[usize]) -> Vec<Self> {
        let known = |one: &CandidateDetails| one.pass_k.iter().filter(|k| k.pass_at_k.is_some()).count();
        // With repetitions there is always a column for two tries, if only to say why it is empty.
        let most = candidates.iter().map(|one| known(one).max(one.pass_k.len().min(2))).max().unwrap_or(0);
        let usual = match most {
            ..=4 => (1..=most.max(1)).collect(),
            5 => vec![1, 2, 3, 5],
            6..=10 => vec![1, 2, 5, most],
            _ => vec![1, 5, 10, most],
        };
        let ks = match ks {
            _ if !has_pass_mark => &[],
            [] => &usual[..],
            chosen => chosen,
        };
        let mut figures: Vec<Self> = ks.iter().copied().map(Self::AnyPasses).collect();
        // pass^1 would repeat pass@1.
        figures.extend(ks.iter().copied().filter(|&k| k > 1).map(Self::AllPass));
        if candidates.iter().any(|one| one.time.is_some()) {
            figures.extend([Self::MedianTime, Self::P90Time]);
        }
        figures
    }

    pub(crate) fn title(self) -> String {
        match self {
            Self::AnyPasses(k) => format!("pass@{k}"),
            Self::AllPass(k) => format!("pass^{k}"),
            Self::MedianTime => "median time".into(),
            Self::P90Time => "p90 time".into(),
        }
    }

    pub(crate) fn of(self, candidate: &CandidateDetails) -> String {
        let tries = |k: usize| candidate.pass_k.get(k.checked_sub(1)?);
        match self {
            Self::AnyPasses(k) => or_dash(tries(k).and_then(|tries| tries.pass_at_k), percent),
            Self::AllPass(k) => or_dash(tries(k).and_then(|tries| tries.pass_hat_k), percent),
            Self::MedianTime => or_dash(candidate.time, |time| duration(time.median_seconds)),
            Self::P90Time => or_dash(candidate.time, |time| duration(time.p90_seconds)),
        }
    }
}

/// What a reader must know to read `figures` rightly.
pub(crate) fn notes(figures: &[Figure], candidates: &[CandidateDetails]) -> Vec<&'static str> {
    let mut notes = Vec::new();
    if figures.iter().any(|figure| matches!(figure, Figure::AllPass(_))) {
        notes.push("pass@k is the chance that at least one of k tries passes, and pass^k that all k do.");
    }
    let lacks =
        |one: &CandidateDetails, k: usize| one.pass_k.get(k - 1).is_none_or(|k| k.pass_at_k.is_none());
    let is_short = |k| candidates.iter().any(|one| lacks(one, k));
    if figures.iter().any(|&figure| matches!(figure, Figure::AllPass(k) if is_short(k))) {
        notes.push("There is no figure where an environment has fewer than k verdicts.");
    }
    notes
}
