//! The care of a ledger: verifying it, copying from it and cleaning it.

mod audit;
mod copy;
mod gc;
mod purge;
mod remove;
mod repair;
mod reseal;
mod verify;

pub use copy::{Copied, CopyOptions};
pub use gc::Collected;
pub use purge::Purged;
pub use verify::{Damaged, RecordKind, Verification};

use crate::{Error, ErrorKind};

/// Whether `error` is about one record, as against the store or the call.
fn is_damage(error: Error) -> bool {
    matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::Refused) && !matches!(error, Error::Ledger(_))
}

/// Splits an error into damage, which the caller deals with, and the rest, which ends the work.
pub(crate) fn sound<T>(result: crate::Result<T>) -> crate::Result<Result<T, Error>> {
    match result {
        Err(error) if !is_damage(error) => Err(error),
        result => Ok(result),
    }
}
