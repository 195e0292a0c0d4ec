//! Version 1 of each kind of record. Stored ids are hashes of this text, so it is frozen: a record that needs
//! more gets a version 2 beside it. Version 2 differs only in an outcome, and so shares this code.

mod annex;
mod assessment;
mod attempt;
mod messages;
mod review;
mod scorebook;
mod scorecard;
mod shared;

pub(crate) use scorecard::fingerprint;
