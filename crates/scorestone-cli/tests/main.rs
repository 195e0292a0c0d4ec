//! The binary, run as a user would run it.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test would")]

#[cfg(target_os = "linux")]
mod access;
mod care;
mod compare;
#[cfg(unix)]
mod frames;
mod import;
#[cfg(unix)]
mod judge;
#[cfg(unix)]
mod losses;
#[cfg(unix)]
mod processes;
mod reading;
mod reference;
mod report;
mod review;
mod review_tables;
mod review_versions;
mod reviewed_views;
mod run;
#[cfg(target_os = "linux")]
mod safeguards;
mod sandbox;
mod search;
mod signing;
mod slices;
mod statistics;
mod submissions;
mod summary;
mod take_over;
#[cfg(target_os = "linux")]
mod terminal;
mod tracking;
#[cfg(unix)]
mod view;
