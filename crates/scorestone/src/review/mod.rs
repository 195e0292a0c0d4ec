//! Correcting a board: from what a person asks for to Assessments, and what those moved.
//!
//! ```
//! # use scorestone::record::{Candidate, Environment, Facts, Outcome};
//! use scorestone::Filter;
//! use scorestone::review::{Act, Proposal, Request};
//! # let experiment = scorestone::Ledger::in_memory()?.room("default")?.experiment("demo")?;
//! # let facts = |task| Facts::new(Candidate::named("agent"), Environment::named(task), Outcome::passed(true));
//! # experiment.record(["sound", "broken"].map(facts).map(scorestone::Draft::new))?;
//! # experiment.publish(scorestone::OnConflict::Refuse)?;
//!
//! let request = Request::new(Act::Exclude, Filter::environment("broken"), "its tests cannot fail").by("ada");
//! let corrected = Proposal::new(&experiment, request)?.commit()?;
//! assert_eq!(corrected.after.environments, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checks;
mod correction;
mod deed;
mod drafting;
mod error;
mod flips;
mod grades;
mod log;
mod proposal;
mod renaming;
mod request;
mod roster;
#[cfg(test)]
mod tests;

pub use checks::AbsentPair;
pub(crate) use correction::{Board, moves};
pub use correction::{Correction, Made, Move, Standing};
pub(crate) use deed::Captions;
pub use deed::{Deed, Details};
pub use error::ReviewError;
pub use flips::Flips;
pub use grades::Grade;
pub use log::LogEntry;
pub use proposal::Proposal;
pub(crate) use request::user_name;
pub use request::{Act, Request, TableRow};
