//! What a read returns.

use std::ops::Deref;

use crate::ContentId;
use crate::record::Scorecard;
use crate::summary::Summary;

/// A record that a reader has verified. There is no other way to make one.
#[derive(Clone, Debug, PartialEq)]
pub struct Verified<T> {
    pub(super) content_id: ContentId,
    pub(super) size: u64,
    pub(super) record: T,
}

impl<T> Verified<T> {
    /// The content id of its payload.
    pub fn content_id(&self) -> ContentId {
        self.content_id
    }

    /// The bytes of its payload.
    pub fn size(&self) -> u64 {
        self.size
    }

    pub(crate) fn into_record(self) -> T {
        self.record
    }
}

impl<T> Deref for Verified<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record
    }
}

impl Verified<Scorecard> {
    /// The leaderboard. It is a pure function of the Scorecard.
    pub fn summary(&self) -> Summary {
        Summary::of_scorecard(self.content_id, &self.record)
    }
}
