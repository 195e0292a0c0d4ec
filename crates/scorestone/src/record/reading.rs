//! How a source's result was read. One execution can be read in several ways, and counts once.

use crate::Digest;

/// What the user asked for, as a hash of each choice; 0 where there was none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    /// The scorer that gave the reward.
    pub scorer: u32,
    /// The price table that gave a cost.
    pub prices: u32,
}

impl Reading {
    pub(super) fn new(scorer: Option<Digest>, prices: Option<Digest>) -> Self {
        let hash = |choice: Option<Digest>| choice.map_or(0, |digest| digest.short() as u32);
        Self { scorer: hash(scorer), prices: hash(prices) }
    }
}

/// As it is stored.
impl From<Reading> for i64 {
    fn from(reading: Reading) -> Self {
        Self::from(reading.scorer) << 32 | Self::from(reading.prices)
    }
}

impl From<i64> for Reading {
    fn from(stored: i64) -> Self {
        Self { scorer: (stored >> 32) as u32, prices: stored as u32 }
    }
}

/// The rules that an import read a result by. They are kept beside its Attempt, so they are no part of its id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportRules {
    /// It rises with every change that can give the same input another Attempt.
    pub version: u32,
    /// The oldest version that takes the same verdict and spend from this result.
    pub figures_since: u32,
    /// How many of the last bits of its revision only break ties, in a way that other versions may not share.
    pub tie_break_bits: u32,
    /// The other origins that earlier versions may have given it.
    pub former_origins: Vec<Digest>,
}

impl ImportRules {
    /// Those of an Attempt for which none are recorded.
    pub const FIRST: Self =
        Self { version: 1, figures_since: 1, tie_break_bits: 0, former_origins: Vec::new() };
}
