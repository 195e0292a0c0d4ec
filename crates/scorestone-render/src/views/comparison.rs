//! Candidates compared in pairs.

use scorestone::compare::{Comparison, Pair, Pairs, Rank, SIGNIFICANCE, Source, Verdict};

use super::reviewed;
use crate::numbers::{count, grouped, or_dash, signed, signed_interval};
use crate::page::{DEFAULT_ROWS, Medium, Page};
use crate::style::{PLAIN, STRONG, Styled};
use crate::table::Table;
use crate::text;

/// Up to this many candidates, people are shown every pair.
const ALL_PAIRS_UP_TO: usize = 6;

/// The pairs that people are shown of this many `candidates`.
pub fn readable_pairs(candidates: usize, baseline: Option<&str>) -> Pairs<'_> {
    match baseline {
        Some(baseline) => Pairs::Against(baseline),
        None if candidates > ALL_PAIRS_UP_TO => Pairs::AgainstLeader,
        None => Pairs::All,
    }
}

/// The first `top` pairs, each with its difference and verdict.
pub fn comparison(comparison: &Comparison, medium: Medium, top: Option<usize>) -> String {
    let Comparison { source, baseline, all_pairs, pairs, .. } = comparison;
    let mut page = Page::new(medium);
    let environments = count(source.environments, "environment");
    page.heading(&format!("{}: {} on {environments}", title(source, &page), count(*all_pairs, "pair")));
    if pairs.is_empty() {
        page.note(
            "There is only one candidate. `scorestone compare OLD NEW` compares two experiments or versions.",
        );
        return reviewed::finish(page, source);
    }
    let mut table = Table::top(pairs, top.unwrap_or(DEFAULT_ROWS));
    table.name("a", |pair| &pair.a);
    table.name("b", |pair| &pair.b);
    add_test(&mut table, |pair| pair, ["a", "b"]);
    page.table(&table);
    if let Some(baseline) = baseline.as_ref().filter(|_| *all_pairs > pairs.len() as u64) {
        let baseline = page.name(baseline);
        page.note(&format!(
            "Only the pairs with {baseline} are listed; --baseline NAME or --all lists others."
        ));
    }
    let shown: Vec<&Pair> = table.rows().iter().collect();
    notes(&shown, *all_pairs, "a minus b", source.lower_is_better).iter().for_each(|note| page.note(note));
    if let Some(note) = different_content(comparison, |name| page.name(name)) {
        page.note(&note);
    }
    ranks(&comparison.ranks, top.unwrap_or(DEFAULT_ROWS), &mut page);
    reviewed::finish(page, source)
}

fn ranks(ranks: &[Rank], rows: usize, page: &mut Page) {
    page.heading("Ranks");
    let mut table = Table::top(ranks, rows);
    table.ranks();
    table.name("candidate", |rank| &rank.name);
    table.right("could be", rank_range);
    page.table(&table);
    rank_notes(table.rows()).iter().for_each(|note| page.note(note));
}

/// `2-5`, or `1` where only one rank is left.
pub(crate) fn rank_range(rank: &Rank) -> String {
    match rank.rank_range {
        [best, worst] if best == worst => best.to_string(),
        [best, worst] => format!("{best}-{worst}"),
    }
}

pub(crate) fn rank_notes(ranks: &[Rank]) -> Vec<&'static str> {
    let mut notes = vec![
        "A candidate could have any rank below those that are detectably better and above those that are \
         detectably worse.",
    ];
    if ranks.iter().any(|one| !(one.rank_range[0]..=one.rank_range[1]).contains(&one.rank)) {
        notes.push("A rank can lie outside its range, as it counts the faults and missing cells that pairs leave out.");
    }
    notes
}

