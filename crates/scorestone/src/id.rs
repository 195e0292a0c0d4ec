//! Identifiers. All are UUIDs, but each is its own type so that they cannot be mixed up.

use std::fmt;

use uuid::Uuid;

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
