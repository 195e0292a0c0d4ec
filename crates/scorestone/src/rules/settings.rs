//! Holding one set-up against the `settings` of the rules.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet};
use serde_json::Value;

use crate::record::{Attachment, Attempt, Grader, PYTHON_GRADER, TABLE_GRADER};

/// The Attachment in which an import states a harness's settings.
const IMPORTED: &str = "candidate.json";

/// Each dotted name repeats those above it, so without this a small set-up could take very long to match.
const LONGEST_NAME: usize = 1024;

/// How many characters of a name or a value are quoted, and how many settings of one set-up.
const MOST_QUOTED: usize = 80;
const MOST_BROKEN: usize = 16;

/// Settings whose names match must have this value.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    names: GlobSet,
    wanted: Value,
}

impl Setting {
    /// The pattern may match any run of whole parts of a dotted name, since sources nest settings as they like.
    pub(super) fn new(pattern: &str, wanted: Value) -> Result<Self, globset::Error> {
        let mut names = GlobSet::builder();
        for (before, after) in [("", ""), ("*.", ""), ("", ".*"), ("*.", ".*")] {
            names.add(GlobBuilder::new(&format!("{before}{pattern}{after}")).backslash_escape(true).build()?);
        }
        Ok(Self { names: names.build()?, wanted })
    }
}

/// The Attachment that holds an Attempt's set-up. Those of a run are the candidate's own files, and never one.
pub(super) fn set_up_of(attempt: &Attempt) -> Option<&Attachment> {
    let Grader::Tool { name: tool, .. } = &attempt.facts.grader else { return None };
    let name = match tool.as_str() {
        PYTHON_GRADER => "config.json",
        TABLE_GRADER => "columns.json",
        _ => IMPORTED,
    };
    attempt.evidence.attachments.iter().find(|attachment| attachment.name == name)
}

/// What is wrong with the set-up that `attachment` has as its `bytes`.
pub(super) fn broken(settings: &[Setting], attachment: &Attachment, bytes: &[u8]) -> Vec<String> {
    let Ok(mut set_up) = serde_json::from_slice::<Value>(bytes) else {
        return vec![format!("the set-up, {}, is not JSON", attachment.name)];
    };
    if attachment.name == IMPORTED
        && let Some(Value::Object(mut stated)) = set_up.get_mut("settings").map(Value::take)
    {
        // These are the values as the source had them, where `settings` has less of them.
        if let Some(Value::Object(incidental)) = set_up.get_mut("incidental").map(Value::take) {
            stated.extend(incidental);
        }
        set_up = stated.into();
    }
    let mut search = Search { settings, broken: BTreeSet::new() };
    search.visit("", &set_up);
    search.broken.into_iter().collect()
}

struct Search<'a> {
    settings: &'a [Setting],
    broken: BTreeSet<String>,
}

impl Search<'_> {
    fn visit(&mut self, name: &str, value: &Value) {
        match value {
            _ if self.broken.len() >= MOST_BROKEN => {}
            _ if name.len() > LONGEST_NAME => {
                self.broken.insert("the set-up has a name that is too long to check".into());
            }
            Value::Null => {}
            Value::Object(members) => {
                for (key, member) in members {
                    self.visit(&if name.is_empty() { key.clone() } else { format!("{name}.{key}") }, member);
                }
            }
            Value::Array(items) if items.iter().any(Value::is_object) => {
                items.iter().for_each(|item| self.visit(name, item));
            }
            // A table's cell can hold a whole object as text.
            Value::String(text) if text.starts_with('{') => match serde_json::from_str(text) {
                Ok(object) => self.visit(name, &object),
                Err(_) => self.compare(name, value),
            },
            _ => self.compare(name, value),
        }
    }

    fn compare(&mut self, name: &str, value: &Value) {
        for Setting { names, wanted } in self.settings {
            if names.is_match(name) && !is_equal(value, wanted) {
                self.broken.insert(format!("{} is {}, not {wanted}", cut(name), cut(&value.to_string())));
            }
        }
    }
}

/// Numbers are equal by value. Text stands for what it spells, since a CSV file and a variable have only text.
fn is_equal(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Number(left), Value::Number(right)) if left.is_f64() || right.is_f64() => {
            left.as_f64() == right.as_f64()
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| is_equal(left, right))
        }
        (Value::String(text), Value::Bool(truth)) => text.trim().eq_ignore_ascii_case(&truth.to_string()),
        (Value::String(text), Value::Number(_) | Value::Array(_)) => serde_json::from_str(text)
            .is_ok_and(|spelled: Value| !spelled.is_string() && is_equal(&spelled, wanted)),
        _ => found == wanted,
    }
}

fn cut(text: &str) -> String {
    match text.char_indices().nth(MOST_QUOTED) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
