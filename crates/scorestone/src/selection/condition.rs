//! One `KEY=VALUE`, and which values meet it.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use globset::{Glob, GlobBuilder, GlobMatcher};
use itertools::Itertools;
use serde_json::Value;
use strum::{Display, VariantArray};

use super::SelectError;
use super::key::{Attribute, Family, Key, Meaning};
use crate::record::{Ending, Fault};

/// Longer signs come first, since they start with the shorter ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
enum Sign {
    #[strum(serialize = "!=")]
    IsNot,
    #[strum(serialize = "<=")]
    AtMost,
    #[strum(serialize = ">=")]
    AtLeast,
    #[strum(serialize = "=")]
    Is,
    #[strum(serialize = "<")]
    Below,
    #[strum(serialize = ">")]
    Above,
}

/// What one value of an entry must be: `ending=timeout`, `repo!=django/*` or `score.style<0.5`.
#[derive(Clone, Debug)]
pub struct Condition {
    pub(super) key: Key,
    sign: Sign,
    text: String,
    number: Option<f64>,
    pattern: Option<GlobMatcher>,
}

impl Condition {
    /// `key=value`, whatever characters either has. An empty value asks for entries that have none.
    pub fn equal(key: &str, value: &str) -> Result<Self, SelectError> {
        Self::new(key.into(), Sign::Is, value)
    }

    fn new(key: Key, sign: Sign, text: &str) -> Result<Self, SelectError> {
        let text = match (&key.0, text.trim()) {
            (Meaning::Member(Family::Check, _), "passed") => "true",
            (Meaning::Member(Family::Check, _), "failed") => "false",
            (Meaning::Attribute(Attribute::Outcome), "faulted") => "fault",
            (_, text) => text,
        };
        let pattern =
            text.contains('*').then(|| wildcards(text)).flatten().map(|glob| glob.compile_matcher());
        let may_be_score = matches!(key.0, Meaning::Member(Family::Score, _) | Meaning::Bare(_));
        let number = number(text).or_else(|| truth(text).filter(|_| may_be_score));
        let this = Self { key, sign, text: text.into(), number, pattern };
        let refusal = |cause: String| Err(SelectError::Condition { text: this.to_string(), cause });
        match words(&this.key) {
            _ if this.key.to_string().is_empty() => refusal("it names no key".into()),
            _ if this.compares() && this.number.is_none() => refusal(format!("{sign} takes a number")),
            Some(words) if !text.is_empty() && !words.iter().any(|word| this.is_equal_to_word(word)) => {
                refusal(format!("{} is one of {}", this.key, words.join(", ")))
            }
            None if is_numeric(&this.key) && !text.is_empty() && this.number.is_none() => {
                refusal(format!("{} is a number", this.key))
            }
            _ => Ok(this),
        }
    }

    /// Whether it is a `KEY=VALUE`. Several of those with one key admit any of their values.
    pub(super) fn is_alternative(&self) -> bool {
        self.sign == Sign::Is
    }

    /// The name or glob that it asks for, if it is an `attribute=NAME`.
    pub(super) fn name_of(&self, attribute: Attribute) -> Option<&str> {
        (self.is_alternative() && self.key.0 == Meaning::Attribute(attribute)).then_some(&self.text)
    }

