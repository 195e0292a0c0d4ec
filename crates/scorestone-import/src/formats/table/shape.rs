//! The kinds of file that a table can be, and going through the rows of one.

use std::io::Read;
use std::path::Path;

use super::choices::Choices;
use super::delimited::Header;
use super::objects::{self, Array};
use super::parquet;
use super::row::Visit;
use super::wrapped::{Outline, is_of_results};
use crate::base::{Unreadable, extension_of, open_text};

/// How much of a file's start decides what kind of table it is.
const HEAD_BYTES: u64 = 256 << 10;

pub(super) enum Shape {
    Empty,
    Lines,
    Array(Array),
    Delimited(Box<Header>),
    Parquet,
}

fn head(path: &Path) -> Result<Vec<u8>, Unreadable> {
    let mut head = Vec::new();
    open_text(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

/// Whether a file starts with the columns of results.
pub(super) fn is_table(path: &Path, choices: &Choices) -> Result<bool, Unreadable> {
    let head = head(path)?;
    Ok(match Shape::of_head(path, &head, choices)? {
        Shape::Delimited(header) => header.is_of_results(),
        // A damaged one is claimed too, so that reading it says what is wrong.
        Shape::Parquet => parquet::headers(path)
            .map_or(true, |headers| is_of_results(&objects::columns_of(headers, choices))),
        _ => {
            objects::look_like_results(head.trim_ascii_start(), choices)
                || Outline::of(&head[..], choices).has_results()
                || Outline::of(&head[..], choices)
                    .keyed(|| Ok(&head[..]), choices)?
                    .is_some_and(|it| it.is_plain)
        }
    })
}

impl Shape {
    fn of_head(path: &Path, head: &[u8], choices: &Choices) -> Result<Self, Unreadable> {
        Ok(match head.trim_ascii_start() {
            [] => Self::Empty,
            _ if head.starts_with(parquet::MAGIC) => Self::Parquet,
            [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] | [0xd0, 0xcf, ..] => {
                return Err("this is a spreadsheet or an archive; unpack it, or save it as CSV".into());
            }
            [b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [b'{' | b']', ..]) => {
                Self::Array(Array::default())
            }
            [first, ..] if *first == b'{' || extension_of(path).contains("json") => Self::Lines,
            _ => Self::Delimited(Header::find(head, choices)?.into()),
        })
    }

    pub(super) fn of(path: &Path, choices: &Choices) -> Result<Self, Unreadable> {
        let head = head(path)?;
        match Self::of_head(path, &head, choices)? {
            shape if choices.is_first_version => Ok(shape),
            Self::Delimited(mut header) => {
                header.find_quoting(open_text(path)?)?;
                Ok(Self::Delimited(header))
            }
            Self::Lines if choices.other_columns.is_empty() => {
                let outline = Outline::of(open_text(path)?, choices);
                // A lone row can have arrays of objects too: its checks, or the results of its steps.
                let is_of_lines = matches!(&*extension_of(path), "jsonl" | "ndjson");
                let is_row = outline.is_result(choices);
                if !is_row && let Some(keyed) = outline.keyed(|| open_text(path), choices)? {
                    return Ok(Self::Array(keyed.array));
                }
                let is_wrapped = if is_of_lines {
                    outline.has_results() && !is_row
                } else {
                    outline.has_results() || !is_row
                };
                let array = if is_wrapped { outline.rows(choices)? } else { None };
                Ok(array.map_or(Self::Lines, Self::Array))
            }
            shape => Ok(shape),
        }
    }

    /// About how many rows it has, if the first `count` take `bytes` as text.
    pub(super) fn estimate(&self, path: &Path, count: u64, bytes: u64) -> Result<u64, Unreadable> {
        if let Self::Parquet = self {
            parquet::length(path)
        } else {
            Ok(path.metadata()?.len() * count / bytes)
        }
    }

    /// Whether what names the candidate stands outside the rows.
    pub(super) fn has_shared_names(&self) -> bool {
        matches!(self, Self::Array(array) if !array.shared.is_empty())
    }

    pub(super) fn each_row(
        &self,
        path: &Path,
        choices: &Choices,
        visit: Visit<'_>,
    ) -> Result<(), Unreadable> {
        let text = open_text(path)?;
        match self {
            Self::Empty => Ok(()),
            Self::Parquet => parquet::each_row(path, choices, visit),
            Self::Lines => objects::each_line(text, choices, visit),
            Self::Array(array) => objects::each_item(text, array, choices, visit),
            Self::Delimited(header) => header.each_row(text, choices, visit),
        }
    }
}
