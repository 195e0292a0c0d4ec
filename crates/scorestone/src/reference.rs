//! How users ask for records: by an id, the start of one, or an experiment's name.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use uuid::Uuid;

use crate::name::split_version;
use crate::{AttemptId, ContentId, Digest, Error, Name, Result, RunId};

macro_rules! parsed_as_uuid {
    ($($name:ident),*) => {$(
        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                Uuid::try_parse(text).map(Self).map_err(|_| Error::InvalidId)
            }
        }
    )*};
}

parsed_as_uuid!(AttemptId, ContentId, Digest, RunId);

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

impl fmt::Display for IdPrefix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [lowest, highest] = [self.lowest, self.highest].map(|bound| Uuid::from_u128(bound).to_string());
        let shared = lowest.bytes().zip(highest.bytes()).take_while(|(low, high)| low == high).count();
        out.write_str(lowest[..shared].trim_end_matches('-'))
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

/// A way to ask for a Scorebook or a Scorecard. It parses from `NAME`, `NAME~N`, an id or an id's prefix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    /// A version of an experiment. If no experiment has the name, it is tried as the prefix of an id.
    Version {
        /// The experiment.
        name: Name,
        /// How many versions before the current one.
        back: u32,
    },
    /// A Scorebook's or a Scorecard's id.
    Id(IdPrefix),
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Ok(id) = text.parse::<ContentId>() {
            return Ok(id.into());
        }
        let (name, back) = split_version(text).unwrap_or((text, 0));
        Ok(Self::Version { name: name.parse()?, back })
    }
}

impl From<ContentId> for Reference {
    fn from(id: ContentId) -> Self {
        Self::Id(id.0.into())
    }
}

impl From<Name> for Reference {
    fn from(name: Name) -> Self {
        Self::Version { name, back: 0 }
    }
}

impl From<&Self> for Reference {
    fn from(reference: &Self) -> Self {
        reference.clone()
    }
}
