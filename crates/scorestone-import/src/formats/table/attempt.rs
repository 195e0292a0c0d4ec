//! One row as an Attempt, with its checks, its transcript and its other columns.

use std::borrow::Cow;
use std::collections::BTreeMap;

use scorestone::record::{Ending, Fault, Grader, Outcome, TABLE_GRADER};
use scorestone::{Digest, Draft, NewAttachment};

use super::cell::{Mark, is_blank};
use super::choices::{Choices, NONE};
use super::row::{Row, Syntax};
use super::spend::{duration, spend};
use crate::Field;
use crate::base::{
    Basis, ERROR_TEXT, Execution, Json, Out, Unreadable, compact, object_of, quoted, read_messages,
};

pub(crate) const NAME: &str = TABLE_GRADER;

pub(super) fn read(
    row: &Row,
    execution: Execution,
    former_origins: Vec<Digest>,
    choices: &Choices,
    out: &mut Out<'_>,
) -> Result<(), Unreadable> {
    let passed = row.value(Field::Passed, Mark::truth)?;
    let reward = row.value(Field::Reward, Mark::reward)?;
    let said =
        row.columns.listed.map(|listed| listed.read(row.mark(), |index| row.text_at(index))).transpose()?;
    let has_outcome = passed.is_some() || reward.is_some();
    if said.as_ref().is_some_and(|said| !said.has_attempt && said.fault.is_none() && !has_outcome) {
        out.planned_formerly(execution, former_origins);
        return Ok(());
    }
    let grader = Grader::Tool { name: NAME.into(), version: None, scorer: row.columns.scorer.clone() };
    let mut draft = Draft::new(execution.facts(Outcome::Fault(Fault::Unscored), grader, 0));
    draft.facts.spend = spend(row, choices, out)?;
    draft.facts.timing.duration_us = duration(row, out)?;
    draft.facts.ending = ending(row, out)?;
    add_evidence(row, choices, &mut draft, out);
    draft.facts.outcome = Outcome::from_scores(passed, reward);
    let error = row.any_text(Field::Error)?;
    if !is_blank(&error) && Mark::Point.truth(&error) != Ok(false) && !["{}", "[]"].contains(&&*error) {
        match draft.facts.outcome {
            Outcome::Fault(_) => draft.facts.outcome = Outcome::Fault(Fault::of_error(&error)),
            _ => out.warn("a row with both an error and a score counts as a verdict"),
        }
        let text = out.redactor.error(&error.replace("\r\n", "\n"));
        draft.attachments.push(NewAttachment::bytes(ERROR_TEXT, text));
    }
    let metric = row.columns.metric.clone();
    let mut basis = Basis { has_verdict: passed.is_some(), metric, former_origins, ..Basis::default() };
    if let Some(said) = said {
        if let Some(fault) = said.fault.filter(|_| !has_outcome) {
            draft.facts.outcome = Outcome::Fault(fault);
        }
        draft.facts.retries = said.retries;
        // Another column as the reward has a scale of its own.
        if basis.metric.as_deref() == Some("reward") && row.columns.has(Field::Passed) {
            basis.better = said.better;
            basis.lacks_pass_mark = passed.is_none() && reward.is_some();
        }
    }
    out.attempt(draft, basis)
}

/// A column that is only named `ending` may hold anything, such as a story's. It is then left unread in all rows.
fn ending(row: &Row, out: &mut Out<'_>) -> Result<Option<Ending>, Unreadable> {
    let parse =
        |_, text: &str| text.to_lowercase().parse().map_err(|_| "is not finished, timeout, limit or crashed");
    let ending = row.value(Field::Ending, parse);
    let is_nested = row.index(Field::Ending).is_some_and(|index| row.is_nested(index));
    if (ending.is_err() || is_nested) && row.columns.is_guessed(Field::Ending) {
        out.found.told.proved.columns.insert(Field::Ending, NONE.into());
        return Ok(None);
    }
    ending
}

/// Adds the row's checks and Messages, and an Attachment with every cell that the Attempt does not state in full.
fn add_evidence(row: &Row, choices: &Choices, draft: &mut Draft, out: &Out<'_>) {
    let mut others = Vec::new();
    for (index, header) in row.columns.headers.iter().enumerate() {
        let raw = row.raw(index);
        let is_stated = match row.columns.field_at(index) {
            _ if matches!((row.syntax, raw), (_, "") | (Syntax::Json, "null" | "\"\"")) => true,
            Some(Field::Checks) => {
                let text = if let Syntax::Text(_) = row.syntax {
                    row.text_at(index).unwrap_or_default()
                } else {
                    raw.into()
                };
                Json::parse(text.as_bytes()).is_ok_and(|json| checks(json, &mut draft.facts.checks))
            }
            Some(Field::Messages) => {
                let (messages, is_whole) = read_messages(raw.as_bytes());
                draft.messages = messages;
                is_whole
            }
            Some(Field::Candidate) => !choices.renames,
            Some(Field::Agent | Field::Model) => {
                !row.columns.has(Field::Candidate) && !choices.renames && !choices.pools()
            }
            Some(Field::Variant | Field::Run) | None => false,
            // A fallback's column may hold something else.
            Some(field) => !row.columns.is_guessed(field),
        };
        if !is_stated && index < row.columns.written {
            others.push((header, as_json(raw, row.syntax, out)));
        }
    }
    if !others.is_empty() {
        others.sort();
        draft.attachments.push(NewAttachment::json("columns.json", object_of(others)));
    }
}

fn as_json(cell: &str, syntax: Syntax, out: &Out<'_>) -> Vec<u8> {
    if let Syntax::Text(_) = syntax {
        let text = cell.replace("\r\n", "\n");
        return quoted(&cleaned(&text, out).unwrap_or(text)).into();
    }
    let string = if cell.starts_with('"') { Json::parse(cell.as_bytes()).ok() } else { None };
    let clean = string.and_then(|json| cleaned(&json.text(), out));
    clean.map_or_else(|| compact(cell.as_bytes()), |text| quoted(&text).into())
}

/// A cell's text without credentials, if it had any. Quoting would hide the fields of JSON in it.
fn cleaned(text: &str, out: &Out<'_>) -> Option<String> {
    match out.redactor.configuration(text.as_bytes()) {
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
