//! An Attempt's inline value in plain words, without the marks of its encoding.

use maud::{Markup, html};
use scorestone::edn::{Canonical, Value};
use scorestone::record::Grader;

use super::trace;
use crate::numbers;
use crate::report::parts;

/// How many are shown.
const MOST_LINES: usize = 20;
const LINE_WIDTH: usize = 400;

/// A parsed value takes many times its bytes.
const MOST_PARSED_BYTES: usize = 256 << 10;

/// A term and its description, for a list of fields.
pub(super) fn field(value: &Canonical, grader: &Grader) -> Markup {
    let size = value.as_str().len();
    let parsed = (size <= MOST_PARSED_BYTES).then(|| value.to_value().ok()).flatten();
    let of_run = parsed.as_ref().filter(|_| matches!(grader, Grader::Verifier { .. })).and_then(trace::lines);
    let (term, lines) = match (of_run, parsed) {
        (Some(lines), _) => ("Run", lines),
        (None, Some(value)) => ("Value", outline(&value)),
        (None, None) => {
            ("Value", vec![format!("{}, which is too much to show", numbers::bytes(size as u64))])
        }
    };
    html! {
        dt { (term) }
        dd {
            @for line in lines.iter().take(MOST_LINES) { div { bdi { (parts::label(line, LINE_WIDTH)) } } }
            (parts::left_out(lines.len(), MOST_LINES, "line", "attempt --json"))
        }
    }
}

/// A line for each member of a map. Where a member is a list of collections, each of those has its own.
fn outline(value: &Value) -> Vec<String> {
    match value {
        Value::Map(members) => members.iter().flat_map(|(key, member)| lines_of(key, member)).collect(),
        other => vec![words(other)],
    }
}

fn lines_of(key: &Value, member: &Value) -> Vec<String> {
    let key = words(key);
    match member {
        Value::Vector(items) if items.iter().any(is_collection) => {
            items.iter().zip(1..).map(|(item, number)| format!("{key} {number}: {}", words(item))).collect()
        }
        _ => vec![format!("{key}: {}", words(member))],
    }
}

fn is_collection(value: &Value) -> bool {
    matches!(value, Value::Vector(_) | Value::Set(_) | Value::Map(_))
}

fn words(value: &Value) -> String {
    let inner =
        |value: &Value| if is_collection(value) { format!("({})", words(value)) } else { words(value) };
    let list = |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };
    match value {
        Value::Nil => "none".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => number.get().to_string(),
        Value::String(text) => text.clone(),
        Value::Keyword(word) => word.as_str().into(),
        Value::Uuid(id) => id.to_string(),
        Value::Vector(items) => list(items.iter().map(inner).collect()),
        Value::Set(items) => list(items.iter().map(inner).collect()),
        Value::Map(members) => {
            list(members.iter().map(|(key, member)| format!("{} {}", inner(key), inner(member))).collect())
        }
    }
}
