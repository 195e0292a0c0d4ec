//! pass@k, pass^k, times and checks.

use indicatif::HumanCount;
use scorestone::compare::{CandidateDetails, Details};

use super::comparison::{or_dash, title};
use super::page::Page;
use super::summary::DEFAULT_ROWS;
use crate::output::table::{Column, Table};
use crate::output::text::{self, count};

/// How many failing checks are listed for each candidate unless more are asked for.
pub(crate) const DEFAULT_CHECKS: usize = 10;

const PASS_K_MEANING: &str =
    "pass@k is the chance that at least one of k tries passes, and pass^k that all k do.";

/// The details as plain text, at most `width` columns wide.
pub fn details_text(details: &Details, width: usize) -> String {
    write(details, &[], DEFAULT_ROWS, DEFAULT_CHECKS, Page::plain(width))
}

/// `ks` may be empty, for the usual ones.
pub(crate) fn write(details: &Details, ks: &[usize], rows: usize, checks: usize, mut page: Page) -> String {
    let shown = &details.candidates[..rows.min(details.candidates.len())];
    let figures = Figures::new(shown, ks);
    page.heading(&format!("{}: repetitions, times and checks", title(&details.source, &page)));
    let columns = (figures.titles().into_iter().zip((0..=u8::MAX).rev().chain(std::iter::repeat(0))))
        .map(|(title, order)| Column::right(&title).optional(order));
    let mut table = Table::new([Column::name("candidate")].into_iter().chain(columns));
    for candidate in shown {
        table.row([candidate.name.clone()].into_iter().chain(figures.of(candidate)));
    }
    table.more(details.candidates.len() - shown.len());
    page.table(&table);
    figures.notes(shown).iter().for_each(|note| page.note(note));
    if !figures.timed {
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
    let columns =
        [Column::name("candidate"), Column::name("check"), Column::right("failed"), Column::right("of")];
    let mut table = Table::new(columns.into_iter().chain([Column::right("share").optional(0)]));
    let mut listed = 0;
    for candidate in candidates {
        for check in candidate.checks.iter().take_while(|check| check.failed > 0).take(most) {
            let [failed, ran] = [check.failed, check.ran].map(|number| HumanCount(number).to_string());
            let share = text::percent(check.failed as f64 / check.ran as f64);
            table.row([&candidate.name, &check.name, &failed, &ran, &share]);
            listed += 1;
        }
    }
    table.more(failing - listed);
    page.table(&table);
    if failing > listed {
        page.note(&format!(
            "At most {} of each candidate; --checks N lists more.",
            count(most as u64, "check")
        ));
    }
}

/// The columns that say something of these candidates.
pub(crate) struct Figures {
    ks: Vec<usize>,
    timed: bool,
}

impl Figures {
    pub(crate) fn new(candidates: &[CandidateDetails], ks: &[usize]) -> Self {
        let known = |one: &CandidateDetails| one.pass_k.iter().filter(|k| k.pass_at_k.is_some()).count();
        // With repetitions there is always a column for two tries, if only to say why it is empty.
        let most = candidates.iter().map(|one| known(one).max(one.pass_k.len().min(2))).max().unwrap_or(0);
        let usual = match most {
            ..=4 => (1..=most.max(1)).collect(),
            5 => vec![1, 2, 3, 5],
            6..=10 => vec![1, 2, 5, most],
            _ => vec![1, 5, 10, most],
        };
        let ks = if ks.is_empty() { usual } else { ks.to_vec() };
        Self { ks, timed: candidates.iter().any(|one| one.time.is_some()) }
    }

    /// Whether there is more to show than the pass rate.
    pub(crate) fn adds_to_summary(&self) -> bool {
        self.timed || self.ks != [1]
    }

    /// pass^1 would repeat pass@1.
    fn ks_of_all(&self) -> impl Iterator<Item = usize> {
        self.ks.iter().copied().filter(|&k| k > 1)
    }

    pub(crate) fn titles(&self) -> Vec<String> {
        let times = ["median time", "p90 time"].map(String::from).into_iter().filter(|_| self.timed);
        let any = self.ks.iter().map(|k| format!("pass@{k}"));
        any.chain(self.ks_of_all().map(|k| format!("pass^{k}"))).chain(times).collect()
    }

    pub(crate) fn of(&self, candidate: &CandidateDetails) -> Vec<String> {
        let any = self.ks.iter().map(|k| candidate.pass_k.get(k - 1)?.pass_at_k);
        let all = self.ks_of_all().map(|k| candidate.pass_k.get(k - 1)?.pass_hat_k);
        let times =
            [candidate.time.map(|time| time.median_seconds), candidate.time.map(|time| time.p90_seconds)];
        let times = times.into_iter().filter(|_| self.timed).map(|seconds| seconds.map(duration));
        any.chain(all).map(|share| share.map(text::percent)).chain(times).map(or_dash).collect()
    }

    pub(crate) fn notes(&self, candidates: &[CandidateDetails]) -> Vec<&'static str> {
        let lacks =
            |one: &CandidateDetails, k: usize| one.pass_k.get(k - 1).is_none_or(|k| k.pass_at_k.is_none());
        let short = candidates.iter().any(|one| self.ks_of_all().any(|k| lacks(one, k)));
        let notes = [
            (self.ks != [1], PASS_K_MEANING),
            (short, "There is no figure where an environment has fewer than k verdicts."),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        ..120.0 => format!("{seconds:.1} s"),
        ..7200.0 => format!("{:.1} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
