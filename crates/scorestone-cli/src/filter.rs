//! The flags that choose entries of a board.

use scorestone::selection::Condition;
use scorestone::{Filter, IdPrefix};

const HEADING: &str = "Filters (several of one kind admit any of them)";

#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
pub(crate) struct FilterFlags {
    /// Only this Attempt: its id, or the start of it
    #[arg(long, value_name = "ID")]
    attempt: Vec<IdPrefix>,
    /// Only this candidate: its name, or a glob
    #[arg(long, value_name = "NAME")]
    candidate: Vec<String>,
    #[command(flatten)]
    slice: SliceFlags,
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
        let mut filter = Self::from(flags.slice);
        filter.attempts = flags.attempt;
        filter.candidates = flags.candidate;
        filter.passed = flags.passed;
        filter.failed = flags.failed;
        filter.faulted = flags.faulted;
        filter
    }
}

/// Those that a command with a `--candidate` of its own can take too.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = HEADING)]
pub(crate) struct SliceFlags {
    /// Only this environment: its name, or a glob
    #[arg(long, value_name = "NAME")]
    environment: Vec<String>,
    /// Only entries with this value, such as ending=timeout, failed_check=NAME, 'score.NAME<0.5', a tag or the
    /// source's metadata. It also takes !=, <=, > and >=, and * in a value
    #[arg(long = "where", value_name = "KEY=VALUE")]
    conditions: Vec<Condition>,
}

impl From<SliceFlags> for Filter {
    fn from(flags: SliceFlags) -> Self {
        let mut filter = Self::default();
        filter.environments = flags.environment;
        filter.conditions = flags.conditions;
        filter
    }
}
