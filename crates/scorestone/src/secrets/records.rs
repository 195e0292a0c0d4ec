//! Removing secrets from the parts of records, and from files.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::mem::take;
use std::sync::Arc;

use scorestone_edn::Value;

use super::{Redactor, shapes};
use crate::record::{Candidate, Environment, Facts, Grader};
use crate::{Digest, Result};

/// A short digest of the keys in `text`, if it has any. A password could be guessed from a digest, and so never
/// goes into one.
pub fn key_digest(text: &str) -> Option<String> {
    let secrets = shapes::find(text.as_bytes()).into_iter().map(|secret| &text.as_bytes()[secret]);
    let keys: Vec<&[u8]> = secrets.filter(|secret| shapes::is_issued_key(secret)).collect();
    (!keys.is_empty()).then(|| format!("{:012x}", Digest::of(keys).short().cast_unsigned() >> 16))
}

impl Redactor {
    /// A name without secrets. Its [`key_digest`] follows, so that names which differ only in a key stay different.
    pub fn name<'a>(&self, name: &'a str) -> Cow<'a, str> {
        let Cow::Owned(clean) = self.text(name) else { return name.into() };
        key_digest(name).map_or(clean.clone(), |digest| format!("{clean} #{digest}")).into()
    }

    /// Removes secrets from the [names](Self::name) of a candidate and an environment.
    pub fn pair(&self, candidate: &mut Candidate, environment: &mut Environment) {
        if let Cow::Owned(name) = self.name(&candidate.name) {
            let named = Candidate::named(&name);
            let hashes_name = *candidate == Candidate::named(&candidate.name);
            *candidate = if hashes_name { named } else { Candidate { digest: candidate.digest, ..named } };
        }
        for name in environment.benchmark.iter_mut().chain([&mut environment.name]) {
            if let Cow::Owned(clean) = self.name(name) {
                *name = Arc::from(clean);
            }
        }
    }

    pub(crate) fn facts(&self, facts: &mut Facts) -> Result<()> {
        self.pair(&mut facts.candidate, &mut facts.environment);
        self.keys(&mut facts.checks);
        self.keys(&mut facts.scores);
        if facts.spend.by_model().iter().any(|(model, _)| self.is_in(model)) {
            facts.spend =
                facts.spend.by_model().iter().map(|(model, usage)| (self.text(model), *usage)).collect();
        }
        if let Grader::Tool { name, version, scorer } = &mut facts.grader {
            [name].into_iter().chain(version).chain(scorer).for_each(|text| self.string(text));
        }
        if let Some(value) = facts.value.as_mut().filter(|value| self.is_in(value.as_str())) {
            *value = self.value(value.to_value()?).canonical()?;
        }
        Ok(())
    }

    fn is_in(&self, text: &str) -> bool {
        !self.find(text.as_bytes()).is_empty()
    }

    pub(crate) fn string(&self, text: &mut String) {
        if let Cow::Owned(clean) = self.text(text) {
            *text = clean;
        }
    }

    /// Names that differed only in a secret are numbered, so that none is lost.
    fn keys<T>(&self, map: &mut BTreeMap<String, T>) {
        if !map.keys().any(|key| self.is_in(key)) {
            return;
        }
        for (index, (mut key, value)) in take(map).into_iter().enumerate() {
            self.string(&mut key);
            map.insert(if map.contains_key(&key) { format!("{key} {index}") } else { key }, value);
        }
    }

    pub(crate) fn value(&self, value: Value) -> Value {
        match value {
            Value::String(text) => Value::String(self.text(&text).into_owned()),
            Value::Keyword(name) if self.is_in(name.as_str()) => {
                Value::String(self.text(name.as_str()).into())
            }
            Value::Vector(items) => Value::Vector(items.into_iter().map(|item| self.value(item)).collect()),
            Value::Set(items) => Value::Set(items.into_iter().map(|item| self.value(item)).collect()),
            Value::Map(map) => {
                Value::Map(map.into_iter().map(|(key, item)| (self.value(key), self.value(item))).collect())
            }
            other => other,
        }
    }

    pub(crate) fn file(&self, file: &mut File) -> io::Result<()> {
        // This redactor's own count may be moved by other threads.
        let trial = Self { literals: self.literals.clone(), ..Self::default() };
        trial.copy(file, io::sink())?;
        if trial.removed() > 0 {
            *file = self.copy(file, tempfile::tempfile()?)?;
        }
        Ok(())
    }

    fn copy<W: Write>(&self, file: &mut File, target: W) -> io::Result<W> {
        let mut writer = self.writer(target);
        file.rewind()?;
        io::copy(file, &mut writer)?;
        writer.finish()
    }
}
