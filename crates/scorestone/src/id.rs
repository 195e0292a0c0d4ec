//! Identifiers. All are UUIDs, but each is its own type so that they cannot be mixed up.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use uuid::Uuid;

use crate::{Error, Result};

macro_rules! identifier {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
        pub struct $name(pub Uuid);

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                Uuid::try_parse(text).map(Self).map_err(|_| Error::InvalidId)
            }
        }
    };
}

identifier! {
    /// The first 16 bytes of a payload's BLAKE3 hash, with the bits of a version 8 UUID set.
    ContentId
}
identifier! {
    /// The id that an Attempt shares with its root Run.
    AttemptId
}
identifier! {
    /// The id of a Run.
    RunId
}
identifier! {
    /// A hash that names a definition or a real execution.
    Digest
}

fn from_hash(hash: blake3::Hash) -> Uuid {
    Uuid::new_v8(std::array::from_fn(|index| hash.as_bytes()[index]))
}

/// Whether `id` has the form of a hash of ours.
pub(crate) fn is_derived(id: Uuid) -> bool {
    id.get_version_num() == 8 && id.get_variant() == uuid::Variant::RFC4122
}

impl ContentId {
    /// The content id of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(from_hash(blake3::hash(bytes)))
    }

    pub(crate) fn so_far(hasher: &blake3::Hasher) -> Self {
        Self(from_hash(hasher.finalize()))
    }
}

impl Digest {
    /// Hashes `parts`, each after its length as eight little-endian bytes, so that boundaries count.
    pub fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
        }
        Self(from_hash(hasher.finalize()))
    }

    /// A digest for an execution that has no other name.
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }

    /// The last eight bytes, for columns that only need to tell values apart.
    pub(crate) fn short(self) -> i64 {
        self.0.as_u64_pair().1.cast_signed()
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl RunId {
    /// A new id.
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }
}

/// An id, or at least four of its first hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IdPrefix {
    lowest: u128,
    highest: u128,
}

impl IdPrefix {
    pub(crate) fn range(self) -> RangeInclusive<Uuid> {
        Uuid::from_u128(self.lowest)..=Uuid::from_u128(self.highest)
    }

    pub(crate) fn whole(self) -> Option<Uuid> {
        (self.lowest == self.highest).then(|| Uuid::from_u128(self.lowest))
    }
}

impl From<Uuid> for IdPrefix {
    fn from(id: Uuid) -> Self {
        Self { lowest: id.as_u128(), highest: id.as_u128() }
    }
}

impl FromStr for IdPrefix {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Ok(id) = Uuid::try_parse(text) {
            return Ok(id.into());
        }
        let completed = |bound: Uuid| {
            let tail = bound.to_string().get(text.len()..).filter(|_| text.len() >= 4)?.to_owned();
            Uuid::try_parse(&format!("{text}{tail}")).ok().map(|id| id.as_u128())
        };
        let (lowest, highest) = completed(Uuid::nil()).zip(completed(Uuid::max())).ok_or(Error::InvalidId)?;
        Ok(Self { lowest, highest })
    }
}
