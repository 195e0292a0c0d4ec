//! From a harness's settings to a candidate.

use std::collections::BTreeMap;

use itertools::Itertools;
use scorestone::record::Candidate;
use scorestone::secrets::{REDACTED, Redactor, is_credential_name};
use scorestone::{Digest, NewAttachment};

use super::{Json, leading_bits, object_of, quoted};

/// The most characters of one key or value, and of all settings, in a name.
const LONGEST_WORD: usize = 48;
const LONGEST_SETTINGS: usize = 80;

/// Settings that say how a model is reached or how a run is logged, and that change no answer.
const PLUMBING: &[&str] = &[
    "adaptive_connections",
    "attempt_timeout",
    "batch",
    "batch_size",
    "cache_dir",
    "cache_prompt",
    "device",
    "gpu_memory_utilization",
    "max_connections",
    "max_retries",
    "max_transient_retries",
    "num_concurrent",
    "stream_idle_timeout",
    "trust_remote_code",
];

/// The settings that can change a score. Credentials are none of them.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Setup {
    /// Canonical JSON by dotted key.
    values: BTreeMap<String, String>,
    /// The keys that the name shows, most telling first.
    shown: Vec<String>,
}

/// A candidate with the settings that define it.
#[derive(Clone)]
pub(crate) struct Profile {
    pub(crate) candidate: Candidate,
    json: Vec<u8>,
}

impl Setup {
    /// Adds a setting, or an object's settings under dotted keys. Null and empty values are the defaults.
    pub(crate) fn set(&mut self, key: &str, value: Json<'_>) {
        let name = last_part(key);
        if PLUMBING.contains(&name) || (is_credential_name(name) && value.figure().is_none()) {
            return;
        }
        if value.is_object() {
            return self.set_all(key, value, &[]);
        }
        let value = value.canonical();
        if !["null", "[]", "\"\""].contains(&&*value) {
            self.insert(key, value);
        }
    }

    /// Adds the settings of an object, but for those `ignored`.
    pub(crate) fn set_all(&mut self, prefix: &str, settings: Json<'_>, ignored: &[&str]) {
        let settings = settings.object();
        for (key, value) in
            settings.iter().filter(|(key, _)| !ignored.contains(key)).sorted_by_key(|(key, _)| *key)
        {
            self.set(&if prefix.is_empty() { key.into() } else { format!("{prefix}.{key}") }, value);
        }
    }

    pub(crate) fn set_text(&mut self, key: &str, text: &str) {
        self.insert(key, quoted(text));
    }

    /// Adds a setting that tells candidates apart, and that their names leave out.
    pub(crate) fn set_unnamed(&mut self, key: &str, value: Json<'_>) {
        let shown = self.shown.len();
        self.set(key, value);
        self.shown.truncate(shown);
    }

    /// Adds text of any length by its digest, and not to the name.
    pub(crate) fn set_unnamed_text(&mut self, key: &str, text: &str) {
        let digest = Digest::of([&*Redactor::default().text(text)]);
        self.values.insert(format!("{key}_digest"), format!("\"{digest}\""));
    }

    fn insert(&mut self, key: &str, value: String) {
        let value =
            String::from_utf8_lossy(&Redactor::default().configuration(value.as_bytes())).into_owned();
        if value.trim_matches('"') != REDACTED && self.values.insert(key.into(), value).is_none() {
            self.shown.push(key.into());
        }
    }

    /// The settings as a name shows them. One short digest stands for those that are long, could be private
    /// or find no room.
    fn brief(&self) -> String {
        let is_word = |text: &str| {
            let plain = |letter: char| letter.is_alphanumeric() || "+-_.,:/[]".contains(letter);
            text.len() <= LONGEST_WORD && text.chars().all(plain) && !text.contains("://")
        };
        let mut parts = Vec::new();
        let mut rest = Vec::new();
        let mut room = LONGEST_SETTINGS;
        for key in &self.shown {
            let json = &self.values[key];
            let value = json.trim_matches('"');
            let is_private = key.split('.').any(|part| part == "env" || part.ends_with("headers"));
            let is_plain = is_word(key) && is_word(value) && (!is_private || value.parse::<f32>().is_ok());
            match room.checked_sub(key.len() + value.len() + "=, ".len()).filter(|_| is_plain) {
                Some(left) => {
                    room = left;
                    parts.push(format!("{key}={value}"));
                }
                None => rest.push([key, json]),
            }
        }
        let digest = leading_bits(Digest::of(rest.iter().flatten()), 16);
        match rest[..] {
            [] => {}
            [[key, _]] if is_word(key) => parts.push(format!("{}=#{digest:04x}", last_part(key))),
            _ => parts.push(format!("{} more #{digest:04x}", rest.len())),
        }
        parts.join(", ")
    }

    /// The candidate that `subject`, an agent or a model, is with these settings.
    pub(crate) fn profile(&self, tool: &str, subject: &str) -> Profile {
        let subject = &*Redactor::default().text(subject);
        let settings = object_of(&self.values);
        let json = object_of([
            ("tool", quoted(tool).into()),
            ("subject", quoted(subject).into()),
            ("settings", settings),
        ]);
        let mut name = excerpt(subject, 400);
        if !self.shown.is_empty() {
            name = format!("{name} ({})", self.brief());
        }
        Profile { candidate: Candidate { name: name.into(), digest: Digest::of([&json]) }, json }
    }
}

impl Profile {
    pub(crate) fn attachment(&self) -> NewAttachment {
        NewAttachment::bytes("candidate.json", self.json.clone())
    }
}

fn last_part(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

/// At most `most` characters of `text`, on one line. Keys go first, since half of one would not be recognised.
pub(crate) fn excerpt(text: &str, most: usize) -> String {
    let text = Redactor::default().text(text);
    let mut letters = text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let mut line: String = letters.by_ref().take(most).collect();
    if letters.next().is_some() {
        line.push('…');
    }
    line
}
