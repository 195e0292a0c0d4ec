//! The names of Rooms and experiments, and references to what they hold.

use std::fmt;
use std::str::FromStr;

use crate::{ContentId, Error, IdPrefix, Result};

/// The name of a Room or an experiment: 1 to 200 bytes, with no control characters and no space at either
/// end. It can neither be a UUID nor end in `~NUMBER`, so a [`Reference`] has one meaning.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
pub struct Name(String);

impl Name {
    /// The most bytes in a name.
    pub const MAX_BYTES: usize = 200;

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let valid = (1..=Self::MAX_BYTES).contains(&text.len())
            && text.trim() == text
            && !text.contains(char::is_control)
            && split_version(text).is_none()
            && text.parse::<ContentId>().is_err();
        if valid { Ok(Self(text.into())) } else { Err(Error::InvalidName) }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

fn split_version(text: &str) -> Option<(&str, u32)> {
    let (name, back) = text.rsplit_once('~')?;
    Some((name, back.parse().ok()?))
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
