//! Candidates compared in pairs.

use indicatif::HumanCount;
use scorestone::compare::{Comparison, Pair, Pairs, SIGNIFICANCE, Source, Verdict};
use scorestone::stats::Interval;

use super::page::Page;
use super::summary::DEFAULT_ROWS;
use crate::output::style;
use crate::output::table::{Cell, Column, Table};
use crate::output::text::{self, count};

/// Up to this many candidates, people are shown every pair.
const ALL_PAIRS_UP_TO: usize = 6;

/// The pairs as a plain-text table, at most `width` columns wide.
pub fn comparison_text(comparison: &Comparison, width: usize) -> String {
    write(comparison, DEFAULT_ROWS, Page::plain(width))
}

/// The pairs that people are shown of this many `candidates`.
pub(crate) fn readable_pairs(candidates: usize, baseline: Option<&str>) -> Pairs<'_> {
    baseline
        .map_or(if candidates > ALL_PAIRS_UP_TO { Pairs::AgainstLeader } else { Pairs::All }, Pairs::Against)
}

pub(crate) fn write(comparison: &Comparison, rows: usize, mut page: Page) -> String {
    let Comparison { source, baseline, all_pairs, pairs, .. } = comparison;
    let (all, environments) = (count(*all_pairs, "pair"), count(source.environments, "environment"));
    page.heading(&format!("{}: {all} on {environments}", title(source, &page)));
    if pairs.is_empty() {
        page.note(
            "There is only one candidate. `scorestone compare OLD NEW` compares two experiments or versions.",
        );
        return page.finish(&format!("id {}", source.id));
    }
    let shown: Vec<&Pair> = pairs.iter().take(rows).collect();
    let mut table =
        Table::new([Column::name("a"), Column::name("b")].into_iter().chain(columns(&shown, "a-b")));
    for pair in &shown {
        table.row([(&pair.a).into(), (&pair.b).into()].into_iter().chain(cells(pair, &shown, ["a", "b"])));
    }
    table.more(pairs.len() - shown.len());
    page.table(&table);
    if let Some(baseline) = baseline.as_ref().filter(|_| *all_pairs > pairs.len() as u64) {
        let baseline = page.name(baseline);
        page.note(&format!(
            "Only the pairs with {baseline} are listed; --baseline NAME or --all lists others."
        ));
    }
    notes(&shown, *all_pairs, "a minus b").iter().for_each(|note| page.note(note));
    page.finish(&format!("id {}", source.id))
}

/// The experiment's name, or the start of the id.
pub(super) fn title(source: &Source, page: &Page) -> String {
    source.name.as_ref().map_or_else(|| source.id.to_string()[..8].into(), |name| page.name(name.as_str()))
}

fn leaves_out(pairs: &[&Pair]) -> bool {
    pairs.iter().any(|pair| pair.left_out > 0)
}

/// The columns that follow the names. [`cells`] fills them.
pub(super) fn columns(pairs: &[&Pair], difference: &str) -> impl Iterator<Item = Column> + use<> {
    let left_out = leaves_out(pairs).then(|| Column::right("left out").optional(2));
    left_out.into_iter().chain([
        Column::right(difference),
        Column::right("95% interval").optional(3),
        Column::right("won-lost").optional(4),
        Column::right("p").optional(1),
        Column::right("Holm p").optional(5),
        Column::left("verdict"),
    ])
}

pub(super) fn cells(pair: &Pair, pairs: &[&Pair], sides: [&str; 2]) -> impl Iterator<Item = Cell> + use<> {
    let emphasis = if pair.p_holm < SIGNIFICANCE { style::STRONG } else { style::PLAIN };
    let left_out = leaves_out(pairs).then(|| HumanCount(pair.left_out).to_string().into());
    left_out.into_iter().chain([
        or_dash(pair.difference.map(signed)).into(),
        or_dash(pair.interval.map(signed_interval)).into(),
        format!("{}-{}", pair.a_better, pair.b_better).into(),
        p_value(pair.p).into(),
        p_value(pair.p_holm).into(),
        Cell::styled(emphasis, verdict(pair.verdict, sides)),
    ])
}

pub(crate) fn verdict(verdict: Verdict, [a, b]: [&str; 2]) -> String {
    match verdict {
        Verdict::ABetter => format!("{a} better"),
        Verdict::BBetter => format!("{b} better"),
        Verdict::Mixed => "mixed".into(),
        Verdict::NoDetectableDifference => "no detectable difference".into(),
        Verdict::TooFewDisagreements => "no detectable difference†".into(),
        Verdict::NothingInCommon => "nothing to compare".into(),
    }
}

/// What a reader must know to read `pairs` rightly, which are among `tests`.
pub(crate) fn notes(pairs: &[&Pair], tests: u64, difference: &str) -> Vec<String> {
    let any = |verdict| pairs.iter().any(|pair| pair.verdict == verdict);
    let adjusted =
        if tests > 1 { format!(", adjusted for {},", count(tests, "pair")) } else { String::new() };
    let mut notes = vec![format!(
        "The difference is {difference} in mean reward. A verdict needs the sign test on the environments won \
         and lost{adjusted} to give p < {SIGNIFICANCE}."
    )];
    if any(Verdict::TooFewDisagreements) {
        notes.push("† Too few disagreements to decide, even had they all gone one way.".into());
    }
    if any(Verdict::Mixed) {
        notes.push("Mixed: one wins more often, and the other has the higher mean.".into());
    }
    if let Some(most) = pairs.iter().map(|pair| pair.left_out).max().filter(|&most| most > 0) {
        let bound = if pairs.iter().all(|pair| pair.left_out == most) { "" } else { "up to " };
        notes.push(format!(
            "Left out: {bound}{} where one of the two has no verdict.",
            count(most, "environment")
        ));
    }
    notes
}

pub(crate) fn or_dash(figure: Option<String>) -> String {
    figure.unwrap_or_else(|| "-".into())
}

/// `+0.120`. What rounds to nothing has no sign.
pub(crate) fn signed(value: f64) -> String {
    let size = text::figure(value.abs());
    match () {
        () if size == text::figure(0.0) => size,
        () if value < 0.0 => format!("-{size}"),
        () => format!("+{size}"),
    }
}

pub(crate) fn signed_interval([low, high]: Interval) -> String {
    format!("{} to {}", signed(low), signed(high))
}

/// Rounding never carries a p across the level that decides the verdict.
pub(crate) fn p_value(p: f64) -> String {
    match p {
        ..0.001 => "<0.001".into(),
        ..SIGNIFICANCE => format!("{:.3}", p.min(SIGNIFICANCE - 0.001)),
        _ => format!("{p:.3}"),
    }
}
