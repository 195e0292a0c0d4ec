//! The care of a ledger: verifying it, copying from it and cleaning it.

mod audit;
mod copy;
mod damaged;
mod gc;
mod purge;
mod remove;
mod repair;
mod reseal;
mod source;
mod verify;
mod walk;

pub use copy::{Copied, CopyOptions};
pub use damaged::{Damaged, RecordKind};
pub use gc::Collected;
pub use purge::Purged;
pub use verify::Verification;
