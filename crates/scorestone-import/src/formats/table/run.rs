//! What a table's file and rows say of their run.

use std::path::Path;

use foldhash::HashMap;
use itertools::Itertools;
use scorestone::{Digest, RunKey, RunLabel};

use super::cell::{is_blank, whole_number};
use super::row::Row;
use crate::Field;
use crate::base::{Out, TableRows, Unreadable, file_name};

/// The name that a row gives its run, in its one spelling.
pub(super) fn name_in(row: &Row) -> Result<Option<String>, Unreadable> {
    let name = Some(row.text(Field::Run)?).filter(|name| !is_blank(name));
    Ok(name.map(|name| {
        whole_number(&name).filter(|_| name.contains(['.', ','])).map_or(name.into(), |n| n.to_string())
    }))
}

/// The digest of a table's name. One name may serve each of several candidates.
pub(super) fn file_key(path: &Path, out: &Out<'_>) -> Digest {
    Digest::of(["table name", &file_name(path), out.candidate().unwrap_or_default()])
}

/// [`TableRows`] in the making.
pub(super) struct Tally {
    pub(super) content: Digest,
    has_unnamed: bool,
    /// For each name, its place among them and the digest of its rows.
    names: HashMap<String, (usize, Digest)>,
}

impl Tally {
    pub(super) fn new() -> Self {
        Self { content: Digest::of(["rows"]), has_unnamed: false, names: HashMap::default() }
    }

    pub(super) fn add(&mut self, row: &Row) {
        let digest = row.digest();
        self.content = Digest::of([self.content, digest]);
        if self.has_unnamed {
            return;
        }
        match name_in(row) {
            Ok(Some(name)) => {
                let place = self.names.len();
                let (_, rows) = self.names.entry(name).or_insert((place, digest));
                *rows = Digest::of([*rows, digest]);
            }
            _ => self.has_unnamed = true,
        }
    }

    pub(super) fn name_their_runs(&self) -> bool {
        !self.has_unnamed && !self.names.is_empty()
    }

    pub(super) fn finish(self, file: Digest, run: RunKey) -> TableRows {
        let name_their_runs = self.name_their_runs();
        let names =
            self.names.into_iter().filter(|_| name_their_runs).sorted_by_key(|(_, (place, _))| *place);
        let mut parts: Vec<_> = names.map(|(name, (_, rows))| (name, rows)).collect();
        // Dates and build numbers have an order of their own. Other names have that of the rows.
        if parts.iter().map(|(name, _)| name.replace(is_digit, "")).all_equal() {
            parts.sort_by_cached_key(|(name, _)| numbers_in(name));
        }
        let only_name = parts.iter().exactly_one().ok().map(|(name, _)| RunLabel::nearest(name));
        TableRows { file, content: self.content, name_their_runs, only_name, parts, run }
    }
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

fn numbers_in(name: &str) -> Vec<u128> {
    name.split(|character| !is_digit(character)).filter_map(|digits| digits.parse().ok()).collect()
}
