//! The cells of one row of a table of Assessments.

use std::borrow::Cow;

use itertools::Itertools;
use scorestone::IdPrefix;
use scorestone::record::{Fault, Scale};
use scorestone::review::{Act, Grade};
use strum::VariantArray;

use super::cell::{Mark, Parsed, is_blank, quoted};
use super::headers::is_remark;
use super::row::Row;
use crate::base::Unreadable;
use crate::field::is_same;

pub(super) const COLUMNS: &[&str] = &[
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

/// A row, with the place of each of the [`COLUMNS`] that it has.
pub(super) struct Cells<'a> {
    row: &'a Row,
    places: Vec<(&'static str, usize)>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(row: &'a Row) -> Result<Self, Unreadable> {
        let known = |header: &String| COLUMNS.iter().copied().find(|column| is_same(column, header));
        let headers = row.columns.headers.iter().enumerate();
        let places: Vec<_> = headers.filter_map(|(place, header)| Some((known(header)?, place))).collect();
        if let Some(column) = places.iter().map(|(column, _)| column).duplicates().next() {
            return Err(format!("two columns are called {column:?}").into());
        }
        Ok(Self { row, places })
    }

    pub(super) fn unread(&self) -> impl Iterator<Item = &str> {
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

    pub(super) fn check_nothing_narrows(&self) -> Result<(), Unreadable> {
        let wide = "the row is about a whole candidate, environment or board";
        if let Some(header) = self.unread().find(|header| !is_remark(header)) {
            let known = COLUMNS.join(", ");
            let cause =
                format!("{wide}, and the unknown column {} may be meant to narrow that", quoted(header));
            return Err(format!("{cause}; call it \"note\", or one of {known}").into());
        }
        for column in ["passed", "reward", "fault"] {
            if !is_blank(&self.text(column)?) {
                return Err(format!("{wide}, and {column:?} does not narrow that; name each Attempt").into());
            }
        }
        Ok(())
    }

    fn place(&self, column: &str) -> Option<usize> {
        self.places.iter().find(|(known, _)| *known == column).map(|(_, place)| *place)
    }

    /// Empty if there is no such column.
    pub(super) fn text(&self, column: &str) -> Result<Cow<'a, str>, Unreadable> {
        match self.place(column) {
            Some(place) if self.row.is_nested(place) && column != "cites" => {
                Err(format!("the {column} is not a single value").into())
            }
            place => place.map_or(Ok("".into()), |place| self.row.text_at(place)),
        }
    }

    pub(super) fn name(&self, column: &str) -> Result<Option<String>, Unreadable> {
        Ok(Some(self.text(column)?.into_owned()).filter(|text| !text.is_empty()))
    }

    pub(super) fn value<T>(
        &self,
        column: &str,
        parse: impl Fn(Mark, &str) -> Parsed<T>,
    ) -> Result<Option<T>, Unreadable> {
        let text = self.text(column)?;
        let value = (!is_blank(&text)).then(|| parse(self.row.mark(), &text)).transpose();
        value.map_err(|why| format!("{} in the column {column:?} {why}", quoted(&text)).into())
    }

    pub(super) fn act(&self) -> Result<Act, Unreadable> {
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

pub(super) fn id(_: Mark, text: &str) -> Parsed<IdPrefix> {
    text.parse().map_err(|_| "is not an id, or at least four of its first digits")
}

pub(super) fn whole(mark: Mark, text: &str) -> Parsed<u32> {
    mark.count(text)?.try_into().map_err(|_| "is too large")
}

/// `3`, `3 5`, `3, 5` or `[3, 5]`. A data frame writes the first as `3.0`.
pub(super) fn numbers(_: Mark, text: &str) -> Parsed<Vec<u32>> {
    let parts = text.split(|letter: char| letter.is_whitespace() || ",;[]".contains(letter));
    let number = |part: &str| {
        part.strip_suffix(".0").unwrap_or(part).parse().map_err(|_| "is not a list of whole numbers")
    };
    parts.filter(|part| !part.is_empty()).map(number).collect()
}
