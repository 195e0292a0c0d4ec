//! OLD against NEW.

use scorestone::compare::{Change, ChangeKind, Changed, Direction, Flip, Pair, Side, Trial};

use super::comparison::{self, title};
use super::{gate, reviewed, steps};
use crate::numbers::{count, counts, figure, or_dash, signed};
use crate::page::{DEFAULT_ROWS, Medium, Page};
use crate::score::gap;
use crate::style::{BAD, GOOD, Styled};
use crate::table::Table;
use crate::text;

/// How many changed environments are listed unless more are asked for.
const DEFAULT_FLIPS: usize = 20;

/// Enough of an id to be unique among the most Attempts that a comparison takes.
const ID_CHARACTERS: usize = 13;

/// What changed, with at most `top` rows in each table.
pub fn change(change: &Change, medium: Medium, top: Option<usize>) -> String {
    let rows = top.unwrap_or(DEFAULT_ROWS);
    let mut page = Page::new(medium);
    let old = title(&change.old, &page);
    let new = title(&change.new, &page);
    page.heading(&if old == new {
        format!("{new}: old against new")
    } else {
        format!("Old {old} against new {new}")
    });
    let (rerun, idle): (Vec<&Changed>, Vec<&Changed>) =
        change.pairs.iter().partition(|one| one.kind != ChangeKind::Unchanged);
    if !rerun.is_empty() {
        candidates(change, &rerun, rows, &mut page);
    }
    let idle: Vec<String> = idle
        .iter()
        .map(|one| if one.pair.a == one.pair.b { one.pair.b.to_string() } else { label(&one.pair) })
        .collect();
    for (what, names) in [
        ("Nothing new of", &idle),
        ("Only in old:", &change.only_old),
        ("Only in new:", &change.only_new),
        ("A later version has superseded", &change.superseded),
    ] {
        if !names.is_empty() {
            let names = text::first_few(names.iter().map(|name| page.name(name)), 5);
            page.note(&format!("{what} {names}."));
        }
    }
    let edited = &change.changed_environments;
    if edited.count > 0 {
        let number = count(edited.count, "environment");
        let first = page.name(&edited.examples[0]);
        page.note(&format!("{number} changed content between the two, starting with {first}."));
    }
    reviewed::sides(&change.old, &change.new, &mut page);
    steps::section(&change.steps, top, &mut page);
    flipped(&rerun, top.unwrap_or(DEFAULT_FLIPS), &mut page);
    if let Some(gate) = &change.gate {
        gate::section(gate, rows, &mut page);
    }
    page.finish(&format!("old {}, new {}", change.old.id, change.new.id))
}

/// Where the two names differ in one word, as in a version, the rest is said once.
fn label(pair: &Pair) -> String {
    let [old, new] = [&pair.b, &pair.a].map(|name| name.split(' ').collect::<Vec<_>>());
    let differing = old.iter().zip(&new).filter(|(old, new)| old != new).count();
    if old.len() != new.len() || differing > 1 {
        return format!("{} → {}", pair.b, pair.a);
    }
    let word =
        |(old, new): (&&str, &&str)| if old == new { old.to_string() } else { format!("{old} → {new}") };
    old.iter().zip(&new).map(word).collect::<Vec<_>>().join(" ")
}

