//! A table for a terminal, for Markdown or for HTML.

use std::collections::HashMap;

use maud::{Markup, PreEscaped, html};
use unicode_width::UnicodeWidthStr;

use crate::numbers::grouped;
use crate::screen::Screen;
use crate::style::{FAINT, Styled};
use crate::text;

/// The most bytes of rows. Markdown's fits a comment on a pull request.
const BUDGET: usize = 1 << 20;
const MARKDOWN_BUDGET: usize = 60_000;

const GAP: &str = "  ";

/// Names narrow to the first width before any column is left out, and to the second after.
const NAME_WIDTHS: [usize; 2] = [20, 8];

/// The number of the line that has the titles. The rows follow it.
const HEAD: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Left,
    Right,
    Name,
    Picture,
}

struct Column {
    kind: Kind,
    lines: Vec<Styled>,
    /// The width at which nothing is cut.
    width: usize,
    /// Where it stands in the order of leaving out; `None` if it always stays.
    leaves: Option<u8>,
}

impl Column {
    fn width_within(&self, name_width: usize) -> usize {
        if self.kind == Kind::Name { self.width.min(name_width) } else { self.width }
    }

    /// Whether eliding would make two of its texts look the same. They are then folded instead.
    fn elides_alike(&self, width: usize) -> bool {
        let mut seen = HashMap::new();
        let mut texts = self.lines[1..].iter().map(|line| &line.text).filter(|text| text.width() > width);
        texts.any(|full| seen.insert(text::elide(full, width), full).is_some_and(|other| other != full))
    }
}

/// Rows, and columns that each say one thing of a row, in any text. Whatever the table leaves out, to fit the
/// width or the output budget, it says.
pub struct Table<'a, R> {
    rows: &'a [R],
    total: usize,
    columns: Vec<Column>,
}

impl<'a, R> Table<'a, R> {
    /// A table of all `rows`, with no columns yet.
    pub fn new(rows: &'a [R]) -> Self {
        Self::part(rows, rows.len())
    }

    /// A table of `rows`, which are some of `total`.
    pub fn part(rows: &'a [R], total: usize) -> Self {
        Self { rows, total, columns: Vec::new() }
    }

    /// A table of the first `most` of `rows`.
    pub(crate) fn top(rows: &'a [R], most: usize) -> Self {
        Self::part(&rows[..most.min(rows.len())], rows.len())
    }

