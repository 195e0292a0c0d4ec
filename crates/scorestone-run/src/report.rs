//! What a run would do, what it reports on the way, and what came of it.

use std::path::PathBuf;

use scorestone::ContentId;
use scorestone::record::Fault;
use serde::Serialize;

/// Tells the user something, from any thread.
pub(crate) type Note<'a> = &'a (dyn Fn(&str) + Sync);

/// What a run would do. All but `environments` and `repetitions` count only the shard's cells.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// How many environments there are.
    pub environments: u64,
    /// How often each pair runs.
    pub repetitions: u32,
    /// Each candidate's cells.
    pub candidates: Vec<Forecast>,
    /// The dollars that these cells are known to have cost so far, earlier tries included. With a budget, also
    /// those of cells that were redone or had other definitions.
    pub spent_usd: f64,
}

/// One candidate's cells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The candidate.
    pub name: String,
    /// Cells whose verdict stands.
    pub reused: u64,
    /// Cells that have not run under the current definitions.
    pub new: u64,
    /// Faults, which run again.
    pub retried: u64,
    /// Verdicts that were chosen to run again.
    pub redone: u64,
}

impl Plan {
    /// How many cells are to run.
    pub fn to_run(&self) -> u64 {
        self.candidates.iter().map(|cells| cells.new + cells.retried + cells.redone).sum()
    }

    /// How many verdicts stand.
    pub fn reused(&self) -> u64 {
        self.candidates.iter().map(|cells| cells.reused).sum()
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
    /// Those that were graded without a pass mark.
    pub unmarked: u64,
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

/// One candidate's faults of one kind, in this run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Faults {
    /// The candidate's name.
    pub candidate: String,
    /// Their kind.
    pub kind: Fault,
    /// How many there were.
    pub count: u64,
    /// Why the last one happened, in the words of the agent or the verifier and without secrets.
    pub reason: String,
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
    /// Why cells ended in a fault.
    pub faults: Vec<Faults>,
    /// Whether the budget kept cells from starting.
    pub over_budget: bool,
    /// The folder of the worlds that were kept, each named by its Attempt's id.
    pub kept_worlds: Option<PathBuf>,
}

impl Report {
    /// Whether every cell that ran is a fault, and that leaves a candidate without any verdict that was reused.
    pub fn has_only_faults(&self) -> bool {
        let has_nothing = |faults: &Faults| {
            self.plan.candidates.iter().any(|cells| cells.name == faults.candidate && cells.reused == 0)
        };
        self.progress.faults == self.progress.ran && self.faults.iter().any(has_nothing)
    }
}
