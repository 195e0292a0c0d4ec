//! The viewer, as a browser meets it. Each test starts a server of its own on loopback.
#![allow(clippy::unwrap_used, reason = "a helper that fails ends its test")]

mod client;
mod evidence;
mod fixture;
mod guards;
mod pages;
mod review;
mod site;
mod stretches;
