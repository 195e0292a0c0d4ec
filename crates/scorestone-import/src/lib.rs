//! Imports tables and the results of other evaluation tools into a Scorestone ledger.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("smoke.csv");
//! std::fs::write(&path, "model,task,passed\nsmall,add,yes\nsmall,sort,no\n")?;
//! let room = scorestone::Ledger::in_memory()?.room("default")?;
//!
//! let report = scorestone_import::import(&room, &[path], &Default::default())?;
//! assert_eq!(report.experiments[0].name.as_str(), "smoke");
//! assert_eq!(report.experiments[0].summary.candidates[0].pass_rate, Some(0.5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ambiguity;
mod base;
#[cfg(any(test, feature = "conformance"))]
#[doc(hidden)]
pub mod conformance;
mod error;
mod field;
mod formats;
mod options;
mod pipeline;
mod report;

pub use ambiguity::{Ambiguity, Flag};
#[doc(hidden)]
pub use base::read_messages;
pub use error::{Conflict, Error};
pub use field::{Field, UnknownField};
pub use formats::table::AssessmentTable;
pub use options::{Mode, Options};
pub use pipeline::import;
pub use report::{Headline, Imported, Location, Problem, Report, Uneven, Warning};
