//! Imports tables and the results of other evaluation tools into a Scorestone ledger.
#![allow(dead_code)]

mod format;
mod options;
mod out;
mod source;

pub use options::Options;
