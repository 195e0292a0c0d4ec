//! The rules file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::settings::Setting;
use crate::{Classify, ErrorClass, ErrorKind};

/// What a board asks of each candidate. It is parsed from TOML.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub(super) environments: Option<Environments>,
    pub(super) min_repetitions: Option<usize>,
    pub(super) max_faults: Option<f64>,
    pub(super) transcripts: Option<Transcripts>,
    pub(super) settings: Vec<Setting>,
}

#[derive(Clone, Debug)]
pub(super) enum Environments {
    Count(usize),
    Named(BTreeSet<String>),
}

/// The Attempts that must have a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Transcripts {
    Passes,
    All,
}

/// Why a rules file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// It cannot be read.
    #[error(transparent)]
    Unreadable(#[from] std::io::Error),
    /// It is not TOML, or has an unknown key or a wrong value.
    #[error("line {line}: {message}")]
    Invalid {
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
}

impl Classify for RulesError {
    fn class(&self) -> ErrorClass {
        ErrorKind::Failed.tagged("rules_file")
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    environments: Option<Spanned<Value>>,
    min_repetitions: Option<Spanned<Value>>,
    max_faults: Option<Spanned<Value>>,
    transcripts: Option<Spanned<Value>>,
    #[serde(default)]
    settings: BTreeMap<Spanned<String>, Value>,
}

/// Keys that TOML puts into `[settings]` if they are written below it, where they would check nothing.
const KEYS: [&str; 4] = ["environments", "min_repetitions", "max_faults", "transcripts"];

impl Rules {
    /// Reads a rules file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, RulesError> {
        std::fs::read_to_string(path)?.parse()
    }
}

impl FromStr for Rules {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        let file: File = toml::from_str(text)
            .map_err(|error| invalid(text, error.span().map_or(0, |span| span.start), error.message()))?;
        let mut settings = Vec::new();
        for (key, value) in &file.settings {
            let name = key.get_ref();
            if KEYS.contains(&name.as_str()) {
                return Err(invalid(text, key.span().start, format!("`{name}` must come before [settings]")));
            }
            add_settings(name, value, &mut settings).map_err(|why| invalid(text, key.span().start, why))?;
        }
        Ok(Self {
            environments: read(text, file.environments, environments)?,
            min_repetitions: read(text, file.min_repetitions, |value| {
                positive(value).ok_or("`min_repetitions` must be a whole number from 1 up")
            })?,
            max_faults: read(text, file.max_faults, max_faults)?,
            transcripts: read(text, file.transcripts, transcripts)?,
            settings,
        })
    }
}

fn invalid(text: &str, offset: usize, message: impl Into<String>) -> RulesError {
    let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    RulesError::Invalid { line, message: message.into() }
}

fn read<T>(
    text: &str,
    value: Option<Spanned<Value>>,
    convert: impl Fn(&Value) -> Result<T, &'static str>,
) -> Result<Option<T>, RulesError> {
    let convert = |value: Spanned<Value>| {
        convert(value.get_ref()).map_err(|why| invalid(text, value.span().start, why))
    };
    value.map(convert).transpose()
}

fn positive(value: &Value) -> Option<usize> {
    value.as_integer()?.try_into().ok().filter(|&number| number > 0)
}

fn environments(value: &Value) -> Result<Environments, &'static str> {
    let environments = match value.as_array().filter(|names| !names.is_empty()) {
        Some(names) => {
            let names: Option<_> = names.iter().map(|name| name.as_str().map(String::from)).collect();
            names.map(Environments::Named)
        }
        None => positive(value).map(Environments::Count),
    };
    environments.ok_or("`environments` must be a whole number from 1 up, or a list of names in quotes")
}

fn max_faults(value: &Value) -> Result<f64, &'static str> {
    let share = value.as_float().or(value.as_integer().map(|whole| whole as f64));
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("`max_faults` must be a share from 0 to 1")
}

fn transcripts(value: &Value) -> Result<Transcripts, &'static str> {
    match value.as_str() {
        Some("passes") => Ok(Transcripts::Passes),
        Some("all") => Ok(Transcripts::All),
        _ => Err("`transcripts` must be \"passes\" or \"all\""),
    }
}

/// A table stands for its keys, which is how TOML reads a dotted name without quotes.
fn add_settings(pattern: &str, value: &Value, settings: &mut Vec<Setting>) -> Result<(), String> {
    if let Some(table) = value.as_table() {
        return table
            .iter()
            .try_for_each(|(key, value)| add_settings(&format!("{pattern}.{key}"), value, settings));
    }
    let wanted = as_json(value).ok_or_else(|| {
        format!("{pattern:?} must be a finite number, text, true, false or a list of those")
    })?;
    let setting = Setting::new(pattern, wanted).map_err(|error| format!("{pattern:?}: {}", error.kind()))?;
    settings.push(setting);
    Ok(())
}

fn as_json(value: &Value) -> Option<serde_json::Value> {
    match value {
        Value::String(text) => Some(text.as_str().into()),
        Value::Integer(whole) => Some((*whole).into()),
        Value::Float(number) => number.is_finite().then(|| (*number).into()),
        Value::Boolean(truth) => Some((*truth).into()),
        Value::Array(items) => items.iter().map(as_json).collect(),
        Value::Datetime(_) | Value::Table(_) => None,
    }
}
