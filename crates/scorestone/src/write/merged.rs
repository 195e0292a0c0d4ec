//! What a merge is asked, and what it answers.

use foldhash::HashMap;

use super::OnConflict;
use crate::ContentId;
use crate::record::Environment;

/// How offers join an experiment.
#[derive(Clone, Copy, Debug, Default)]
pub struct MergeOptions {
    /// Whether the new version holds these offers alone.
    pub fresh: bool,
    /// What to do about two different Attempts of one origin and revision.
    pub on_conflict: OnConflict,
}

/// What a merge did. The counts are of the Attempts offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Merged {
    /// The Scorebook that is now current, or its Review.
    pub id: ContentId,
    /// The one that was current before; the same as `id` if nothing changed.
    pub previous: Option<ContentId>,
    /// Attempts of a new origin.
    pub added: u64,
    /// Those of `added` that were not planned and whose pair already had an Attempt.
    pub further_repetitions: u64,
    /// Attempts that it already had.
    pub present: u64,
    /// Attempts that took the place of another.
    pub replaced: u64,
    /// Attempts that lost to a higher revision.
    pub outdated: u64,
    /// Pending Attempts that were folded in as well.
    pub pending: u64,
}

/// What became of the offers, as [`Merged`] will count it.
pub(crate) struct Taken {
    pub(super) added: u64,
    pub(crate) further_repetitions: u64,
    pub(super) present: u64,
    pub(super) replaced: u64,
    pub(super) outdated: u64,
    /// Each environment whose Attempts have all been read again under another name, with that name.
    pub(crate) successors: HashMap<Environment, Environment>,
}
