//! JSON events, picked out of output as it arrives.

use serde_json::Value;

/// An event that is larger is skipped.
const MAX_EVENT_BYTES: usize = 64 << 20;

/// A part of an agent's output.
pub(super) enum Piece<'a> {
    Event(&'a Value),
    /// A line that starts no event.
    Text(&'a str),
}

/// Finds the JSON objects that begin at the start of a line, alone or in an array, whatever text lies between.
#[derive(Default)]
pub(super) struct Splitter {
    line: Vec<u8>,
    /// The lines so far of a value that takes several.
    open: String,
}

impl Splitter {
    pub(super) fn push(&mut self, bytes: &[u8], take: &mut dyn FnMut(Piece)) {
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            let room = MAX_EVENT_BYTES - self.line.len();
            self.line.extend_from_slice(&part[..part.len().min(room)]);
            if part.ends_with(b"\n") {
                self.end_line(take);
            }
        }
    }

    pub(super) fn finish(&mut self, take: &mut dyn FnMut(Piece)) {
        self.end_line(take);
        self.close(take);
    }

    fn end_line(&mut self, take: &mut dyn FnMut(Piece)) {
        let line = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&line);
        if line.starts_with(['{', '[']) {
            self.close(take);
            match parse(&line) {
                Ok(value) => return emit(&value, take),
                Err(error) if error.is_eof() => self.open = line.to_string(),
                Err(_) => {}
            }
        } else if !self.open.is_empty() {
            self.open.push_str(&line);
            if line.starts_with(['}', ']']) || self.open.len() > MAX_EVENT_BYTES {
                self.close(take);
            }
        }
        take(Piece::Text(&line));
    }

    fn close(&mut self, take: &mut dyn FnMut(Piece)) {
        if let Ok(value) = parse(&std::mem::take(&mut self.open)) {
            emit(&value, take);
        }
    }
}

fn emit(value: &Value, take: &mut dyn FnMut(Piece)) {
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    values.iter().filter(|value| value.is_object()).for_each(|event| take(Piece::Event(event)));
}

/// The value that `text` starts with, or null if it is blank.
fn parse(text: &str) -> serde_json::Result<Value> {
    let first =
        |text: &str| serde_json::Deserializer::from_str(text).into_iter().next().unwrap_or(Ok(Value::Null));
    first(text).or_else(|error| if text.contains("\\u") { first(&mend_surrogates(text)) } else { Err(error) })
}

/// JavaScript writes half of a surrogate pair where it has cut a string in two, and that is no text to us.
fn mend_surrogates(mut rest: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(rest.len());
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, is_half) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, false),
            (Some(0xD800..0xE000), _) => (6, true),
            _ => (escape.ceil_char_boundary(2), false),
        };
        mended.push_str(before);
        mended.push_str(if is_half { "\u{FFFD}" } else { &escape[..length] });
        rest = &escape[length..];
    }
    mended + rest
}

/// A count that can be stored.
pub(super) fn count(value: &Value) -> Option<u64> {
    value.as_u64().filter(|count| *count < 1 << 48)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A string as it is, and any other value as JSON.
pub(super) fn shown(value: &Value) -> String {
    if value.is_string() || value.is_null() { text(value).into() } else { value.to_string() }
}

pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(super) fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
