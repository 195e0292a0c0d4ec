//! The records, with their validators and their encodings.

mod attempt;
pub(crate) mod codec;
mod entry;
mod facts;
mod fault_signs;
mod message;
mod outcome;
mod run;
mod scorecard;
mod spend;
mod subject;
mod tiling;

pub use attempt::{Attachment, Attempt, Evidence, MessagePart};
pub use entry::{Entry, Filling, Scored, Slot, Tally};
pub use facts::{Facts, Grader, Position, Provenance, Timing};
pub use message::{Message, ToolCall, ToolResult};
pub use outcome::{Fault, Outcome};
pub use run::{Run, RunStatus, World};
pub use scorecard::{Column, Definition, Scorecard};
pub use spend::{Retries, Spend, Usage};
pub use subject::{Candidate, Environment};

pub(crate) use message::Messages;
pub(crate) use subject::labels;
pub(crate) use tiling::{Tile, Tiling};

/// The most bytes in the name of a candidate, an environment, a benchmark or a model.
pub const MAX_NAME_BYTES: usize = 4096;

/// The largest size of a reward or score. It keeps every sum of squares finite.
pub const MAX_REWARD: f64 = 1e100;
