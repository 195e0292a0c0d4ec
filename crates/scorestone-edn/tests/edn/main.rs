//! The reader and the writer, against known answers, each other and two other readers.
#![allow(clippy::unwrap_used, reason = "these are tests")]

mod clojure;
mod generate;
mod known;
mod properties;

use scorestone_edn::{Error, Reader, Spelling};

fn spelling(text: &str) -> Result<Spelling, Error> {
    Reader::decode(text.as_bytes(), Reader::verbatim).map(|(_, spelling)| spelling)
}
