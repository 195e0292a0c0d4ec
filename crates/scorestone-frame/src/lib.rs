//! A board's cells and Messages as tables: rows with typed columns, and Parquet files of them.
//!
//! ```
//! # use scorestone::record::{Candidate, Environment, Facts, Outcome};
//! use scorestone::Selection;
//! use scorestone_frame::{Columns, Frame};
//! # let room = scorestone::Ledger::in_memory()?.room("default")?;
//! # let experiment = room.experiment("demo")?;
//! # let facts = Facts::new(Candidate::named("agent"), Environment::named("task"), Outcome::passed(true));
//! # experiment.record([scorestone::Draft::new(facts)])?;
//! # experiment.publish(scorestone::OnConflict::Refuse)?;
//!
//! let book = room.scorebook_bounded(experiment.current(), &Default::default())?.unwrap();
//! let frame = Frame::new(Selection::all(&book), &Columns::named(["time", "scores"]))?;
//! let mut parquet = Vec::new();
//! assert_eq!(frame.write_parquet(&mut parquet)?, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batches;
mod choice;
mod column;
mod error;
mod fixed;
mod frame;
mod inference;
mod messages;
mod parquet_file;
mod parquet_leaf;
mod row;
mod survey;
mod transcripts;
mod value;

pub use self::batches::{AttemptBatches, Transcribed};
pub use self::choice::Columns;
pub use self::column::Column;
pub use self::error::FrameError;
pub use self::frame::Frame;
pub use self::messages::{MessageCounts, MessageRow, MessageTable};
pub use self::row::Row;
pub use self::survey::MAX_NAMED_COLUMNS;
pub use self::value::{Kind, Value};
