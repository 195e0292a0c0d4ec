//! What Assessments did to a board, and a log of them.

use scorestone::review::{Correction, Deed, Details, Flips, LogEntry, Made, Move, Standing};
use scorestone::summary::Summary;

use super::agreement::agreement;
use super::outcome::outcome;
use crate::numbers::{count, dollars, figure, grouped, or_dash, percent, time};
use crate::page::{DEFAULT_ROWS, Medium, Page};
use crate::score::Scores;
use crate::screen::Screen;
use crate::style::{FAINT, PLAIN, STRONG};
use crate::table::Table;
use crate::text::{self, MOST_LISTED, shell_word, short_id};

/// The most characters of a reason that a log shows.
const REASON_WIDTH: usize = 600;

/// The Assessments that were made or would be, and the scores and ranks before and after.
pub fn correction(correction: &Correction, medium: Medium) -> String {
    let Correction { name, id, assessments, moved, before, after, .. } = correction;
    let mut page = Page::new(medium);
    let made = count(assessments.len() as u64, "Assessment");
    page.heading(&match id {
        Some(_) => format!("{name}: {made}"),
        None => format!("{name}: {made} to be made"),
    });
    let mut table = Table::top(assessments, MOST_LISTED);
    if id.is_some() {
        table.left("id", |made| or_dash(made.id, short_id));
    }
    table.left("action", |made| made.deed.action);
    table.name("subject", |made| subject(&made.deed));
    if assessments.iter().any(|made| made.deed.details.is_some()) {
        table.name("details", |made| details(&made.deed));
    }
    page.table(&table);

    if moved.is_empty() {
        page.note(if id.is_some() { "No score or rank moved." } else { "No score or rank would move." });
    } else {
        page.table(&moves(moved, before, after));
    }
    notes(correction, &page).iter().for_each(|note| page.note(note));
    let agreement = match (&correction.agreement, medium) {
        (Some(agreements), Medium::Terminal(screen)) => agreement(agreements, screen),
        _ => String::new(),
    };
    if agreement.is_empty() {
        return page.finish(&footer(correction));
    }
    [page.finish(""), agreement, Page::new(medium).finish(&footer(correction))].join("\n")
}

fn moves<'a>(moved: &'a [Move], before: &Summary, after: &Summary) -> Table<'a, Move> {
    let scores = [Scores::of(before), Scores::of(after)];
    let score = if scores.iter().all(|scores| scores.are_shares) { percent } else { figure };
    let both = |one: &Move, show: &dyn Fn(&Standing) -> String| {
        let old = or_dash(one.before.as_ref(), show);
        let new = or_dash(one.after.as_ref(), show);
        if old == new { old } else { format!("{old} → {new}") }
    };
    let mut table = Table::top(moved, DEFAULT_ROWS);
    table.name("candidate", |one| match (&one.before, &one.after) {
        (Some(only), None) | (None, Some(only)) => only.candidate.clone(),
        _ => both(one, &|standing| standing.candidate.clone()),
    });
    table.right("rank", |one| both(one, &|standing| standing.rank.to_string()));
    table.right("score", |one| both(one, &|standing| score(standing.score)));
    if scores.iter().any(Scores::differ_from_pass_rates) {
        let rate = |standing: &Standing| or_dash(standing.pass_rate, percent);
        table.right("pass rate", |one| both(one, &rate)).optional(0);
    }
    table
}

/// What changed besides the rows, and what a reader might not expect.
fn notes(Correction { id, absent_pairs, flips, before, after, .. }: &Correction, page: &Page) -> Vec<String> {
    let [old, new] =
        [before, after].map(|summary| summary.review.map(|review| review.effects).unwrap_or_default());
    let mut notes = Vec::new();
    if before.environments != after.environments {
        notes.push(format!(
            "Environments: {} → {}.",
            grouped(before.environments),
            grouped(after.environments)
        ));
    }
    if let Some(flips) = flips {
        if before.has_pass_mark && after.has_pass_mark {
            notes.push(flipped(flips, id.is_some()));
        }
        notes.push(format!(
            "An adopted score is the reward of {}. Without that score, {} kept {} verdict.",
            count(new.adopted, "Attempt"),
            count(new.unscored, "Attempt"),
            if new.unscored == 1 { "its" } else { "their" },
        ));
    }
    if before.has_pass_mark && !after.has_pass_mark {
        notes.push("The board loses its pass rate, as nothing says which of the new rewards pass.".into());
    }
    if before.lower_is_better != after.lower_is_better {
        notes.push(format!(
            "From here on, {} is better.",
            if after.lower_is_better { "lower" } else { "higher" }
        ));
    }
    if !absent_pairs.is_empty() {
        let pairs = absent_pairs
            .iter()
            .map(|pair| format!("{} on {}", page.name(&pair.candidate), page.name(&pair.environment)));
        notes.push(format!(
            "No Attempt is left of {}. That is absent, and counts against the candidate as on any board; \
             excluding the environment takes it out for all.",
            text::first_few(pairs, MOST_LISTED)
        ));
    }
    if new.idle > old.idle {
        let idle = count(new.idle - old.idle, "other Assessment");
        notes.push(format!("This leaves {idle} idle, about a name that is no longer on the board."));
    }
    notes
}