/// Says where candidates were graded on different content. `quote` sets off users' text.
pub(crate) fn different_content(comparison: &Comparison, quote: impl Fn(&str) -> String) -> Option<String> {
    let changed = &comparison.changed_environments;
    let names: Vec<String> = changed.examples.iter().map(|name| quote(name)).collect();
    (changed.count > 0).then(|| {
        format!(
            "Not like for like: in {}, candidates were graded on different content under one name: {}{}.",
            count(changed.count, "environment"),
            names.join(", "),
            if changed.count > names.len() as u64 { " and more" } else { "" }
        )
    })
}

/// The experiment's name, or the start of the id.
pub(super) fn title(source: &Source, page: &Page) -> String {
    source.name.as_ref().map_or_else(|| text::short_id(source.id), |name| page.name(name.as_str()))
}

/// Adds the columns that follow the names, for rows that each have a `pair` of these `sides`.
pub(super) fn add_test<R>(table: &mut Table<'_, R>, pair: fn(&R) -> &Pair, sides: [&str; 2]) {
    if table.rows().iter().any(|row| pair(row).left_out > 0) {
        table.right("left out", |row| grouped(pair(row).left_out)).optional(2);
    }
    if table.rows().iter().any(|row| pair(row).different_content > Some(0)) {
        let different = |row| or_dash(pair(row).different_content.map(u64::from), grouped);
        table.right("different content", different).optional(2);
    }
    table.right(&sides.join("-"), |row| or_dash(pair(row).difference, signed));
    table.right("95% interval", |row| or_dash(pair(row).interval, signed_interval)).optional(3);
    table.right("won-lost", |row| won_lost(pair(row))).optional(4);
    table.right("p", |row| p_value(pair(row).p)).optional(1);
    table.right("Holm p", |row| p_value(pair(row).p_holm)).optional(5);
    table.left("verdict", |row| {
        let emphasis = if pair(row).p_holm < SIGNIFICANCE { STRONG } else { PLAIN };
        Styled::new(emphasis, verdict(pair(row).verdict, sides))
    });
}

pub(crate) fn won_lost(pair: &Pair) -> String {
    format!("{}-{}", pair.a_better, pair.b_better)
}

pub(crate) fn verdict(verdict: Verdict, [a, b]: [&str; 2]) -> String {
    match verdict {
        Verdict::ABetter => format!("{a} better"),
        Verdict::BBetter => format!("{b} better"),
        Verdict::NoDetectableDifference | Verdict::Mixed => "no detectable difference".into(),
        Verdict::TooFewDisagreements => "no detectable difference†".into(),
        Verdict::NothingInCommon => "nothing to compare".into(),
    }
}

/// What a reader must know to read `pairs` rightly, which are among `tests`.
pub(crate) fn notes(pairs: &[&Pair], tests: u64, difference: &str, lower_is_better: bool) -> Vec<String> {
    let any = |verdict| pairs.iter().any(|pair| pair.verdict == verdict);
    let adjusted =
        if tests > 1 { format!(", adjusted for {},", count(tests, "pair")) } else { String::new() };
    let direction = if lower_is_better { ", where lower is better" } else { "" };
    let mut notes = vec![format!(
        "The difference is {difference} in mean reward{direction}. A verdict needs the sign-flip test on \
         the environments' differences{adjusted} to give p < {SIGNIFICANCE}."
    )];
    let is_undecided = |pair: &Pair| !matches!(pair.verdict, Verdict::ABetter | Verdict::BBetter);
    if pairs.iter().any(|pair| pair.p_holm < SIGNIFICANCE && is_undecided(pair)) {
        notes.push("Where one has many more repetitions, shuffling them between the two must agree.".into());
    }
    if any(Verdict::TooFewDisagreements) {
        notes.push("† Too few disagreements to decide, even had they all gone one way.".into());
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

/// Rounding never carries a p across the level that decides the verdict.
pub(crate) fn p_value(p: f64) -> String {
    match p {
        ..0.001 => "<0.001".into(),
        ..SIGNIFICANCE => format!("{:.3}", p.min(SIGNIFICANCE - 0.001)),
        _ => format!("{p:.3}"),
    }
}
