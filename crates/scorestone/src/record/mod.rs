//! The records, with their validators and their encodings.

mod attempt;
pub(crate) mod codec;
mod facts;
mod message;
mod outcome;
mod run;
mod scorecard;
mod spend;
mod subject;
mod tiling;

pub use attempt::{Attachment, Attempt, Evidence, MessagePart};
pub use facts::{Facts, Grader, Position, Provenance, Timing};
pub use message::{Message, ToolCall, ToolResult};
pub use outcome::{Fault, Outcome};
pub use run::{Run, RunStatus, World};
pub use scorecard::{Column, Definition, Entry, Filling, Scorecard, Scored, Slot, Tally};
pub use spend::{Retries, Spend, Usage};
pub use subject::{Candidate, Environment};

pub(crate) use message::Messages;
pub(crate) use subject::labels;
pub(crate) use tiling::{Tile, Tiling};

/// The most bytes in the name of a candidate, an environment, a benchmark or a model.
pub const MAX_NAME_BYTES: usize = 4096;

/// The largest size of a reward or score. It keeps every sum of squares finite.
pub const MAX_REWARD: f64 = 1e100;

/// Decodes `bytes` as each kind of record, as a reader would after checking their content id, and panics if
/// one is accepted that does not encode back to them.
#[cfg(any(test, feature = "conformance"))]
pub fn assert_decoding_is_exact(bytes: &[u8]) {
    fn check<R: codec::Record>(bytes: &[u8]) -> Option<R> {
        let record: R = codec::decode(bytes, &crate::limits::Caps::CEILINGS).ok()?;
        assert_eq!(codec::encode(&record).as_deref(), Ok(bytes));
        Some(record)
    }
    check::<Attempt>(bytes);
    check::<Messages<'_>>(bytes);
    check::<Tiling>(bytes);
    if let Some(card) = check::<Scorecard>(bytes) {
        crate::summary::Summary::of_scorecard(crate::ContentId::of(bytes), &card);
    }
}
