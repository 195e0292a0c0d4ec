//! The care of a ledger: verifying it, copying from it and cleaning it.

mod arrival;
mod audit;
mod census;
mod copy;
mod damaged;
mod definitions;
mod gc;
mod history;
mod join;
mod naming;
mod purge;
mod remove;
mod repair;
mod reseal;
mod restore;
mod review_copy;
mod sending;
mod sides;
mod source;
mod staging;
mod submission;
mod terms;
mod transfer;
mod verification;
mod verifier;
mod verify;
mod vetting;
mod walk;

pub use copy::{Copied, CopyOptions};
pub use damaged::{Damaged, RecordKind};
pub use gc::Collected;
pub use purge::{Purged, Shared};
pub use restore::Restored;
pub use terms::{Overreach, SubmitError, Terms};
pub use verification::Verification;
pub use vetting::SubmissionPreview;
