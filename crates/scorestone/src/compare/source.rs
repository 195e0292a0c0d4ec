//! The Scorebook that a view is of, and its candidates by what users call them.

use std::ops::Range;

use serde::Serialize;

use super::{CompareError, Result};
use crate::summary::{Reviewed, Sliced};
use crate::{ContentId, Name, Scorebook};

/// The Scorebook that a view is of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Its id.
    pub id: ContentId,
    /// The experiment, if it was asked for by name.
    pub name: Option<Name>,
    /// How many environments it has.
    pub environments: u64,
    /// Whether a lower reward is the better one.
    pub lower_is_better: bool,
    /// What its Review changed; `None` for a board as it was certified.
    pub review: Option<Reviewed>,
    /// Which of its entries the view is of; `None` if it is of all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slice: Option<Sliced>,
}

impl Source {
    pub(super) fn of(book: &Scorebook) -> Self {
        let summary = book.summary();
        Self {
            id: summary.id,
            name: summary.name.clone(),
            environments: summary.environments,
            lower_is_better: summary.lower_is_better,
            review: summary.review,
            slice: summary.slice.clone(),
        }
    }
}

pub(super) fn candidates_called(book: &Scorebook, text: &str) -> Result<Range<usize>> {
    let found = book.candidates_called(text);
    if found.is_empty() { Err(CompareError::UnknownCandidate(text.into())) } else { Ok(found) }
}

pub(super) fn candidate_called(book: &Scorebook, text: &str) -> Result<usize> {
    let found = candidates_called(book, text)?;
    if found.len() == 1 { Ok(found.start) } else { Err(CompareError::AmbiguousCandidate(text.into())) }
}
