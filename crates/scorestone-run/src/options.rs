//! How to run, what is reported on the way, and what came of it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use scorestone::ContentId;
use scorestone::prices::Prices;
use serde::Serialize;

use crate::{Error, Plan};

/// How to run a [`Suite`](crate::Suite).
pub struct Options<'a> {
    /// How many cells run at once. By default one for each core, at most 4; or 1 if processes are kept.
    pub jobs: Option<NonZeroUsize>,
    /// Verdicts to run again: `all`, `failed`, an Attempt's id, or a glob for a candidate, an environment or
    /// `CANDIDATE:ENVIRONMENT`.
    pub redo: Vec<String>,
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

/// Something that happened in a run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The cells are about to start.
    Planned(&'a Plan),
    /// A cell has ended.
    Progress(Progress),
    /// A candidate gets no more cells.
    Stopped(&'a Stopped),
    /// Something that the user should know. Each is said once.
    Note(&'a str),
}

/// The cells that have ended in this run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// All of them.
    pub ran: u64,
    /// Those that passed.
    pub passed: u64,
    /// Those that are faults.
    pub faults: u64,
    /// Those whose cost is known.
    pub priced: u64,
    /// The dollars that they are known to have cost.
    pub usd: f64,
}

/// A candidate that got no more cells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stopped {
    /// Its name.
    pub candidate: String,
    /// Why.
    pub reason: String,
    /// The end of its last error output, without secrets.
    pub stderr: String,
}

/// What a run did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The experiment's Scorebook after the run.
    pub scorebook: ContentId,
    /// What there was to do.
    pub plan: Plan,
    /// What was done.
    pub progress: Progress,
    /// The candidates that were stopped.
    pub stopped: Vec<Stopped>,
    /// Whether the budget kept cells from starting.
    pub over_budget: bool,
    /// The folder of the worlds that were kept, each named by its Attempt's id.
    pub kept_worlds: Option<PathBuf>,
}
