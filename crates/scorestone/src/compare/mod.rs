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

mod change;
mod details;
mod environments;
mod error;
mod gate;
mod history;
mod matching;
mod matrix;
mod pair;
mod source;
#[cfg(test)]
mod tests;
mod within;
mod yardstick;

pub use change::{Change, Changed, Direction, Flip, Side};
pub use details::{AttemptReads, CandidateDetails, Check, Details, PassK, Time};
pub use gate::{Gate, GateFailure, GateReason};
pub use history::Trial;
pub use matching::Matching;
pub use matrix::{Matrix, Square};
pub use pair::{Pair, SIGNIFICANCE, Verdict};

pub use within::{Comparison, Pairs};

use error::Result;
pub use error::{CompareError, MAX_ATTEMPTS, MAX_CHECK_BYTES, MAX_PAIRS};
pub use source::Source;
use source::{candidate_called, candidates_called};
