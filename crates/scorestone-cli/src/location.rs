//! Where a ledger is, and the one function that opens it.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser, ValueParserFactory};
use scorestone::{Error, Ledger};

use crate::failure::{Failure, Result};

/// The place of a ledger, as the user gave it. What it displays is safe to print.
#[derive(Clone)]
pub(crate) struct Location(PathBuf);

impl Location {
    /// The ledger there. Opening creates nothing: the first write does.
    pub(crate) fn open(&self) -> Result<Ledger> {
        Ledger::open(&self.0).map_err(|error| self.failure(error))
    }

    /// The ledger there, which must exist.
    pub(crate) fn existing(&self) -> Result<Ledger> {
        self.open()?.existing().map_err(|error| self.failure(error))
    }

    /// The ledger's file, if it is one.
    pub(crate) fn file(&self) -> Option<&Path> {
        Some(&self.0)
    }

    fn failure(&self, error: Error) -> Failure {
        Failure::from(error).about(self)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(formatter)
    }
}

impl ValueParserFactory for Location {
    type Parser = clap::builder::ValueParser;

    fn value_parser() -> Self::Parser {
        PathBufValueParser::new().map(Self).into()
    }
}
