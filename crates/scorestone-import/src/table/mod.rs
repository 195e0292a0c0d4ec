//! Tables with one row for each Attempt: CSV, TSV, JSON Lines and JSON arrays.

mod cell;
mod columns;
mod delimited;
mod evidence;
mod identity;
mod objects;
mod row;
mod transcript;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

pub use columns::{Field, UnknownField};
use encoding_rs_io::DecodeReaderBytesBuilder;
use scorestone::Digest;

use self::columns::Seen;
use self::identity::Identities;
use self::row::Row;
use crate::format::{Claim, Format, Probe, Unreadable};
use crate::out::Place;
use crate::source::Source;
use crate::{Mode, Options, grouping};

pub(crate) const NAME: &str = "table";

/// The most bytes in a row.
const MAX_ROW_BYTES: usize = 256 << 20;
const ROW_TOO_LARGE: &str = "the row is larger than 256 MiB";

/// How much of a file's start decides what kind of table it is.
const HEAD_BYTES: usize = 256 << 10;

/// After how many rows the size of the rest is estimated.
const SAMPLE_ROWS: u64 = 16;

/// Rows with their lines. After an error that leaves the rest of the file in doubt there are no more.
type Rows<'a> = Box<dyn Iterator<Item = (u64, Result<Row, Unreadable>)> + 'a>;

pub(crate) struct Table;

impl Format for Table {
    fn name(&self) -> &'static str {
        NAME
    }

    fn claims_file(&self, file: &Probe<'_>) -> Claim {
        let is_table = file.named || open(file.path, file.options).is_ok_and(|(is_table, _)| is_table);
        if is_table { Claim::Source } else { Claim::No }
    }

    fn read(&self, path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
        let options = source.options();
        source.experiment(grouping::stem(path));
        let appended = (options.mode == Mode::Append).then(|| content(path, options)).transpose()?;
        let (mut identities, mut seen) =
            (Identities::new(options, source.redactor(), appended), Seen::default());
        let (mut count, mut bytes) = (0, 0);
        for (line, row) in open(path, options)?.1 {
            source.place = Place::Line(line);
            let identified = row.and_then(|row| {
                seen.add(&row.columns, source);
                Ok((identities.of(line, &row)?, row))
            });
            let (identity, row) = match identified {
                Ok(identified) => identified,
                Err(cause) => {
                    source.work(Place::Line(line), 0, |_| Err(cause))?;
                    continue;
                }
            };
            (count, bytes) = (count + 1, bytes + row.bytes() as u64 + 1);
            if count == SAMPLE_ROWS {
                source.expect(path.metadata()?.len() * count / bytes);
            }
            source.work(Place::Line(line), row.bytes(), move |out| row.certify(identity, out))?;
        }
        source.place = Place::Whole;
        // Rows without any score would pass for faults, so they cannot be skipped one by one.
        seen.check(source).inspect_err(|_| source.discard())
    }
}

/// Whether a file has the columns of results, and its rows.
fn open<'a>(path: &Path, options: &'a Options) -> Result<(bool, Rows<'a>), Unreadable> {
    let mut text =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(File::open(path)?);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    let whole: Box<dyn BufRead> =
        Box::new(Cursor::new(head.clone()).chain(BufReader::with_capacity(HEAD_BYTES, text)));
    let rows: Rows<'a> = match head.trim_ascii_start() {
        [b'{', ..] => Box::new(objects::Lines::new(whole, options)),
        [b'[', rest @ ..] if rest.trim_ascii_start().first().is_some_and(|byte| b"{]".contains(byte)) => {
            Box::new(objects::Array::new(whole, options))
        }
        [] => return Ok((false, Box::new(std::iter::empty()))),
        [b'P', b'K', 3, 4, ..] | [b'P', b'A', b'R', b'1', ..] | [0x1f, 0x8b, ..] | [0xd0, 0xcf, ..] => {
            return Err("this is a spreadsheet, an archive or Parquet; unpack it, or save it as CSV".into());
        }
        _ => return delimited::open(&head, whole, options),
    };
    Ok((objects::look_like_results(&head, options), rows))
}

/// The digest of a table's rows, however the file was saved.
fn content(path: &Path, options: &Options) -> Result<Digest, Unreadable> {
    let rows = open(path, options)?.1.filter_map(|(_, row)| row.ok());
    Ok(Digest::of(rows.map(|row| row.digest())))
}
