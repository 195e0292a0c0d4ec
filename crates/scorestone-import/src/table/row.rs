//! One row, and the Attempt that it states.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use scorestone::record::{Facts, Grader, Outcome, Spend, Usage};
use scorestone::{Digest, Draft, NewAttachment};

use super::cell::{Mark, Parsed, is_blank, quoted};
use super::columns::{Columns, Field};
use super::evidence::Evidence;
use super::identity::Identity;
use crate::format::Unreadable;
use crate::harness::{ERROR_TEXT, fault_of};
use crate::json::Json;
use crate::out::Out;

/// How a row's cells are written.
#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Text(Mark),
    Json,
}

pub(super) struct Row {
    pub(super) columns: Arc<Columns>,
    pub(super) text: String,
    /// Where in the text each column's cell is.
    pub(super) cells: Vec<Range<usize>>,
    pub(super) syntax: Syntax,
}

impl Row {
    pub(super) fn digest(&self) -> Digest {
        Digest::of((0..self.cells.len()).map(|index| self.raw(index)))
    }

    /// A cell as it is written.
    pub(super) fn raw(&self, index: usize) -> &str {
        &self.text[self.cells[index].clone()]
    }

    /// A field's cell as text, whatever JSON value it is. Empty if there is none.
    fn any_text(&self, field: Field) -> Result<Cow<'_, str>, Unreadable> {
        let raw = self.columns.index(field).map_or("", |index| self.raw(index));
        Ok(match self.syntax {
            Syntax::Json if !raw.is_empty() => match Json::parse(raw.as_bytes())?.text() {
                Cow::Borrowed(text) => text.trim().into(),
                Cow::Owned(text) => text.trim().to_owned().into(),
            },
            _ => raw.into(),
        })
    }

    /// A field's cell, which must be a single value. Empty if there is none.
    pub(super) fn text(&self, field: Field) -> Result<Cow<'_, str>, Unreadable> {
        match (self.syntax, self.columns.index(field)) {
            (Syntax::Json, Some(index)) if self.raw(index).starts_with(['{', '[']) => {
                Err(self.refusal(field, self.raw(index), "is not a single value"))
            }
            _ => self.any_text(field),
        }
    }

    fn refusal(&self, field: Field, text: &str, why: &str) -> Unreadable {
        let header = self.columns.index(field).map_or("", |index| &self.columns.headers[index]);
        format!("{} in the column {header:?} {why}", quoted(text)).into()
    }

    fn value<T>(&self, field: Field, parse: fn(Mark, &str) -> Parsed<T>) -> Result<Option<T>, Unreadable> {
        let text = self.text(field)?;
        let mark = if let Syntax::Text(mark) = self.syntax { mark } else { Mark::Point };
        (!is_blank(&text))
            .then(|| parse(mark, &text).map_err(|why| self.refusal(field, &text, why)))
            .transpose()
    }

    fn spend(&self) -> Result<Spend, Unreadable> {
        let usage = Usage {
            nanodollars: self.value(Field::CostUsd, Mark::nanodollars)?,
            input: self.value(Field::InputTokens, Mark::count)?,
            output: self.value(Field::OutputTokens, Mark::count)?,
            cache_read: self.value(Field::CacheReadTokens, Mark::count)?,
            cache_write: self.value(Field::CacheWriteTokens, Mark::count)?,
            reasoning: self.value(Field::ReasoningTokens, Mark::count)?,
        };
        Ok(if usage == Usage::default() {
            Spend::default()
        } else {
            Spend::of(Some(&self.text(Field::Model)?), usage)
        })
    }

    pub(super) fn certify(&self, identity: Identity, out: &mut Out<'_>) -> Result<(), Unreadable> {
        let Evidence { checks, messages, mut attachments } = Evidence::of(self, out);
        let mut outcome = Outcome::from_scores(
            self.value(Field::Passed, Mark::truth)?,
            self.value(Field::Reward, Mark::reward)?,
        );
        let error = self.any_text(Field::Error)?;
        if !is_blank(&error) && Mark::Point.truth(&error) != Ok(false) && !["{}", "[]"].contains(&&*error) {
            match outcome {
                Outcome::Fault(_) => outcome = Outcome::Fault(fault_of(&error)),
                _ => out.warn("a row with both an error and a score counts as a verdict"),
            }
            let text = out.redactor().error(&error.replace("\r\n", "\n"));
            attachments.push(NewAttachment::bytes(ERROR_TEXT, text));
        }
        let facts = Facts {
            checks,
            spend: self.spend()?,
            grader: Grader::Tool {
                name: super::NAME.into(),
                version: None,
                scorer: self.columns.scorer.clone(),
            },
            provenance: identity.provenance,
            ..Facts::new(identity.candidate, identity.environment, outcome)
        };
        out.attempt(Draft { messages, attachments, ..Draft::new(facts) })
    }
}
