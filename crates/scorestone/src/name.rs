//! The names of Rooms and experiments.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// The name of a Room or an experiment: 1 to 200 bytes, with no control characters and no space at either
/// end. It can neither be a UUID nor end in `~NUMBER`, so a reference has one meaning.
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
            && uuid::Uuid::try_parse(text).is_err();
        if valid { Ok(Self(text.into())) } else { Err(Error::InvalidName) }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub(crate) fn split_version(text: &str) -> Option<(&str, u32)> {
    let (name, back) = text.rsplit_once('~')?;
    Some((name, back.parse().ok()?))
}
