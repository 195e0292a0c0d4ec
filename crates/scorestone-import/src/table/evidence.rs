//! A row's checks, its transcript and its other columns.

use std::collections::BTreeMap;

use jiter::JsonValue;
use scorestone::NewAttachment;
use scorestone::record::Message;
use strum::VariantArray;

use super::cell::Mark;
use super::columns::Field;
use super::row::{Row, Syntax};
use super::transcript;
use crate::format::Unreadable;
use crate::out::Out;

/// The Attachment with every cell that the Attempt does not state in full.
const OTHER_COLUMNS: &str = "columns.json";

#[derive(Default)]
pub(super) struct Evidence {
    pub(super) checks: BTreeMap<String, bool>,
    pub(super) messages: Vec<Message>,
    pub(super) attachments: Vec<NewAttachment>,
}

impl Evidence {
    pub(super) fn of(row: &Row, out: &mut Out<'_>) -> Result<Self, Unreadable> {
        let (mut evidence, mut others) = (Self::default(), Vec::new());
        let columns = &row.columns;
        for (index, header) in columns.headers.iter().enumerate() {
            let raw = row.raw(index);
            let parsed = || JsonValue::parse(raw.as_bytes(), true).ok();
            let is_stated = match Field::VARIANTS.iter().find(|&&field| columns.index(field) == Some(index)) {
                _ if raw.is_empty() || matches!((row.syntax, raw), (Syntax::Json, "null" | "\"\"")) => true,
                Some(Field::Checks) => parsed().is_some_and(|json| checks(&json, &mut evidence.checks)),
                Some(Field::Messages) => {
                    parsed().is_some_and(|json| transcript::read(&json, &mut evidence.messages))
                }
                Some(Field::Agent | Field::Model) => !columns.has(Field::Candidate),
                Some(_) => true,
                None => false,
            };
            if !is_stated {
                others.push((
                    header,
                    match row.syntax {
                        Syntax::Text(_) => serde_json::to_vec(&raw.replace("\r\n", "\n"))?,
                        Syntax::Json => parsed().map_or_else(|| raw.into(), |json| json.to_json()),
                    },
                ));
            }
        }
        if !others.is_empty() {
            others.sort();
            let mut json = Vec::new();
            for (header, value) in others {
                json.push(if json.is_empty() { b'{' } else { b',' });
                serde_json::to_writer(&mut json, header)?;
                json.push(b':');
                json.extend(value);
            }
            json.extend(b"}\n");
            evidence.attachments.push(NewAttachment::bytes(OTHER_COLUMNS, out.without_credentials(&json)));
        }
        Ok(evidence)
    }
}

/// Reads `{name: passed}` or `[{name, passed}]`, and returns whether that was all there is.
fn checks(json: &JsonValue<'_>, checks: &mut BTreeMap<String, bool>) -> bool {
    let mut add = |name: &str, value: &JsonValue<'_>| {
        let passed = Mark::Point.truth(&transcript::text_of(value));
        // A check that is listed twice passes only if both do.
        passed.map(|passed| *checks.entry(name.into()).or_insert(passed) &= passed).is_ok()
    };
    let (read, listed) = match json {
        JsonValue::Object(members) => {
            (members.iter().filter(|(name, value)| add(name, value)).count(), members.len())
        }
        JsonValue::Array(items) => {
            let is_read = |item: &&JsonValue<'_>| {
                let verdict =
                    ["passed", "pass", "status"].into_iter().find_map(|key| transcript::member(item, key));
                let name = transcript::member(item, "name").map(transcript::text_of);
                name.zip(verdict).is_some_and(|(name, verdict)| add(&name, verdict))
                    && transcript::has_only(item, &["name", "passed", "pass", "status"])
            };
            (items.iter().filter(is_read).count(), items.len())
        }
        _ => return false,
    };
    read == listed && checks.len() == listed
}
