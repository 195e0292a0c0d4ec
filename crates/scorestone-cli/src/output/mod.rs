//! Notes and warnings on stderr, and the JSON that both stderr and stdout carry.

mod json;

use std::fmt::Display;
use std::io::Write;

pub(crate) use json::{JsonArray, JsonListing, json_fits, json_line, json_pretty};
pub(crate) use scorestone_render::style;
use scorestone_render::text;

pub(crate) fn note(message: impl Display) {
    labelled("note", style::ACCENT, message);
}

pub(crate) fn warn(message: impl Display) {
    labelled("warning", style::CAUTION.bold(), message);
}

/// Later lines are indented, so that users' text cannot pass for a message of its own.
pub(crate) fn labelled(label: &str, style: style::Style, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(text::visible).collect();
    let text = format!("{style}{label}:{style:#} {}\n", lines.join("\n  "));
    let _ = anstream::stderr().write_all(text.as_bytes());
}
