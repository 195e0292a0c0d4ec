//! What a person asks for, in the names and numbers that they see.

use super::{Grade, ReviewError};
use crate::record::{Author, Scale};
use crate::{Filter, IdPrefix};

/// What is to be done to each subject.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Act {
    /// Give Attempts another outcome.
    Overrule(Grade),
    /// Take Attempts, candidates or environments off the board.
    Exclude,
    /// Give candidates or environments this name.
    Rename(String),
    /// Set these keys to these values. An empty value takes a tag away.
    Tag(Vec<(String, String)>),
    /// Give Attempts a named score.
    Score {
        /// The score's name.
        name: String,
        /// Its value.
        value: Option<f64>,
        /// Whether it is a pass.
        passed: Option<bool>,
    },
    /// Make a score the reward. With an empty filter, that holds for the whole board.
    Adopt {
        /// The score's name.
        score: String,
        /// What its values mean.
        scale: Scale,
    },
    /// Take these Assessments back. The filter must be empty.
    Retract(Vec<IdPrefix>),
}

/// One act, on what a filter selects.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// What to do.
    pub act: Act,
    /// A filter of only candidates, or only environments, means those themselves wherever the act suits them,
    /// with what arrives for them later. Any other means the Attempts that it admits now.
    pub filter: Filter,
    /// Why. Only a tag and a score may leave it empty.
    pub reason: String,
    /// Who asks; the name of this process's user if `None`.
    pub author: Option<String>,
    /// The Messages of one Attempt that it rests on, counted from 1 as a transcript shows them.
    pub cites: Vec<u32>,
}

impl Request {
    /// A request of this process's user that cites nothing.
    pub fn new(act: Act, filter: Filter, reason: impl Into<String>) -> Self {
        Self { act, filter, reason: reason.into(), author: None, cites: Vec::new() }
    }

    /// The same request of another author.
    pub fn by(self, author: impl Into<String>) -> Self {
        Self { author: Some(author.into()), ..self }
    }
}

/// One row of a table of Assessments. Its filter has an Attempt, a candidate, an environment, or the last two,
/// which together with `repetition` must mean one Attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct TableRow {
    /// Its line, for errors.
    pub line: u64,
    /// What it asks for.
    pub request: Request,
    /// Which of a pair's Attempts is meant, as the board's cells count them before the table is applied.
    pub repetition: Option<u32>,
}

/// The author of that name.
pub(super) fn person(name: &str) -> Result<Author, ReviewError> {
    match name.trim() {
        "" => Err(ReviewError::NoAuthor),
        name => Ok(Author::Person(name.into())),
    }
}

/// The name of this process's user. Empty if there is none, as in some containers.
pub(crate) fn user_name() -> String {
    let stated = ["USER", "LOGNAME", "USERNAME"].into_iter().filter_map(|key| std::env::var(key).ok());
    let mut names = stated.filter(|name| !name.trim().is_empty());
    names.next().or_else(|| whoami::username().ok()).unwrap_or_default()
}
