//! OpenSSH's allowed-signers file: whose keys are trusted, for what and when.

use std::path::Path;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use ssh_key::public::KeyData;
use ssh_key::{Algorithm, PublicKey};

use crate::error::{Error, Rejection, Result};
use crate::pattern::list_matches;
use crate::statement::NAMESPACE;

/// The keys whose signatures are accepted.
#[derive(Clone, Debug)]
pub struct Signers {
    lines: Vec<Line>,
    identity: Option<String>,
    time: Timestamp,
}

#[derive(Clone, Debug)]
struct Line {
    principals: String,
    options: Options,
    key: KeyData,
}

#[derive(Clone, Debug, Default)]
struct Options {
    namespaces: Option<String>,
    valid_after: Option<Timestamp>,
    valid_before: Option<Timestamp>,
}

impl Signers {
    /// Reads the file. A line that cannot be honoured in full is an error, whichever key it is about.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(Error::about_file(path))?;
        let refuse = |why| Error::Signers { path: path.into(), why };
        let mut lines = Vec::new();
        for (number, text) in (1..).zip(String::from_utf8_lossy(&bytes).lines().map(str::trim)) {
            if !text.is_empty() && !text.starts_with('#') {
                lines.push(Line::parse(text).map_err(|why| refuse(format!("line {number}: {why}")))?);
            }
        }
        if lines.is_empty() {
            return Err(refuse("it lists no key".into()));
        }
        Ok(Self { lines, identity: None, time: Timestamp::now() })
    }

    /// Accepts only the keys that the file gives to `identity`, as `ssh-keygen -I` does.
    pub fn only(self, identity: &str) -> Self {
        Self { identity: Some(identity.into()), ..self }
    }

    /// Takes the keys that were valid at `time` instead of now. It is written as in the file.
    pub fn at(self, time: &str) -> Result<Self> {
        Ok(Self { time: parse_time(time).ok_or_else(|| Error::Time(time.into()))?, ..self })
    }

    pub(crate) fn has(&self, key: &KeyData) -> bool {
        self.lines.iter().any(|line| line.key == *key)
    }

    /// Who may sign with `key`, by the first line that allows it.
    pub(crate) fn signer(&self, key: &KeyData) -> Result<String, Rejection> {
        let mut objections = Vec::new();
        for line in self.lines.iter().filter(|line| line.key == *key) {
            match self.objection(line) {
                Some(objection) => objections.push(objection),
                None => return Ok(self.identity.clone().unwrap_or_else(|| line.principals.clone())),
            }
        }
        Err(Rejection::NotAllowed(objections.join(", and ")))
    }

    fn objection(&self, Line { principals, options, .. }: &Line) -> Option<String> {
        match &self.identity {
            Some(identity) if !list_matches(principals, identity) => {
                return Some(format!("for {principals} and not for {identity}"));
            }
            None if principals
                .split(',')
                .all(|one| one.starts_with('!') || !list_matches(principals, one)) =>
            {
                return Some(format!("for nobody ({principals})"));
            }
            _ => {}
        }
        if let Some(list) = options.namespaces.as_ref().filter(|list| !list_matches(list, NAMESPACE)) {
            return Some(format!("with namespaces=\"{list}\", which leaves out \"{NAMESPACE}\""));
        }
        let now = self.time.as_second();
        if let Some(start) = options.valid_after.filter(|start| now < start.as_second()) {
            return Some(format!("it is not valid until {start}"));
        }
        options.valid_before.filter(|end| now > end.as_second()).map(|end| format!("it expired at {end}"))
    }
}

