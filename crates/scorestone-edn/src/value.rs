//! Portable values as a tree.

use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use crate::atom::Number;
use crate::reader::Token;
use crate::{Canonical, Collection, Error, Float, Keyword, Reader, Writer};

/// Any portable value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the variants are EDN's own types")]
pub enum Value {
    Nil,
    Bool(bool),
    Int(i64),
    Float(Float),
    String(String),
    Keyword(Keyword),
    Uuid(Uuid),
    Vector(Vec<Value>),
    Set(BTreeSet<Value>),
    Map(BTreeMap<Value, Value>),
}

impl Value {
    /// Reads exactly one value, however it is spelled. Time and memory are linear in `bytes`.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        Reader::decode(bytes, Self::take).map(|(value, _)| value)
    }

    /// The one canonical text. Fails if the value nests too deep.
    pub fn canonical(&self) -> Result<Canonical, Error> {
        Writer::encode(|writer| self.write(writer))
    }

    fn take(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let distinct = |new: bool| if new { Ok(()) } else { Err(Error::Duplicate) };
        Ok(match reader.token()? {
            Token::Nil => Self::Nil,
            Token::Bool(value) => Self::Bool(value),
            Token::Number(Number::Int(value)) => Self::Int(value),
            Token::Number(Number::Float(value)) => Self::Float(value),
            Token::String(text) => Self::String(text.into_owned()),
            Token::Keyword(name) => Self::Keyword(Keyword(name.into())),
            Token::Uuid(uuid) => Self::Uuid(uuid),
            Token::Open(Collection::Vector) => {
                let mut items = Vec::new();
                reader.rest_of_vector(|reader| Self::take(reader).map(|item| items.push(item)))?;
                Self::Vector(items)
            }
            Token::Open(Collection::Set) => {
                let mut set = BTreeSet::new();
                reader.rest_of_keyed(Collection::Set, Self::take, |_, item| distinct(set.insert(item)))?;
                Self::Set(set)
            }
            Token::Open(Collection::Map) => {
                let mut map = BTreeMap::new();
                reader.rest_of_keyed(Collection::Map, Self::take, |reader, key| {
                    distinct(map.insert(key, Self::take(reader)?).is_none())
                })?;
                Self::Map(map)
            }
        })
    }

    fn write(&self, writer: &mut Writer) {
        match self {
            Self::Nil => writer.element().push_str("nil"),
            Self::Bool(value) => writer.bool(*value),
            Self::Int(value) => writer.int(*value),
            Self::Float(value) => writer.float(*value),
            Self::String(text) => writer.string(text),
            Self::Keyword(name) => writer.element().extend([":", name.as_str()]),
            Self::Uuid(uuid) => writer.uuid(*uuid),
            Self::Vector(items) => writer.items(items, |writer, item| item.write(writer)),
            Self::Set(items) => writer.sorted(Collection::Set, items, |writer, item| item.write(writer)),
            Self::Map(map) => writer.sorted(Collection::Map, map, |writer, (key, value)| {
                key.write(writer);
                value.write(writer);
            }),
        }
    }
}

impl Canonical {
    /// Builds the tree.
    pub fn to_value(&self) -> Result<Value, Error> {
        Value::read(self.as_bytes())
    }
}
