//! Which execution a row reports. This depends on the rows before it, and so is not done in parallel.

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools;
use scorestone::record::{Candidate, Environment, Position, Slot};
use scorestone::{Digest, RunKey};

use super::cell::{is_blank, quoted, whole_number};
use super::names::{Names, look};
use super::row::{Row, Syntax};
use super::run::name_in;
use crate::Field;
use crate::base::{Execution, Label, Run, Unreadable};

/// What spreadsheets call a row that sums up the others.
const TOTALS: &[&str] = &["total", "totals", "grand total", "overall", "average", "mean"];

/// An environment's first row.
struct FirstRow {
    line: u64,
    /// What it has in each column that could also have been the environment.
    rivals: Vec<(String, Digest)>,
}

/// A row that has another value than its environment's first, in a column that could also be the environment.
pub(super) struct Disagreement {
    pub(super) environment: Environment,
    pub(super) header: String,
    pub(super) rival: String,
    pub(super) lines: [u64; 2],
}

/// The rows of one pair that have one label, or none.
#[derive(Clone, Copy)]
struct Group {
    first_line: u64,
    count: i64,
    /// Whether its environment is a string in JSON.
    is_string: bool,
}

pub(super) struct Identity {
    pub(super) execution: Execution,
    /// Its origin without its benchmark, if it has one.
    pub(super) unlabelled: Option<Digest>,
}

pub(super) struct Identities<'a> {
    pub(super) names: Names<'a>,
    pub(super) run: Run,
    environments: HashMap<Environment, FirstRow>,
    /// Whatever runs their rows name, since a column may tell those apart as a variant would.
    groups: HashMap<Digest, Group>,
    /// The same within each run, for the rows that name one.
    groups_in_runs: HashMap<Digest, Group>,
    /// How many rows without a label each pair has had, whatever their benchmarks.
    across_benchmarks: HashMap<Digest, i64>,
    pub(super) has_repeats: bool,
    pub(super) disagreement: Option<Disagreement>,
    /// Rows that clash with an earlier one, unless another column turns out to tell them apart.
    pub(super) clashes: Vec<(u64, Unreadable)>,
    /// The latest row's line, if that row looks like one of totals.
    pub(super) line_of_totals: Option<u64>,
}

/// What a row says of its execution.
struct Subject {
    candidate: Candidate,
    environment: Environment,
    /// The repetition's label in its one spelling, with its place in the order.
    label: Option<(String, i64)>,
    run: RunKey,
}

impl Subject {
    /// That of its group. With a label it is the origin too.
    fn key(&self, benchmark: Option<&str>) -> Digest {
        match &self.label {
            Some((label, _)) => self.digest(benchmark, b"label", label.as_bytes()),
            None => self.digest(benchmark, b"pair", &[]),
        }
    }

    fn digest(&self, benchmark: Option<&str>, kind: &[u8], label: &[u8]) -> Digest {
        let run = self.run.digest.as_ref().map_or(&[][..], Digest::as_ref);
        let [candidate, environment] = [&self.candidate.name, &self.environment.name];
        let parts = [b"table", run, candidate.as_bytes(), environment.as_bytes(), kind, label];
        Digest::of(parts.into_iter().chain(benchmark.map(str::as_bytes)))
    }
}

/// The origin of a numbered row in a table without a run or a benchmark.
pub(crate) fn plain_origin(candidate: &str, environment: &str, repetition: u64) -> Digest {
    let subject = Subject {
        candidate: Candidate::named(candidate),
        environment: Environment::named(environment),
        label: Some((repetition.to_string(), 0)),
        run: Run::default().key,
    };
    subject.key(None)
}

impl<'a> Identities<'a> {
    pub(super) fn new(names: Names<'a>, run: Run) -> Self {
        Self {
            names,
            run,
            groups_in_runs: HashMap::default(),
            environments: HashMap::default(),
            groups: HashMap::default(),
            across_benchmarks: HashMap::default(),
            has_repeats: false,
            disagreement: None,
            clashes: Vec::new(),
            line_of_totals: None,
        }
    }

