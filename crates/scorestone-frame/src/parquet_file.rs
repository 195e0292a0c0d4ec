//! Rows as a Parquet file. It uses the library's column writers, since its Arrow writer would bring most of Arrow
//! into the command.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{Type, TypePtr};
use scorestone::ContentId;

use crate::parquet_leaf::{Leaf, Levels};
use crate::value::{Kind, Value};

/// A row group ends once it takes this much memory.
const GROUP_BYTES: usize = 16 << 20;

const NULL: Levels = Levels { definition: 0, repetition: 0 };

/// One column of a file.
pub(crate) enum Field<'a> {
    Single(&'a str, Kind),
    /// Lists of structures with these members.
    List(&'a str, &'a [(&'a str, Kind)]),
}

/// Until it is finished it has no footer, and so no reader takes it for a table.
pub(crate) struct ParquetFile<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    leaves: Vec<Leaf>,
    /// The leaf that the row's next value goes to.
    next: usize,
    bytes: usize,
}

impl<W: Write + Send> ParquetFile<W> {
    /// A file of something on this `board`.
    pub(crate) fn new(out: W, fields: &[Field<'_>], board: ContentId) -> io::Result<Self> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_key_value_metadata(Some(vec![KeyValue::new("scorestone.board".into(), board.to_string())]));
        let writer = schema(fields)
            .and_then(|schema| SerializedFileWriter::new(out, schema, Arc::new(properties.build())));
        let mut leaves = Vec::new();
        for field in fields {
            match field {
                Field::Single(_, kind) => leaves.push(Leaf::new(*kind)),
                Field::List(_, members) => leaves.extend(members.iter().map(|(_, kind)| Leaf::new(*kind))),
            }
        }
        Ok(Self { writer: writer.map_err(io_error)?, leaves, next: 0, bytes: 0 })
    }

    /// Gives the row's next columns their values.
    pub(crate) fn values<'a>(&mut self, values: impl IntoIterator<Item = Value<'a>>) {
        for value in values {
            self.bytes += self.leaves[self.next].push(value, NULL);
            self.next += 1;
        }
    }

    /// Gives the row's next column its list.
    pub(crate) fn list<'a, const N: usize>(&mut self, items: impl ExactSizeIterator<Item = [Value<'a>; N]>) {
        let leaves = &mut self.leaves[self.next..][..N];
        self.next += N;
        if items.len() == 0 {
            self.bytes += leaves.iter_mut().map(|leaf| leaf.push(Value::Null, NULL)).sum::<usize>();
        }
        for (index, members) in items.enumerate() {
            let levels = Levels { definition: 1, repetition: i16::from(index > 0) };
            for (leaf, value) in leaves.iter_mut().zip(members) {
                self.bytes += leaf.push(value, levels);
            }
        }
    }

    pub(crate) fn end_row(&mut self) -> io::Result<()> {
        self.next = 0;
        if self.bytes >= GROUP_BYTES { self.write_group().map_err(io_error) } else { Ok(()) }
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        if self.bytes > 0 {
            self.write_group().map_err(io_error)?;
        }
        self.writer.close().map(drop).map_err(io_error)
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        self.bytes = 0;
        let mut group = self.writer.next_row_group()?;
        for leaf in &mut self.leaves {
            let mut column = group.next_column()?.expect("the schema has a column for each leaf");
            leaf.drain_into(&mut column)?;
            column.close()?;
        }
        group.close().map(drop)
    }
}

fn schema(fields: &[Field<'_>]) -> Result<TypePtr, ParquetError> {
    let column = |field: &Field<'_>| match *field {
        Field::Single(name, kind) => Leaf::schema(name, kind),
        Field::List(name, members) => list_schema(name, members),
    };
    let columns = fields.iter().map(column).collect::<Result<_, _>>()?;
    Type::group_type_builder("schema").with_fields(columns).build().map(Arc::new)
}

/// The three levels that the format prescribes for a list.
fn list_schema(name: &str, members: &[(&str, Kind)]) -> Result<TypePtr, ParquetError> {
    let group = |name, repetition, fields| {
        Type::group_type_builder(name).with_repetition(repetition).with_fields(fields)
    };
    let members = members.iter().map(|&(name, kind)| Leaf::schema(name, kind)).collect::<Result<_, _>>()?;
    let element = group("element", Repetition::REQUIRED, members).build()?;
    let items = group("list", Repetition::REPEATED, vec![element.into()]).build()?;
    let list = group(name, Repetition::REQUIRED, vec![items.into()]);
    list.with_logical_type(Some(LogicalType::List)).build().map(Arc::new)
}

/// The library's own conversion would hide the kind of an I/O error, and so a closed pipe.
fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |error| *error),
        other => io::Error::other(other),
    }
}
