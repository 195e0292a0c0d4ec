//! Which Assessments moved which scores and ranks.

use scorestone::explain::Step;
use scorestone::review::{Deed, LogEntry, Move, Standing};

use super::correction::{details, subject};
use crate::numbers::{count, figure, grouped, or_dash};
use crate::page::Page;
use crate::table::Table;
use crate::text::{elide, quoted, short_id};

/// How many rows are listed for each step unless more are asked for.
const DEFAULT_MOVES: usize = 5;

/// How many Assessments of a step are named.
const MOST_NAMED: usize = 3;

/// How many columns an author may take, and a reason or what an Assessment did.
const NAME_WIDTH: usize = 80;
const TEXT_WIDTH: usize = 300;

/// Makes words that hold users' text safe for the medium.
pub(crate) type Literal<'a> = &'a dyn Fn(&str) -> String;

pub(super) fn section(steps: &[Step], top: Option<usize>, page: &mut Page) {
    if steps.is_empty() {
        return;
    }
    page.heading("What the Assessments moved");
    let rows = top.unwrap_or(DEFAULT_MOVES);
    for step in steps {
        let literal = |words: &str| page.literal(words);
        let unmoved = if step.moved.is_empty() { " No score or rank moved." } else { "" };
        let words = format!("{}. {}.{unmoved}", headline(step), grounds(step, &literal));
        let members = members(step, &literal);
        page.note(&words);
        page.list(&members);
        if !step.moved.is_empty() {
            let mut table = Table::top(&step.moved, rows);
            table.name("candidate", name);
            table.right("score", |one| both(one, |standing| figure(standing.score)));
            table.right("rank", |one| both(one, |standing| standing.rank.to_string()));
            page.table(&table);
        }
    }
    if steps.iter().any(|step| step.moved.len() > rows || step.count > MOST_NAMED) {
        page.note("--top N lists more candidates, and `scorestone review log NAME` every Assessment.");
    }
}

pub(crate) fn name(one: &Move) -> String {
    match (&one.before, &one.after) {
        (Some(only), None) | (None, Some(only)) => only.candidate.clone(),
        _ => both(one, |standing| standing.candidate.clone()),
    }
}

/// `3 → 1`, or one figure where it stayed.
pub(crate) fn both(one: &Move, show: impl Fn(&Standing) -> String) -> String {
    let [old, new] = [&one.before, &one.after].map(|side| or_dash(side.as_ref(), &show));
    if old == new { new } else { format!("{old} → {new}") }
}

/// What a step did, as in `Excluded 2 environments`.
pub(crate) fn headline(step: &Step) -> String {
    let subjects = match step.kind {
        Some("attempt") => "Attempt",
        Some("assessment") => "Assessment",
        other => other.unwrap_or("subject"),
    };
    let (verb, noun) = match step.action {
        _ if step.undone => ("Without old's last", "Assessment"),
        Some("overrule") => ("Overruled", subjects),
        Some("exclude") => ("Excluded", subjects),
        Some("rename") => ("Renamed", subjects),
        Some("retract") => ("Retracted", subjects),
        Some("carry") => ("Carried Assessments over to", subjects),
        Some("tag") => ("Set", "tag"),
        Some("score") => ("Gave", "score"),
        Some("adopt") if step.kind == Some("board") => ("Adopted", "score"),
        Some("adopt") => ("Adopted a score for", subjects),
        _ => ("Made", "Assessment"),
    };
    format!("{verb} {}", count(step.count as u64, noun))
}

/// A line for each of its first Assessments.
pub(crate) fn members(step: &Step, literal: Literal<'_>) -> Vec<String> {
    let words =
        |deed: &Deed| format!("{} {} {}", deed.action, subject(deed), details(deed)).trim_end().to_owned();
    let mut retracts = step.retracts.iter();
    let line = |entry: &LogEntry| {
        let mut line = words(&entry.deed);
        if entry.deed.action == "retract" {
            line.extend(retracts.next().map(|deed| format!(": {}", words(deed))));
        }
        let remark = if entry.retracted { " (since retracted)" } else { "" };
        format!("{} {}{remark}", short_id(entry.id), literal(&elide(&line, TEXT_WIDTH)))
    };
    let mut lines: Vec<String> = step.assessments.iter().take(MOST_NAMED).map(line).collect();
    if step.count > lines.len() {
        lines.push(format!("and {} more", grouped((step.count - lines.len()) as u64)));
    }
    lines
}

/// Who, and why.
pub(crate) fn grounds(step: &Step, literal: Literal<'_>) -> String {
    let Some(first) = step.assessments.first() else { return String::new() };
    let quote = |text: &str, width| literal(&quoted(&elide(text, width)));
    let others = match step.authors as u64 {
        0 | 1 => String::new(),
        authors => format!(" and {}", count(authors - 1, "other")),
    };
    let withheld = first.reason_withheld.map(|how| format!("a reason that is withheld ({how})"));
    let reason = first.reason.as_ref().map(|reason| quote(reason, TEXT_WIDTH)).or(withheld);
    let why = match (step.reasons as u64, reason) {
        (0 | 1, Some(reason)) => format!(": {reason}"),
        (0, None) => String::new(),
        (reasons, Some(reason)) => format!(", for {}, such as {reason}", count(reasons, "reason")),
        (reasons, None) => format!(", for {}", count(reasons, "reason")),
    };
    format!("By {}{others}{why}", quote(&first.author, NAME_WIDTH))
}
