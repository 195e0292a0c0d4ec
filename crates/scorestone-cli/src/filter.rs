//! The flags that choose entries of a board.

use scorestone::{Filter, IdPrefix};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters (several of one kind admit any of them)")]
pub(crate) struct FilterFlags {
    /// Only this Attempt: its id, or the start of it
    #[arg(long, value_name = "ID")]
    attempt: Vec<IdPrefix>,
    /// Only this candidate: its name, or a glob
    #[arg(long, value_name = "NAME")]
    candidate: Vec<String>,
    /// Only this environment: its name, or a glob
    #[arg(long, value_name = "NAME")]
    environment: Vec<String>,
    /// Only verdicts that passed
    #[arg(long)]
    passed: bool,
    /// Only verdicts that failed
    #[arg(long)]
    failed: bool,
    /// Only faults
    #[arg(long)]
    faulted: bool,
}

impl From<FilterFlags> for Filter {
    fn from(flags: FilterFlags) -> Self {
        let mut filter = Self::default();
        filter.attempts = flags.attempt;
        filter.candidates = flags.candidate;
        filter.environments = flags.environment;
        filter.passed = flags.passed;
        filter.failed = flags.failed;
        filter.faulted = flags.faulted;
        filter
    }
}
