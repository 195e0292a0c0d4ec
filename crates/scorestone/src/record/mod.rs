//! The records, with their validators.

mod annex;
mod arguments;
mod assessment;
mod attempt;
mod blame;
pub(crate) mod cut;
mod ending;
mod entry;
mod facts;
mod fault_signs;
mod message;
mod origin;
mod outcome;
mod reading;
mod review;
mod run;
mod scale;
mod scorecard;
mod spend;
mod stack;
mod subject;
mod tiling;
mod validity;

pub use annex::Annex;
pub use assessment::{Action, Assessment, Author, MAX_CITES, MAX_REASON_BYTES, Reason, Score, Subject};
pub use attempt::OVERFLOW_TRANSCRIPT;
pub use attempt::{Attachment, Attempt, Evidence, MessagePart};
pub(crate) use attempt::{OVERFLOW_CHECKS, OVERFLOW_SCORES};
#[doc(hidden)]
pub use blame::{AgentError, Blame, Work};
pub use ending::Ending;
pub use entry::{Entry, Filling, Scored, Slot, Tally};
pub use facts::{Facts, Grader, Position, Provenance, Timing};
pub use message::{Message, ToolCall, ToolResult};
pub use outcome::{Fault, Outcome, OutcomeFields};
#[doc(hidden)]
pub use reading::{ImportRules, Reading};
pub use review::{Effects, Logged};
pub use run::{Run, RunStatus, World};
pub use scale::Scale;
pub(crate) use scale::mixes_directions;
pub use scorecard::{Column, Definition, Scorecard};
pub use spend::{Retries, Spend, Usage};
pub use subject::{Candidate, Environment};
pub use validity::{MAX_NAME_BYTES, MAX_REWARD};

pub(crate) use message::Messages;
pub(crate) use origin::OriginScope;
#[doc(hidden)]
pub use origin::{PYTHON_GRADER, TABLE_GRADER};
pub(crate) use review::{Page, Review, ReviewedTile};
pub(crate) use subject::{called, labels};
pub(crate) use tiling::{Layers, Tile, Tiling};
pub(crate) use validity::{Validity, require};
