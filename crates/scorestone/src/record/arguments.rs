//! A tool call's arguments as people read them.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::ToolCall;

/// Each level is parsed again, so deeper values stay as they were written.
const DEEPEST: usize = 32;

/// Every key and value of an object, a repeated key included, or the items of an array under `None`.
type Entries<'a> = Vec<(Option<String>, &'a RawValue)>;

impl ToolCall {
    /// JSON arguments as one `key: value` a line, with their strings unescaped: they often hold whole programs.
    /// A string of several lines, and a nested value that holds escapes, go below their key, behind `indent`.
    /// Arguments that are not JSON stay as they are.
    pub fn readable_arguments(&self, indent: &str) -> Cow<'_, str> {
        let json = self.arguments.trim();
        let is_opened_up = json.starts_with('{') || json.contains('\\');
        let Some(entries) = Some(json).filter(|_| is_opened_up).and_then(entries) else {
            return unescaped(json).map_or(self.arguments.as_str().into(), Cow::Owned);
        };
        let mut text = String::new();
        write(entries, indent, 0, &mut text);
        text.into()
    }
}

fn write(all: Entries<'_>, indent: &str, depth: usize, out: &mut String) {
    for (key, value) in all {
        let json = value.get();
        out.push_str(&indent.repeat(depth));
        out.push_str(&key.map_or("-".into(), |key| key + ":"));
        let is_opened_up = depth < DEEPEST && json.contains('\\');
        if let Some(nested) = Some(json).filter(|_| is_opened_up).and_then(entries) {
            out.push('\n');
            write(nested, indent, depth + 1, out);
            continue;
        }
        let text = unescaped(json).map_or(Cow::Borrowed(json), Cow::Owned);
        if text.contains('\n') {
            let margin = indent.repeat(depth + 1);
            out.push('\n');
            text.lines()
                .for_each(|line| out.extend([if line.is_empty() { "" } else { &margin }, line, "\n"]));
        } else {
            out.extend([" ", &text, "\n"]);
        }
    }
}

fn unescaped(json: &str) -> Option<String> {
    json.starts_with('"').then(|| serde_json::from_str(json).ok())?
}

fn entries(json: &str) -> Option<Entries<'_>> {
    if json.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
        return Some(items.into_iter().map(|item| (None, item)).collect());
    }
    let mut parser = serde_json::Deserializer::from_str(json);
    let mut entries = parser.deserialize_map(Object).ok()?;
    parser.end().ok()?;
    entries.sort_by(|left, right| left.0.cmp(&right.0));
    Some(entries)
}

struct Object;

impl<'a> Visitor<'a> for Object {
    type Value = Entries<'a>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry()? {
            entries.push((Some(key), value));
        }
        Ok(entries)
    }
}