    /// The rows that it lists.
    pub(crate) fn rows(&self) -> &'a [R] {
        self.rows
    }

    /// Adds a column that is aligned to the left.
    pub fn left<T: Into<Styled>>(&mut self, title: &str, of: impl Fn(&'a R) -> T) -> &mut Self {
        self.add(Kind::Left, title, self.rows.iter().map(of))
    }

    /// Adds a column that is aligned to the right.
    pub fn right<T: Into<Styled>>(&mut self, title: &str, of: impl Fn(&'a R) -> T) -> &mut Self {
        self.add(Kind::Right, title, self.rows.iter().map(of))
    }

    /// Adds a column of users' text, which narrows to fit a terminal and is a code span in Markdown.
    pub fn name<T: Into<Styled>>(&mut self, title: &str, of: impl Fn(&'a R) -> T) -> &mut Self {
        self.add(Kind::Name, title, self.rows.iter().map(of))
    }

    /// Adds a drawing of what another column says. Leaving it out needs no remark.
    pub(crate) fn picture(&mut self, title: &str, of: impl Fn(&'a R) -> Styled) -> &mut Self {
        self.add(Kind::Picture, title, self.rows.iter().map(of))
    }

    pub(crate) fn ranks(&mut self) {
        self.add(Kind::Right, "#", (1..=self.rows.len()).map(|rank| rank.to_string()));
    }

    fn add(&mut self, kind: Kind, title: &str, values: impl Iterator<Item: Into<Styled>>) -> &mut Self {
        let mut lines = vec![Styled::new(FAINT, title)];
        lines.extend(values.map(Into::into));
        let width = lines.iter().map(|line| line.text.width()).max().unwrap_or(0);
        self.columns.push(Column { kind, lines, width, leaves: None });
        self
    }

    /// Lets a narrow terminal leave out the column that was added last. The lowest `order` goes first.
    pub fn optional(&mut self, order: u8) {
        if let Some(column) = self.columns.last_mut() {
            column.leaves = Some(order);
        }
    }

    /// The table as text that fits `screen`.
    pub fn text(&self, screen: Screen) -> String {
        let mut shown = Vec::new();
        let mut hidden = Vec::new();
        for (column, width) in self.columns.iter().zip(self.fit(screen.width)) {
            match width {
                Some(width) => shown.push((column, width, column.elides_alike(width))),
                None if column.kind == Kind::Picture => {}
                None => hidden.push(column.lines[HEAD].text.as_str()),
            }
        }
        let line = |number: usize| {
            let pieces = shown.iter().map(|&(column, width, folds)| {
                let full = &column.lines[number].text;
                if folds { text::wrap(full, width) } else { vec![text::elide(full, width)] }
            });
            let pieces: Vec<_> = pieces.collect();
            let mut folded = String::new();
            for fold in 0..pieces.iter().map(Vec::len).max().unwrap_or(0) {
                let padded = shown.iter().zip(&pieces).map(|(&(column, width, _), pieces)| {
                    let piece = pieces.get(fold).map_or("", |piece| piece);
                    let padding = " ".repeat(width.saturating_sub(piece.width()));
                    let painted = screen.paint(column.lines[number].style, piece);
                    if column.kind == Kind::Right { padding + &painted } else { painted + &padding }
                });
                folded += padded.collect::<Vec<_>>().join(GAP).trim_end();
                folded.push('\n');
            }
            folded
        };
        let (rows, more) = self.rows_within(BUDGET, line);
        let mut table = line(HEAD) + &rows;
        if let Some(more) = more {
            table += &screen.paragraph(FAINT, &more);
        }
        if !hidden.is_empty() {
            table += &screen.paragraph(FAINT, &format!("Too narrow for: {}", hidden.join(", ")));
        }
        table
    }

    pub(crate) fn markdown(&self) -> String {
        let line = |of: &dyn Fn(&Column) -> String| {
            format!("| {} |\n", self.columns.iter().map(of).collect::<Vec<_>>().join(" | "))
        };
        let (rows, more) = self.rows_within(MARKDOWN_BUDGET, |number| {
            line(&|column| match (column.kind, &column.lines[number].text) {
                (Kind::Name | Kind::Picture, code) if !code.is_empty() => {
                    text::markdown_code(code).replace('|', "\\|")
                }
                (_, words) => text::markdown(words),
            })
        });
        line(&|column| text::markdown(&column.lines[HEAD].text))
            + &line(&|column| if column.kind == Kind::Right { "--:" } else { ":--" }.into())
            + &rows
            + &more.map_or_else(String::new, |more| format!("\n{more}\n"))
    }

    /// A `<table>` that needs no style sheet.
    pub(crate) fn html(&self) -> Markup {
        let look = |column: &Column| match column.kind {
            Kind::Right => "text-align:right;white-space:nowrap",
            Kind::Picture => "text-align:left;white-space:pre;font-family:monospace",
            Kind::Left | Kind::Name => "text-align:left;overflow-wrap:anywhere",
        };
        let (rows, more) = self.rows_within(BUDGET, |number| {
            html! { tr { @for column in &self.columns { td style=(look(column)) { (column.lines[number].text) } } } "\n" }.0
        });
        html! {
            table {
                "\n"
                thead { tr { @for column in &self.columns { th style=(look(column)) { (column.lines[HEAD].text) } } } "\n" } "\n"
                tbody { "\n" (PreEscaped(rows)) } "\n"
            } "\n"
            @if let Some(more) = more { p { (more) } "\n" }
        }
    }

    /// Whether every column is shown in `width`, with names whole up to `name_width`.
    pub(crate) fn fits(&self, width: usize, name_width: usize) -> bool {
        let mut fitted = self.columns.iter().zip(self.fit(width));
        fitted.all(|(column, width)| width.is_some_and(|width| width >= column.width.min(name_width)))
    }

    /// As many rows as the budget holds, and a remark on the rest.
    fn rows_within(&self, budget: usize, line: impl Fn(usize) -> String) -> (String, Option<String>) {
        let mut text = String::new();
        let mut left = self.total;
        for row in (1..=self.rows.len()).map(line) {
            if text.len() + row.len() > budget {
                break;
            }
            text += &row;
            left -= 1;
        }
        (text, (left > 0).then(|| format!("… and {} more", grouped(left as u64))))
    }

    /// The width of each column; `None` for one that is left out.
    fn fit(&self, available: usize) -> Vec<Option<usize>> {
        let [comfortable, narrowest] = NAME_WIDTHS;
        let widths = |shown: &[bool], name_width| -> Vec<Option<usize>> {
            let columns = self.columns.iter().zip(shown);
            columns.map(|(column, shown)| shown.then(|| column.width_within(name_width))).collect()
        };
        let fits = |shown: &[bool], name_width| {
            let needed: usize =
                widths(shown, name_width).iter().flatten().map(|width| width + GAP.len()).sum();
            needed <= available + GAP.len()
        };
        let mut shown: Vec<bool> = self.columns.iter().map(|column| column.leaves.is_none()).collect();
        let mut optional: Vec<usize> = (0..shown.len()).filter(|&index| !shown[index]).collect();
        optional.sort_by_key(|&index| self.columns[index].leaves);
        for index in optional.into_iter().rev() {
            shown[index] = true;
            if !fits(&shown, comfortable) {
                shown[index] = false;
            }
        }
        widths(&shown, (narrowest..available).rev().find(|&width| fits(&shown, width)).unwrap_or(narrowest))
    }
}
