//! The candidate and the environment that a row names.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use scorestone::Digest;
use scorestone::record::{Candidate, Environment, MAX_NAME_BYTES};
use scorestone::secrets::Redactor;
use unicode_normalization::UnicodeNormalization;

use super::cell::{before_float, is_blank, quoted};
use super::choices::Choices;
use super::lacking::absent;
use super::row::Row;
use crate::Field;
use crate::base::{Label, Unreadable, excerpt, leading_bits};

/// How much of a variant's value is in a candidate's name.
const LONGEST_VARIANT: usize = 40;

pub(super) struct Names<'a> {
    choices: &'a Choices,
    redactor: &'a Redactor,
    /// By how they are written, as are the next two.
    candidates: HashMap<String, Candidate>,
    benchmarks: HashMap<String, Arc<str>>,
    tasks: HashMap<String, Arc<str>>,
    /// What each name stood for before a secret was taken out of it.
    redacted: HashMap<(Field, Arc<str>), Digest>,
    /// The first name of each look.
    looks: HashMap<String, Arc<str>>,
    /// The first two names that the table itself has for candidates, if the user's stands for them.
    pub(super) renamed: Vec<String>,
    pub(super) warnings: Vec<String>,
}

impl<'a> Names<'a> {
    pub(super) fn new(choices: &'a Choices, redactor: &'a Redactor) -> Self {
        let (candidates, benchmarks, tasks, redacted, looks, renamed, warnings) = Default::default();
        Self { choices, redactor, candidates, benchmarks, tasks, redacted, looks, renamed, warnings }
    }

    pub(super) fn candidate(&mut self, row: &Row) -> Result<Candidate, Unreadable> {
        let mut written = match (row.text(Field::Agent)?, row.text(Field::Model)?) {
            _ if row.columns.has(Field::Candidate) => row.text(Field::Candidate)?,
            (agent, model) if agent.is_empty() => model,
            (agent, model) if model.is_empty() => agent,
            (agent, model) => format!("{agent} ({model})").into(),
        };
        if let Some(given) = self
            .choices
            .candidate
            .as_deref()
            .filter(|_| written.is_empty() || self.choices.renames || self.choices.pools())
        {
            let is_new = !written.is_empty()
                && !self.choices.pools()
                && !self.renamed.iter().any(|name| *name == written);
            if is_new && self.renamed.len() < 2 {
                self.renamed.push(written.into());
            }
            written = given.into();
        }
        if written.is_empty() && !row.columns.has_candidate() {
            return Err(absent(&row.columns, Field::Candidate));
        } else if !written.is_empty() && !row.columns.variants.is_empty() {
            written = with_variants(&written, row)?.into();
        }
        if let Some(known) = self.candidates.get(&*written) {
            return Ok(known.clone());
        }
        let name = self.name(&written, Field::Candidate)?;
        let first = self.looks.entry(look(&name)).or_insert(name.clone());
        if *first != name {
            let [first, name] = [&**first, &name].map(quoted);
            self.warnings.push(format!("the candidates {first} and {name} look alike, and are kept apart"));
        }
        Ok(self.candidates.entry(written.into()).or_insert(Candidate::named(&name)).clone())
    }

    pub(super) fn environment(&mut self, row: &Row) -> Result<Environment, Unreadable> {
        if !row.columns.has(Field::Environment) {
            return Err(absent(&row.columns, Field::Environment));
        }
        let benchmark = self.benchmark(row)?;
        let mut written = row.text(Field::Environment)?;
        let own = benchmark.as_deref().filter(|_| self.choices.is_qualified);
        if let Some(bare) = own.and_then(|benchmark| written.strip_prefix(benchmark)?.strip_prefix('/')) {
            written = bare.to_owned().into();
        }
        if let Some(name) = self.tasks.get(&*written) {
            return Ok(Environment { benchmark, name: name.clone(), digest: None });
        }
        let is_exact = self.choices.is_first_version || row.columns.listed.is_some();
        let number = if is_exact { Ok(None) } else { before_float(&written) };
        let number = number.map_err(|why| format!("the environment {} {why}", quoted(&written)))?;
        let name = self.name(number.as_deref().unwrap_or(&written), Field::Environment)?;
        self.tasks.insert(written.into(), name.clone());
        Ok(Environment { benchmark, name, digest: None })
    }

    fn benchmark(&mut self, row: &Row) -> Result<Label, Unreadable> {
        let written = row.text(Field::Benchmark)?;
        if is_blank(&written) {
            return Ok(self.choices.benchmark.clone());
        } else if let Some(known) = self.benchmarks.get(&*written) {
            return Ok(Some(known.clone()));
        }
        let name = self.name(&written, Field::Benchmark)?;
        Ok(Some(self.benchmarks.entry(written.into()).or_insert(name).clone()))
    }

    /// A name that the table has not yet had in this spelling.
    fn name(&mut self, written: &str, field: Field) -> Result<Arc<str>, Unreadable> {
        if written.is_empty() {
            return Err(format!("the {field} is empty").into());
        } else if written.len() > MAX_NAME_BYTES {
            return Err(format!("the {field}'s name is longer than {MAX_NAME_BYTES} bytes").into());
        }
        let is_first = self.choices.is_first_version;
        let clean = match field {
            _ if is_first => self.redactor.text(written),
            Field::Environment | Field::Benchmark => self.redactor.task_name(written),
            _ => self.redactor.name(written),
        };
        let name: Arc<str> = clean.nfc().collect::<String>().into();
        if matches!(clean, Cow::Owned(_)) && !is_first {
            let whole = Digest::of([written]);
            if *self.redacted.entry((field, name.clone())).or_insert(whole) != whole {
                let cause = format!("two {field}s are {} once a secret is removed", quoted(&name));
                return Err(format!("{cause}; give them names without it").into());
            }
        }
        Ok(name)
    }
}

/// `m (prompt=short)`. A value that is too long is told apart by a digest.
fn with_variants(name: &str, row: &Row) -> Result<String, Unreadable> {
    let mut settings = Vec::new();
    for &index in &row.columns.variants {
        let value = row.text_at(index)?;
        let value = before_float(&value).ok().flatten().unwrap_or_else(|| value.nfc().collect());
        let clean = Redactor::default().configuration(value.as_bytes());
        let clean = String::from_utf8_lossy(&clean);
        let mut shown = excerpt(&clean, LONGEST_VARIANT);
        if shown != clean {
            shown += &format!(" #{:08x}", leading_bits(Digest::of([&*clean]), 32));
        }
        if !value.is_empty() {
            settings.push(format!("{}={shown}", row.columns.headers[index]));
        }
    }
    Ok(if settings.is_empty() { name.into() } else { format!("{name} ({})", settings.iter().join(", ")) })
}

/// What is left of a name without its case, spacing and final punctuation.
pub(super) fn look(name: &str) -> String {
    let folded: String = name.nfkc().flat_map(char::to_lowercase).collect();
    folded.trim_end_matches(['.', ':']).split_whitespace().collect::<Vec<_>>().join(" ")
}
