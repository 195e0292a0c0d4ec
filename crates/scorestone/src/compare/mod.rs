//! Which candidate is better, and what broke: views over verified Scorebooks that go beyond the summary.
//!
//! ```
//! use scorestone::compare::{Matrix, Pairs, Verdict};
//! use scorestone::record::{Candidate, Environment, Facts, Outcome};
//! use scorestone::{Draft, Ledger, OnConflict, ScorebookLimits};
//!
//! let room = Ledger::in_memory()?.room("default")?;
//! let experiment = room.experiment("demo")?;
//! for task in 0..8 {
//!     let task = Environment::named(&format!("task {task}"));
//!     experiment.record([("careful", true), ("hasty", false)].map(|(name, passed)| {
//!         Draft::new(Facts::new(Candidate::named(name), task.clone(), Outcome::passed(passed)))
//!     }))?;
//! }
//! experiment.publish(OnConflict::Refuse)?;
//!
//! let book = room.scorebook_bounded(experiment.current(), &ScorebookLimits::default())?.unwrap();
//! let comparison = Matrix::read(&book)?.compare(Pairs::All)?;
//! assert_eq!((&*comparison.pairs[0].a, comparison.pairs[0].verdict), ("careful", Verdict::ABetter));
//! # Ok::<(), scorestone::compare::CompareError>(())
//! ```

#[cfg(test)]
mod board_tests;
mod change;
mod contents;
mod details;
mod environments;
mod error;
mod flip;
mod gate;
mod gather;
mod hardest;
mod history;
mod lineage;
mod matching;
mod matrix;
mod noise;
mod pair;
mod power;
mod results;
mod runs;
#[cfg(test)]
mod simulations;
mod source;
mod succession;
mod superseded;
mod suspects;
#[cfg(test)]
mod tests;
mod trend;
mod variance;
mod versioned;
mod within;
mod yardstick;

pub use change::{Change, Changed};
pub use details::{CandidateDetails, Check, Details, PassK, Score, Time};
pub use flip::{Direction, Flip, Side};
pub use gate::{Gate, GateFailure, GateReason};
pub use gather::AttemptReads;
pub use hardest::{CandidateShowing, EnvironmentRow, EnvironmentTable, Showing};
pub use history::{History, HistoryVersion, VersionScore};
pub use matching::Matching;
pub use matrix::{Matrix, Square};
pub use noise::DropTest;
pub use pair::{Pair, SIGNIFICANCE, Verdict};
pub use power::{CurrentPower, Plan, Power};
pub use results::Trial;
pub use succession::ChangeKind;
pub use suspects::{Inverted, Unsolved};
pub use trend::{EnvironmentTrend, LastFlip, Trend, TrendPoint};
pub use variance::{Basis, Variance};
pub use within::{Comparison, Pairs, Rank};

use error::Result;
pub use error::{CompareError, MAX_ATTEMPTS, MAX_CHECK_BYTES, MAX_PAIRS};
pub use source::Source;
use source::{candidate_called, candidates_called};
