//! The leaderboard.

use maud::html;
use scorestone::summary::{Dollars, Row, Summary};

use super::reviewed::review_notes;
use super::sliced;
use crate::axis::Axis;
use crate::cost::{Per, cost, is_priced};
use crate::numbers::{count, dollars_down, figure, grouped, percent};
use crate::page::{DEFAULT_ROWS, Medium};
use crate::score::{Scores, reach};
use crate::screen::Screen;
use crate::style::{ACCENT, CAUTION, FAINT, PLAIN, STRONG, Styled};
use crate::table::Table;
use crate::text;
use scorestone::record::Ending;

/// How much room the table takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Wide,
    /// With half the bar.
    HalfBar,
    /// Also with `≥` for a partial cost.
    Terse,
}

/// The leaderboard, down to the `top` candidates.
pub fn summary(summary: &Summary, medium: Medium, top: Option<usize>) -> String {
    let rows = top.unwrap_or(DEFAULT_ROWS);
    match medium {
        Medium::Terminal(screen) => terminal(summary, rows, screen),
        Medium::Markdown => markdown(summary, rows),
    }
}

/// The leaderboard as an HTML fragment that needs no script or style sheet.
pub fn summary_html(summary: &Summary) -> String {
    let fragment = html! {
        div {
            "\n"
            p { @if let Some(name) = &summary.name { strong { (text::visible(name.as_str())) } ": " } (shape(summary)) } "\n"
            (table(summary, DEFAULT_ROWS, Layout::Wide).html())
            @for note in notes(summary, text::quoted) { p { (text::visible(&note)) } "\n" }
            p { small { "id " code { (summary.id) } } } "\n"
        } "\n"
    };
    fragment.into_string()
}

fn terminal(summary: &Summary, rows: usize, screen: Screen) -> String {
    let name = summary.name.as_ref().map_or_else(String::new, |name| format!("{name}: "));
    let roomy = [(Layout::Wide, 60), (Layout::HalfBar, 28)];
    let fits = |&(layout, name_width): &_| table(summary, rows, layout).fits(screen.width, name_width);
    let layout = roomy.into_iter().find(fits).map_or(Layout::Terse, |(layout, _)| layout);
    let table = table(summary, rows, layout).text(screen);
    let mut notes = notes(summary, text::quoted);
    if layout == Layout::Terse && table.contains("≥$") {
        let unpriced =
            summary.candidates.iter().take(rows).filter(|row| Per::of(summary).partial_cost(row).is_some());
        let unpriced = count(unpriced.map(|row| row.spend.totals.usd.unpriced()).sum(), "unpriced Attempt");
        notes.insert(0, format!("≥ means at least: those rows have {unpriced}."));
    }
    let notes: String = notes.iter().map(|note| screen.paragraph(PLAIN, note)).collect();
    let heading = screen.paragraph(STRONG, &(name + &shape(summary)));
    format!("{heading}\n{table}\n{notes}{}", screen.paragraph(FAINT, &format!("id {}", summary.id)))
}

fn markdown(summary: &Summary, rows: usize) -> String {
    let name = summary.name.as_ref().map(|name| format!("**{}**: ", text::markdown_code(name.as_str())));
    let notes: String = notes(summary, text::markdown_code).into_iter().map(|note| note + "\n\n").collect();
    let table = table(summary, rows, Layout::HalfBar).markdown();
    format!("{}{}\n\n{table}\n{notes}id `{}`\n", name.unwrap_or_default(), shape(summary), summary.id)
}

pub(crate) fn shape(summary: &Summary) -> String {
    format!(
        "{} × {} × {}{}{}{}{}",
        count(summary.candidates.len() as u64, "candidate"),
        count(summary.environments, "environment"),
        if is_uneven(summary) { "up to " } else { "" },
        count(summary.repetitions, "repetition"),
        if summary.lower_is_better { "; lower is better" } else { "" },
        if summary.review.is_some() { "; reviewed" } else { "" },
        if summary.slice.is_some() { "; a slice" } else { "" }
    )
}

/// A pair without entries is missing, not uneven. It counts once, and so falls short by all but one.
fn is_uneven(summary: &Summary) -> bool {
    let full = summary.environments.saturating_mul(summary.repetitions);
    summary.candidates.iter().any(|row| {
        let short = full.saturating_sub(row.verdicts + row.faults + row.missing);
        let step = summary.repetitions.saturating_sub(1);
        !short.is_multiple_of(step) || short > row.missing.saturating_mul(step)
    })
}

