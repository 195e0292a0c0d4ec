//! The logs that agents keep of their sessions, in a cell's private HOME.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use super::events::{Piece, Splitter};
use crate::untrusted::Untrusted;

const MAX_LOG_BYTES: u64 = 256 << 20;
const MAX_DEPTH: usize = 4;
const MAX_LOGS: usize = 64;

/// Gives `take` the events of the log in `folder` of `home` that has `id` at the end of its name, if there is one.
/// The user's own sessions may have been copied there too.
pub(super) fn read(home: &Path, folder: &str, id: &str, mut take: impl FnMut(&Value)) {
    let ending = format!("-{id}.jsonl");
    let walk = WalkDir::new(home.join(folder)).follow_root_links(false).max_depth(MAX_DEPTH);
    let found =
        walk.into_iter().flatten().find(|entry| entry.file_name().to_string_lossy().ends_with(&ending));
    let log = found.and_then(|entry| Untrusted::open(home).ok()?.read(entry.path(), MAX_LOG_BYTES).ok()?);
    let mut take = |piece: Piece| {
        if let Piece::Event(event) = piece {
            take(event);
        }
    };
    let mut splitter = Splitter::default();
    splitter.push(&log.unwrap_or_default(), &mut take);
    splitter.finish(&mut take);
}

/// The sessions that an agent has started.
#[derive(Default)]
pub(super) struct Ids {
    current: String,
    all: BTreeSet<String>,
}

impl Ids {
    pub(super) fn enter(&mut self, id: &str) {
        self.current = id.into();
        if self.all.len() < MAX_LOGS {
            self.all.insert(id.into());
        }
    }

    pub(super) fn current(&self) -> &str {
        &self.current
    }

    /// Those whose logs are read.
    pub(super) fn all(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(String::as_str)
    }
}
