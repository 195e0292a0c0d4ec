//! A table with one row for each Assessment.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use scorestone::record::{Fault, Scale};
use scorestone::review::{Act, Grade, Request, TableRow};
use scorestone::{Filter, IdPrefix};
use strum::VariantArray;

use super::cell::{Mark, Parsed, is_blank, quoted};
use super::choices::Choices;
use super::headers::{Topic, topic};
use super::objects;
use super::row::{Row, Visit};
use super::shape::Shape;
use crate::base::{Unreadable, read_head};
use crate::field::is_same;
use crate::{Error, Location, Problem};

const COLUMNS: &[&str] = &[
    "action",
    "attempt",
    "candidate",
    "environment",
    "repetition",
    "assessment",
    "passed",
    "reward",
    "fault",
    "to",
    "key",
    "value",
    "score",
    "pass_at",
    "lower_is_better",
    "reason",
    "author",
    "cites",
];

const ACTIONS: &str = "overrule, exclude, rename, tag, score, adopt or retract";

/// How many unreadable rows are reported.
const MOST_PROBLEMS: usize = 10;

/// The rows of a table of Assessments, for [`Proposal::of_table`](scorestone::review::Proposal::of_table).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AssessmentTable {
    /// Its rows, in order.
    pub rows: Vec<TableRow>,
    /// The headers of the columns that hold something and mean nothing here.
    pub unread: BTreeSet<String>,
}

impl AssessmentTable {
    /// Reads CSV, TSV, JSON Lines or a JSON array. One unreadable row refuses it whole.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::collect(&path.display().to_string(), |choices, visit| {
            // It is read more than once, which a pipe would not bear.
            read_head(path)?;
            Shape::of(path, choices)?.each_row(path, choices, visit)
        })
    }

    /// Reads JSON Lines, which errors call by `name`.
    pub fn from_json_lines(name: &str, lines: &[u8]) -> Result<Self, Error> {
        Self::collect(name, |choices, visit| objects::each_line(lines, choices, visit))
    }

    /// Gives this author and this reason to the rows that have none.
    pub fn with_defaults(mut self, author: Option<&str>, reason: &str) -> Self {
        for TableRow { request, .. } in &mut self.rows {
            request.author = request.author.take().or_else(|| author.map(String::from));
            if request.reason.is_empty() {
                request.reason = reason.into();
            }
        }
        self
    }

    fn collect(
        path: &str,
        each_row: impl FnOnce(&Choices, Visit<'_>) -> Result<(), Unreadable>,
    ) -> Result<Self, Error> {
        let problem =
            |line, Unreadable(cause)| Problem { at: Location { path: path.into(), line, part: None }, cause };
        let mut table = Self::default();
        let mut problems: Vec<Problem> = Vec::new();
        let choices = Choices { other_columns: COLUMNS, ..Choices::default() };
        let read = each_row(&choices, &mut |line, row| {
            match row.and_then(|row| table.add(line, &Cells::new(&row)?)) {
                Ok(()) => {}
                // What is wrong with the header is wrong with every row.
                Err(cause) if problems.iter().any(|known| known.cause == cause.0) => {}
                Err(cause) if problems.len() < MOST_PROBLEMS => problems.push(problem(Some(line), cause)),
                Err(_) => {}
            }
            Ok(())
        });
        read.map_err(|cause| Error::Path(problem(None, cause)))?;
        if problems.is_empty() && table.rows.is_empty() {
            problems.push(problem(None, "the table has no rows".into()));
        }
        if problems.is_empty() { Ok(table) } else { Err(Error::Unreadable(problems)) }
    }

    fn add(&mut self, line: u64, cells: &Cells<'_>) -> Result<(), Unreadable> {
        let mut filter = Filter::default();
        filter.attempts.extend(cells.value("attempt", id)?);
        filter.candidates.extend(cells.name("candidate")?);
        filter.environments.extend(cells.name("environment")?);
        let act = cells.act()?;

        // Under a misspelt header, the exclusion of one Attempt would become that of its whole candidate.
        let is_of_attempt =
            !filter.attempts.is_empty() || !filter.candidates.is_empty() && !filter.environments.is_empty();
        let may_widen = !is_of_attempt && matches!(act, Act::Exclude | Act::Tag(_) | Act::Adopt { .. });
        if let Some(header) = cells.unread().find(|header| may_widen && topic(header) != Topic::Run) {
            let cause =
                "is not known, and may have been meant to narrow the subject; remove it, or call it one of";
            return Err(format!("the column {} {cause} {}, note", quoted(header), COLUMNS.join(", ")).into());
        }
        self.unread.extend(cells.unread().map(String::from));

        let mut request = Request::new(act, filter, cells.text("reason")?);
        request.author = cells.name("author")?;
        request.cites = cells.value("cites", numbers)?.unwrap_or_default();
        self.rows.push(TableRow { line, request, repetition: cells.value("repetition", whole)? });
        Ok(())
    }
}

/// A row, with the place of each of the [`COLUMNS`] that it has.
struct Cells<'a> {
    row: &'a Row,
    places: Vec<(&'static str, usize)>,
}

