//! Runs candidates in disposable worlds and certifies what they did. For each cell it makes a world, runs the
//! candidate, stops it, captures evidence, runs the verifier, certifies the Attempt durably, and only then
//! discards the world.
//!
//! A [`Suite`] comes from an experiment file, with [`Suite::load`], or from closures:
//!
//! ```
//! use scorestone::{Ledger, ScorebookLimits};
//! use scorestone_run::{Options, Reply, Suite, Task, Verdict};
//!
//! let suite = Suite::new("shouting", "v1", |cell, _output| {
//!     let answer = std::fs::read_to_string(cell.world.join("answer")).unwrap_or_default();
//!     Ok(Verdict::passed(answer == "HELLO"))
//! })?
//! .task(Task::new("greeting", "hello"))
//! .candidate("upper", "v1", |cell| {
//!     std::fs::write(cell.world.join("answer"), cell.prompt.to_uppercase())?;
//!     Ok(Reply::default())
//! })
//! .capture(["answer"])?;
//!
//! let room = Ledger::in_memory()?.room("default")?;
//! let report = suite.run(&room, &Options::default())?;
//! let book = room.scorebook_bounded(report.scorebook, &ScorebookLimits::default())?.unwrap();
//! assert_eq!(book.summary().candidates[0].pass_rate, Some(1.0));
//! # Ok::<(), scorestone_run::Error>(())
//! ```
//!
//! A [`Judge`] scores Attempts that are stored already, with the same processes and confinement.
//!
//! The host process is left as it is: it gets no signal handler, is never confined and adopts no orphans.
//! A run is stopped through the Room's [`Watcher`](scorestone::Watcher).

mod agents;
mod attempt;
mod candidate;
mod capture;
mod cell;
mod certify;
mod changes;
mod check;
mod command;
mod error;
mod file;
mod function;
mod grading;
mod judge;
mod lock;
mod options;
mod patterns;
mod plan;
mod process;
mod reference;
mod report;
mod runner;
mod sandbox;
mod scratch;
mod scripts;
mod shell;
mod sources;
mod spent;
mod suite;
mod syntax;
#[allow(unsafe_code, reason = "forking a supervisor out of any host has no safe form")]
mod sys;
mod tally;
mod task;
mod trace;
mod tree;
mod untrusted;
mod usage;
mod variables;
mod verdict;
mod workspace;
mod worlds;

pub use check::{Checked, Problem, ProblemKind};
pub use error::{Error, Faulted, Result};
pub use file::JudgeCommand;
pub use function::{Cell, Reply};
pub use judge::{Case, Judge, JudgeEvent, JudgeFailure, JudgeOptions, JudgePlan, JudgeProgress, JudgeReport};
pub use options::{Options, Shard, parse_time};
pub use report::{Event, Faults, Forecast, Plan, Progress, Report, Stopped};
pub use suite::Suite;
pub use task::Task;
pub use verdict::Verdict;
