//! The JSON scanner against `serde_json`, for tests and for the fuzz target.
//!
//! What `serde_json` accepts must be split into the same values, and what it refuses must be refused. These
//! differences are intended, and input that has one is only checked not to panic:
//!
//! - `NaN`, `Infinity` and numbers beyond the range of a float are read, as Python writes them.
//! - Half a surrogate pair and bytes that are not UTF-8 become U+FFFD.
//! - Each value that is taken may nest 200 levels deep, and not 128.
//! - A form feed counts as white space.
//!
//! The scanner takes a file to be cut short if it ends in a number or a literal, so a line end is added.

use std::io::{BufRead, BufReader};

use serde_json::{Map, Value};

use crate::base::{Json, Scanner, Unreadable, compact, key_paths};

/// How many levels the scanner goes through before it takes values whole.
const SPLIT_LEVELS: u8 = 2;

/// Panics if the scanner and `serde_json` disagree about `bytes`, wherever the scanner's buffers end.
pub fn assert_json_is_read_alike(bytes: &[u8]) {
    key_paths(bytes);
    let text = [bytes, b"\n"].concat();
    let ours = scan(&text, text.len());
    for capacity in [1, 2, 7] {
        assert_eq!(scan(&text, capacity), ours, "with a buffer of {capacity}");
    }
    match (serde_json::from_slice::<Value>(&text), ours) {
        (Ok(theirs), Some(ours)) => assert_eq!(ours.value(), theirs),
        (Ok(_), None) => panic!("well-formed JSON is refused"),
        (Err(cause), Some(_)) => assert!(is_intended(&text, &cause), "malformed JSON is read: {cause}"),
        (Err(_), None) => {}
    }
}

fn is_intended(text: &[u8], refusal: &serde_json::Error) -> bool {
    let has = |part: &[u8]| memchr::memmem::find(text, part).is_some();
    let says = |part: &str| refusal.to_string().contains(part);
    has(b"NaN")
        || has(b"Infinity")
        || has(b"\x0c")
        || str::from_utf8(text).is_err()
        || ["number out of range", "surrogate", "end of hex escape", "recursion limit"].into_iter().any(says)
}

#[derive(Debug, PartialEq)]
enum Scanned {
    Object(Vec<(String, Scanned)>),
    Array(Vec<Scanned>),
    /// A well-formed value, in compact form.
    Taken(Vec<u8>),
}

impl Scanned {
    fn value(self) -> Value {
        match self {
            Self::Object(fields) => {
                Map::from_iter(fields.into_iter().map(|(key, field)| (key, field.value()))).into()
            }
            Self::Array(items) => items.into_iter().map(Self::value).collect(),
            Self::Taken(json) => {
                serde_json::from_slice(&json).expect("a part of well-formed JSON is well formed")
            }
        }
    }
}

fn scan(text: &[u8], capacity: usize) -> Option<Scanned> {
    let mut json = Scanner::new(BufReader::with_capacity(capacity, text));
    let scanned = next(&mut json, SPLIT_LEVELS).ok()?;
    json.finish().ok()?;
    Some(scanned)
}

fn next<R: BufRead>(json: &mut Scanner<R>, levels: u8) -> Result<Scanned, Unreadable> {
    match json.peek()? {
        b'{' if levels > 0 => {
            let mut fields = Vec::new();
            json.fields(|json, key| {
                next(json, levels - 1).map(|field| fields.push((key.to_owned(), field)))
            })?;
            Ok(Scanned::Object(fields))
        }
        b'[' if levels > 0 => {
            let mut items = Vec::new();
            json.items(|json| next(json, levels - 1).map(|item| items.push(item)))?;
            Ok(Scanned::Array(items))
        }
        _ => {
            let taken = compact(&json.take()?);
            Json::parse(&taken)?;
            Ok(Scanned::Taken(taken))
        }
    }
}
