//! What a board's keeper lets a submission do, as Python gives it.

use std::path::Path;

use pyo3::prelude::*;
use scorestone::rules::Rules;
use scorestone::{SubmitError, Terms};

use crate::failure::{Failure, Result};

/// One word, or several.
#[derive(FromPyObject)]
pub(crate) enum Allow {
    One(String),
    Several(Vec<String>),
}

pub(crate) fn terms(
    allow: Option<Allow>,
    candidate: Option<String>,
    author: Option<String>,
    rules_file: Option<&Path>,
) -> Result<Terms> {
    let words = match allow {
        Some(Allow::One(word)) => vec![word],
        Some(Allow::Several(words)) => words,
        None => Vec::new(),
    };
    let mut terms = Terms::default();
    for word in words {
        match word.as_str() {
            "environments" => terms.allow_environments = true,
            "repetitions" => terms.allow_repetitions = true,
            "scale" => terms.allow_scale = true,
            _ => {
                return Err(Failure::usage(
                    "allow takes \"environments\", \"repetitions\", \"scale\" or a list of them",
                ));
            }
        }
    }
    terms.candidate = candidate;
    terms.author = author;
    terms.rules = rules_file.map(rules).transpose()?;
    Ok(terms)
}

pub(crate) fn rules(path: &Path) -> Result<Rules> {
    Rules::load(path).map_err(|error| Failure::worded(&error, &error).about(path.display()))
}

impl From<SubmitError> for Failure {
    fn from(refusal: SubmitError) -> Self {
        match &refusal {
            SubmitError::Ledger(error) => Self::of_care(*error),
            SubmitError::NotAllowed(overreach) => Self::worded(
                &refusal,
                format!("{refusal}; if you want that, pass allow={:?}", overreach.needs()),
            ),
            _ => Self::worded(&refusal, &refusal),
        }
    }
}
