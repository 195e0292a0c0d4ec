//! Which execution a row reports. This depends on the rows before it, and so is not done in parallel.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use scorestone::Digest;
use scorestone::record::{Candidate, Environment, MAX_NAME_BYTES, Position, Provenance};
use scorestone::secrets::Redactor;
use unicode_normalization::UnicodeNormalization;

use super::cell::{is_blank, quoted};
use super::columns::Field;
use super::row::Row;
use crate::Options;
use crate::format::Unreadable;

pub(super) struct Identity {
    pub(super) candidate: Candidate,
    pub(super) environment: Environment,
    pub(super) provenance: Provenance,
}

/// An environment's first row.
struct First {
    environment: Environment,
    line: u64,
    /// What it has in each column that could also have been the environment.
    rivals: Vec<(String, Digest)>,
}

pub(super) struct Identities<'a> {
    options: &'a Options,
    redactor: &'a Redactor,
    /// The table's content, if its rows are to be further repetitions.
    appended: Option<Digest>,
    candidates: HashMap<String, Candidate>,
    environments: HashMap<String, First>,
    /// How many rows without a label each pair has had.
    unlabelled: HashMap<Digest, i64>,
    /// The line of each origin that has a label.
    lines: HashMap<Digest, u64>,
}

impl<'a> Identities<'a> {
    pub(super) fn new(options: &'a Options, redactor: &'a Redactor, appended: Option<Digest>) -> Self {
        let (candidates, environments, unlabelled, lines) = Default::default();
        Self { options, redactor, appended, candidates, environments, unlabelled, lines }
    }

    pub(super) fn of(&mut self, line: u64, row: &Row) -> Result<Identity, Unreadable> {
        let (environment, candidate) = (self.environment(line, row)?, self.candidate(row)?);
        let file = self.appended.as_ref().map_or(&[][..], Digest::as_ref);
        let origin = |kind: &str, label: &[u8]| {
            Digest::of([
                b"table",
                file,
                candidate.name.as_bytes(),
                environment.name.as_bytes(),
                kind.as_bytes(),
                label,
            ])
        };
        let label = row.text(Field::Repetition)?;
        let (origin, ordinal) = if is_blank(&label) {
            let count =
                self.unlabelled.entry(origin("pair", &[])).and_modify(|count| *count += 1).or_default();
            (origin("occurrence", &count.to_le_bytes()), *count)
        } else {
            let number = whole_number(&label);
            let origin =
                origin("label", number.map_or(label.clone(), |number| number.to_string().into()).as_bytes());
            match self.lines.entry(origin) {
                Entry::Vacant(vacant) => vacant.insert(line),
                Entry::Occupied(first) => {
                    let (label, candidate, environment) =
                        (quoted(&label), quoted(&candidate.name), quoted(&environment.name));
                    let first = first.get();
                    return Err(format!(
                        "repetition {label} of {candidate} on {environment} is also on line {first}; \
                         remove one of the two, or give them different labels"
                    )
                    .into());
                }
            };
            (origin, number.unwrap_or_else(|| natural_order(&label)))
        };
        let series = self.appended.map_or(0, |file| 1 + (file.0.as_u64_pair().0 >> 2).cast_signed());
        let provenance = Provenance { origin, revision: 0, position: Position { series, ordinal } };
        Ok(Identity { candidate, environment, provenance })
    }

    fn candidate(&mut self, row: &Row) -> Result<Candidate, Unreadable> {
        let written = match (row.text(Field::Candidate)?, row.text(Field::Agent)?, row.text(Field::Model)?) {
            (own, ..) if row.columns.has(Field::Candidate) => own,
            (_, agent, model) if agent.is_empty() => model,
            (_, agent, model) if model.is_empty() => agent,
            (_, agent, model) => format!("{agent} ({model})").into(),
        };
        let given = self.options.candidate.as_deref().filter(|_| written.is_empty());
        let written = given.map_or(written, |given| given.trim().into());
        if let Some(known) = self.candidates.get(&*written) {
            return Ok(known.clone());
        }
        let candidate =
            Candidate::named(&self.name(&written, Field::Candidate, row.columns.has_candidate(), row)?);
        Ok(self.candidates.entry(written.into()).or_insert(candidate).clone())
    }

    fn environment(&mut self, line: u64, row: &Row) -> Result<Environment, Unreadable> {
        let written = row.text(Field::Environment)?;
        let rivals = row
            .columns
            .rivals
            .iter()
            .map(|&index| (&row.columns.headers[index], Digest::of([row.raw(index)])));
        let Some(first) = self.environments.get(&*written) else {
            let name = self.name(&written, Field::Environment, row.columns.has(Field::Environment), row)?;
            let rivals = rivals.map(|(header, value)| (header.clone(), value)).collect();
            let first = First { environment: Environment::named(&name), line, rivals };
            return Ok(self.environments.entry(written.into()).or_insert(first).environment.clone());
        };
        for (header, value) in rivals {
            if first.rivals.iter().any(|(other, theirs)| other == header && *theirs != value) {
                let (name, line) = (quoted(&written), first.line);
                return Err(format!(
                    "{name} has another {header:?} than on line {line}, so they may be different environments; \
                     choose the column with --column environment=HEADER"
                )
                .into());
            }
        }
        Ok(first.environment.clone())
    }

    fn name(&self, written: &str, field: Field, has_column: bool, row: &Row) -> Result<String, Unreadable> {
        match written.len() {
            0 if has_column => Err(format!("the {field} is empty").into()),
            0 => Err(format!("{}; {}", field.absent(), row.columns.listed()).into()),
            1..=MAX_NAME_BYTES => Ok(self.redactor.text(written).nfc().collect()),
            _ => Err(format!("the {field}'s name is longer than {MAX_NAME_BYTES} bytes").into()),
        }
    }
}

/// `1`, `01` and `1.0` are one label.
fn whole_number(label: &str) -> Option<i64> {
    let (whole, fraction) = label.split_once(['.', ',']).unwrap_or((label, ""));
    whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}

/// Labels sort by the digits in them, which suits `run-10` and dates, or else by their first letters.
fn natural_order(label: &str) -> i64 {
    let digits: String = label.chars().filter(char::is_ascii_digit).take(18).collect();
    digits.parse().unwrap_or_else(|_| {
        let letters = label.bytes().map(|byte| byte.to_ascii_lowercase()).chain(std::iter::repeat(0));
        letters.take(7).fold(0, |order, byte| order << 8 | i64::from(byte))
    })
}
