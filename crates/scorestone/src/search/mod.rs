//! Searching the transcripts of a board, line by line, with a count of what could not be searched.
//!
//! ```
//! # use scorestone::record::{Candidate, Environment, Facts, Message, Outcome};
//! use scorestone::Selection;
//! use scorestone::search::{Query, Search, SearchError, Wanted};
//! # let room = scorestone::Ledger::in_memory()?.room("default")?;
//! # let experiment = room.experiment("demo")?;
//! # let facts = Facts::new(Candidate::named("agent"), Environment::named("task"), Outcome::passed(false));
//! # let mut draft = scorestone::Draft::new(facts);
//! # draft.messages.push(Message::new("assistant", "It does not build.\nI give up."));
//! # experiment.record([draft])?;
//! # experiment.publish(scorestone::OnConflict::Refuse)?;
//!
//! let book = room.scorebook_bounded(experiment.current(), &Default::default())?.unwrap();
//! let search = Search::new(&Query::new("give up|gave up"))?;
//! let mut lines = Vec::new();
//! let coverage = search.run(&Selection::all(&book), |hit| {
//!     lines.push(format!("{}: {}", hit.cell.environment, hit.passage.line.text));
//!     Ok::<_, SearchError>(Wanted::Hits)
//! })?;
//! assert_eq!(lines, ["task: I give up."]);
//! assert_eq!((coverage.searched, coverage.matching, coverage.withheld), (1, 1, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod coverage;
mod error;
mod evidence;
mod hit;
mod lines;
mod matcher;
mod overflow;
mod pattern;
mod query;
mod run;
mod stream;
#[cfg(test)]
mod tests;

pub use self::coverage::{Coverage, Outcomes};
pub use self::error::SearchError;
pub use self::hit::{Hit, Line, Passage, Place, Wanted};
pub use self::query::{MAX_CONTEXT, Part, Query};
pub use self::run::{Search, Searching};
