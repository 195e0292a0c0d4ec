//! One row as an Attempt, with its checks, its transcript and its other columns.

use std::borrow::Cow;
use std::collections::BTreeMap;

use scorestone::record::{Facts, Fault, Grader, Message, Outcome, Spend, Usage};
use scorestone::{Draft, NewAttachment};
use strum::VariantArray;

use super::cell::{Mark, is_blank};
use super::identity::Identity;
use super::row::{Row, Syntax};

use crate::Field;
use crate::base::{
    ERROR_TEXT, Json, Out, Unreadable, compact, json_attachment, push_field, quoted, read_messages,
};

pub(crate) const NAME: &str = "table";

/// The Attachment with every cell that the Attempt does not state in full.
const OTHER_COLUMNS: &str = "columns.json";

fn spend(row: &Row) -> Result<Spend, Unreadable> {
    let usage = Usage {
        nanodollars: row.value(Field::CostUsd, Mark::nanodollars)?,
        input: row.value(Field::InputTokens, Mark::count)?,
        output: row.value(Field::OutputTokens, Mark::count)?,
        cache_read: row.value(Field::CacheReadTokens, Mark::count)?,
        cache_write: row.value(Field::CacheWriteTokens, Mark::count)?,
        reasoning: row.value(Field::ReasoningTokens, Mark::count)?,
    };
    Ok(if usage == Usage::default() {
        Spend::default()
    } else {
        Spend::of(Some(&row.text(Field::Model)?), usage)
    })
}

pub(super) fn read(row: &Row, identity: Identity, out: &mut Out<'_>) -> Result<(), Unreadable> {
    let Evidence { checks, messages, mut attachments } = Evidence::of(row, out);
    let mut outcome =
        Outcome::from_scores(row.value(Field::Passed, Mark::truth)?, row.value(Field::Reward, Mark::reward)?);
    let error = row.any_text(Field::Error)?;
    if !is_blank(&error) && Mark::Point.truth(&error) != Ok(false) && !["{}", "[]"].contains(&&*error) {
        match outcome {
            Outcome::Fault(_) => outcome = Outcome::Fault(Fault::of_error(&error)),
            _ => out.warn("a row with both an error and a score counts as a verdict"),
        }
        let text = out.redactor().error(&error.replace("\r\n", "\n"));
        attachments.push(NewAttachment::bytes(ERROR_TEXT, text));
    }
    let facts = Facts {
        checks,
        spend: spend(row)?,
        grader: Grader::Tool { name: NAME.into(), version: None, scorer: row.columns.scorer.clone() },
        provenance: identity.provenance,
        ..Facts::new(identity.candidate, identity.environment, outcome)
    };
    out.attempt(Draft { messages, attachments, ..Draft::new(facts) })
}

#[derive(Default)]
pub(super) struct Evidence {
    pub(super) checks: BTreeMap<String, bool>,
    pub(super) messages: Vec<Message>,
    pub(super) attachments: Vec<NewAttachment>,
}

impl Evidence {
    pub(super) fn of(row: &Row, out: &mut Out<'_>) -> Self {
        let (mut evidence, mut others) = (Self::default(), Vec::new());
        let columns = &row.columns;
        for (index, header) in columns.headers.iter().enumerate() {
            let raw = row.raw(index);
            let is_stated = match Field::VARIANTS.iter().find(|&&field| columns.index(field) == Some(index)) {
                _ if matches!((row.syntax, raw), (_, "") | (Syntax::Json, "null" | "\"\"")) => true,
                Some(Field::Checks) => {
                    Json::parse(raw.as_bytes()).is_ok_and(|json| checks(json, &mut evidence.checks))
                }
                Some(Field::Messages) => {
                    let (messages, is_whole) = read_messages(raw.as_bytes());
                    evidence.messages = messages;
                    is_whole
                }
                Some(Field::Agent | Field::Model) => !columns.has(Field::Candidate),
                Some(_) => true,
                None => false,
            };
            if !is_stated {
                let value = match row.syntax {
                    Syntax::Text(_) => {
                        let text = raw.replace("\r\n", "\n");
                        quoted(&cleaned(&text, out).unwrap_or(text)).into()
                    }
                    Syntax::Json if raw.starts_with('"') => Json::parse(raw.as_bytes())
                        .ok()
                        .and_then(|json| cleaned(&json.text(), out))
                        .map_or_else(|| compact(raw.as_bytes()), |text| quoted(&text).into()),
                    Syntax::Json => compact(raw.as_bytes()),
                };
                others.push((header, value));
            }
        }
        if !others.is_empty() {
            others.sort();
            let mut json = vec![b'{'];
            others.iter().for_each(|(header, value)| push_field(&mut json, header, value));
            json.push(b'}');
            evidence.attachments.push(json_attachment(out, OTHER_COLUMNS, json));
        }
        evidence
    }
}

/// A cell's text without credentials, if it had any. Quoting would hide the fields of JSON in it.
fn cleaned(text: &str, out: &mut Out<'_>) -> Option<String> {
    match out.without_credentials(text.as_bytes()) {
        Cow::Owned(clean) => Some(String::from_utf8_lossy(&clean).into_owned()),
        Cow::Borrowed(_) => None,
    }
}

/// Reads `{name: passed}` or `[{name, passed}]`, and returns whether that was all there is.
fn checks(json: Json<'_>, checks: &mut BTreeMap<String, bool>) -> bool {
    let mut is_whole = json.is_object() || json.is_array();
    let mut listed: Vec<_> = json.object().iter().map(|(name, verdict)| (name.to_owned(), verdict)).collect();
    for fields in json.items().map(Json::object) {
        is_whole &= fields.has_only(&["name", "passed", "pass", "status"]);
        let verdict = fields.get("passed").or(fields.get("pass")).or(fields.get("status"));
        listed.push((fields.get("name").text().into(), verdict));
    }
    let count = listed.len();
    for (name, verdict) in listed {
        if let Ok(passed) = Mark::Point.truth(&verdict.text()) {
            // A check that is listed twice passes only if both do.
            *checks.entry(name).or_insert(passed) &= passed;
        }
    }
    is_whole && checks.len() == count
}
