//! One value of a table, and the type of a column.

use std::borrow::Cow;
use std::fmt;

use serde::ser::{Error as _, Serialize, Serializer};
use serde_json::value::RawValue;
use uuid::Uuid;

/// What all values of a column are, unless they are null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// True or false.
    Flag,
    /// A whole number of 64 bits.
    Integer,
    /// A float of 64 bits.
    Float,
    /// Any text.
    Text,
    /// An id, which files hold as text.
    Id,
    /// A moment in UTC, to the microsecond.
    Time,
    /// A list or an object. Only JSON holds it as anything but text.
    Json,
}

/// One value of a row. Serialised it is as JSON has it, and displayed as text has it.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each is a value of the `Kind` of that name")]
pub enum Value<'a> {
    /// Unknown or absent.
    Null,
    Flag(bool),
    Integer(i64),
    Float(f64),
    Text(Cow<'a, str>),
    Id(Uuid),
    /// Microseconds since 1970.
    Time(i64),
    Json(Cow<'a, str>),
}

impl<'a> Value<'a> {
    pub(crate) fn text(text: Option<&'a str>) -> Self {
        text.map_or(Self::Null, |text| Self::Text(text.into()))
    }

    /// A sum that no 64 bits hold is unknown, as it is in a summary.
    pub(crate) fn count(count: Option<u64>) -> Self {
        count.and_then(|count| count.try_into().ok()).map_or(Self::Null, Self::Integer)
    }

    pub(crate) fn borrowed(&self) -> Value<'_> {
        match self {
            Self::Text(text) => Value::Text(Cow::Borrowed(text)),
            Self::Json(json) => Value::Json(Cow::Borrowed(json)),
            other => other.clone(),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Flag(flag) => write!(out, "{flag}"),
            Self::Integer(number) => number.fmt(out),
            Self::Float(number) => write!(out, "{}", serde_json::Value::from(*number)),
            Self::Text(text) | Self::Json(text) => text.fmt(out),
            Self::Id(id) => id.fmt(out),
            Self::Time(microseconds) => match jiff::Timestamp::from_microsecond(*microseconds) {
                // Always with six decimals, since readers take a column's format from its first row.
                Ok(time) => write!(out, "{time:.6}"),
                // No calendar reaches that far.
                Err(_) => microseconds.fmt(out),
            },
        }
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Integer(number) => number.serialize(serializer),
            Self::Float(number) => number.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Id(id) => id.serialize(serializer),
            Self::Time(_) => serializer.serialize_str(&self.to_string()),
            Self::Json(json) => {
                serde_json::from_str::<&RawValue>(json).map_err(S::Error::custom)?.serialize(serializer)
            }
        }
    }
}