    /// Whether an entry with this value meets it. A list does if one of its members does.
    pub(super) fn admits(&self, value: &Value) -> Result<bool, SelectError> {
        let mut members = members(value).peekable();
        let Some(bound) = self.number.filter(|_| self.compares()) else {
            let is_equal = if self.text.is_empty() {
                members.peek().is_none()
            } else {
                members.any(|one| self.is_equal(one))
            };
            return Ok(is_equal == (self.sign == Sign::Is));
        };
        for member in members {
            let Some(found) = member.as_f64().or_else(|| number(member.as_str()?)) else {
                let cause = format!("an Attempt has \"{:.60}\" there, which is no number", text_of(member));
                return Err(SelectError::Condition { text: self.to_string(), cause });
            };
            let holds = match self.sign {
                Sign::AtMost => found <= bound,
                Sign::AtLeast => found >= bound,
                Sign::Below => found < bound,
                _ => found > bound,
            };
            if holds {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn compares(&self) -> bool {
        !matches!(self.sign, Sign::Is | Sign::IsNot)
    }

    fn is_equal(&self, value: &Value) -> bool {
        match value {
            Value::String(name) if self.key.0 == Meaning::Attribute(Attribute::Model) => {
                models_in(name).any(|model| self.is_equal_to_text(model))
            }
            Value::Bool(_) => self.is_equal_to_word(&value.to_string()),
            // Two long whole numbers can be one float, so those go by their digits.
            Value::Number(found) if found.is_f64() || self.text.parse::<i128>().is_err() => {
                found.as_f64() == self.number || self.is_equal_to_text(&text_of(value))
            }
            _ => self.is_equal_to_text(&text_of(value)),
        }
    }

    fn is_equal_to_word(&self, word: &str) -> bool {
        let is_flag = matches!(word, "true" | "false");
        self.is_equal_to_text(word) || is_flag && self.text.eq_ignore_ascii_case(word)
    }

    fn is_equal_to_text(&self, text: &str) -> bool {
        text == self.text || self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
    }
}

/// A candidate's name stands in for a model that no spend names. Importers write such a name as
/// `agent + model (settings)`, `model (settings)` or `agent (model)`.
fn models_in(name: &str) -> impl Iterator<Item = &str> {
    let (subject, within) =
        name.strip_suffix(')').and_then(|name| name.split_once(" (")).unwrap_or((name, name));
    [name, within].into_iter().chain(subject.split(" + "))
}

/// The members of a list, or else the value itself. Null and blank text are no value.
pub(super) fn members(value: &Value) -> impl Iterator<Item = &Value> {
    let all = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    all.iter().filter(|one| !one.is_null() && one.as_str().is_none_or(|text| !text.trim().is_empty()))
}

/// A value as a user would type it.
pub(super) fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.trim().into(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string().into(),
        _ => value.to_string().into(),
    }
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// A score that was given as true or false is kept as 1 or 0.
fn truth(text: &str) -> Option<f64> {
    text.to_ascii_lowercase().parse::<bool>().ok().map(f64::from)
}

/// Only `*` is special, since the names of tests are full of brackets.
fn wildcards(text: &str) -> Option<Glob> {
    // A glob gives two stars in a row another meaning.
    let text: String = text.chars().dedup_by(|left, right| (*left, *right) == ('*', '*')).collect();
    let pattern = text.split('*').map(globset::escape).join("*");
    GlobBuilder::new(&pattern).backslash_escape(false).build().ok()
}

/// The values that a key can have, if they are few and fixed.
fn words(key: &Key) -> Option<Vec<String>> {
    fn all(words: &[impl ToString]) -> Option<Vec<String>> {
        Some(words.iter().map(ToString::to_string).collect())
    }
    match key.0 {
        Meaning::Attribute(Attribute::Outcome) => all(&["passed", "failed", "measured", "fault", "missing"]),
        Meaning::Attribute(Attribute::Fault) => all(Fault::VARIANTS),
        Meaning::Attribute(Attribute::Ending) => all(Ending::VARIANTS),
        Meaning::Attribute(Attribute::Evidence) => all(&["present", "omitted", "purged"]),
        Meaning::Attribute(Attribute::Passed) | Meaning::Member(Family::Check, _) => all(&["true", "false"]),
        _ => None,
    }
}

fn is_numeric(key: &Key) -> bool {
    match key.0 {
        Meaning::Attribute(Attribute::Repetition | Attribute::Reward) | Meaning::Member(Family::Score, _) => {
            true
        }
        Meaning::Attribute(attribute) => (Attribute::CostUsd..=Attribute::Duration).contains(&attribute),
        _ => false,
    }
}

impl FromStr for Condition {
    type Err = SelectError;

    fn from_str(text: &str) -> Result<Self, SelectError> {
        let found = Sign::VARIANTS.iter().filter_map(|&sign| Some((text.find(&sign.to_string())?, sign)));
        let Some((start, sign)) = found.min_by_key(|&(start, _)| start) else {
            let cause = "write KEY=VALUE, or use one of !=, <, <=, > and >=".into();
            return Err(SelectError::Condition { text: text.into(), cause });
        };
        let value = &text[start + sign.to_string().len()..];
        if sign == Sign::Is && value.starts_with('=') {
            return Err(SelectError::Condition { text: text.into(), cause: "write one =".into() });
        }
        Self::new(text[..start].into(), sign, value)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}{}", self.key, self.sign, self.text)
    }
}

impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        (&self.key, self.sign, &self.text) == (&other.key, other.sign, &other.text)
    }
}

impl Eq for Condition {}
