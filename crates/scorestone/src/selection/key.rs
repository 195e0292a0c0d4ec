//! What entries can be chosen and grouped by.

use std::fmt;

use strum::{Display, EnumString, VariantArray};

use crate::record::Spend;
use crate::summary::Summary;

/// What every entry can be asked for, in the order of what that costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Attribute {
    Candidate,
    Environment,
    Benchmark,
    Model,
    Repetition,
    Outcome,
    Passed,
    Reward,
    Fault,
    Ending,
    CostUsd,
    InputTokens,
    OutputTokens,
    CacheReadTokens,
    CacheWriteTokens,
    ReasoningTokens,
    Duration,
    FailedCheck,
    Evidence,
}

/// Values under names that the user or the source chose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Family {
    /// The tags of an Attempt, of its environment and of its candidate. The first of these wins.
    Tag,
    /// Scores other than the reward. One from the Review wins over the Attempt's own.
    Score,
    /// Whether each check passed.
    Check,
    /// What the source said besides. It is evidence, and can be withheld.
    Metadata,
}

/// The name of one value of an entry: `ending`, `score.style`, `metadata.repo`, or just `repo`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub(super) Meaning);

/// In the order of what it costs to find out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    Attribute(Attribute),
    Member(Family, String),
    /// The first of a tag, a score and a piece of metadata that has this name.
    Bare(String),
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        let text = text.trim();
        let member = text.split_once('.').and_then(|(family, name)| Some((family.parse().ok()?, name)));
        Self(match (text.parse(), member) {
            (Ok(attribute), _) => Meaning::Attribute(attribute),
            (_, Some((family, name))) => Meaning::Member(family, name.into()),
            _ => Meaning::Bare(text.into()),
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Meaning::Attribute(attribute) => attribute.fmt(out),
            Meaning::Member(family, name) => write!(out, "{family}.{name}"),
            Meaning::Bare(name) => name.fmt(out),
        }
    }
}

impl Key {
    /// Whether this is the key's name in that family.
    pub(super) fn is_called(&self, family: Family, name: &str) -> bool {
        match &self.0 {
            Meaning::Attribute(_) => false,
            Meaning::Member(own_family, own) => *own_family == family && own == name,
            Meaning::Bare(own) => family != Family::Check && own == name,
        }
    }

    /// Whether it takes no Attempt to answer.
    pub(super) fn is_in_scorecards(&self, board: &Summary) -> bool {
        match self.0 {
            Meaning::Attribute(Attribute::Model) => board
                .candidates
                .iter()
                .all(|row| row.spend.by_model.iter().any(|(model, _)| **model != *Spend::UNSTATED)),
            Meaning::Attribute(attribute) => attribute <= Attribute::ReasoningTokens,
            _ => false,
        }
    }

    /// Whether a missing entry, which has no value of its own, shares the one that its pair's Attempts agree on.
    pub(super) fn is_shared_with_gaps(&self) -> bool {
        matches!(
            self.0,
            Meaning::Bare(_)
                | Meaning::Member(Family::Metadata | Family::Tag, _)
                | Meaning::Attribute(Attribute::Model)
        )
    }
}
