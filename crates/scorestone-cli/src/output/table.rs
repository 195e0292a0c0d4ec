//! A table for a terminal, for Markdown or for HTML. Its cells may hold any text. Whatever it leaves out, to
//! fit the width or the output budget, it says.

use std::borrow::Cow;
use std::collections::HashMap;

use anstyle::Style;
use indicatif::HumanCount;
use unicode_width::UnicodeWidthStr;

use super::{Screen, style, text};

/// The most bytes of rows. Markdown's fits a comment on a pull request.
const BUDGET: usize = 1 << 20;
const MARKDOWN_BUDGET: usize = 60_000;

const GAP: &str = "  ";

/// Names narrow to the first width before any column is left out, and to the second after.
const NAME_WIDTHS: [usize; 2] = [20, 8];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Left,
    Right,
    Name,
    Picture,
}

pub(crate) struct Column {
    title: String,
    kind: Kind,
    /// Where it stands in the order of leaving out; `None` if it always stays.
    leaves: Option<u8>,
}

impl Column {
    pub(crate) fn left(title: &str) -> Self {
        Self { title: text::visible(title).into(), kind: Kind::Left, leaves: None }
    }

    pub(crate) fn right(title: &str) -> Self {
        Self { kind: Kind::Right, ..Self::left(title) }
    }

    /// Users' text, which narrows to fit a terminal and is a code span in Markdown.
    pub(crate) fn name(title: &str) -> Self {
        Self { kind: Kind::Name, ..Self::left(title) }
    }

    /// A drawing of what another column says. Leaving it out needs no remark.
    pub(crate) fn picture(title: &str) -> Self {
        Self { kind: Kind::Picture, ..Self::left(title) }
    }

    /// Lets a narrow terminal leave the column out. The lowest `order` goes first.
    pub(crate) fn optional(self, order: u8) -> Self {
        Self { leaves: Some(order), ..self }
    }
}

#[derive(Default)]
pub(crate) struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub(crate) fn styled(style: Style, text: impl AsRef<str>) -> Self {
        Self { text: text::visible(text.as_ref()).into(), style }
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::styled(style::PLAIN, text)
    }
}

pub(crate) struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
    unlisted: usize,
}

