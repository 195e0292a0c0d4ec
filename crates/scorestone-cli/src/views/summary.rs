//! The leaderboard.

use indicatif::HumanCount;
use scorestone::stats::Interval;
use scorestone::summary::{Dollars, Row, Summary};

use crate::failure::Result;
use crate::output::table::{Cell, Column, Table};
use crate::output::text::{self, count};
use crate::output::{self, Screen, style};

/// How many candidates a view lists unless it is asked for more.
pub(crate) const DEFAULT_ROWS: usize = 200;

/// How much room the table takes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layout {
    Wide,
    /// With half the bar.
    Medium,
    /// Also without a reward that only repeats the pass rate.
    Narrow,
    /// Also with `≥` for a partial cost.
    Terse,
}

/// The leaderboard as plain text, at most `width` columns wide.
pub fn summary_text(summary: &Summary, width: usize) -> String {
    terminal(summary, DEFAULT_ROWS, Screen::plain(width))
}

/// The leaderboard as an HTML fragment that needs no script or style sheet.
pub fn summary_html(summary: &Summary) -> String {
    let name = summary.name.as_ref().map(|name| format!("<strong>{}</strong>: ", text::html(name.as_str())));
    let notes: String =
        notes(summary, quoted).iter().map(|note| format!("<p>{}</p>\n", text::html(note))).collect();
    format!(
        "<div>\n<p>{}{}</p>\n{}{notes}<p><small>id <code>{}</code></small></p>\n</div>\n",
        name.unwrap_or_default(),
        shape(summary),
        table(summary, DEFAULT_ROWS, Layout::Wide).html(),
        summary.id
    )
}

/// Prints what a writing command produced: an array of summaries, or a leaderboard for each.
pub(crate) fn print_all<'a>(summaries: impl IntoIterator<Item = &'a Summary>, json: bool) -> Result {
    let summaries: Vec<&Summary> = summaries.into_iter().collect();
    if json {
        return output::json(&summaries);
    }
    let boards: Vec<_> = summaries.iter().map(|one| terminal(one, DEFAULT_ROWS, Screen::stdout())).collect();
    output::print(&boards.join("\n"))
}

pub(crate) fn terminal(summary: &Summary, rows: usize, screen: Screen) -> String {
    let name = summary.name.as_ref().map_or_else(String::new, |name| format!("{name}: "));
    let roomy = [(Layout::Wide, 60), (Layout::Medium, 40), (Layout::Narrow, 28)];
    let fits = |&(layout, name_width): &_| table(summary, rows, layout).fits(screen.width, name_width);
    let layout = roomy.into_iter().find(fits).map_or(Layout::Terse, |(layout, _)| layout);
    let table = table(summary, rows, layout).text(screen);
    let mut notes = notes(summary, quoted);
    if layout == Layout::Terse && table.contains("≥$") {
        let unpriced =
            summary.candidates.iter().take(rows).filter(|row| partial_cost_per_pass(row).is_some());
        let unpriced = count(unpriced.map(|row| row.spend.totals.usd.unpriced()).sum(), "unpriced Attempt");
        notes.insert(0, format!("≥ means at least: those rows have {unpriced}."));
    }
    let notes: String = notes.iter().map(|note| screen.paragraph(style::PLAIN, note)).collect();
    format!(
        "{}\n{table}\n{notes}{}",
        screen.paragraph(style::STRONG, &(name + &shape(summary))),
        screen.paragraph(style::FAINT, &format!("id {}", summary.id))
    )
}

pub(crate) fn markdown(summary: &Summary, rows: usize) -> String {
    let name = summary.name.as_ref().map(|name| format!("**{}**: ", text::markdown_code(name.as_str())));
    let notes = notes(summary, text::markdown_code);
    let notes: String = notes.iter().map(|note| format!("{}\n\n", note.trim_end())).collect();
    let table = table(summary, rows, Layout::Medium).markdown();
    format!("{}{}\n\n{table}\n{notes}id `{}`\n", name.unwrap_or_default(), shape(summary), summary.id)
}

