//! A leaderboard with a column for each value of a key.

use std::collections::HashMap;

use scorestone::selection::{Group, Groups};
use scorestone::summary::Row;

use super::reviewed::review_notes;
use super::sliced;
use super::summary::shape;
use crate::numbers::{figure, grouped, or_dash};
use crate::page::{DEFAULT_ROWS, Medium, Page};
use crate::score::Scores;
use crate::style::{FAINT, Styled};
use crate::table::Table;
use crate::text;

/// With more groups than this, each gets rows instead of a column.
const MOST_COLUMNS: usize = 10;

/// The least that the column of candidates may be narrowed to.
const NAME_WIDTH: usize = 20;

/// Each candidate's figures in each group, down to the `top` candidates.
pub fn groups(groups: &Groups, medium: Medium, top: Option<usize>) -> String {
    let whole = &groups.whole;
    let mut page = Page::new(medium);
    let name = whole.name.as_ref().map_or_else(String::new, |name| page.literal(name.as_str()) + ": ");
    page.heading(&format!("{name}{}, by {}", shape(whole), page.name(&groups.by)));

    let view = View::new(groups);
    let wide = view.with_columns(top.unwrap_or(DEFAULT_ROWS));
    let fits = match medium {
        Medium::Terminal(screen) => wide.fits(screen.width, NAME_WIDTH),
        Medium::Markdown => true,
    };
    if whole.candidates.len() > 1 && groups.groups.len() <= MOST_COLUMNS && fits {
        page.table(&wide);
        page.note(view.legend());
    } else {
        page.table(&view.with_rows(&view.lines(wide.rows())));
    }
    if groups.overlap {
        page.note("An entry that has several values counts under each.");
    }
    let quote = |words: &str| page.name(words);
    let mut notes = whole.slice.as_ref().map_or_else(Vec::new, |slice| {
        vec![format!(
            "Only {}: {}.",
            sliced::conditions(slice, quote),
            sliced::extent(slice, whole.environments)
        )]
    });
    notes.extend(whole.review.iter().flat_map(review_notes));
    notes.iter().for_each(|note| page.note(note));
    page.finish(&format!("id {}", whole.id))
}

pub(crate) struct View<'a> {
    groups: &'a Groups,
    /// Each group's rows, by label.
    rows: Vec<HashMap<&'a str, &'a Row>>,
    /// Whether the groups divide the board by candidates and environments. Otherwise a score would count as
    /// missing what is only in another group, so counts are shown.
    has_scores: bool,
    passed: u64,
}

impl<'a> View<'a> {
    pub(crate) fn new(groups: &'a Groups) -> Self {
        let by_label =
            |group: &'a Group| group.summary.candidates.iter().map(|row| (&*row.name, row)).collect();
        let summaries = groups.groups.iter().map(|group| &group.summary).chain([&groups.whole]);
        let has_scores =
            summaries.filter_map(|summary| summary.slice.as_ref()).all(|slice| slice.pairs_outside == 0);
        let passed = groups.whole.candidates.iter().map(|row| row.passed).sum();
        Self { groups, passed, rows: groups.groups.iter().map(by_label).collect(), has_scores }
    }

    fn with_columns(&self, top: usize) -> Table<'a, Row> {
        let mut table = Table::top(&self.groups.whole.candidates, top);
        table.ranks();
        table.name("candidate", |row| row.name.as_str());
        table.right("all", |row| self.figure(row));
        for (group, rows) in self.groups.groups.iter().zip(&self.rows) {
            table.right(&text::elide(title(group), 24), |row| match rows.get(&*row.name) {
                Some(row) => self.figure(row).into(),
                None => Styled::new(FAINT, "-"),
            });
        }
        table
    }

    pub(crate) fn figure(&self, row: &Row) -> String {
        let attempts = grouped(row.verdicts + row.faults);
        match row.passes.filter(|_| self.groups.whole.has_pass_mark) {
            _ if self.has_scores => {
                format!("{} ({attempts})", Scores::of(&self.groups.whole).value(row.strict_reward_mean))
            }
            Some(_) if self.passed == 0 => attempts,
            Some(passes) => format!("{}/{attempts}", grouped(passes)),
            None => format!("{} ({attempts})", or_dash(row.reward_mean, figure)),
        }
    }

    pub(crate) fn legend(&self) -> &'static str {
        match (self.has_scores, self.groups.whole.has_pass_mark) {
            (true, _) => "Each figure is the score, with the number of Attempts.",
            (false, true) if self.passed == 0 => "Each figure is a number of Attempts, none of which passed.",
            (false, true) => "Each figure is the Attempts that passed, of all there.",
            (false, false) => "Each figure is the mean reward, with the number of Attempts.",
        }
    }

    /// The rows that these candidates have in each group.
    fn lines(&self, candidates: &[Row]) -> Vec<(&'a Group, &'a Row)> {
        let mut lines = Vec::new();
        for (group, rows) in self.groups.groups.iter().zip(&self.rows) {
            lines.extend(candidates.iter().filter_map(|row| Some((group, *rows.get(&*row.name)?))));
        }
        lines
    }

    fn with_rows<'l>(&self, lines: &'l [(&'a Group, &'a Row)]) -> Table<'l, (&'a Group, &'a Row)> {
        let whole = &self.groups.whole;
        let scores = Scores::of(whole);
        let mut table = Table::new(lines);
        table.name(&text::elide(&self.groups.by, 24), |(group, _)| title(group));
        table.name("candidate", |(_, row)| row.name.as_str());
        if self.has_scores {
            table.right("score", |(_, row)| scores.value(row.strict_reward_mean));
            table
                .right("95% interval", |(_, row)| or_dash(row.strict_interval, |ends| scores.interval(ends)))
                .optional(2);
        } else if !scores.are_shares {
            table.right("reward", |(_, row)| or_dash(row.reward_mean, figure));
        }
        table.right("Attempts", |(_, row)| grouped(row.verdicts + row.faults));
        if whole.has_pass_mark {
            table.right("passed", |(_, row)| grouped(row.passed)).optional(4);
            table.right("failed", |(_, row)| grouped(row.verdicts - row.passed)).optional(1);
        }
        if lines.iter().any(|(_, row)| row.faults > 0) {
            table.right("faults", |(_, row)| grouped(row.faults)).optional(3);
        }
        if self.has_scores && lines.iter().any(|(_, row)| row.missing > 0) {
            table.right("missing", |(_, row)| grouped(row.missing)).optional(3);
        }
        table
    }
}

pub(crate) fn title(group: &Group) -> &str {
    group.value.as_deref().unwrap_or("(none)")
}