impl Table {
    pub(crate) fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), rows: Vec::new(), unlisted: 0 }
    }

    /// Adds a row, with one cell for each column.
    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) {
        let mut cells: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        cells.resize_with(self.columns.len(), Cell::default);
        self.rows.push(cells);
    }

    /// Counts rows that the caller left out, for the closing "N more".
    pub(crate) fn more(&mut self, rows: usize) {
        self.unlisted += rows;
    }

    pub(crate) fn text(&self, screen: Screen) -> String {
        let widths = self.fit(screen.width);
        let shown: Vec<_> =
            widths.iter().enumerate().filter_map(|(index, width)| Some((index, (*width)?))).collect();
        let folds: Vec<bool> = shown.iter().map(|&(index, width)| self.elides_alike(index, width)).collect();
        let render = |row: &[Cell]| {
            let pieces: Vec<Vec<Cow<'_, str>>> = (shown.iter().zip(&folds))
                .map(|(&(index, width), folds)| match folds {
                    true => text::wrap(&row[index].text, width),
                    false => vec![text::elide(&row[index].text, width)],
                })
                .collect();
            let line = |number: usize| {
                let cells = shown.iter().zip(&pieces).map(|(&(index, width), lines)| {
                    let piece = lines.get(number).map_or("", |piece| piece);
                    let padding = " ".repeat(width.saturating_sub(piece.width()));
                    let painted = screen.paint(row[index].style, piece);
                    if self.columns[index].kind == Kind::Right {
                        padding + &painted
                    } else {
                        painted + &padding
                    }
                });
                cells.collect::<Vec<_>>().join(GAP).trim_end().to_owned() + "\n"
            };
            (0..pieces.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect::<String>()
        };
        let titles: Vec<Cell> =
            self.columns.iter().map(|one| Cell::styled(style::FAINT, &one.title)).collect();
        let (rows, more) = self.rows_within(BUDGET, render);
        let hidden = self.columns.iter().zip(&widths);
        let hidden = hidden.filter(|(column, width)| width.is_none() && column.kind != Kind::Picture);
        let hidden: Vec<&str> = hidden.map(|(column, _)| &*column.title).collect();
        let hidden = (!hidden.is_empty()).then(|| format!("Too narrow for: {}", hidden.join(", ")));
        let remarks: String =
            more.iter().chain(&hidden).map(|remark| screen.paragraph(style::FAINT, remark)).collect();
        render(&titles) + &rows + &remarks
    }

    pub(crate) fn markdown(&self) -> String {
        let line = |cell: &dyn Fn(usize, &Column) -> String| {
            let cells = self.columns.iter().enumerate().map(|(index, column)| cell(index, column));
            format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
        };
        let (rows, more) = self.rows_within(MARKDOWN_BUDGET, |row| {
            line(&|index, column| match column.kind {
                Kind::Name | Kind::Picture if !row[index].text.is_empty() => {
                    text::markdown_code(&row[index].text).replace('|', "\\|")
                }
                _ => text::markdown(&row[index].text),
            })
        });
        line(&|_, column| text::markdown(&column.title))
            + &line(&|_, column| if column.kind == Kind::Right { "--:" } else { ":--" }.into())
            + &rows
            + &more.map_or_else(String::new, |more| format!("\n{more}\n"))
    }

    /// A `<table>` that needs no style sheet.
    pub(crate) fn html(&self) -> String {
        let line = |tag: &str, texts: Vec<&str>| {
            let cells = self.columns.iter().zip(texts).map(|(column, content)| {
                let look = match column.kind {
                    Kind::Right => "text-align:right;white-space:nowrap",
                    Kind::Picture => "text-align:left;white-space:pre;font-family:monospace",
                    Kind::Left | Kind::Name => "text-align:left;overflow-wrap:anywhere",
                };
                format!("<{tag} style=\"{look}\">{}</{tag}>", text::html(content))
            });
            format!("<tr>{}</tr>\n", cells.collect::<String>())
        };
        let head = line("th", self.columns.iter().map(|column| &*column.title).collect());
        let (rows, more) =
            self.rows_within(BUDGET, |row| line("td", row.iter().map(|one| &*one.text).collect()));
        let more = more.map_or_else(String::new, |more| format!("<p>{more}</p>\n"));
        format!("<table>\n<thead>{head}</thead>\n<tbody>\n{rows}</tbody>\n</table>\n{more}")
    }

    /// Whether every column is shown in `width`, with names whole up to `name_width`.
    pub(crate) fn fits(&self, width: usize, name_width: usize) -> bool {
        self.fit(width)
            .into_iter()
            .zip(self.natural_widths())
            .all(|(fitted, natural)| fitted.is_some() && fitted >= natural.min(Some(name_width)))
    }

    /// As many rows as the budget holds, and a remark on the rest.
    fn rows_within(&self, budget: usize, render: impl Fn(&[Cell]) -> String) -> (String, Option<String>) {
        let (mut text, mut left) = (String::new(), self.rows.len() + self.unlisted);
        for row in self.rows.iter().map(|row| render(row)) {
            if text.len() + row.len() > budget {
                break;
            }
            text += &row;
            left -= 1;
        }
        (text, (left > 0).then(|| format!("… and {} more", HumanCount(left as u64))))
    }

    fn natural_widths(&self) -> Vec<Option<usize>> {
        let natural = |(index, column): (usize, &Column)| {
            self.rows.iter().map(|row| row[index].text.width()).chain([column.title.width()]).max()
        };
        self.columns.iter().enumerate().map(natural).collect()
    }

    /// The width of each column; `None` for one that is left out.
    fn fit(&self, available: usize) -> Vec<Option<usize>> {
        let mut widths = self.natural_widths();
        let capped = |widths: &[Option<usize>], cap: usize| -> Vec<Option<usize>> {
            let cap_of = |column: &Column| if column.kind == Kind::Name { cap } else { usize::MAX };
            widths
                .iter()
                .zip(&self.columns)
                .map(|(width, column)| Some((*width)?.min(cap_of(column))))
                .collect()
        };
        let fits = |widths: &[Option<usize>], cap| {
            capped(widths, cap).iter().flatten().map(|width| width + GAP.len()).sum::<usize>()
                <= available + GAP.len()
        };
        let mut optional: Vec<_> =
            self.columns.iter().enumerate().filter_map(|(index, one)| Some((one.leaves?, index))).collect();
        optional.sort_unstable();
        let [comfortable, narrowest] = NAME_WIDTHS;
        let waiting: Vec<_> = optional.into_iter().map(|(_, index)| (index, widths[index].take())).collect();
        for (index, width) in waiting.into_iter().rev() {
            widths[index] = width;
            if !fits(&widths, comfortable) {
                widths[index] = None;
            }
        }
        capped(&widths, (narrowest..available).rev().find(|&cap| fits(&widths, cap)).unwrap_or(narrowest))
    }

    /// Whether eliding would make two texts of a column look the same. It is then folded instead.
    fn elides_alike(&self, index: usize, width: usize) -> bool {
        let mut seen = HashMap::new();
        let mut texts = self.rows.iter().map(|row| &row[index].text).filter(|text| text.width() > width);
        texts.any(|full| seen.insert(text::elide(full, width), full).is_some_and(|other| other != full))
    }
}
