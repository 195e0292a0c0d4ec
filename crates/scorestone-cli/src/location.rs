//! Where a ledger is, and the one function that opens it.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;

use clap::builder::{PathBufValueParser, TypedValueParser, ValueParserFactory};
use scorestone::Ledger;
use scorestone_remote::OpenError;

use crate::failure::{Failure, Result};

/// The place of a ledger, as the user gave it. What it displays is safe to print.
#[derive(Clone)]
pub(crate) struct Location(scorestone_remote::Location);

impl Location {
    /// The ledger there, with its payloads in `artifacts` unless that is absent or empty. Opening creates
    /// nothing: the first write does.
    pub(crate) fn open(&self, artifacts: Option<&OsString>) -> Result<Ledger> {
        let artifacts = artifacts.filter(|artifacts| !artifacts.is_empty()).map(Into::into);
        scorestone_remote::open(&self.0, artifacts.as_ref()).map_err(|error| self.failure(error))
    }

    /// The ledger there, which must exist.
    pub(crate) fn existing(&self, artifacts: Option<&OsString>) -> Result<Ledger> {
        self.open(artifacts)?.existing().map_err(|error| self.failure(error.into()))
    }

    /// The ledger's file, if it is one.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.0.path()
    }

    fn failure(&self, error: OpenError) -> Failure {
        let failure = match error {
            OpenError::Invalid(_) => Failure::bare(&error),
            OpenError::Store { error, detail: None } => error.into(),
            OpenError::Store { error, detail: Some(detail) } => Failure::bare(&error).hint(detail),
        };
        failure.about(self)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ValueParserFactory for Location {
    type Parser = clap::builder::ValueParser;

    fn value_parser() -> Self::Parser {
        PathBufValueParser::new().map(|given| Self(given.into())).into()
    }
}