fn flipped(flips: &Flips, is_done: bool) -> String {
    let [pass, failure, fault] = [["pass", "passes"], ["failure", "failures"], ["fault", "faults"]];
    let turned = |number: u64, from: [&str; 2], to: [&str; 2]| match number {
        1 => format!("1 {} into a {}", from[0], to[0]),
        _ => format!("{} {} into {}", grouped(number), from[1], to[1]),
    };
    let mut raised = turned(flips.failed_to_passed, failure, pass);
    if flips.fault_to_passed > 0 {
        raised += &format!(", {}", turned(flips.fault_to_passed, fault, pass));
    }
    let lowered = turned(flips.passed_to_failed, pass, failure);
    format!("This {} {raised} and {lowered}.", if is_done { "turned" } else { "would turn" })
}

fn footer(Correction { name, id, assessments, .. }: &Correction) -> String {
    let Some(id) = id else { return "Nothing was written.".into() };
    let undo = match &assessments[..] {
        [Made { id: Some(only), .. }] => {
            format!("review retract {} {} -m WHY", shell_word(name.as_str()), short_id(only))
        }
        _ => format!("restore {}", shell_word(&format!("{name}~1"))),
    };
    format!("Version {id}. To undo it: scorestone {undo}")
}

/// One Assessment of a log, as a few lines. Its reason is behind a gutter, so it cannot pass for another entry.
pub fn log_entry(entry: &LogEntry, screen: Screen) -> String {
    let LogEntry { id, deed, author, judge, time_ms, reason, reason_withheld, cites, retracted, .. } = entry;
    let what = [short_id(id), deed.action.into(), subject(deed), details(deed)].join(" ");
    let mut lines = match retracted {
        true => screen.paragraph(FAINT, &format!("(retracted) {}", what.trim_end())),
        false => screen.paragraph(STRONG, what.trim_end()),
    };
    let who = if judge.is_some() { "the judge " } else { "" };
    let mut about = format!("by {who}{}, {}", text::quoted(author), time(time_ms.saturating_mul(1000)));
    if !cites.is_empty() {
        let numbers: Vec<String> = cites.iter().map(|number| format!("[{number}]")).collect();
        about += &format!("; cites {}", numbers.join(" "));
    }
    if let Some(how) = reason_withheld {
        about += &format!("; its reason was {how}");
    }
    lines += &screen.paragraph(FAINT, &about);
    let reason = reason.as_deref().unwrap_or_default();
    let start = &reason[..reason.floor_char_boundary(REASON_WIDTH)];
    let shown = if start.len() < reason.len() { format!("{start}…") } else { start.into() };
    for line in shown.lines().map(text::visible) {
        lines.extend(
            text::wrap(&line, screen.width - 2).iter().map(|part| screen.paint(PLAIN, format!("│ {part}\n"))),
        );
    }
    lines
}

pub(crate) fn subject(deed: &Deed) -> String {
    match deed.kind {
        "attempt" => {
            let pair = deed.candidate.as_ref().zip(deed.environment.as_ref());
            let pair = pair.map(|(candidate, environment)| format!(" ({candidate} on {environment})"));
            format!("Attempt {}{}", short_id(&deed.subject), pair.unwrap_or_default())
        }
        "assessment" => format!("Assessment {}", short_id(&deed.subject)),
        "board" => "the board".into(),
        kind => format!("{kind} {}", text::quoted(&deed.subject)),
    }
}

pub(crate) fn details(deed: &Deed) -> String {
    match &deed.details {
        Some(Details::Outcome(overruled)) => format!("to {}", outcome(*overruled).text),
        Some(Details::Rename { to }) => format!("to {}", text::quoted(to)),
        Some(Details::Tag { key, value }) if value.is_empty() => format!("without {key}"),
        Some(Details::Tag { key, value }) => format!("{key}={value}"),
        Some(Details::Score { score, value, passed, cost_usd }) => {
            let verdict = passed.map(|passed| if passed { "passed" } else { "failed" }.to_owned());
            let given: Vec<String> = verdict.into_iter().chain(value.map(figure)).collect();
            let given = if given.is_empty() { "none".into() } else { given.join(", ") };
            let cost = cost_usd.map(|usd| format!(", for {}", dollars(usd))).unwrap_or_default();
            format!("{}: {given}{cost}", text::quoted(score))
        }
        Some(Details::Adopt { score, pass_at, lower_is_better }) => {
            let mark = pass_at.map(|mark| format!(", passing at {mark}")).unwrap_or_default();
            let direction = if *lower_is_better { ", lower is better" } else { "" };
            format!("takes {}{mark}{direction}", text::quoted(score))
        }
        _ => String::new(),
    }
}
