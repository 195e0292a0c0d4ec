//! The readers. The ordinary and the bounded ones are the same code, and differ only in their caps and in the
//! store capability that they ask for.

mod agreement;
mod ahead;
mod annex;
mod around;
mod attempt;
mod batch;
mod certified;
mod content;
mod each_tile;
mod excerpt;
mod kept;
mod listing;
mod members;
mod notes;
mod open_book;
mod payload;
mod plan;
mod reader;
mod review;
mod room;
mod scorebook;
mod scorecard;
mod slice;
mod tile;
mod transcript;
mod verified;
mod versions;

pub(crate) use ahead::ATTEMPTS_AHEAD;
pub use batch::Batch;
pub(crate) use certified::Entrant;
pub use content::Content;
pub(crate) use content::PART_BYTES;
pub use listing::{AttemptFilter, Listed};
pub(crate) use members::Members;
pub use notes::LabelledVersion;
pub(crate) use notes::VersionNotes;
pub(crate) use payload::{ByteCap, decompress};
pub(crate) use reader::{Access, RecordReader};
pub use scorebook::Scorebook;
pub(crate) use scorecard::{match_members, member_headers, tile_headers};
pub(crate) use slice::Chosen;
pub use transcript::Transcript;
pub use verified::Verified;
