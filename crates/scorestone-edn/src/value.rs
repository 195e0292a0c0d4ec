//! Portable values as a tree.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use crate::atom::{self, Number};
use crate::reader::Token;
use crate::{Collection, Error, Reader, Writer};

/// A finite float. Negative zero becomes zero, because EDN readers treat the two as one key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Float(f64);

impl Float {
    /// `None` for NaN and the infinities.
    #[inline]
    pub fn new(value: f64) -> Option<Self> {
        value.is_finite().then_some(Self(value + 0.0))
    }

    /// The number.
    #[inline]
    pub fn get(self) -> f64 {
        self.0
    }

    pub(crate) fn spell(self, buffer: &mut ryu::Buffer) -> &str {
        buffer.format_finite(self.0)
    }
}

impl Eq for Float {}

impl Ord for Float {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Float {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A keyword that every EDN reader takes: an ASCII name, perhaps with a namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Keyword(Box<str>);

impl Keyword {
    /// `name` has no colon. `None` if it is not portable.
    pub fn new(name: &str) -> Option<Self> {
        atom::is_keyword(name).then(|| Self(name.into()))
    }

    /// The name, without its colon.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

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

/// A value held as its canonical text, which takes a fraction of the memory of its tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canonical(pub(crate) String);

impl Canonical {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text's bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// Gives up the text's bytes.
    pub fn into_bytes(self) -> Vec<u8> {
        self.0.into_bytes()
    }

    /// Builds the tree.
    pub fn to_value(&self) -> Result<Value, Error> {
        Value::read(self.as_bytes())
    }
}
