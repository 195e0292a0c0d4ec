//! The write side: drafts are sealed, certified in a batch, and merged into experiments.

mod annex;
mod batch;
mod direction;
mod draft;
mod earlier_runs;
mod experiment;
mod fit;
pub(crate) mod layout;
mod lost;
mod matrices;
mod merge;
mod merging;
mod objects;
mod offer;
pub(crate) mod payload;
mod publish;
mod renames;
mod run_cells;
mod sealed;
mod sealer;
mod standalone;
mod storing;

pub use batch::Batch;
pub(crate) use batch::uuids;
pub use draft::{AttachmentData, Draft, NewAttachment};
pub use experiment::{Experiment, Recalled};
pub(crate) use lost::BoundEvidence;
pub(crate) use matrices::Before;
pub use merge::OnConflict;
pub(crate) use merge::Ruling;
pub use merging::{MergeOptions, Merged, Merging};
pub use offer::Offer;
pub use sealed::Sealed;
pub use sealer::Sealer;
