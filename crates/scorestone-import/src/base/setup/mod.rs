//! From a harness's settings to a candidate.

mod incidental;
mod name;
#[cfg(test)]
mod tests;
mod words;

use std::cmp::Ordering;
use std::collections::BTreeMap;

use itertools::Itertools;
use scorestone::record::Candidate;
use scorestone::secrets::{REDACTED, Redactor, is_credential_name};
use scorestone::{Digest, NewAttachment};

pub(crate) use self::name::excerpt;
use self::words::last_part;
use super::{Json, object_of, quoted};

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

/// Each dotted key repeats its prefix, so an object past these limits stays one setting.
const MOST_PREFIX_BYTES: usize = 256;
const MOST_SPLIT_BYTES: usize = 1 << 20;
const MOST_SPLIT: usize = 1 << 16;

/// The settings that can change a score. Credentials are none of them, and neither are run ids, temporary paths
/// and the like. Set-ups that differ only in those are equal.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    /// Canonical JSON by dotted key.
    values: BTreeMap<String, String>,
    /// The keys that the name shows, most telling first.
    shown: Vec<String>,
    /// The settings as they were stated, where `values` has less of them. They are evidence only.
    incidental: BTreeMap<String, String>,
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
        let is_modest = key.len() <= MOST_PREFIX_BYTES
            && value.bytes().len() <= MOST_SPLIT_BYTES
            && self.values.len() < MOST_SPLIT;
        if value.is_object() && is_modest {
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

    /// Keeps a setting that does not define the candidate, and that a board may still have a rule about.
    pub(crate) fn set_incidental(&mut self, key: &str, value: Json<'_>) {
        if value.number().is_some() {
            self.incidental.insert(key.into(), value.canonical());
        }
    }

    /// Takes an id that the tool drew for this run or trial out of the settings so far. A name that a person chose
    /// is no such id: a job can be named after the very setting that it tries.
    pub(crate) fn leave_out_run(&mut self, id: &str) {
        self.leave_out(|key, json| incidental::without_run(key, json, id));
    }

    /// Takes the name of the task at hand out of the settings so far.
    pub(crate) fn leave_out_task(&mut self, name: &str) {
        self.leave_out(|key, json| incidental::without_task(key, json, name));
    }

    fn leave_out(&mut self, lasting: impl Fn(&str, &str) -> Option<String>) {
        for (key, json) in std::mem::take(&mut self.values) {
            let lasting = lasting(&key, &json);
            if lasting.as_ref() != Some(&json) {
                self.incidental.entry(key.clone()).or_insert(json);
            }
            if let Some(lasting) = lasting {
                self.values.insert(key, lasting);
            }
        }
        self.shown.retain(|key| self.values.contains_key(key));
    }

    fn insert(&mut self, key: &str, value: String) {
        let value =
            String::from_utf8_lossy(&Redactor::default().configuration(value.as_bytes())).into_owned();
        if value.trim_matches('"') == REDACTED {
            return;
        }
        let lasting = incidental::lasting(key, &value);
        if lasting.as_ref() != Some(&value) {
            self.incidental.insert(key.into(), value);
        }
        if lasting.is_some_and(|lasting| self.values.insert(key.into(), lasting).is_none()) {
            self.shown.push(key.into());
        }
    }

    /// The candidate that `subject`, an agent or a model, is with these settings.
    pub(crate) fn profile(&self, tool: &str, subject: &str) -> Profile {
        let subject = &*Redactor::default().text(subject);
        let mut fields = vec![
            ("tool", quoted(tool).into_bytes()),
            ("subject", quoted(subject).into_bytes()),
            ("settings", object_of(&self.values)),
        ];
        let digest = Digest::of([object_of(fields.clone())]);
        if !self.incidental.is_empty() {
            fields.push(("incidental", object_of(&self.incidental)));
        }
        let shown: Vec<_> = self.shown.iter().map(|key| (&**key, &*self.values[key])).collect();
        let candidate = Candidate { name: name::name(subject, &shown).into(), digest };
        Profile { candidate, json: object_of(fields) }
    }
}

impl Ord for Setup {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.values, &self.shown).cmp(&(&other.values, &other.shown))
    }
}

impl PartialOrd for Setup {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Setup {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Setup {}

impl Profile {
    pub(crate) fn attachment(&self) -> NewAttachment {
        NewAttachment::bytes("candidate.json", self.json.clone())
    }
}
