//! The values of one of Parquet's columns, until their row group is written.

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::writer::SerializedColumnWriter;
use parquet::schema::types::{Type, TypePtr};
use uuid::Uuid;

use crate::value::{Kind, Value};

/// Where a value is, as Parquet says it.
#[derive(Clone, Copy)]
pub(crate) struct Levels {
    /// How many lists around it have an item here.
    pub(crate) definition: i16,
    /// 0 where a row starts, and 1 where its list goes on.
    pub(crate) repetition: i16,
}

pub(crate) struct Leaf {
    /// Those that are not null.
    values: Values,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

enum Values {
    Flags(Vec<bool>),
    Integers(Vec<i64>),
    Floats(Vec<f64>),
    Texts(Texts),
}

/// Texts in one buffer, which saves an allocation for each.
#[derive(Default)]
struct Texts {
    bytes: Vec<u8>,
    places: Vec<Range<usize>>,
}

impl Leaf {
    pub(crate) fn new(kind: Kind) -> Self {
        let values = match kind {
            Kind::Flag => Values::Flags(Vec::new()),
            Kind::Integer | Kind::Time => Values::Integers(Vec::new()),
            Kind::Float => Values::Floats(Vec::new()),
            Kind::Text | Kind::Id | Kind::Json => Values::Texts(Texts::default()),
        };
        Self { values, definitions: Vec::new(), repetitions: Vec::new() }
    }

    pub(crate) fn schema(name: &str, kind: Kind) -> Result<TypePtr, ParquetError> {
        let (physical, logical) = match kind {
            Kind::Flag => (Physical::BOOLEAN, None),
            Kind::Integer => (Physical::INT64, None),
            Kind::Time => (Physical::INT64, Some(LogicalType::timestamp(true, TimeUnit::MICROS))),
            Kind::Float => (Physical::DOUBLE, None),
            Kind::Text | Kind::Id | Kind::Json => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let leaf = Type::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
        leaf.with_logical_type(logical).build().map(Arc::new)
    }

    /// Returns about how much memory the value takes.
    pub(crate) fn push(&mut self, value: Value<'_>, levels: Levels) -> usize {
        self.definitions.push(levels.definition + i16::from(value != Value::Null));
        self.repetitions.push(levels.repetition);
        match (&mut self.values, value) {
            (_, Value::Null) => return size_of::<Levels>(),
            (Values::Flags(all), Value::Flag(flag)) => all.push(flag),
            (Values::Integers(all), Value::Integer(number) | Value::Time(number)) => all.push(number),
            (Values::Floats(all), Value::Float(number)) => all.push(number),
            (Values::Texts(all), Value::Text(text) | Value::Json(text)) => return all.push(&text),
            (Values::Texts(all), Value::Id(id)) => {
                return all.push(id.hyphenated().encode_lower(&mut Uuid::encode_buffer()));
            }
            _ => unreachable!("a column's values are of its kind"),
        }
        size_of::<(Levels, i64)>()
    }

    pub(crate) fn drain_into(&mut self, column: &mut SerializedColumnWriter<'_>) -> Result<(), ParquetError> {
        let definitions = Some(&take(&mut self.definitions)[..]);
        let repetitions = Some(&take(&mut self.repetitions)[..]);
        match &mut self.values {
            Values::Flags(all) => {
                column.typed::<BoolType>().write_batch(&take(all), definitions, repetitions)
            }
            Values::Integers(all) => {
                column.typed::<Int64Type>().write_batch(&take(all), definitions, repetitions)
            }
            Values::Floats(all) => {
                column.typed::<DoubleType>().write_batch(&take(all), definitions, repetitions)
            }
            Values::Texts(all) => {
                column.typed::<ByteArrayType>().write_batch(&take(all).split(), definitions, repetitions)
            }
        }
        .map(drop)
    }
}

impl Texts {
    fn push(&mut self, text: &str) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(text.as_bytes());
        self.places.push(start..self.bytes.len());
        size_of::<(Levels, Range<usize>)>() + text.len()
    }

    fn split(self) -> Vec<ByteArray> {
        let whole = ByteArray::from(self.bytes);
        self.places.into_iter().map(|place| whole.slice(place.start, place.len())).collect()
    }
}