fn candidates(change: &Change, rerun: &[&Changed], rows: usize, page: &mut Page) {
    let score =
        |one: &&Changed| [one.old_strict_reward_mean, one.new_strict_reward_mean].map(figure).join(" → ");
    let mut table = Table::top(rerun, rows);
    table.name("candidate", |one| label(&one.pair));
    table.right("score", score).optional(6);
    comparison::add_test(&mut table, |one| &one.pair, ["new", "old"]);
    page.table(&table);

    let pairs: Vec<&Pair> = table.rows().iter().map(|one| &one.pair).collect();
    comparison::notes(
        &pairs,
        rerun.len() as u64,
        "new minus old",
        change.old.lower_is_better || change.new.lower_is_better,
    )
    .iter()
    .for_each(|note| page.note(note));
    let of_kind = |kind| rerun.iter().filter(move |one| one.kind == kind);
    let corrected: u64 = rerun.iter().map(|one| one.corrected).sum();
    let redone: u64 = of_kind(ChangeKind::Amended).map(|one| one.new_verdicts + one.new_faults).sum();
    let correction = match corrected {
        0 => "a Review regroups results or leaves some out".into(),
        _ => format!("{} corrected or regraded", count(corrected, "Attempt")),
    };
    for (kind, what) in [
        (ChangeKind::Corrected, correction),
        (ChangeKind::Amended, format!("{} run again or filled in", count(redone, "cell"))),
    ] {
        if of_kind(kind).next().is_some() {
            let names = text::first_few(of_kind(kind).map(|one| page.name(&one.pair.a)), 5);
            page.note(&format!("No new run of {names}, so both sides are whole: {what}."));
        }
    }
    let total = |part: fn(&Changed) -> u64| of_kind(ChangeKind::NewRun).map(|one| part(one)).sum::<u64>();
    let shared = total(|one| one.shared);
    if shared > 0 {
        page.note(&format!("Left out of new: {} that old has too.", count(shared, "Attempt")));
    }
    let unrun = total(|one| one.new_missing + one.not_rerun);
    let gaps = counts(&[(total(|one| one.new_faults), "fault"), (unrun, "unrun cell")]);
    if !gaps.is_empty() {
        page.note(&format!(
            "The score is the mean reward with gaps as {}. New has {}.",
            gap(change.worst_reward),
            gaps.join(" and ")
        ));
    }
}

fn flipped(rerun: &[&Changed], rows: usize, page: &mut Page) {
    let mut flips: Vec<(&Pair, &Flip)> =
        rerun.iter().flat_map(|one| one.flips.iter().map(|flip| (&one.pair, flip))).collect();
    if flips.is_empty() {
        return;
    }
    flips.sort_by_key(|(_, flip)| flip.direction);
    let groups = flips.chunk_by(|left, right| left.1.direction == right.1.direction);
    let groups: Vec<String> =
        groups.map(|group| format!("{} {}", group.len(), group[0].1.direction)).collect();
    let each = if rerun.len() > 1 { ", counted for each candidate" } else { "" };
    page.heading(&format!("Environments that changed{each}: {}", groups.join(", ")));

    let gained = |flip: &Flip| flip.direction == Direction::Better;
    let went = |flip: &Flip| Styled::new(if gained(flip) { GOOD } else { BAD }, flip.direction.to_string());
    let difference = |flip: &Flip| Some(flip.new.reward? - flip.old.reward?);
    let mut table = Table::top(&flips, rows);
    table.left("went", |(_, flip)| went(flip));
    table.name("candidate", |(pair, _)| &pair.a);
    table.name("environment", |(_, flip)| &flip.environment);
    table.right("old", |(_, flip)| or_dash(flip.old.reward, figure)).optional(1);
    table.right("change", |(_, flip)| or_dash(difference(flip), signed)).optional(2);
    table.left("old Attempt", |(_, flip)| witness(&flip.old, !gained(flip))).optional(3);
    table.left("new Attempt", |(_, flip)| witness(&flip.new, gained(flip)));
    page.table(&table);
    let more = if flips.len() > rows { " --top N lists more environments." } else { "" };
    page.note(&format!("`scorestone transcript ID` shows an Attempt.{more}"));
}

/// The id of the repetition that shows the change most: the `best` one, or else the worst.
fn witness(side: &Side, best: bool) -> String {
    let standing = |trial: &&Trial| {
        let wants_highest = best != trial.outcome.is_lower_better();
        trial.outcome.reward().map_or(f64::INFINITY, |reward| if wants_highest { -reward } else { reward })
    };
    let trial = side.attempts.iter().min_by(|left, right| standing(left).total_cmp(&standing(right)));
    trial.map_or_else(String::new, |trial| trial.attempt.to_string()[..ID_CHARACTERS].into())
}
