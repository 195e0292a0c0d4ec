//! Which execution a row reports. This depends on the rows before it, and so is not done in parallel.

use std::sync::Arc;

use foldhash::HashMap;
use scorestone::Digest;
use scorestone::record::{Candidate, Environment, MAX_NAME_BYTES, Position, Slot};
use unicode_normalization::UnicodeNormalization;

use super::cell::{is_blank, quoted};
use super::row::Row;
use crate::Field;
use crate::base::{Execution, Out, Unreadable, leading_bits};

/// What spreadsheets call a row that sums up the others.
const TOTALS: &[&str] = &["total", "totals", "grand total", "overall", "average", "mean"];

/// An environment's first row.
struct FirstRow {
    environment: Environment,
    line: u64,
    /// What it has in each column that could also have been the environment.
    rivals: Vec<(String, Digest)>,
}

#[derive(Default)]
pub(super) struct Identities {
    /// The table's content, if its rows are to be further repetitions.
    appended: Option<Digest>,
    candidates: HashMap<String, Candidate>,
    environments: HashMap<String, FirstRow>,
    /// The first name of each look.
    looks: HashMap<(Field, String), Arc<str>>,
    /// How many rows without a label each pair has had.
    unlabelled: HashMap<Digest, i64>,
    /// The line of each origin that has a label.
    lines: HashMap<Digest, u64>,
    /// The latest row's line, if that row looks like one of totals.
    pub(super) line_of_totals: Option<u64>,
}

impl Identities {
    pub(super) fn new(appended: Option<Digest>) -> Self {
        Self { appended, ..Self::default() }
    }

    pub(super) fn of(&mut self, line: u64, row: &Row, out: &mut Out<'_>) -> Result<Execution, Unreadable> {
        self.line_of_totals = None;
        let environment = self.environment(line, row, out)?;
        let candidate = self.candidate(row, out)?;
        let file = self.appended.as_ref().map_or(&[][..], Digest::as_ref);
        let origin = |kind: &[u8], label: &[u8]| {
            Digest::of([b"table", file, candidate.name.as_bytes(), environment.name.as_bytes(), kind, label])
        };
        let label = row.text(Field::Repetition)?;
        let (origin, ordinal) = if is_blank(&label) {
            let count =
                self.unlabelled.entry(origin(b"pair", &[])).and_modify(|count| *count += 1).or_default();
            (origin(b"occurrence", &count.to_le_bytes()), *count)
        } else {
            let number = whole_number(&label);
            let origin =
                origin(b"label", number.map_or(label.clone(), |number| number.to_string().into()).as_bytes());
            if let Some(other) = self.lines.insert(origin, line) {
                let [label, candidate, environment] =
                    [&*label, &candidate.name, &environment.name].map(quoted);
                let cause =
                    format!("repetition {label} of {candidate} on {environment} is also on line {other}");
                return Err(format!("{cause}; remove one of the two, or give them different labels").into());
            }
            (origin, number.unwrap_or_else(|| natural_order(&label)))
        };
        let series = self.appended.map_or(0, |file| 1 + leading_bits(file, 48));
        Ok(Execution {
            candidate,
            environment,
            slot: Slot { origin, position: Position { series, ordinal } },
        })
    }

    fn candidate(&mut self, row: &Row, out: &mut Out<'_>) -> Result<Candidate, Unreadable> {
        let written = match (row.text(Field::Agent)?, row.text(Field::Model)?) {
            _ if row.columns.has(Field::Candidate) => row.text(Field::Candidate)?,
            (agent, model) if agent.is_empty() => model,
            (agent, model) if model.is_empty() => agent,
            (agent, model) => format!("{agent} ({model})").into(),
        };
        let given = out.candidate().filter(|_| written.is_empty());
        let written = given.map_or(written, |given| given.trim().into());
        if let Some(known) = self.candidates.get(&*written) {
            return Ok(known.clone());
        } else if written.is_empty() && !row.columns.has_candidate() {
            return Err(row.columns.absent(Field::Candidate));
        }
        let candidate = Candidate::named(&self.name(&written, Field::Candidate, out)?);
        Ok(self.candidates.entry(written.into()).or_insert(candidate).clone())
    }

    fn environment(&mut self, line: u64, row: &Row, out: &mut Out<'_>) -> Result<Environment, Unreadable> {
        if !row.columns.has(Field::Environment) {
            return Err(row.columns.absent(Field::Environment));
        }
        let written = row.text(Field::Environment)?;
        let rival = |&index: &usize| (&row.columns.headers[index], Digest::of([row.raw(index)]));
        let rivals = row.columns.rivals.iter().map(rival);
        let Some(first) = self.environments.get(&*written) else {
            let environment = Environment::named(&self.name(&written, Field::Environment, out)?);
            let is_totals = !self.environments.is_empty() && TOTALS.contains(&&*look(&written));
            self.line_of_totals = is_totals.then_some(line);
            let rivals = rivals.map(|(header, value)| (header.clone(), value)).collect();
            self.environments
                .insert(written.into(), FirstRow { environment: environment.clone(), line, rivals });
            return Ok(environment);
        };
        for (header, value) in rivals {
            if first.rivals.iter().any(|(other, theirs)| other == header && *theirs != value) {
                let cause =
                    format!("{} has another {header:?} than on line {}", quoted(&written), first.line);
                let advice = "say which is the environment with --column environment=HEADER";
                return Err(format!("{cause}; {advice}").into());
            }
        }
        Ok(first.environment.clone())
    }

    /// A name that the table has not yet had in this spelling.
    fn name(&mut self, written: &str, field: Field, out: &mut Out<'_>) -> Result<Arc<str>, Unreadable> {
        if written.is_empty() {
            return Err(format!("the {field} is empty").into());
        } else if written.len() > MAX_NAME_BYTES {
            return Err(format!("the {field}'s name is longer than {MAX_NAME_BYTES} bytes").into());
        }
        let name: Arc<str> = out.redactor.text(written).nfc().collect::<String>().into();
        let first = self.looks.entry((field, look(&name))).or_insert(name.clone());
        if *first != name {
            let [first, name] = [&**first, &name].map(quoted);
            out.warn(format!("the {field}s {first} and {name} look alike, and are kept apart"));
        }
        Ok(name)
    }
}

/// What is left of a name without its case, spacing and final punctuation.
fn look(name: &str) -> String {
    let folded: String = name.nfkc().flat_map(char::to_lowercase).collect();
    folded.trim_end_matches(['.', ':']).split_whitespace().collect::<Vec<_>>().join(" ")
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
