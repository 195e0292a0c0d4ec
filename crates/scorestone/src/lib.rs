//! A ledger for evaluations of AI agents. It certifies each Attempt, folds Attempts into Scorecards, and
//! reads either back exactly: verified on every read, under fixed ceilings, or not at all.
//!
//! ```
//! use scorestone::record::{Candidate, Environment, Facts, Outcome};
//! use scorestone::{Draft, Ledger, OnConflict, ScorebookLimits};
//!
//! let room = Ledger::in_memory()?.room("default")?;
//! let experiment = room.experiment("demo")?;
//! let facts = Facts::new(Candidate::named("agent"), Environment::named("task"), Outcome::passed(true));
//! experiment.record([Draft::new(facts)])?;
//! experiment.publish(OnConflict::Refuse)?;
//!
//! let book = room.scorebook_bounded(experiment.current(), &ScorebookLimits::default())?.unwrap();
//! assert_eq!(book.summary().candidates[0].pass_rate, Some(1.0));
//! # Ok::<(), scorestone::Error>(())
//! ```

mod care;
mod cell;
mod codec;
pub mod compare;
#[cfg(any(test, feature = "conformance"))]
pub mod conformance;
mod error;
mod error_tags;
pub mod explain;
mod id;
mod label;
mod ledger;
mod limit;
mod limits;
mod name;
mod notes;
#[doc(hidden)]
pub mod parallel;
pub mod prices;
mod projection;
mod read;
pub mod record;
mod reference;
pub mod review;
pub mod rules;
pub mod rulings;
pub mod search;
#[doc(hidden)]
pub mod secrets;
pub mod selection;
pub mod stats;
pub mod store;
pub mod summary;
#[cfg(test)]
mod tests;
mod write;

pub use care::{
    Collected, Copied, CopyOptions, Damaged, EvidenceCover, FullHash, OtherScale, Overreach, PurgeReach,
    PurgeTarget, Purged, RecordKind, Restored, Shared, SubmissionPreview, SubmitError, Terms, Verification,
};
// What signatures are built from.
#[doc(hidden)]
pub use care::{Digests, EvidenceCheck, StoredSignature};
pub use cell::Cell;
pub use error::{Classify, Error, ErrorClass, ErrorKind, Result};
pub use error_tags::{Damage, Field, LedgerFault, StorageFault, Unsearchable, Unsupported, Withheld};
pub use id::{AttemptId, ContentId, Digest, RunId};
pub use label::RunLabel;
pub use ledger::{Ledger, Room, Watcher};
pub use limit::Limit;
pub use limits::{AttemptLimits, Limits, ScorebookLimits, ScorecardLimits};
pub use name::Name;
pub use read::{AttemptFilter, Content, LabelledVersion, Listed, Scorebook, Transcript, Verified};
pub use reference::{IdPrefix, Reference};
pub use scorestone_edn as edn;
pub use selection::{Absence, Filter, SelectError, Selection, Sought};
pub use write::{
    Assessed, AttachmentData, Draft, Experiment, Merged, NewAssessment, NewAttachment, OnConflict,
};
// What importers and runners are built from.
#[doc(hidden)]
pub use write::{Batch, MergeOptions, Merging, Offer, Recalled, Sealed, Sealer};
#[doc(hidden)]
pub use {label::RunKey, notes::ImportedTable};
