//! Tables with one row for each Attempt: CSV, TSV, JSON Lines and JSON arrays.

mod attempt;
mod cell;
mod columns;
mod delimited;

mod identity;
mod objects;
mod row;

use std::io::Read;
use std::path::Path;

pub(crate) use attempt::NAME;
use scorestone::Digest;

use self::columns::SeenColumns;
use self::delimited::Header;
use self::identity::Identities;
use self::row::Visit;
use crate::base::{Claim, Format, Place, Probe, Source, Unreadable, extension_of, open_text, stem};
use crate::{Mode, Options};

/// How much of a file's start decides what kind of table it is.
const HEAD_BYTES: u64 = 256 << 10;

/// After how many rows the number of the rest is estimated.
const SAMPLE_ROWS: u64 = 16;

pub(super) const FORMAT: Format =
    Format { name: NAME, numbers_are_positions: false, claims_folder: |_| false, claims_file, read };

fn claims_file(file: &Probe<'_>) -> Claim {
    let is_table = file.named || Shape::of(file.path, file.options).is_ok_and(|(_, is_table)| is_table);
    if is_table { Claim::Source } else { Claim::No }
}

fn read(path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    let options = source.options;
    source.experiment(stem(path));
    let appended = (options.mode == Mode::Append).then(|| content(path, options)).transpose()?;
    let mut identities = Identities::new(appended);
    let mut seen = SeenColumns::default();
    let mut count = 0;
    let mut bytes = 0;
    each_row(path, options, &mut |line, row| {
        source.place = Place::Line(line);
        let identified = row.and_then(|row| {
            seen.add(&row.columns, source);
            Ok((identities.of(line, &row, source)?, row))
        });
        let size = identified.as_ref().map_or(0, |(_, row)| row.text.len());
        count += 1;
        bytes += size as u64 + 1;
        if count == SAMPLE_ROWS {
            source.expect(path.metadata()?.len() * count / bytes);
        }
        source.work(Place::Line(line), size, move |out| {
            identified.and_then(|(id, row)| attempt::read(&row, id, out))
        })
    })?;
    // What shows only at the end concerns rows that are under way, so the whole table is taken back.
    source.place = Place::Whole;
    if let Some(line) = identities.line_of_totals {
        source.discard();
        let cause = "the last row seems to sum up the others; remove it, or move it up if it is a result";
        return source.work(Place::Line(line), 0, move |_| Err(cause.into()));
    }
    seen.check(source).inspect_err(|_| source.discard())
}

enum Shape {
    Empty,
    Lines,
    Array,
    Delimited(Box<Header>),
}

impl Shape {
    /// The kind of table that a file is, and whether it has the columns of results.
    fn of(path: &Path, options: &Options) -> Result<(Self, bool), Unreadable> {
        let mut head = Vec::new();
        open_text(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;

        let shape = match head.trim_ascii_start() {
            [] => Self::Empty,
            [b'P', b'K', 3, 4, ..] | [b'P', b'A', b'R', b'1', ..] | [0x1f, 0x8b, ..] | [0xd0, 0xcf, ..] => {
                return Err(
                    "this is a spreadsheet, an archive or Parquet; unpack it, or save it as CSV".into()
                );
            }
            [b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [b'{' | b']', ..]) => Self::Array,
            [first, ..] if *first == b'{' || extension_of(path).contains("json") => Self::Lines,
            _ => Self::Delimited(Header::find(&head, options)?.into()),
        };
        let is_table = match &shape {
            Self::Delimited(header) => header.is_of_results(),
            _ => objects::look_like_results(head.trim_ascii_start(), options),
        };
        Ok((shape, is_table))
    }
}

fn each_row(path: &Path, options: &Options, visit: Visit<'_>) -> Result<(), Unreadable> {
    let text = open_text(path)?;
    match Shape::of(path, options)?.0 {
        Shape::Empty => Ok(()),
        Shape::Lines => objects::each_line(text, options, visit),
        Shape::Array => objects::each_item(text, options, visit),
        Shape::Delimited(header) => header.each_row(text, options, visit),
    }
}

/// The digest of a table's rows, whatever its separators, quotes and line ends.
fn content(path: &Path, options: &Options) -> Result<Digest, Unreadable> {
    let mut digest = Digest::of(["rows"]);
    each_row(path, options, &mut |_, row| {
        digest = row.map_or(digest, |row| Digest::of([digest, row.digest()]));
        Ok(())
    })?;
    Ok(digest)
}
