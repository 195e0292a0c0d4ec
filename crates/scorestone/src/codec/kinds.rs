//! Each kind of record, with its versions.

use super::envelope::{Encoded, Record, Version, write};
use super::v2;
use crate::id::is_derived;
use crate::record::{Annex, Attempt, Messages, Scorecard, Tile, Tiling, Validity, require};
use crate::{AttemptId, ContentId, Field, Result};

impl Record for Attempt {
    const KIND: &str = ":scorestone/attempt";
    const VERSIONS: &[Version<Self>] = &[
        Version {
            holds: |attempt| !v2::is_needed_for(attempt.facts.outcome, attempt.facts.ending),
            write: Self::write_v1,
            read: Self::read_v1,
        },
        Version { holds: |_| true, write: Self::write_v1, read: Self::read_v1 },
    ];

    fn check(&self, payload: &[u8]) -> Validity {
        self.validate()?;
        // So that a derived id pins its Attempt just as a content id does.
        require(!is_derived(self.id.0) || derived_id(payload) == self.id, Field::Id)
    }
}

impl Record for Messages {
    const KIND: &str = ":scorestone/messages";
    const VERSIONS: &[Version<Self>] =
        &[Version { holds: |_| true, write: Self::write_v1, read: Self::read_v1 }];

    fn check(&self, _: &[u8]) -> Validity {
        self.validate()
    }
}

impl Record for Scorecard {
    const KIND: &str = ":scorestone/scorecard";
    const VERSIONS: &[Version<Self>] = &[
        Version {
            holds: |card| !card.members().any(|scored| v2::is_needed_for(scored.outcome, scored.ending)),
            write: Self::write_v1,
            read: Self::read_v1,
        },
        Version { holds: |_| true, write: Self::write_v1, read: Self::read_v1 },
    ];

    fn check(&self, _: &[u8]) -> Validity {
        self.validate()
    }
}

impl Record for Tiling {
    const KIND: &str = ":scorestone/scorebook";
    const VERSIONS: &[Version<Self>] = &[
        Version {
            holds: |list| !list.tiles.iter().any(Tile::is_stacked),
            write: Self::write_v1,
            read: Self::read_v1,
        },
        Version { holds: |_| true, write: Self::write_v1, read: Self::read_v1 },
    ];

    fn check(&self, _: &[u8]) -> Validity {
        self.validate()
    }
}

impl Record for Annex {
    const KIND: &str = ":scorestone/annex";
    const VERSIONS: &[Version<Self>] =
        &[Version { holds: |_| true, write: Self::write_v1, read: Self::read_v1 }];

    fn check(&self, _: &[u8]) -> Validity {
        require(self.version > 0, Field::Kind)
    }
}

impl Encoded<Attempt> {
    /// Encodes an Attempt that ran elsewhere, replacing its id with the one derived from the rest of it.
    pub(crate) fn with_derived_id(mut attempt: Attempt) -> Result<Self> {
        let mut bytes = write(&attempt)?;
        attempt.id = derived_id(&bytes);
        let start = start_of_id(&bytes);
        attempt.id.0.hyphenated().encode_lower(&mut bytes[start..]);
        Self::checked(attempt, bytes)
    }
}

/// The id is the first quoted text of an Attempt's canonical payload.
fn start_of_id(payload: &[u8]) -> usize {
    memchr::memchr(b'"', payload).expect("every version of an Attempt starts with its id") + 1
}

/// The content id of `[facts evidence]`, taken from the payload's own text.
fn derived_id(payload: &[u8]) -> AttemptId {
    let after_id = start_of_id(payload) + uuid::fmt::Hyphenated::LENGTH + "\" ".len();
    AttemptId(ContentId::so_far(blake3::Hasher::new().update(b"[").update(&payload[after_id..])).0)
}
