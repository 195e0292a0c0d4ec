//! Stores move rows and bytes. Limits, hashing, validation and projection exist once, above them.
//!
//! Implement [`sql::Database`] for another SQL database, [`ArtifactStore`] for another place for payloads, or
//! [`Store`] to wrap a store or to keep rows in another way.

pub(crate) mod artifacts;
mod contract;
mod identity;
mod lending;
mod rows;
mod snapshot;
pub mod sql;
mod sqlite;
mod survey;

pub use artifacts::{ArtifactStore, Directory, Memory};
pub use contract::{BoundedAttempts, BoundedScorecards, Store};
pub use lending::{Borrower, Handle, StreamRequest};
pub use rows::{RowKey, Version};
pub use sqlite::Sqlite;
pub(crate) use sqlite::log_of;
#[doc(no_inline)]
pub use uuid::Uuid;
// Rows follow the stored format, which a `Database` or a wrapping store need not know.
#[doc(hidden)]
pub use {
    identity::Identity,
    rows::*,
    snapshot::{AttemptRows, PayloadRows, ScorecardRows, Snapshot, Transaction},
    sqlite::{ForkGuard, prepare_fork},
    survey::{Survey, Surveyed, UnreadableRow},
};

pub use crate::limits::Prefix;
