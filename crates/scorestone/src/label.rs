//! What users call a run.

use std::fmt;
use std::str::FromStr;

use crate::secrets::Redactor;
use crate::{Digest, Error, Result};

/// The name of a run and of the version that it made, such as a date or a commit: 1 to 200 bytes on one line.
/// It cannot be withheld later, so one that holds a secret is refused.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct RunLabel(String);

impl RunLabel {
    const MAX_BYTES: usize = 200;

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The nearest label to text that the user did not choose as one, such as a file's name.
    #[doc(hidden)]
    pub fn nearest(text: &str) -> Self {
        let text = Redactor::default().text(text).replace(char::is_control, " ");
        let text = text[..text.floor_char_boundary(Self::MAX_BYTES)].trim();
        Self(if text.is_empty() { "-" } else { text }.into())
    }

    /// A stored one. What counts as a secret may have changed since, so that is not checked again.
    pub(crate) fn stored(text: &str) -> Option<Self> {
        let is_valid = (1..=Self::MAX_BYTES).contains(&text.len()) && !text.contains(char::is_control);
        is_valid.then(|| Self(text.into()))
    }
}

impl FromStr for RunLabel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        Self::stored(text).filter(|_| Redactor::default().text(text) == text).ok_or(Error::InvalidLabel)
    }
}

impl fmt::Display for RunLabel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// What tells the results of one run from equal ones of another, where they carry no id themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RunKey {
    /// A part of each origin. An experiment's first run without a label has none.
    pub digest: Option<Digest>,
    /// The series of each position: 0 for a run without a label.
    pub series: i64,
}

impl RunKey {
    /// The lowest series of a label, above every time in seconds or microseconds.
    pub const FIRST_SERIES: i64 = 1 << 62;

    /// The run of this label.
    pub fn labelled(label: &str) -> Self {
        Self::default().part(label)
    }

    /// The run of this label within `self`. Such runs sort by the first nine digits of their labels, which suits
    /// dates and build numbers.
    pub fn part(self, label: &str) -> Self {
        let outer = self.digest.as_ref().map_or(&[][..], Digest::as_ref);
        let digest = Digest::of([b"run", outer, label.as_bytes()]);
        let digits = label.bytes().filter(u8::is_ascii_digit).take(9);
        let order = digits.fold(0, |order, digit| order * 10 + i64::from(digit - b'0'));
        Self {
            digest: Some(digest),
            series: Self::FIRST_SERIES | order << 32 | i64::from(digest.short() as u32),
        }
    }

    /// Whether a label names it.
    pub fn is_labelled(self) -> bool {
        self.series != 0
    }
}
