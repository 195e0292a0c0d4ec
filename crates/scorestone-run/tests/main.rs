//! Runs with real processes, folders and ledgers.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test would")]

mod agents;
mod bad_input;
mod breakdowns;
mod changes;
#[cfg(target_os = "linux")]
mod cheating;
mod closures;
mod evidence;
mod grading;
#[cfg(target_os = "linux")]
mod history;
mod project;
mod resuming;
mod spending;
mod submitting;
mod unnamed_files;
