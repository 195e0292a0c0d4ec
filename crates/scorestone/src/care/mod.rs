//! The care of a ledger: verifying it, copying from it and cleaning it.

mod audit;
mod copy;
mod damaged;
mod definitions;
mod gc;
mod history;
mod join;
mod purge;
mod remove;
mod repair;
mod reseal;
mod restore;
mod review_copy;
mod source;
mod staging;
mod submission;
mod transfer;
mod verification;
mod verifier;
mod verify;
mod walk;

pub use copy::{Copied, CopyOptions};
pub use damaged::{Damaged, RecordKind};
pub use gc::Collected;
pub use purge::{Purged, Shared};
pub use restore::Restored;
pub use verification::Verification;
