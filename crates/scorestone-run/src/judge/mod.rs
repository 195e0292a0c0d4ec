//! Judges: commands and closures that score stored Attempts.

mod answer;
mod definition;
mod dockets;
mod history;
mod plan;
mod report;
mod session;
mod tally;
mod worker;
mod world;

pub use self::definition::{Case, Judge, JudgeOptions};
pub use self::report::{JudgeEvent, JudgeFailure, JudgePlan, JudgeProgress, JudgeReport};
