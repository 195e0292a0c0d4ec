//! Columns that a table must have, and what to say when it does not.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use strum::VariantArray;

use super::cell::quoted;
use super::choices::Choices;
use super::columns::Columns;
use crate::Field;
use crate::base::{Out, Unreadable};
use crate::field::words;

/// How many headers a message lists.
const MOST_LISTED: usize = 20;

/// How words begin in headers that are likely to hold a field.
fn signs(field: Field) -> &'static [&'static str] {
    match field {
        Field::Candidate | Field::Agent | Field::Model => {
            &["model", "agent", "llm", "system", "provider", "engine", "solver", "name"]
        }
        Field::Environment => &[
            "task", "problem", "question", "instance", "test", "case", "sample", "example", "item", "doc",
            "id",
        ],
        Field::Reward | Field::Passed => &[
            "reward", "score", "pass", "acc", "correct", "success", "solved", "resolved", "grade", "match",
            "f1", "verdict", "result", "rating", "metric", "outcome",
        ],
        _ if field.is_usage() => &["token", "cost", "usage", "usd", "price"],
        _ => &[],
    }
}

/// The headers, those first that are like the `wanted` one or could hold `field`.
fn listed(columns: &Columns, field: Field, wanted: &str) -> String {
    let wanted = words(wanted);
    let likeness = |index: &usize| {
        let words = words(&columns.headers[*index]);
        let is_akin =
            |word: &&String| wanted.iter().any(|other| word.starts_with(other) || other.starts_with(*word));
        let has_sign = words.iter().any(|word| signs(field).iter().any(|sign| word.starts_with(sign)));
        Reverse((words.iter().filter(is_akin).count(), has_sign && columns.field_at(*index).is_none()))
    };
    let likeliest = (0..columns.written).sorted_by_cached_key(likeness).take(MOST_LISTED);
    let shown = likeliest.map(|index| quoted(&columns.headers[index])).join(", ");
    format!("the columns are {shown}{}", if columns.written > MOST_LISTED { " and more" } else { "" })
}

/// Says that no column holds `field`.
pub(super) fn absent(columns: &Columns, field: Field) -> Unreadable {
    let (usual, other_way) = match field {
        Field::Candidate => (vec!["candidate", "agent", "model"], " or give --candidate NAME"),
        Field::Reward => ([field.names(), Field::Passed.names()].concat(), ""),
        _ => (field.names().to_vec(), ""),
    };
    let usual = usual.join(", ");
    let listed = listed(columns, field, "");
    format!(
        "no column holds the {field} ({usual}); {listed}; name one with --column {field}=HEADER{other_way}"
    )
    .into()
}

/// Refuses a table that lacks a score, or a column that the user named.
pub(super) fn check(
    columns: &Columns,
    choices: &Choices,
    has: impl Fn(Field) -> bool,
) -> Result<(), Unreadable> {
    let is_lacking = |(field, _): &(&Field, _)| !has(**field) && !choices.declines(**field);
    match choices.columns.iter().find(is_lacking) {
        Some((&field, header)) => Err(not_called(columns, field, header)),
        None if !has(Field::Reward) && !has(Field::Passed) && !choices.has_scorers => {
            Err(absent(columns, Field::Reward))
        }
        None => Ok(()),
    }
}

pub(super) fn not_called(columns: &Columns, field: Field, header: &str) -> Unreadable {
    let listed = listed(columns, field, header);
    format!("no column is called {header:?}, which --column names as the {field}; {listed}").into()
}

/// The columns that a table has had so far. In JSON each row has its own.
#[derive(Default)]
pub(super) struct SeenColumns {
    last: Option<Arc<Columns>>,
    fields: BTreeSet<Field>,
    notes: BTreeSet<String>,
    has_scorer: bool,
}

impl SeenColumns {
    /// Returns whether they differ from those of the row before.
    pub(super) fn add(&mut self, columns: &Arc<Columns>, out: &mut Out<'_>) -> bool {
        if self.last.as_ref().is_some_and(|last| Arc::ptr_eq(last, columns)) {
            return false;
        }
        self.fields.extend(Field::VARIANTS.iter().filter(|&&field| columns.has(field)));
        self.has_scorer |= columns.scorer.is_some();
        for note in &columns.notes {
            if self.notes.insert(note.clone()) {
                out.warn(note);
            }
        }
        self.last = Some(columns.clone());
        true
    }

    /// Refuses a table that never had a score, or a column that the user named.
    pub(super) fn check(&self, choices: &Choices, out: &mut Out<'_>) -> Result<(), Unreadable> {
        let Some(columns) = &self.last else {
            out.warn("no rows were found");
            return Ok(());
        };
        check(columns, choices, |field| self.fields.contains(&field))?;
        let unused = choices.scorer.as_ref().filter(|_| !self.has_scorer && !choices.has_scorers);
        unused.map_or(Ok(()), |scorer| Err(no_scorer(columns, choices, scorer)))
    }
}

/// Says why `scorer` chose no column.
pub(super) fn no_scorer(columns: &Columns, choices: &Choices, scorer: &str) -> Unreadable {
    if choices.columns.contains_key(&Field::Reward) {
        return "--scorer and --column reward both name the reward; give one of them".into();
    }
    let listed = listed(columns, Field::Reward, scorer);
    format!("no column is called {scorer:?}, which is the scorer; {listed}").into()
}
