//! The values that one column has in the current row, as JSON.

use std::fs::File;
use std::sync::Arc;

use jiff::Timestamp;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::ReaderProperties;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescriptor;

use super::pages::{Budget, Pages};
use crate::base::{Json, quoted};

/// What a column's numbers or bytes stand for.
#[derive(Clone, Copy)]
enum Meaning {
    Plain,
    Unsigned,
    /// With this many digits after the point.
    Decimal(i32),
    Date,
    /// In units of this many nanoseconds.
    Instant(i128),
    Json,
    Uuid,
    Half,
}

impl Meaning {
    fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType::*;
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(time)), _) if time.unit == TimeUnit::NANOS => Self::Instant(1),
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::Half,
            (_, TIMESTAMP_MICROS) => Self::Instant(1_000),
            (_, TIMESTAMP_MILLIS) => Self::Instant(1_000_000),
            (_, DATE) => Self::Date,
            (_, DECIMAL) => Self::Decimal(column.type_scale()),
            (_, UINT_32 | UINT_64) => Self::Unsigned,
            (_, JSON) => Self::Json,
            _ => Self::Plain,
        }
    }

    fn whole(self, number: i128, unsigned: u64) -> String {
        let time = |nanoseconds: i128| Timestamp::from_nanosecond(number * nanoseconds).ok();
        match self {
            Self::Unsigned => Some(unsigned.to_string()),
            Self::Decimal(scale @ 1..=38) => {
                let digits = format!("{:0>width$}", number.unsigned_abs(), width = scale as usize + 1);
                let (whole, fraction) = digits.split_at(digits.len() - scale as usize);
                Some(format!("{}{whole}.{fraction}", if number < 0 { "-" } else { "" }))
            }
            Self::Date => time(86_400_000_000_000).map(|time| format!("\"{}\"", time.strftime("%F"))),
            Self::Instant(unit) => time(unit).map(|time| format!("\"{time}\"")),
            _ => None,
        }
        .unwrap_or_else(|| number.to_string())
    }

    fn bytes(self, bytes: &[u8]) -> String {
        match (self, bytes, str::from_utf8(bytes)) {
            (Self::Decimal(_), [first, ..], _) if bytes.len() <= 16 => {
                let sign = i128::from(first.cast_signed() >> 7);
                self.whole(bytes.iter().fold(sign, |number, byte| number << 8 | i128::from(*byte)), 0)
            }
            (Self::Half, &[low, high], _) => float(half::f16::from_le_bytes([low, high]).to_f32()),
            (Self::Uuid, ..) => quoted(&bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()),
            (Self::Json, _, Ok(text)) if Json::parse(bytes).is_ok() => text.trim().into(),
            (Self::Plain | Self::Json, _, Ok(text)) => quoted(text),
            _ => format!("\"[{} bytes]\"", bytes.len()),
        }
    }
}

/// In the fewest digits that tell it from its neighbours, so that 0.7 in 32 bits is 0.7.
fn float(number: impl std::fmt::Debug) -> String {
    format!("{number:?}").replace("inf", "Infinity")
}

/// Reads the values of one row, and spells each when it is asked for.
trait Values {
    /// Returns how many rows it read.
    fn read_row(&mut self, definitions: &mut Vec<i16>, repetitions: &mut Vec<i16>) -> Result<usize>;
    fn json(&self, index: usize) -> Option<String>;
}

struct Typed<T: DataType, F> {
    reader: ColumnReaderImpl<T>,
    values: Vec<T::T>,
    spell: F,
}

impl<T: DataType, F: Fn(&T::T) -> String> Values for Typed<T, F> {
    fn read_row(&mut self, definitions: &mut Vec<i16>, repetitions: &mut Vec<i16>) -> Result<usize> {
        self.values.clear();
        Ok(self.reader.read_records(1, Some(definitions), Some(repetitions), &mut self.values)?.0)
    }

    fn json(&self, index: usize) -> Option<String> {
        self.values.get(index).map(&self.spell)
    }
}

fn typed<T: DataType>(
    reader: ColumnReaderImpl<T>,
    spell: impl Fn(&T::T) -> String + 'static,
) -> Box<dyn Values> {
    Box::new(Typed { reader, values: Vec::new(), spell })
}

pub(super) struct Column {
    values: Box<dyn Values>,
    /// For each entry, how many of the optional and repeated fields around it are there.
    definitions: Vec<i16>,
    /// For each entry, the depth of the list that it adds an item to.
    repetitions: Vec<i16>,
    next_entry: usize,
    next_value: usize,
}

impl Column {
    pub(super) fn open(
        file: &Arc<File>,
        chunk: &ColumnChunkMetaData,
        rows: i64,
        budget: &Arc<Budget>,
    ) -> Result<Self> {
        // The older forms of LZ4 unpack without a limit.
        let properties = ReaderProperties::builder().set_backward_compatible_lz4(false).build();
        let pages = Pages::new(file, chunk, budget)?.into();
        let pages =
            SerializedPageReader::new_with_properties(pages, chunk, rows as usize, None, properties.into())?;
        let meaning = Meaning::of(chunk.column_descr());
        let values = match get_column_reader(chunk.column_descr_ptr(), Box::new(pages)) {
            ColumnReader::BoolColumnReader(it) => typed(it, bool::to_string),
            ColumnReader::Int32ColumnReader(it) => {
                typed(it, move |n| meaning.whole((*n).into(), n.cast_unsigned().into()))
            }
            ColumnReader::Int64ColumnReader(it) => {
                typed(it, move |n| meaning.whole((*n).into(), n.cast_unsigned()))
            }
            ColumnReader::Int96ColumnReader(it) => {
                typed(it, |time| Meaning::Instant(1).whole(time.to_nanos().into(), 0))
            }
            ColumnReader::FloatColumnReader(it) => typed(it, |number| float(number)),
            ColumnReader::DoubleColumnReader(it) => typed(it, |number| float(number)),
            ColumnReader::ByteArrayColumnReader(it) => typed(it, move |bytes| meaning.bytes(bytes.data())),
            ColumnReader::FixedLenByteArrayColumnReader(it) => {
                typed(it, move |bytes| meaning.bytes(bytes.data()))
            }
        };
        Ok(Self { values, definitions: Vec::new(), repetitions: Vec::new(), next_entry: 0, next_value: 0 })
    }

    pub(super) fn next_row(&mut self) -> Result<()> {
        self.definitions.clear();
        self.repetitions.clear();
        self.next_entry = 0;
        self.next_value = 0;
        match self.values.read_row(&mut self.definitions, &mut self.repetitions)? {
            0 => Err(ParquetError::General("a column has fewer rows than the others".into())),
            _ => Ok(()),
        }
    }

    /// Whether the field that has this level of definition is there in the next entry.
    pub(super) fn has(&self, definition: i16) -> bool {
        self.definitions.get(self.next_entry).is_some_and(|level| *level >= definition)
    }

    /// Whether the next entry is a further item of the list at this depth.
    pub(super) fn goes_on(&self, repetition: i16) -> bool {
        self.repetitions.get(self.next_entry) == Some(&repetition)
    }

    /// Passes an entry that has no value.
    pub(super) fn skip(&mut self) {
        self.next_entry += 1;
    }

    /// Takes an entry that has one. `None` if the file is damaged.
    pub(super) fn take(&mut self) -> Option<String> {
        self.next_entry += 1;
        self.next_value += 1;
        self.values.json(self.next_value - 1)
    }
}