impl<'a> Cells<'a> {
    fn new(row: &'a Row) -> Result<Self, Unreadable> {
        let known = |header: &String| COLUMNS.iter().copied().find(|column| is_same(column, header));
        let headers = row.columns.headers.iter().enumerate();
        let places: Vec<_> = headers.filter_map(|(place, header)| Some((known(header)?, place))).collect();
        if let Some(column) = places.iter().map(|(column, _)| column).duplicates().next() {
            return Err(format!("two columns are called {column:?}").into());
        }
        Ok(Self { row, places })
    }

    fn unread(&self) -> impl Iterator<Item = &str> {
        let is_unread = |place: usize| {
            !is_blank(self.row.raw(place).trim_matches('"'))
                && self.places.iter().all(|(_, known)| *known != place)
        };
        let headers = self.row.columns.headers[..self.row.columns.written].iter().enumerate();
        // A data frame writes its index under no header.
        headers
            .filter(move |(place, header)| !header.is_empty() && is_unread(*place))
            .map(|(_, header)| &**header)
    }

    fn place(&self, column: &str) -> Option<usize> {
        self.places.iter().find(|(known, _)| *known == column).map(|(_, place)| *place)
    }

    /// Empty if there is no such column.
    fn text(&self, column: &str) -> Result<Cow<'a, str>, Unreadable> {
        match self.place(column) {
            Some(place) if self.row.is_nested(place) && column != "cites" => {
                Err(format!("the {column} is not a single value").into())
            }
            place => place.map_or(Ok("".into()), |place| self.row.text_at(place)),
        }
    }

    fn name(&self, column: &str) -> Result<Option<String>, Unreadable> {
        Ok(Some(self.text(column)?.into_owned()).filter(|text| !text.is_empty()))
    }

    fn value<T>(
        &self,
        column: &str,
        parse: impl Fn(Mark, &str) -> Parsed<T>,
    ) -> Result<Option<T>, Unreadable> {
        let text = self.text(column)?;
        let value = (!is_blank(&text)).then(|| parse(self.row.mark(), &text)).transpose();
        value.map_err(|why| format!("{} in the column {column:?} {why}", quoted(&text)).into())
    }

    fn act(&self) -> Result<Act, Unreadable> {
        let action = self.text("action")?.to_lowercase();
        let lacks = |column: &str| {
            Unreadable::from(format!("to {action}, a row needs a value in the column {column:?}"))
        };
        let needed = |column: &str| self.name(column)?.ok_or_else(|| lacks(column));
        Ok(match &*action {
            "overrule" => Act::Overrule(Grade {
                passed: self.value("passed", Mark::truth)?,
                reward: self.value("reward", Mark::reward)?,
                fault: self.fault()?,
            }),
            "exclude" => Act::Exclude,
            "rename" => Act::Rename(needed("to")?),
            "tag" if self.place("value").is_none() => return Err(lacks("value")),
            "tag" => Act::Tag(vec![(needed("key")?, self.text("value")?.into())]),
            "score" if self.value("reward", Mark::reward)?.is_some() => {
                return Err(
                    "a score's number goes in the column \"value\"; empty this row's reward, and its \
                            \"passed\" too unless that is the score's"
                        .into(),
                );
            }
            "score" => Act::Score {
                name: needed("score")?,
                value: self.value("value", Mark::reward)?,
                passed: self.value("passed", Mark::truth)?,
            },
            "adopt" => Act::Adopt {
                score: needed("score")?,
                scale: Scale {
                    pass_at: self.value("pass_at", Mark::reward)?,
                    lower_is_better: self.value("lower_is_better", Mark::truth)?.unwrap_or(false),
                },
            },
            "retract" => {
                Act::Retract(vec![self.value("assessment", id)?.ok_or_else(|| lacks("assessment"))?])
            }
            "" => return Err(format!("a row needs one of {ACTIONS} in the column \"action\"").into()),
            other => return Err(format!("the action {} is not one of {ACTIONS}", quoted(other)).into()),
        })
    }

    fn fault(&self) -> Result<Option<Fault>, Unreadable> {
        let kind = self.value("fault", |_, text| text.to_lowercase().parse().map_err(|_| "is not one of"));
        kind.map_err(|Unreadable(cause)| format!("{cause} {}", Fault::VARIANTS.iter().join(", ")).into())
    }
}

fn id(_: Mark, text: &str) -> Parsed<IdPrefix> {
    text.parse().map_err(|_| "is not an id, or at least four of its first digits")
}

fn whole(mark: Mark, text: &str) -> Parsed<u32> {
    mark.count(text)?.try_into().map_err(|_| "is too large")
}

/// `3`, `3 5`, `3, 5` or `[3, 5]`. A data frame writes the first as `3.0`.
fn numbers(_: Mark, text: &str) -> Parsed<Vec<u32>> {
    let parts = text.split(|letter: char| letter.is_whitespace() || ",;[]".contains(letter));
    let number = |part: &str| {
        part.strip_suffix(".0").unwrap_or(part).parse().map_err(|_| "is not a list of whole numbers")
    };
    parts.filter(|part| !part.is_empty()).map(number).collect()
}