    /// `None` if it is among the clashes.
    pub(super) fn of(&mut self, line: u64, row: &Row) -> Result<Option<Identity>, Unreadable> {
        self.line_of_totals = None;
        let mut subject = self.subject(row)?;
        self.note_environment(line, row, &subject.environment)?;
        let benchmark = subject.environment.benchmark.as_deref();
        let mut key = subject.key(benchmark);
        let written = row.columns.index(Field::Environment).map_or("", |index| row.raw(index));
        let is_string = matches!(row.syntax, Syntax::Json) && written.starts_with('"');
        let empty = Group { first_line: line, count: 0, is_string };
        let mut group = self.groups.entry(key).or_insert(empty);
        group.count += 1;
        self.has_repeats |= group.count > 1;
        if let Some(name) = name_in(row)? {
            subject.run = self.run.part(&name);
            key = subject.key(benchmark);
            group = self.groups_in_runs.entry(key).or_insert(empty);
            group.count += 1;
        }
        let occurrence = group.count - 1;
        if let Some(cause) = clash(&subject, group, is_string, row) {
            self.clashes.push((line, cause.into()));
            return Ok(None);
        }

        let occurs = |benchmark, count: i64| subject.digest(benchmark, b"occurrence", &count.to_le_bytes());
        let (origin, ordinal) = match &subject.label {
            Some((_, ordinal)) => (key, *ordinal),
            None => (occurs(benchmark, occurrence), occurrence),
        };
        let mut unlabelled = benchmark.map(|_| subject.key(None));
        if let (Some(pair), None) = (unlabelled, &subject.label) {
            let count = *self.across_benchmarks.entry(pair).and_modify(|count| *count += 1).or_default();
            unlabelled = Some(occurs(None, count));
        }
        let Subject { candidate, environment, run, .. } = subject;
        let slot = Slot { origin, position: Position { series: run.series, ordinal } };
        Ok(Some(Identity { execution: Execution { candidate, environment, slot }, unlabelled }))
    }

    /// Once all rows are seen: the group of this one with its size, and its candidate.
    pub(super) fn group_of(&mut self, row: &Row) -> Option<(Digest, usize, Digest)> {
        let subject = self.subject(row).ok()?;
        let key = subject.key(subject.environment.benchmark.as_deref());
        Some((key, self.groups.get(&key)?.count as usize, subject.candidate.digest))
    }

    pub(super) fn benchmarks(&self) -> BTreeSet<Label> {
        self.environments.keys().map(|environment| &environment.benchmark).dedup().cloned().collect()
    }

    pub(super) fn environment_count(&self) -> usize {
        self.environments.len()
    }

    fn subject(&mut self, row: &Row) -> Result<Subject, Unreadable> {
        let environment = self.names.environment(row)?;
        let candidate = self.names.candidate(row)?;
        let label = Some(row.text(Field::Repetition)?).filter(|label| !is_blank(label));
        let label = label.map(|label| match whole_number(&label) {
            Some(number) => (number.to_string(), number),
            None => (label.to_string(), natural_order(&label)),
        });
        Ok(Subject { candidate, environment, label, run: self.run.key })
    }

    fn note_environment(
        &mut self,
        line: u64,
        row: &Row,
        environment: &Environment,
    ) -> Result<(), Unreadable> {
        let mut rivals = Vec::new();
        for &index in &row.columns.rivals {
            rivals.push((&row.columns.headers[index], row.text_at(index)?));
        }
        let rivals = rivals.into_iter().filter(|(_, value)| !value.is_empty());
        let mut rivals = rivals.map(|(header, value)| (header, Digest::of([&*value])));
        let Some(first) = self.environments.get(environment) else {
            let is_totals = !self.environments.is_empty()
                && row.columns.listed.is_none()
                && TOTALS.contains(&&*look(&environment.name));
            self.line_of_totals = is_totals.then_some(line);
            let rivals = rivals.map(|(header, value)| (header.clone(), value)).collect();
            self.environments.insert(environment.clone(), FirstRow { line, rivals });
            return Ok(());
        };
        let differs = |(header, value): &(&String, Digest)| {
            first.rivals.iter().any(|(other, theirs)| other == *header && theirs != value)
        };
        if let Some((rival, _)) = rivals.find(differs) {
            self.disagreement.get_or_insert_with(|| Disagreement {
                environment: environment.clone(),
                header: row.columns.header(Field::Environment).unwrap_or_default().into(),
                rival: rival.clone(),
                lines: [first.line, line],
            });
        }
        Ok(())
    }
}

/// Why the latest row of a group cannot be a further repetition.
fn clash(subject: &Subject, group: &Group, is_string: bool, row: &Row) -> Option<String> {
    let Group { first_line, count: 2.., .. } = group else { return None };
    let names = || [&*subject.candidate.name, &subject.environment.name].map(quoted);
    if let Some((label, _)) = &subject.label {
        let [candidate, environment] = names();
        let cause = format!(
            "repetition {} of {candidate} on {environment} is also on line {first_line}",
            quoted(label)
        );
        return Some(format!("{cause}; remove one of the two, or give them different labels"));
    }
    (is_string != group.is_string && !row.columns.are_repetitions).then(|| {
        let [candidate, environment] = names();
        let cause = format!(
            "{candidate} has {environment} both as a number and as text, here and on line {first_line}"
        );
        format!("{cause}; rename one if they are two tasks, or else give --column repetition=none")
    })
}

/// Labels sort by the digits in them, which suits `run-10` and dates, or else by their first letters.
fn natural_order(label: &str) -> i64 {
    let digits: String = label.chars().filter(char::is_ascii_digit).take(18).collect();
    digits.parse().unwrap_or_else(|_| {
        let letters = label.bytes().map(|byte| byte.to_ascii_lowercase()).chain(std::iter::repeat(0));
        letters.take(7).fold(0, |order, byte| order << 8 | i64::from(byte))
    })
}
