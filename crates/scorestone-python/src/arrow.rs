//! A table's rows as Arrow's arrays.

use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, TimestampMicrosecondArray};
use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use scorestone_frame::{Column, FrameError, Kind, Row, Value};
use uuid::Uuid;
use uuid::fmt::Hyphenated;

type Result<T> = std::result::Result<T, FrameError>;

const UTC: &str = "UTC";

/// The most text in one array, whose offsets have 31 bits.
const MOST_TEXT_BYTES: usize = 1 << 30;

pub(crate) fn schema(columns: &[Column]) -> SchemaRef {
    Arc::new(Schema::new(columns.iter().map(field).collect::<Vec<_>>()))
}

/// `schema` is that of the `columns`.
pub(crate) fn batch(schema: &SchemaRef, columns: &[Column], rows: &[Row<'_>]) -> Result<RecordBatch> {
    let of = |column: &Column| array(column.name(), column.kind(), rows.iter().map(|row| row.value(column)));
    let arrays = columns.iter().map(of).collect::<Result<_>>()?;
    Ok(RecordBatch::try_new(schema.clone(), arrays).expect("the arrays are made from the same columns"))
}

fn field(column: &Column) -> Field {
    let data_type = match column.kind() {
        Kind::Flag => DataType::Boolean,
        Kind::Integer => DataType::Int64,
        Kind::Float => DataType::Float64,
        Kind::Text | Kind::Id | Kind::Json => DataType::Utf8,
        Kind::Time => DataType::Timestamp(TimeUnit::Microsecond, Some(UTC.into())),
    };
    // Names cross to other libraries as C strings.
    Field::new(column.name().replace('\0', "\u{2400}"), data_type, true)
}

/// The array of a column called `name`, whose values are of this kind.
fn array<'a>(name: &str, kind: Kind, values: impl ExactSizeIterator<Item = Value<'a>>) -> Result<ArrayRef> {
    let integer =
        |value| if let Value::Integer(number) | Value::Time(number) = value { Some(number) } else { None };
    let float = |value| if let Value::Float(number) = value { Some(number) } else { None };
    let flag = |value| if let Value::Flag(flag) = value { Some(flag) } else { None };
    Ok(match kind {
        Kind::Flag => Arc::new(values.map(flag).collect::<BooleanArray>()),
        Kind::Integer => Arc::new(values.map(integer).collect::<Int64Array>()),
        Kind::Float => Arc::new(values.map(float).collect::<Float64Array>()),
        Kind::Time => Arc::new(values.map(integer).collect::<TimestampMicrosecondArray>().with_timezone(UTC)),
        Kind::Text | Kind::Id | Kind::Json => texts(name, kind, values)?,
    })
}

fn texts<'a>(name: &str, kind: Kind, values: impl ExactSizeIterator<Item = Value<'a>>) -> Result<ArrayRef> {
    let known_bytes = if kind == Kind::Id { values.len() * Hyphenated::LENGTH } else { 0 };
    let mut builder = StringBuilder::with_capacity(values.len(), known_bytes);
    for value in values {
        match value {
            Value::Id(id) => builder.append_value(id.hyphenated().encode_lower(&mut Uuid::encode_buffer())),
            Value::Text(text) | Value::Json(text) => {
                if builder.values_slice().len() + text.len() > MOST_TEXT_BYTES {
                    return Err(FrameError::TooLong { what: format!("\"{name}\" of a few rows together") });
                }
                builder.append_value(text);
            }
            _ => builder.append_null(),
        }
    }
    Ok(Arc::new(builder.finish()))
}
