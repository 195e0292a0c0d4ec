//! Imports of made-up files into real ledgers.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test would")]

mod merging;
mod pipeline;
mod support;
mod table_evidence;
mod table_files;
mod table_rows;