fn table(summary: &Summary, rows: usize, layout: Layout) -> Table<'_, Row> {
    let scores = Scores::of(summary);
    let per = Per::of(summary);
    let any = |test: fn(&Row) -> bool| summary.candidates.iter().any(test);
    let maybe = |value: Option<String>| value.map_or_else(|| Styled::new(FAINT, "-"), Styled::from);
    let gap = |number: u64| Styled::new(if number > 0 { CAUTION } else { FAINT }, grouped(number));
    let cost = |row: &Row| match per.partial_cost(row) {
        Some(known) if layout == Layout::Terse => format!("≥{}", dollars_down(known)).into(),
        _ => per.cost(row),
    };

    let mut table = Table::top(&summary.candidates, rows);
    table.ranks();
    table.name("candidate", |row| &row.name);
    table.right("score", |row| Styled::new(STRONG, scores.value(row.strict_reward_mean)));
    table
        .right("95% interval", |row| maybe(row.strict_interval.map(|ends| scores.interval(ends))))
        .optional(8);

    // Each mark of the bar stands for a twentieth, or a tenth.
    let marks: usize = if layout == Layout::Wide { 21 } else { 11 };
    let axis = scores.axis(table.rows());
    let [first, last] = axis.ends().map(|end| scores.tick(end));
    if first.len() + last.len() < marks {
        let title = format!("{first}{last:>0$}", marks - first.len());
        table.picture(&title, |row| Styled::new(ACCENT, bar(row, &axis, marks))).optional(2);
    }

    if scores.differ_from_pass_rates() {
        table.right("pass rate", |row| maybe(row.pass_rate.map(percent))).optional(6);
    }
    if summary.has_pass_mark {
        table.right("passed", |row| format!("{}/{}", row.passed, row.verdicts)).optional(1);
    } else {
        table.right("verdicts", |row| grouped(row.verdicts)).optional(1);
    }
    if scores.differ_from_rewards() {
        table.right("reward", |row| maybe(row.reward_mean.map(figure))).optional(4);
    }
    table.right(&format!("cost/{}", per.noun()), cost).optional(if any(is_priced) { 5 } else { 0 });
    if any(|row| row.faults > 0) {
        table.right("faults", |row| gap(row.faults)).optional(7);
    }
    if any(|row| row.missing > 0) {
        table.right("missing", |row| gap(row.missing)).optional(7);
    }
    table
}

fn bar(row: &Row, axis: &Axis, marks: usize) -> String {
    let place = |score: f64| (axis.share(score) * (marks - 1) as f64).round() as usize;
    let [low, high] = reach(row).map(place);
    let mark = |index| match index {
        _ if index == place(row.strict_reward_mean) => '●',
        _ if (low..=high).contains(&index) => '━',
        _ => '·',
    };
    (0..marks).map(mark).collect()
}

/// What a reader must know to read the table rightly. `quote` sets off users' text.
pub(crate) fn notes(summary: &Summary, quote: fn(&str) -> String) -> Vec<String> {
    let mut notes = Scores::of(summary).notes();
    notes.extend(summary.slice.iter().flat_map(|slice| sliced::notes(slice, summary.environments, quote)));
    notes.extend(summary.review.iter().flat_map(review_notes));
    if is_uneven(summary) {
        let most = summary.repetitions;
        notes.push(format!(
            "Repetitions are uneven: some pairs have fewer than {most}. Environments weigh the same."
        ));
    }
    notes.extend(early_endings(summary, quote));
    let changed = &summary.changed_environments;
    if changed.count > 0 {
        let names: Vec<_> = changed.examples.iter().map(|name| quote(&text::elide(name, 60))).collect();
        notes.push(format!(
            "{} changed content between Attempts: {}{}.",
            count(changed.count, "environment"),
            names.join(", "),
            if changed.count > names.len() as u64 { " and more" } else { "" }
        ));
    }
    let tries: u64 = summary.candidates.iter().map(|row| row.retries.count).sum();
    if tries > 0 {
        let mut usd = Dollars::default();
        for row in &summary.candidates {
            usd.0.known = usd.0.known.saturating_add(row.retries.usd.0.known);
            usd.0.unknown += row.retries.usd.0.unknown;
        }
        let cost = cost(usd, usd.unpriced(), 1);
        notes.push(format!("Not in the cost: {} (cost {cost}).", count(tries, "retried fault")));
    }
    if summary.pending > 0 {
        let pending = count(summary.pending, "pending Attempt");
        notes.push(format!("Not counted yet: {pending}. `scorestone publish` adds what is pending."));
    }
    notes
}

/// Counts the Attempts that did not finish, and names the candidate that has the most of each kind.
fn early_endings(summary: &Summary, quote: fn(&str) -> String) -> Option<String> {
    let describe = |(ending, words): (Ending, &str)| {
        let of_row = |row: &&Row| row.endings.count(ending);
        let total: u64 = summary.candidates.iter().map(|row| of_row(&row)).sum();
        let most = summary.candidates.iter().max_by_key(of_row).filter(|_| total > 0)?;
        let name = quote(&text::elide(&most.name, 60));
        let whose = match of_row(&most) {
            _ if summary.candidates.len() == 1 => String::new(),
            share if share == total => format!(" (only in {name})"),
            share => format!(" ({name} has the most, {})", grouped(share)),
        };
        Some(format!("{} {words}{whose}", count(total, "Attempt")))
    };
    let kinds = [
        (Ending::Timeout, "ran out of time"),
        (Ending::Limit, "reached a limit"),
        (Ending::Crashed, "crashed"),
    ];
    let parts: Vec<_> = kinds.into_iter().filter_map(describe).collect();
    (!parts.is_empty()).then(|| format!("{}.", parts.join("; ")))
}
