//! The ceilings of the bounded readers. A value of these types is always valid.

use strum::{EnumCount, VariantArray};

use crate::{Error, Limit, Result};

/// How many rows or bytes may be taken: a cap plus one. Only this crate makes one, from valid limits, so a
/// capability that is called directly cannot be asked for more.
///
/// ```compile_fail
/// let everything = scorestone::store::Prefix(u64::MAX);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefix(u64);

impl Prefix {
    pub(crate) fn one_past(cap: u64) -> Self {
        Self(cap + 1)
    }

    /// The number, which fits an `i64`.
    pub fn get(self) -> u64 {
        self.0
    }
}

/// A cap for every [`Limit`]. The ordinary and the bounded readers differ only in these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Caps([u64; Limit::COUNT]);

impl Caps {
    /// The largest payload that the format allows.
    pub(crate) const LARGEST_PAYLOAD: u64 = 512 << 20;

    pub(crate) const CEILINGS: Self = {
        let mut caps = [0; Limit::COUNT];
        let mut index = 0;
        while index < Limit::COUNT {
            caps[index] = Limit::VARIANTS[index].ceiling();
            index += 1;
        }
        Self(caps)
    };

    pub(crate) const ORDINARY: Self = {
        let mut caps = [1 << 62; Limit::COUNT];
        caps[Limit::Bytes as usize] = Self::LARGEST_PAYLOAD;
        caps[Limit::ListBytes as usize] = Self::LARGEST_PAYLOAD;
        Self(caps)
    };

    pub(crate) fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    pub(crate) fn prefix(&self, limit: Limit) -> Prefix {
        Prefix::one_past(self.get(limit))
    }

    #[inline]
    pub(crate) fn check(&self, limit: Limit, count: impl TryInto<u64>) -> Result<()> {
        if count.try_into().is_ok_and(|count| count <= self.get(limit)) {
            Ok(())
        } else {
            Err(Error::Over(limit))
        }
    }

    fn lowered(mut self, limit: Limit, value: impl TryInto<u64>) -> Result<Self> {
        let value = value.try_into().ok().filter(|value| (1..=limit.ceiling()).contains(value));
        self.0[limit as usize] = value.ok_or(Error::InvalidLimit(limit))?;
        Ok(self)
    }
}

/// What the three sets of limits share: they can be given by name.
pub trait Limits: Default + Copy {
    /// The limits of this reader that can be lowered.
    const LOWERABLE: &[Limit];

    /// Sets the limit called `name` to a value from 1 to its ceiling.
    fn with(self, name: &str, value: impl TryInto<u64>) -> Result<Self>;

    /// The defaults, lowered by each entry of a closed map.
    fn from_map(map: impl IntoIterator<Item = (impl AsRef<str>, impl TryInto<u64>)>) -> Result<Self> {
        map.into_iter().try_fold(Self::default(), |limits, (name, value)| limits.with(name.as_ref(), value))
    }
}

macro_rules! limits {
    ($(#[$doc:meta])* $name:ident { $($setter:ident: $limit:ident),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub(crate) Caps);

        impl Default for $name {
            fn default() -> Self {
                Self(Caps::CEILINGS)
            }
        }

        impl $name {$(
            #[doc = concat!("Lowers [`Limit::", stringify!($limit), "`].")]
            pub fn $setter(self, value: impl TryInto<u64>) -> Result<Self> {
                self.0.lowered(Limit::$limit, value).map(Self)
            }
        )*}

        impl Limits for $name {
            const LOWERABLE: &[Limit] = &[$(Limit::$limit),*];

            fn with(self, name: &str, value: impl TryInto<u64>) -> Result<Self> {
                let limit = Self::LOWERABLE.iter().find(|limit| limit.name() == name);
                self.0.lowered(*limit.ok_or(Error::UnknownLimit)?, value).map(Self)
            }
        }
    };
}

limits! {
    /// The limits of a bounded Attempt read.
    AttemptLimits {
        max_bytes: Bytes, max_checks: Checks,
        max_evidence_runs: EvidenceRuns, max_evidence_messages: EvidenceMessages
    }
}
limits! {
    /// The limits of a bounded Scorecard read.
    ScorecardLimits {
        max_bytes: Bytes, max_candidates: Candidates, max_environments: Environments,
        max_repetitions: Repetitions, max_cells: Cells
    }
}
limits! {
    /// The limits of a bounded Scorebook read: those for each of its Scorecards, and its own.
    ScorebookLimits {
        max_bytes: Bytes, max_candidates: Candidates, max_environments: Environments,
        max_repetitions: Repetitions, max_cells: Cells,
        max_list_bytes: ListBytes, max_scorecards: Scorecards, max_book_candidates: BookCandidates,
        max_models: Models, max_total_bytes: TotalBytes
    }
}
