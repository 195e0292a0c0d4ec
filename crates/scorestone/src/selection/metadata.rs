//! What a source said of a result besides its grade, as one flat object.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::record::{Attachment, Attempt, Grader};

/// Values by name. The names of nested objects are joined with dots.
pub type Fields = BTreeMap<String, Value>;

/// Its home, and the name that a table's has had since the first release.
const HOMES: [&str; 2] = ["metadata.json", "columns.json"];

/// The first release kept a log's metadata only within the tool's own record, at these paths.
const SOURCE: &str = "source.json";
const IN_SOURCE: [(&str, &[&str]); 3] = [
    ("inspect", &["metadata"]),
    ("promptfoo", &["testCase", "metadata"]),
    ("harbor", &["exception_info", "exception_type"]),
];

/// Parsed JSON takes many times its bytes.
const MOST_PARSED_BYTES: usize = 4 << 20;
const MOST_SOURCE_BYTES: u64 = 64 << 20;

/// An Attachment, and the way to the values in it.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) attachment: &'a Attachment,
    path: &'static [&'static str],
}

impl<'a> Place<'a> {
    pub(super) fn whole(attachment: &'a Attachment) -> Self {
        Self { attachment, path: &[] }
    }

    /// Where an Attempt has its metadata, if it has any.
    pub(super) fn of_metadata(Attempt { facts, evidence, .. }: &'a Attempt) -> Option<Self> {
        if let Some(attachment) = HOMES.into_iter().find_map(|name| evidence.attachment(name)) {
            return Some(Self::whole(attachment));
        }
        // Whatever gave it an ending would have put its metadata in the home.
        let (Grader::Tool { name, .. }, None) = (&facts.grader, facts.ending) else { return None };
        let (_, path) = IN_SOURCE.into_iter().find(|(tool, _)| tool == name)?;
        Some(Self { attachment: evidence.attachment(SOURCE)?, path })
    }

    /// Says why not, if it is too large to be read.
    pub(super) fn check_size(self) -> Result<(), &'static str> {
        match self.path {
            [] if self.attachment.size > MOST_PARSED_BYTES as u64 => Err("is over 4 MiB"),
            _ if self.attachment.size > MOST_SOURCE_BYTES => Err("is over 64 MiB"),
            _ => Ok(()),
        }
    }

    /// The values in the Attachment's `bytes`, or else what is wrong with it.
    pub(super) fn fields(self, bytes: &[u8]) -> Result<Fields, &'static str> {
        const NO_JSON: &str = "is not JSON";
        let bytes = without_non_finite(bytes);
        let mut json: &RawValue = serde_json::from_slice(&bytes).map_err(|_| NO_JSON)?;
        for step in self.path {
            let object: BTreeMap<String, &RawValue> = serde_json::from_str(json.get()).unwrap_or_default();
            let Some(inner) = object.get(*step) else { return Ok(Fields::new()) };
            json = inner;
        }
        if json.get().len() > MOST_PARSED_BYTES {
            return Err("has over 4 MiB of metadata");
        }
        let mut fields = Fields::new();
        match serde_json::from_str(json.get()).map_err(|_| NO_JSON)? {
            Value::Object(object) => {
                object.into_iter().for_each(|(name, value)| add(name, value, &mut fields))
            }
            value => add(self.path.last().unwrap_or(&"value").to_string(), value, &mut fields),
        }
        Ok(fields)
    }
}

/// A longer name would be repeated for each of its members, so its object stays whole.
const LONGEST_PREFIX: usize = 128;

fn add(name: String, value: Value, fields: &mut Fields) {
    match value {
        Value::Object(object) if name.len() <= LONGEST_PREFIX => {
            object.into_iter().for_each(|(inner, value)| add(format!("{name}.{inner}"), value, fields));
        }
        value => drop(fields.insert(name, value)),
    }
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. They become null.
fn without_non_finite(json: &[u8]) -> Cow<'_, [u8]> {
    static TEXT_OR_WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?s:[^"\\]|\\.)*"|NaN|-?Infinity"#).expect("the pattern is valid"));
    if ["NaN", "Infinity"].iter().all(|word| memchr::memmem::find(json, word.as_bytes()).is_none()) {
        return json.into();
    }
    let mut strict = Vec::with_capacity(json.len());
    let mut copied = 0;
    for word in TEXT_OR_WORD.find_iter(json).filter(|found| json[found.start()] != b'"') {
        strict.extend(&json[copied..word.start()]);
        strict.extend(b"null");
        copied = word.end();
    }
    strict.extend(&json[copied..]);
    strict.into()
}
