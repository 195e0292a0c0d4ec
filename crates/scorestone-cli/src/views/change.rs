//! OLD against NEW.

use scorestone::compare::{Change, Changed, Direction, Flip, Pair, Side, Trial};

use super::comparison::{self, signed, title};
use super::page::Page;
use super::summary::DEFAULT_ROWS;
use crate::output::style;
use crate::output::table::{Cell, Column, Table};
use crate::output::text::{self, count};

/// How many changed environments are listed unless more are asked for.
pub(crate) const DEFAULT_FLIPS: usize = 20;

/// Enough of an id to be unique among the most Attempts that a comparison takes.
const ID_CHARACTERS: usize = 13;

/// What changed, as plain text at most `width` columns wide.
pub fn change_text(change: &Change, width: usize) -> String {
    write(change, DEFAULT_ROWS, DEFAULT_FLIPS, Page::plain(width))
}

pub(crate) fn write(change: &Change, rows: usize, flips: usize, mut page: Page) -> String {
    let (old, new) = (title(&change.old, &page), title(&change.new, &page));
    page.heading(&if old == new {
        format!("{new}: old against new")
    } else {
        format!("Old {old} against new {new}")
    });
    let (rerun, idle): (Vec<&Changed>, Vec<&Changed>) = change.pairs.iter().partition(|one| one.is_rerun());
    if !rerun.is_empty() {
        candidates(&rerun, rows, &mut page);
    }
    let idle: Vec<String> = idle.iter().map(|one| one.pair.b.to_string()).collect();
    for (what, names) in
        [("Nothing new of", &idle), ("Only in old:", &change.only_old), ("Only in new:", &change.only_new)]
    {
        if !names.is_empty() {
            page.note(&format!("{what} {}.", page.names(names)));
        }
    }
    let edited = &change.changed_environments;
    if edited.count > 0 {
        let (number, first) = (count(edited.count, "environment"), page.name(&edited.examples[0]));
        page.note(&format!("{number} changed content between the two, starting with {first}."));
    }
    flipped(&rerun, flips, &mut page);
    if let Some(gate) = &change.gate {
        let result = if gate.passed { "passed" } else { "failed" };
        page.heading(&format!("The gate {result} (--max-drop {})", gate.max_drop));
        if !gate.passed {
            let mut table = Table::new([Column::name("candidate"), Column::left("why")]);
            for failure in gate.failures.iter().take(rows) {
                table
                    .row([(&failure.candidate).into(), Cell::styled(style::BAD, failure.reason.to_string())]);
            }
            table.more(gate.failures.len().saturating_sub(rows));
            page.table(&table);
        }
    }
    page.finish(&format!("old {}, new {}", change.old.id, change.new.id))
}

fn label(pair: &Pair) -> String {
    if pair.a == pair.b { pair.a.to_string() } else { format!("{} → {}", pair.b, pair.a) }
}

fn candidates(rerun: &[&Changed], rows: usize, page: &mut Page) {
    let pairs: Vec<&Pair> = rerun.iter().take(rows).map(|one| &one.pair).collect();
    let first = [Column::name("candidate"), Column::right("strict").optional(6)];
    let mut table = Table::new(first.into_iter().chain(comparison::columns(&pairs, "new-old")));
    for one in rerun.iter().take(rows) {
        let [old, new] = [one.old_strict_reward_mean, one.new_strict_reward_mean].map(text::figure);
        let first = [label(&one.pair).into(), format!("{old} → {new}").into()];
        table.row(first.into_iter().chain(comparison::cells(&one.pair, &pairs, ["new", "old"])));
    }
    table.more(rerun.len() - pairs.len());
    page.table(&table);

    comparison::notes(&pairs, rerun.len() as u64, "new minus old").iter().for_each(|note| page.note(note));
    let total = |part: fn(&Changed) -> u64| rerun.iter().map(|one| part(one)).sum::<u64>();
    let shared = total(|one| one.shared);
    if shared > 0 {
        page.note(&format!("Left out of new: {} that old has too.", count(shared, "Attempt")));
    }
    let gaps = [
        (total(|one| one.new_faults), "fault"),
        (total(|one| one.new_missing + one.not_rerun), "unrun cell"),
    ];
    let gaps: Vec<String> =
        gaps.iter().filter(|gap| gap.0 > 0).map(|&(number, noun)| count(number, noun)).collect();
    if !gaps.is_empty() {
        page.note(&format!("Strict is the mean reward with gaps as 0. New has {}.", gaps.join(" and ")));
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
    page.heading(&format!("Environments that changed: {}", groups.join(", ")));

    let mut table = Table::new([
        Column::left("went"),
        Column::name("candidate"),
        Column::name("environment"),
        Column::right("old").optional(1),
        Column::right("change").optional(2),
        Column::left("old Attempt").optional(3),
        Column::left("new Attempt"),
    ]);
    for (pair, flip) in flips.iter().take(rows) {
        let rose = flip.direction == Direction::Better;
        let change = flip.new.reward.zip(flip.old.reward).map(|(new, old)| signed(new - old));
        table.row([
            Cell::styled(if rose { style::GOOD } else { style::BAD }, flip.direction.to_string()),
            (&pair.a).into(),
            (&flip.environment).into(),
            comparison::or_dash(flip.old.reward.map(text::figure)).into(),
            comparison::or_dash(change).into(),
            witness(&flip.old, !rose).into(),
            witness(&flip.new, rose).into(),
        ]);
    }
    table.more(flips.len().saturating_sub(rows));
    page.table(&table);
    let more = if flips.len() > rows { " --top N lists more environments." } else { "" };
    page.note(&format!("`scorestone transcript ID` shows an Attempt.{more}"));
}

/// The id of the repetition that shows the change most: the `best` one, or else the worst.
fn witness(side: &Side, best: bool) -> String {
    let standing = |trial: &&Trial| {
        trial.outcome.verdict().map_or(f64::INFINITY, |(_, reward)| if best { -reward } else { reward })
    };
    let trial = side.attempts.iter().min_by(|left, right| standing(left).total_cmp(&standing(right)));
    trial.map_or_else(String::new, |trial| trial.attempt.to_string()[..ID_CHARACTERS].into())
}
