//! Runs with real processes, folders and ledgers.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test would")]

mod agents;
mod bad_input;
#[cfg(target_os = "linux")]
mod cheating;
mod closures;
mod evidence;
mod grading;
mod project;
mod resuming;
mod spending;
mod unnamed_files;