pub(crate) fn shape(summary: &Summary) -> String {
    format!(
        "{} × {} × {}{}",
        count(summary.candidates.len() as u64, "candidate"),
        count(summary.environments, "environment"),
        if is_uneven(summary) { "up to " } else { "" },
        count(summary.repetitions, "repetition")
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

/// Whether the strict mean, which decides the rank, can differ from the mean reward.
pub(crate) fn has_gaps(summary: &Summary) -> bool {
    summary.candidates.iter().any(|row| row.faults + row.missing > 0)
}

fn table(summary: &Summary, rows: usize, layout: Layout) -> Table {
    // Each mark of the bar stands for a twentieth, or a tenth.
    let marks = if layout == Layout::Wide { 21 } else { 11 };
    let any = |test: fn(&Row) -> bool| summary.candidates.iter().any(test);
    let maybe = |figure: Option<String>| figure.map_or_else(|| Cell::styled(style::FAINT, "-"), Cell::from);
    let gap = |number: u64| {
        Cell::styled(if number > 0 { style::CAUTION } else { style::FAINT }, HumanCount(number).to_string())
    };
    let shows_reward = layout < Layout::Narrow || any(|row| row.reward_mean != row.pass_rate);
    let cost_order =
        if any(|row| is_priced_at_all(row.spend.totals.usd, row.verdicts + row.faults)) { 5 } else { 0 };
    let axis = format!("0%{:>1$}", "100%", marks - 2);

    type Shown<'a> = (bool, Column, &'a dyn Fn(&Row) -> Cell);
    let columns: [Shown<'_>; 10] = [
        (true, Column::name("candidate"), &|row| row.name.as_str().into()),
        (true, Column::right("pass"), &|row| match row.pass_rate {
            Some(rate) => Cell::styled(style::STRONG, text::percent(rate)),
            None => maybe(None),
        }),
        (true, Column::right("95% interval").optional(8), &|row| {
            maybe(row.pass_interval.map(text::percent_interval))
        }),
        (true, Column::picture(&axis).optional(2), &|row| {
            let drawn = row.pass_rate.zip(row.pass_interval).map(|(rate, ends)| bar(rate, ends, marks));
            Cell::styled(style::ACCENT, drawn.unwrap_or_default())
        }),
        (true, Column::right("passed").optional(1), &|row| format!("{}/{}", row.passed, row.verdicts).into()),
        (shows_reward, Column::right("reward").optional(4), &|row| maybe(row.reward_mean.map(text::figure))),
        (true, Column::right("cost/pass").optional(cost_order), &|row| cost_per_pass(row, layout)),
        (any(|row| row.faults > 0), Column::right("faults").optional(7), &|row| gap(row.faults)),
        (any(|row| row.missing > 0), Column::right("missing").optional(7), &|row| gap(row.missing)),
        (has_gaps(summary), Column::right("strict"), &|row| text::figure(row.strict_reward_mean).into()),
    ];
    let (columns, cells): (Vec<_>, Vec<_>) =
        columns.into_iter().filter_map(|(shown, column, cell)| shown.then_some((column, cell))).unzip();
    let mut table = Table::new([Column::right("#")].into_iter().chain(columns));
    for (row, rank) in summary.candidates.iter().take(rows).zip(1_u64..) {
        table.row([rank.to_string().into()].into_iter().chain(cells.iter().map(|cell| cell(row))));
    }
    table.more(summary.candidates.len().saturating_sub(rows));
    table
}

fn bar(rate: f64, [low, high]: Interval, marks: usize) -> String {
    let place = |share: f64| (share * (marks - 1) as f64).round() as usize;
    let mark = |index| match index {
        _ if index == place(rate) => '●',
        _ if (place(low)..=place(high)).contains(&index) => '━',
        _ => '·',
    };
    (0..marks).map(mark).collect()
}

pub(crate) fn is_priced_at_all(usd: Dollars, attempts: u64) -> bool {
    usd.unpriced() < attempts || usd.known() > 0.0
}

/// What `attempts` cost, divided by `share`: `$4.10`, `at least $4.10, 2 unpriced` or `unknown`.
pub(crate) fn cost(usd: Dollars, attempts: u64, share: u64) -> String {
    match usd.total() {
        Some(total) => text::dollars(total / share as f64),
        None if !is_priced_at_all(usd, attempts) => "unknown".into(),
        None => {
            let known = text::at_least_dollars(usd.known() / share as f64);
            format!("{known}, {} unpriced", HumanCount(usd.unpriced()))
        }
    }
}

fn partial_cost_per_pass(row: &Row) -> Option<f64> {
    let usd = row.spend.totals.usd;
    let is_partial = usd.total().is_none() && is_priced_at_all(usd, row.verdicts + row.faults);
    (is_partial && row.passed > 0).then(|| usd.known() / row.passed as f64)
}

fn cost_per_pass(row: &Row, layout: Layout) -> Cell {
    if let (Layout::Terse, Some(known)) = (layout, partial_cost_per_pass(row)) {
        return text::at_least_dollars(known).replace("at least ", "≥").into();
    }
    let (usd, attempts) = (row.spend.totals.usd, row.verdicts + row.faults);
    match row.passed {
        _ if !is_priced_at_all(usd, attempts) => Cell::styled(style::FAINT, "unknown"),
        0 => Cell::styled(style::FAINT, "no pass"),
        passed => cost(usd, attempts, passed).into(),
    }
}

pub(crate) fn quoted(name: &str) -> String {
    format!("\"{name}\"")
}

/// What a reader must know to read the table rightly. `quote` sets off users' text.
pub(crate) fn notes(summary: &Summary, quote: fn(&str) -> String) -> Vec<String> {
    let mut notes = Vec::new();
    if has_gaps(summary) {
        notes.push("Ranked by strict, the mean reward with faults and missing cells as 0.".into());
    } else if summary.candidates.len() > 1
        && summary.candidates.iter().any(|row| row.reward_mean != row.pass_rate)
    {
        notes.push("Ranked by reward.".into());
    }
    if is_uneven(summary) {
        let most = summary.repetitions;
        notes.push(format!(
            "Repetitions are uneven: some pairs have fewer than {most}. Environments weigh the same."
        ));
    }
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