impl Line {
    fn parse(text: &str) -> Result<Self, String> {
        let (principals, rest) = split_unquoted(text, char::is_whitespace)?;
        if parse_key(text).is_ok() {
            return Err("the key needs a principal before it, such as an email address".into());
        }
        let rest = rest.trim_start();
        let (first, after_first) = split_unquoted(rest, char::is_whitespace)?;
        // The text of every key starts with the length of its type's name, which is small.
        let (options, key) = if after_first.trim_start().starts_with("AAAA") {
            (Options::default(), rest)
        } else if after_first.is_empty() {
            return Err("it is not `PRINCIPALS [OPTIONS] KEY-TYPE KEY`".into());
        } else {
            (Options::parse(first)?, after_first)
        };
        Ok(Self { principals: principals.replace('"', ""), options, key: parse_key(key)? })
    }
}

impl Options {
    fn parse(mut text: &str) -> Result<Self, String> {
        let mut options = Self::default();
        while !text.is_empty() {
            let (option, rest) = split_unquoted(text, |character| character == ',')?;
            text = rest;
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let value = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
            let value = value.filter(|value| !value.contains('"'));
            let value = || value.ok_or_else(|| format!("the value of {name} must be in double quotes"));
            let time = || {
                let text = value()?;
                parse_time(text).ok_or_else(|| format!("{name}: {}", Error::Time(text.into())))
            };
            let is_repeated = match name.to_ascii_lowercase().as_str() {
                "namespaces" => options.namespaces.replace(value()?.into()).is_some(),
                "valid-after" => options.valid_after.replace(time()?).is_some(),
                "valid-before" => options.valid_before.replace(time()?).is_some(),
                _ => return Err(format!("the option \"{name}\" is not supported")),
            };
            if is_repeated {
                return Err(format!("{name} is given twice"));
            }
        }
        if options.valid_after.zip(options.valid_before).is_some_and(|(start, end)| end <= start) {
            return Err("valid-before is not later than valid-after".into());
        }
        Ok(options)
    }
}

/// What is before and after the first separator outside double quotes.
fn split_unquoted(text: &str, is_separator: fn(char) -> bool) -> Result<(&str, &str), String> {
    let mut is_quoted = false;
    for (place, character) in text.char_indices() {
        if character == '"' {
            is_quoted = !is_quoted;
        } else if !is_quoted && is_separator(character) {
            return Ok((&text[..place], &text[place + character.len_utf8()..]));
        }
    }
    if is_quoted { Err("a quote is not closed".into()) } else { Ok((text, "")) }
}

fn parse_key(text: &str) -> Result<KeyData, String> {
    use Algorithm::{Ecdsa, Ed25519, Rsa, SkEcdsaSha2NistP256, SkEd25519};
    let mut words = text.split_whitespace();
    let kind = words.next().unwrap_or_default();
    if !matches!(
        Algorithm::new(kind),
        Ok(Ed25519 | Ecdsa { .. } | Rsa { .. } | SkEd25519 | SkEcdsaSha2NistP256)
    ) {
        return Err(format!("the key type \"{kind}\" is not supported"));
    }
    let key = PublicKey::from_openssh(&format!("{kind} {}", words.next().unwrap_or_default()));
    Ok(key.map_err(|error| format!("the key cannot be read ({error})"))?.key_data().clone())
}

/// `YYYYMMDD` or `YYYYMMDDHHMM[SS]`, in the system's time zone unless `Z` or `UTC` follows.
fn parse_time(text: &str) -> Option<Timestamp> {
    let text = text.to_ascii_uppercase();
    let (digits, zone) = match text.strip_suffix('Z').or_else(|| text.strip_suffix("UTC")) {
        Some(digits) => (digits, TimeZone::UTC),
        None => (text.as_str(), TimeZone::system()),
    };
    if !matches!(digits.len(), 8 | 12 | 14) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits = format!("{digits:0<14}");
    let pair = |start: usize| digits[start..start + 2].parse::<i8>().ok();
    let year = digits[..4].parse().ok()?;
    let time = DateTime::new(year, pair(4)?, pair(6)?, pair(8)?, pair(10)?, pair(12)?, 0).ok()?;
    // The last day of 9999 is a common way to write "never", and is past the last Timestamp.
    Some(zone.to_timestamp(time).unwrap_or(Timestamp::MAX))
}
