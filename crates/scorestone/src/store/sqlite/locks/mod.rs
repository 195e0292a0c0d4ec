//! Locks on a ledger's files that belong to the open file and not to the process.
//!
//! SQLite's own are POSIX locks. A process loses all of those when it closes any descriptor of the file, and
//! they do not keep out a second SQLite library in the same process, such as Python's. Open file description
//! locks on the same bytes have neither fault, and the two kinds respect each other.

use std::ops::Range;

// The bytes that SQLite locks are part of its file format, so all of its versions agree on them.
const LOCK_PAGE: i64 = 1 << 30;

/// In the ledger's file: held by a connection that waits to have the file to itself.
pub(super) const PENDING: Range<i64> = LOCK_PAGE..LOCK_PAGE + 1;
/// In the ledger's file: shared by all connections. Only one that has it alone removes the log.
pub(super) const CONNECTED: Range<i64> = LOCK_PAGE + 2..LOCK_PAGE + 512;
/// In the ledger's file, and our own addition: shared by readers that the log's index does not know of.
pub(super) const UNLISTED_READER: Range<i64> = LOCK_PAGE + 512..LOCK_PAGE + 513;
/// In the index: a checkpoint needs it alone.
pub(super) const CHECKPOINT: Range<i64> = 123..124;
/// In the index: shared by all who have it mapped. Without them its contents mean nothing.
pub(super) const INDEX_IN_USE: Range<i64> = 128..129;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lock {
    Shared,
    Exclusive,
    Released,
}

cfg_select! {
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")) => {
        mod descriptors;
        mod linux;
        #[allow(unsafe_code, reason = "SQLite takes its system calls as C functions")]
        mod sys;
        pub(super) use linux::{Guard, survive_other_handles, with_own_locks};
    }
    _ => {
        mod elsewhere;
        pub(super) use elsewhere::{Guard, survive_other_handles, with_own_locks};
    }
}
