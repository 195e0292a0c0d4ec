//! The keys of an experiment file.

use std::fmt;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::{self, MapAccess, Visitor, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer};

use crate::agents::Agent;
use crate::options::{NO_TIME, parse_time};
use crate::variables::Passed;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExperimentFile {
    pub(super) name: String,
    #[serde(deserialize_with = "path_or_table")]
    pub(super) environments: Environments,
    pub(super) verifier: Script,
    /// Globs of the candidate's files that are graded, in a fresh workspace.
    pub(super) submit: Option<Vec<String>>,
    /// The tests that must pass in the JUnit report that the verifier writes to `$SCORESTONE_JUNIT`.
    pub(super) junit: Option<ExpectedTests>,
    /// A command that solves an environment, and may read `$SCORESTONE_ENVIRONMENT`.
    pub(super) reference: Option<Script>,
    #[serde(default)]
    pub(super) git_history: bool,
    pub(super) pass_at: Option<f64>,
    #[serde(default)]
    pub(super) lower_is_better: bool,
    pub(super) candidates: Vec<CandidateTable>,
    pub(super) repetitions: Option<NonZeroU32>,
    pub(super) timeout: Option<Time>,
    #[serde(default)]
    pub(super) capture: Vec<String>,
    pub(super) max_capture: Option<u64>,
    pub(super) max_output: Option<u32>,
    #[serde(default)]
    pub(super) keep_processes: bool,
    pub(super) cleanup: Option<Script>,
    pub(super) confine: Option<bool>,
    #[serde(default)]
    pub(super) writable: Vec<PathBuf>,
    #[serde(default)]
    pub(super) readable: Vec<PathBuf>,
    #[serde(default)]
    pub(super) verifier_readable: Vec<PathBuf>,
    #[serde(default)]
    pub(super) hidden: Vec<PathBuf>,
    #[serde(default)]
    pub(super) inputs: Vec<PathBuf>,
    /// Globs of the project's files that no command reads.
    #[serde(default)]
    pub(super) ignore: Vec<String>,
    #[serde(default)]
    pub(super) verifier_env: Vec<Passed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CandidateTable {
    pub(super) name: String,
    pub(super) command: Script,
    pub(super) model: Option<String>,
    pub(super) usage: Option<Agent>,
    /// A command that prints the version of what `command` runs.
    pub(super) version: Option<Script>,
    #[serde(default)]
    pub(super) env: Vec<Passed>,
    #[serde(default)]
    pub(super) home: Vec<PathBuf>,
    pub(super) cleanup: Option<Script>,
    pub(super) confine: Option<bool>,
    #[serde(default)]
    pub(super) writable: Vec<PathBuf>,
    #[serde(default)]
    pub(super) readable: Vec<PathBuf>,
    #[serde(default)]
    pub(super) inputs: Vec<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Environments {
    pub(super) path: PathBuf,
    pub(super) id: Option<String>,
    pub(super) prompt: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of tests, or the name of a file or column that lists them")]
pub(super) enum ExpectedTests {
    /// The same for every environment.
    Listed(Vec<String>),
    /// A file in each environment's folder with a test on each line, or a column of its row.
    Named(String),
}

fn path_or_table<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Environments, D::Error> {
    struct Either;

    impl<'de> Visitor<'de> for Either {
        type Value = Environments;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a path, or a table with `path`, `id` and `prompt`")
        }

        fn visit_str<E: de::Error>(self, path: &str) -> Result<Environments, E> {
            Ok(Environments { path: path.into(), id: None, prompt: None })
        }

        fn visit_map<M: MapAccess<'de>>(self, table: M) -> Result<Environments, M::Error> {
            Environments::deserialize(MapAccessDeserializer::new(table))
        }
    }

    deserializer.deserialize_any(Either)
}

/// The text of a shell command.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Script(pub(super) String);

impl TryFrom<String> for Script {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() || text.contains('\0') || text.len() > 100_000 {
            return Err("a command must have 1 to 100,000 bytes, and no NUL");
        }
        Ok(Self(text.replace("\r\n", "\n")))
    }
}

/// A time such as `"10m"`, or a number of seconds.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Time(pub(super) Duration);

impl TryFrom<toml::Value> for Time {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let seconds = |seconds: f64| Duration::try_from_secs_f64(seconds).ok();
        let time = match value {
            toml::Value::String(text) => parse_time(&text).ok(),
            toml::Value::Integer(count) => seconds(count as f64),
            toml::Value::Float(count) => seconds(count),
            _ => None,
        };
        time.filter(|time| !time.is_zero()).map(Self).ok_or(NO_TIME)
    }
}
