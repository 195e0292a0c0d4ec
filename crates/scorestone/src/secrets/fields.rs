//! Credential fields in JSON configuration. There a name is enough, whatever its value looks like.

use std::ops::Range;

use memchr::{memchr_iter, memmem};

use super::labels::is_credential;
use super::text::{is_word, leading};
use super::{REDACTED, Rules, code, values};

/// Longer text is prose or code, and no list of settings.
const LONGEST_SETTINGS: usize = 4096;

/// The credentials in `json`, or in a Python literal, in order. Each lies within a string, so numbers stay numbers.
pub(super) fn find(json: &[u8], rules: Rules) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut done = 0;
    // How deep the scan is in a credential's value, while it is in one.
    let mut depth: Option<u32> = None;
    // The latest field's name, and whether the string before this one named a credential that follows it.
    let mut field: &[u8] = &[];
    let mut is_announced = false;
    while let Some(string) = next_string(json, done) {
        depth = depth.and_then(|depth| json[done..string.start].iter().try_fold(depth, deeper));
        done = string.end + 1;
        let text = &json[string.clone()];
        let after = json[done..].trim_ascii_start();
        let was_announced = std::mem::take(&mut is_announced);
        if after.starts_with(b":") {
            field = text;
            depth = depth.or((was_announced && text == b"value" || is_credential(text)).then_some(0));
        } else if depth.is_none() && (!was_announced || text.starts_with(b"--")) {
            is_announced = announces(field, text, after);
            found.extend(
                settings(text, rules).map(|value| string.start + value.start..string.start + value.end),
            );
        } else if !is_placeholder(text) && !is_scored_text(after) {
            found.push(string);
        }
    }
    found
}

/// Whether `text` names a credential that comes next, as in `["--api-key", "x"]` and
/// `{"name": "API_KEY", "value": "x"}`.
fn announces(field: &[u8], text: &[u8], after: &[u8]) -> bool {
    let [b'"' | b'\'', next @ ..] = after.strip_prefix(b",").unwrap_or_default().trim_ascii_start() else {
        return false;
    };
    let is_flag = text.starts_with(b"--") && text[2..].iter().all(|byte| is_word(byte) || *byte == b'-');
    let is_value = matches!(next.strip_prefix(b"value"), Some([b'"' | b'\'', b':', ..]));
    (is_flag || is_value && matches!(field, b"name" | b"key")) && is_credential(text)
}

/// The depth in a value after `byte`; `None` if that ends the value.
fn deeper(depth: u32, byte: &u8) -> Option<u32> {
    match (depth, byte) {
        (_, b'[' | b'{') => Some(depth.saturating_add(1)),
        (0, b',') | (0 | 1, b']' | b'}') => None,
        (_, b']' | b'}') => Some(depth - 1),
        _ => Some(depth),
    }
}

/// What is between the quotes of the next string.
fn next_string(json: &[u8], from: usize) -> Option<Range<usize>> {
    // An apostrophe opens a string only where a Python literal can have one.
    let may_open = |at: usize| json[..at].trim_ascii_end().last().is_some_and(|last| b"{[(,:".contains(last));
    let start = (from..json.len()).find(|&at| json[at] == b'"' || json[at] == b'\'' && may_open(at))? + 1;
    let backslashes_before = |at: usize| json[..at].iter().rev().take_while(|byte| **byte == b'\\').count();
    let mut quotes = memchr_iter(json[start - 1], &json[start..]).map(|at| start + at);
    Some(start..quotes.find(|&at| backslashes_before(at) % 2 == 0)?)
}

/// The credentials among the `name=value` settings anywhere in plain text, in order.
pub(super) fn find_settings(text: &[u8], rules: Rules) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = 0;
    for word in text.split(u8::is_ascii_whitespace) {
        found.extend(settings(word, rules).map(|value| start + value.start..start + value.end));
        start += word.len() + 1;
    }
    found
}

/// The credentials among the `name=value` settings of one line, such as a query or a list of arguments.
fn settings(text: &[u8], rules: Rules) -> impl Iterator<Item = Range<usize>> {
    let text = if text.len() <= LONGEST_SETTINGS { text } else { &[] };
    let mut done = 0;
    memchr_iter(b'=', text).filter_map(move |equals| {
        let name = text.get(done..equals)?.rsplit(|byte| !is_word(byte)).next()?;
        if !is_credential(name) || memmem::find(text, br"\n").is_some() {
            return None;
        }
        let quote =
            [&b"'"[..], b"\"", br#"\""#].into_iter().find(|quote| text[equals + 1..].starts_with(quote));
        let start = equals + 1 + quote.map_or(0, <[u8]>::len);
        let value = leading(&text[start..], |byte| !br#",&; '"\"#.contains(byte));
        done = start + value.len();
        let is_code = value.starts_with(REDACTED.as_bytes())
            || values::is_variable(value)
            || quote.is_none() && code::is_expression(name, value);
        let stays = is_placeholder(value) || value[0] == b'=' || is_code && rules == Rules::Current;
        (!stays).then_some(start..done)
    })
}

fn is_placeholder(value: &[u8]) -> bool {
    let variable = value.strip_prefix(b"${").and_then(|rest| rest.strip_suffix(b"}"));
    value.is_empty() || value == REDACTED.as_bytes() || variable.is_some_and(|name| name.iter().all(is_word))
}

/// Models report each piece of their output as a `token` with a `logprob`.
fn is_scored_text(after: &[u8]) -> bool {
    let next = after.strip_prefix(b",").unwrap_or_default().trim_ascii_start();
    next.starts_with(br#""logprob""#) || next.starts_with(br#""bytes""#)
}
