//! Values in PostgreSQL's binary format.

use bytes::{BufMut, BytesMut};
use scorestone::store::Uuid;
use scorestone::store::sql::{self, Row, Value};
use scorestone::{Damage, Result};
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

type Coded<T> = Result<T, Box<dyn std::error::Error + Sync + Send>>;

/// An encoded parameter.
#[derive(Debug)]
pub(super) struct Parameter {
    pub(super) kind: Type,
    bytes: Option<Vec<u8>>,
}

impl Parameter {
    pub(super) fn of(value: Value<'_>) -> Self {
        let kind = match value {
            Value::Null => return Self { kind: Type::UNKNOWN, bytes: None },
            Value::Ints(ints) => return Self::array(sql::Type::Int, ints.iter().map(|&int| int.into())),
            Value::Ids(ids) => return Self::array(sql::Type::Id, ids.iter().map(|&id| id.into())),
            Value::Int(_) => sql::Type::Int,
            Value::Real(_) => sql::Type::Real,
            Value::Id(_) => sql::Type::Id,
            Value::Name(_) => sql::Type::Name,
            Value::Bytes(_) => sql::Type::Bytes,
        };
        Self { kind: types(kind).0, bytes: with_bytes(value, <[u8]>::to_vec) }
    }

    pub(super) fn array<'a>(of: sql::Type, elements: impl ExactSizeIterator<Item = Value<'a>>) -> Self {
        let (element, kind) = types(of);
        let mut bytes = Vec::with_capacity(20 + 20 * elements.len());
        // Dimensions, a flag that the server works out again, the elements' type, length and first index.
        [1, 0, element.oid(), elements.len() as u32, 1].into_iter().for_each(|word| bytes.put_u32(word));
        for value in elements {
            let put = |encoded: &[u8]| {
                bytes.put_u32(encoded.len() as u32);
                bytes.put_slice(encoded);
            };
            with_bytes(value, put).unwrap_or_else(|| bytes.put_i32(-1));
        }
        Self { kind, bytes: Some(bytes) }
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.as_ref().map_or(0, Vec::len)
    }
}

/// The type of one value, and that of an array of them.
fn types(kind: sql::Type) -> (Type, Type) {
    match kind {
        sql::Type::Int => (Type::INT8, Type::INT8_ARRAY),
        sql::Type::Real => (Type::FLOAT8, Type::FLOAT8_ARRAY),
        sql::Type::Id => (Type::UUID, Type::UUID_ARRAY),
        sql::Type::Name => (Type::TEXT, Type::TEXT_ARRAY),
        sql::Type::Bytes => (Type::BYTEA, Type::BYTEA_ARRAY),
    }
}

/// Lends the encoding of a single value, unless it is NULL.
pub(super) fn with_bytes<T>(value: Value<'_>, borrow: impl FnOnce(&[u8]) -> T) -> Option<T> {
    Some(match value {
        Value::Int(int) => borrow(&int.to_be_bytes()),
        Value::Real(real) => borrow(&real.to_be_bytes()),
        Value::Id(id) => borrow(id.as_bytes()),
        Value::Name(name) => borrow(name.as_bytes()),
        Value::Bytes(bytes) => borrow(bytes),
        Value::Null | Value::Ints(_) | Value::Ids(_) => return None,
    })
}

impl ToSql for Parameter {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Coded<IsNull> {
        self.bytes.iter().for_each(|bytes| out.put_slice(bytes));
        Ok(if self.bytes.is_some() { IsNull::No } else { IsNull::Yes })
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

struct Column<'a>(Value<'a>);

impl<'a> FromSql<'a> for Column<'a> {
    fn from_sql(kind: &Type, bytes: &'a [u8]) -> Coded<Self> {
        Ok(Self(match *kind {
            Type::INT8 => Value::Int(i64::from_sql(kind, bytes)?),
            Type::FLOAT8 => Value::Real(f64::from_sql(kind, bytes)?),
            Type::UUID => Value::Id(Uuid::from_bytes(bytes.try_into()?)),
            Type::VARCHAR | Type::TEXT => Value::Name(str::from_utf8(bytes)?),
            Type::BYTEA => Value::Bytes(bytes),
            _ => return Err("no column of a ledger has this type".into()),
        }))
    }

    fn from_sql_null(_: &Type) -> Coded<Self> {
        Ok(Self(Value::Null))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

pub(super) struct Columns(pub(super) tokio_postgres::Row);

impl Row for Columns {
    fn get(&self, index: usize) -> Result<Value<'_>> {
        self.0.try_get(index).map(|Column(value)| value).map_err(|_| Damage::Row.into())
    }
}
