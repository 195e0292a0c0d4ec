//! A shell command, and what it may reach.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::variables::Passed;

#[derive(Default)]
pub(crate) struct Command {
    pub(crate) text: String,
    pub(crate) env: Vec<Passed>,
    pub(crate) confine: bool,
    pub(crate) writable: Vec<PathBuf>,
    /// Whether it may read what is hidden from candidates, as the verifier and the reference may.
    pub(crate) reads_answers: bool,
    /// The credentials that it may not read, and the paths within them that it may. All are free of links.
    pub(crate) credentials: BTreeSet<PathBuf>,
    pub(crate) readable: Vec<PathBuf>,
}

impl Command {
    /// Whether `path`, which is free of links, is of a credential that it was not handed.
    pub(crate) fn is_denied(&self, path: &Path) -> bool {
        self.credentials.iter().any(|credential| path.starts_with(credential))
            && !self.readable.iter().any(|handed| path.starts_with(handed) || handed.starts_with(path))
    }
}
