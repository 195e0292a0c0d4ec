//! The environment variables that commands get.

use std::env;
use std::ffi::OsString;

use scorestone::secrets::{REDACTED, Redactor, is_credential_name};
use serde::Deserialize;

pub(crate) type Variables = Vec<(OsString, OsString)>;

const USUAL: [&str; 10] =
    ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR"];

/// Toolchains that are found through HOME, and would be lost with a private one.
const TOOLCHAINS: [(&str, &str); 2] = [("RUSTUP_HOME", ".rustup"), ("PYTHONUSERBASE", ".local")];

/// Words that are found in the names of credentials, and of settings such as TOKEN_BUDGET too.
const SUGGESTIVE: [&str; 10] =
    ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASS", "PWD", "PAT", "AUTH", "CREDS", "DSN"];

/// What every command inherits.
pub(crate) fn usual() -> Variables {
    let is_usual = |name: &str| USUAL.contains(&name) || name.starts_with("LC_");
    let mut variables: Variables =
        env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_usual)).collect();
    for (name, folder) in TOOLCHAINS {
        let default = env::home_dir().map(|home| home.join(folder)).filter(|path| path.is_dir());
        if let Some(value) = env::var_os(name).or(default.map(Into::into)) {
            variables.push((name.into(), value));
        }
    }
    variables
}

pub(crate) fn set(variables: &mut Variables, name: &str, value: impl Into<OsString>) {
    variables.retain(|(known, _)| known != name);
    variables.push((name.into(), value.into()));
}

/// Adds what a command's `env` names.
pub(crate) fn pass(variables: &mut Variables, env: &[Passed]) {
    for Passed { name, value, .. } in env {
        if let Some(value) = value {
            set(variables, name, value);
        }
    }
}

/// One entry of `env`: `NAME`, which is passed through, or `NAME=value`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Passed {
    pub(crate) name: String,
    pub(crate) value: Option<OsString>,
    is_fixed: bool,
}

impl TryFrom<String> for Passed {
    type Error = &'static str;

    fn try_from(entry: String) -> Result<Self, Self::Error> {
        let (name, fixed) =
            entry.split_once('=').map_or((&*entry, None), |(name, value)| (name, Some(value)));
        if name.is_empty()
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            || entry.contains('\0')
        {
            return Err("expected a variable's NAME, without `$`, or NAME=value");
        } else if name.starts_with("SCORESTONE_") {
            return Err("variables that begin with SCORESTONE_ cannot be passed");
        }
        let value = fixed.map(OsString::from).or_else(|| env::var_os(name));
        Ok(Self { name: name.into(), value, is_fixed: fixed.is_some() })
    }
}

impl Passed {
    fn has_word(&self, words: &[&str]) -> bool {
        self.name.split('_').any(|word| is_among(word, words))
    }

    /// Its value, if that must not reach the ledger.
    pub(crate) fn credential(&self) -> Option<&str> {
        let value = self.value.as_ref()?.to_str()?;
        (self.is_named_as_credential(value) || Redactor::default().text(value) != value).then_some(value)
    }

    fn is_named_as_credential(&self, value: &str) -> bool {
        let stem = unnumbered(&self.name);
        let is_suggestive = self.has_word(&SUGGESTIVE) && self.name != "PWD";
        // DB_PASS=123456 is a password, and N_PASS=3 is a count.
        let is_pin =
            value.len() >= 6 && stem.rsplit('_').take(1).any(|word| is_among(word, &["PASS", "PWD"]));
        is_credential_name(stem) || is_suggestive && (is_pin || !is_number_or_boolean(value))
    }

    /// What it adds to a definition. A setting such as MODEL counts with its value; a credential, or what
    /// describes the machine, by its name alone. What stands around a secret, as in a list of arguments, counts.
    pub(crate) fn definition(&self) -> String {
        let value = self.value.as_deref().unwrap_or_default().to_string_lossy();
        let describes_machine = value.starts_with('/')
            || value.contains("://")
            || self.has_word(&["PATH", "HOME", "DIR", "URL", "HOST", "PORT", "PROXY", "DEVICES", "DISPLAY"]);
        let clean = Redactor::default().text(&value);
        let is_credential = self.is_named_as_credential(&value) || clean.trim() == REDACTED;
        if is_credential || value.is_empty() || describes_machine && !self.is_fixed {
            self.name.clone()
        } else {
            format!("{}={clean}", self.name)
        }
    }
}

/// TOKEN for TOKEN2 and TOKEN_2.
fn unnumbered(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_')
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| unnumbered(word).eq_ignore_ascii_case(known))
}

/// A number of more digits may be a key.
fn is_number_or_boolean(value: &str) -> bool {
    value.parse::<f64>().is_ok() && value.bytes().filter(u8::is_ascii_digit).count() <= 9
        || ["true", "false", "yes", "no", "on", "off"].iter().any(|word| value.eq_ignore_ascii_case(word))
}
