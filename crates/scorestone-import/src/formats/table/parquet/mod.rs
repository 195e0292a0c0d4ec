//! Parquet. Each row becomes a JSON object, which is then read as any other. A row group is never loaded whole.

mod column;
mod nesting;
mod pages;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

use self::column::Column;
use self::nesting::Node;
use self::pages::Budget;
use super::choices::Choices;
use super::objects::Layouts;
use super::row::Visit;
use crate::base::Unreadable;

pub(super) const MAGIC: &[u8] = b"PAR1";

/// A few bytes can stand for any number of rows, and each row takes memory and time. So a file may have this
/// much, and more for each of its bytes.
const FREE_ROWS: u64 = 250_000;
const ROWS_PER_BYTE: u64 = 10;
const FREE_BYTES: u64 = 1 << 30;
const BYTES_PER_BYTE: u64 = 10_000;

fn damaged(cause: impl std::fmt::Display) -> Unreadable {
    format!("it cannot be read as Parquet: {}", cause.to_string().trim_start_matches("Parquet error: "))
        .into()
}

fn footer(file: &File) -> Result<ParquetMetaData, Unreadable> {
    let footer = ParquetMetaDataReader::new().parse_and_finish(file);
    footer.map_err(|cause| {
        format!("{}; the file may be cut short, or still being written", damaged(cause).0).into()
    })
}

pub(super) fn headers(path: &Path) -> Result<Vec<String>, Unreadable> {
    let footer = footer(&File::open(path)?)?;
    Ok(footer.file_metadata().schema().get_fields().iter().map(|field| field.name().to_owned()).collect())
}

/// How many rows it says that it has.
pub(super) fn length(path: &Path) -> Result<u64, Unreadable> {
    Ok(rows(&footer(&File::open(path)?)?))
}

fn rows(footer: &ParquetMetaData) -> u64 {
    footer.row_groups().iter().map(|group| group.num_rows().cast_unsigned()).fold(0, u64::saturating_add)
}

/// A row's number stands for its line.
pub(super) fn each_row(path: &Path, choices: &Choices, visit: Visit<'_>) -> Result<(), Unreadable> {
    let file = Arc::new(File::open(path)?);
    let footer = footer(&file)?;
    let size = file.metadata()?.len();
    let most_rows = FREE_ROWS + ROWS_PER_BYTE * size;
    if rows(&footer) > most_rows {
        return Err(format!(
            "it has {} rows in {size} bytes, for which the limit is {most_rows}",
            rows(&footer)
        )
        .into());
    }
    let most_bytes = FREE_BYTES + BYTES_PER_BYTE * size;
    let root = Node::of_schema(footer.file_metadata().schema())?;
    let mut layouts = Layouts::new(choices);
    let mut number = 0;
    let mut bytes = 0;
    for group in footer.row_groups() {
        let budget = Arc::new(Budget::default());
        let columns =
            group.columns().iter().map(|chunk| Column::open(&file, chunk, group.num_rows(), &budget));
        let mut columns = columns.collect::<Result<Vec<_>, _>>().map_err(damaged)?;
        for _ in 0..group.num_rows() {
            budget.start_row();
            columns.iter_mut().try_for_each(Column::next_row).map_err(damaged)?;
            let mut json = Vec::new();
            root.write(&mut columns, &mut json)?;
            number += 1;
            bytes += json.len() as u64;
            if bytes > most_bytes {
                return Err(
                    format!("its {size} bytes unpack to more than their limit of {most_bytes}").into()
                );
            }
            visit(number, layouts.row(json))?;
        }
    }
    Ok(())
}
