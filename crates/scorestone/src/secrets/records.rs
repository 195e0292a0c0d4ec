//! Removing secrets from the parts of records.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem::take;

use scorestone_edn::Value;

use super::{Redactor, search};
use crate::Result;
use crate::record::{Facts, Grader};

impl Redactor {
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
        let is_suspect = |edn: &str| search::has_cue(edn.as_bytes()) || self.is_in(edn);
        if let Some(value) = facts.value.as_mut().filter(|value| is_suspect(value.as_str())) {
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
                let entries = map.into_iter().map(|(key, item)| (self.entry(&key, item), key));
                Value::Map(entries.map(|(item, key)| (self.value(key), item)).collect())
            }
            other => other,
        }
    }

    /// A field's value, whose name may show it to be a secret.
    fn entry(&self, key: &Value, item: Value) -> Value {
        let name = match key {
            Value::String(name) => name.as_str(),
            Value::Keyword(name) => name.as_str(),
            _ => "",
        };
        let Value::String(text) = &item else { return self.value(item) };
        let lead = format!("\"{name}\": \"");
        let inside = |offset: usize| offset.saturating_sub(lead.len()).min(text.len());
        let secrets = self.find(format!("{lead}{text}\"").as_bytes()).into_iter();
        let secrets = secrets.map(|secret| inside(secret.start)..inside(secret.end));
        let clean = self.replace(text.as_bytes(), secrets.filter(|secret| !secret.is_empty()).collect());
        Value::String(String::from_utf8_lossy(&clean).into_owned())
    }
}
