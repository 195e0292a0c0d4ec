//! Values on their way to and from a database.

use uuid::Uuid;

use crate::store::{Prefix, RowKey};
use crate::{Damage, Name, Result};

/// A parameter, or a column of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants are the types of `Type`, and lists of two of them")]
pub enum Value<'a> {
    Null,
    Int(i64),
    Real(f64),
    Id(Uuid),
    Name(&'a str),
    Bytes(&'a [u8]),
    Ints(&'a [i64]),
    Ids(&'a [Uuid]),
}

macro_rules! conversions {
    ($($value:ident: $from:ty => $converted:expr,)*) => {$(
        impl From<$from> for Value<'_> {
            fn from($value: $from) -> Self {
                $converted
            }
        }
    )*};
}

conversions! {
    value: i64 => Self::Int(value),
    value: u64 => Self::Int(value.cast_signed()),
    value: u32 => Self::Int(value.into()),
    key: RowKey => Self::Int(key.0),
    prefix: Prefix => prefix.get().into(),
    id: Uuid => Self::Id(id),
}

impl<'a> From<&'a Name> for Value<'a> {
    fn from(name: &'a Name) -> Self {
        Self::Name(name.as_str())
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// One row of a query.
pub trait Row {
    /// The column at `index`, or [`Damage::Row`] if it is of no known type.
    fn get(&self, index: usize) -> Result<Value<'_>>;
}

impl dyn Row + '_ {
    pub(super) fn int(&self, index: usize) -> Result<i64> {
        if let Value::Int(value) = self.get(index)? { Ok(value) } else { Err(Damage::Row.into()) }
    }

    pub(super) fn real(&self, index: usize) -> Result<f64> {
        if let Value::Real(value) = self.get(index)? { Ok(value) } else { Err(Damage::Row.into()) }
    }

    pub(super) fn id(&self, index: usize) -> Result<Uuid> {
        if let Value::Id(id) = self.get(index)? { Ok(id) } else { Err(Damage::Row.into()) }
    }

    pub(super) fn text(&self, index: usize) -> Result<&str> {
        if let Value::Name(text) = self.get(index)? { Ok(text) } else { Err(Damage::Row.into()) }
    }

    pub(super) fn name(&self, index: usize) -> Result<Name> {
        self.text(index)?.parse().map_err(|_| Damage::Row.into())
    }

    pub(super) fn count<T: TryFrom<i64>>(&self, index: usize) -> Result<T> {
        self.coded(index, |value| value.try_into().ok())
    }

    pub(super) fn coded<T>(&self, index: usize, decode: impl FnOnce(i64) -> Option<T>) -> Result<T> {
        decode(self.int(index)?).ok_or(Damage::Row.into())
    }

    pub(super) fn optional_id(&self, index: usize) -> Result<Option<Uuid>> {
        if self.get(index)? == Value::Null { Ok(None) } else { self.id(index).map(Some) }
    }
}
