//! What a table's file and rows say of their run.

use std::path::Path;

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
    /// The first two that differ.
    names: Vec<String>,
}

impl Tally {
    pub(super) fn new() -> Self {
        Self { content: Digest::of(["rows"]), has_unnamed: false, names: Vec::new() }
    }

    pub(super) fn add(&mut self, row: &Row) {
        self.content = Digest::of([self.content, row.digest()]);
        if self.has_unnamed {
            return;
        }
        match name_in(row) {
            Ok(Some(name)) if self.names.len() < 2 && !self.names.contains(&name) => self.names.push(name),
            Ok(Some(_)) => {}
            _ => self.has_unnamed = true,
        }
    }

    pub(super) fn name_their_runs(&self) -> bool {
        !self.has_unnamed && !self.names.is_empty()
    }

    pub(super) fn finish(self, file: Digest, run: RunKey) -> TableRows {
        let name_their_runs = self.name_their_runs();
        let only_name = (name_their_runs && self.names.len() == 1).then(|| RunLabel::nearest(&self.names[0]));
        TableRows { file, content: self.content, name_their_runs, only_name, run }
    }
}
