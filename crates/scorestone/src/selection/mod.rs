//! Choosing entries of a board. Whatever lists, slices, searches, assesses or judges Attempts chooses them in this
//! one way.
//!
//! ```
//! # use scorestone::record::{Candidate, Environment, Facts, Outcome};
//! use scorestone::Filter;
//! # let room = scorestone::Ledger::in_memory()?.room("default")?;
//! # let experiment = room.experiment("demo")?;
//! # let facts = |(task, passed)| Facts::new(Candidate::named("agent"), Environment::named(task), Outcome::passed(passed));
//! # experiment.record([("sql-1", true), ("sql-2", true), ("css-1", false)].map(facts).map(scorestone::Draft::new))?;
//! # experiment.publish(scorestone::OnConflict::Refuse)?;
//!
//! let book = room.scorebook_bounded(experiment.current(), &Default::default())?.unwrap();
//! let slice = book.slice(&Filter::matching("environment=sql-*")?)?;
//! assert_eq!(slice.summary().candidates[0].pass_rate, Some(1.0));
//! assert_eq!(book.groups(&"outcome".into())?.groups.len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod absence;
mod annotations;
mod census;
mod condition;
mod described;
mod entries;
mod error;
mod filter;
mod groups;
mod ids;
mod key;
mod metadata;
mod names;
mod sieve;
mod sifting;
mod slice;
mod sweep;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use self::absence::{absent_attempt, nearest};
pub(crate) use self::annotations::owned_tags;
pub use self::condition::Condition;
pub use self::described::{Described, Describer};
pub use self::entries::Selection;
pub use self::error::{Absence, SelectError, Sought};
pub use self::filter::Filter;
pub use self::groups::{Group, Grouping, Groups, MAX_GROUPS};
pub(crate) use self::ids::find_id;
pub use self::key::{Family, Key};
pub use self::metadata::Fields;
pub(crate) use self::names::{Named, Names};
pub use self::sifting::Sifting;
pub(crate) use self::sweep::Sweep;
pub use self::sweep::{Progress, Stretch};
pub use crate::read::Batch;
