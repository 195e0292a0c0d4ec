//! How to run.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use scorestone::RunLabel;
use scorestone::prices::Prices;

use crate::error::refuse;
use crate::{Error, Event};

const DEFAULT_JOBS: usize = 4;

/// How to run a [`Suite`](crate::Suite).
pub struct Options<'a> {
    /// How many cells run at once. By default one for each core, at most 4; or 1 if processes are kept.
    pub jobs: Option<NonZeroUsize>,
    /// Verdicts to run again: `all`, `failed`, an Attempt's id, or a glob for a candidate, an environment or
    /// `CANDIDATE:ENVIRONMENT`.
    pub redo: Vec<String>,
    /// Names the version that the run makes.
    pub label: Option<RunLabel>,
    /// The part of the experiment to run.
    pub shard: Shard,
    /// No new cell starts once the shard's cells have cost this many dollars, earlier runs and tries included.
    pub budget: Option<f64>,
    /// Prices for usage that states no cost.
    pub prices: Option<Prices>,
    /// Whether worlds are kept for review.
    pub keep_worlds: bool,
    /// Where worlds are made; by default in the temporary folder.
    pub worlds: Option<PathBuf>,
    /// Whether to refuse to run anything unconfined.
    pub require_confinement: bool,
    /// How long a write is tried again while the ledger's server is out of reach.
    pub outage: Duration,
    /// Is told what happens, from any thread.
    pub observer: &'a (dyn Fn(Event<'_>) + Sync),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            jobs: None,
            redo: Vec::new(),
            label: None,
            shard: Shard::default(),
            budget: None,
            prices: None,
            keep_worlds: false,
            worlds: None,
            require_confinement: false,
            outage: Duration::from_secs(300),
            observer: &|_| {},
        }
    }
}

impl Options<'_> {
    /// How many cells run at once. Kept processes may need the same ports.
    pub(crate) fn jobs(&self, keep_processes: bool) -> usize {
        self.jobs.map_or(if keep_processes { 1 } else { usual_jobs() }, NonZeroUsize::get)
    }
}

pub(crate) const NO_TIME: &str = r#"expected a time above 0, such as "90s" or "10m""#;

/// Reads a time such as `10m`, or a number of seconds.
pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        // A capital M would be read as months.
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    time.filter(|time| !time.is_zero()).ok_or(NO_TIME)
}

pub(crate) fn usual_jobs() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get).min(DEFAULT_JOBS)
}

pub(crate) fn check_budget(budget: Option<f64>) -> Result<(), Error> {
    if budget.is_some_and(|budget| !(budget.is_finite() && budget >= 0.0)) {
        refuse!("a budget is a number of dollars, 0 or more");
    }
    Ok(())
}

/// One of several parts of an experiment, each made of whole pairs. It parses from `I/N`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(crate) index: u16,
    pub(crate) count: u16,
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers =
            text.split_once('/').and_then(|(left, right)| left.parse().ok().zip(right.parse().ok()));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { index: number - 1, count }),
            _ => Err(Error::Invalid("a shard is I/N, with I from 1 to N and N at most 65535".into())),
        }
    }
}
