//! What the module of a format provides.

use std::path::Path;

use super::{Source, Unreadable};
use crate::Options;

/// One tool's way of writing results.
pub(crate) struct Format {
    /// What people call the tool.
    pub(crate) name: &'static str,
    /// Whether a task whose name is a number may have got it from its place in a dataset.
    pub(crate) numbers_are_positions: bool,
    /// Whether its results can also be read as a plain table, which they are where the user asks for one.
    pub(crate) is_table_too: bool,
    /// Whether the folder is one source. Nothing inside a claimed folder is searched.
    pub(crate) claims_folder: fn(&Path) -> bool,
    /// What a file is to this format. A damaged file is claimed too, so that reading it says what is wrong.
    pub(crate) claims_file: fn(&Probe<'_>) -> Claim,
    /// Reads a claimed file or folder. An error makes the rest of the source unreadable.
    pub(crate) read: fn(&Path, &mut Source<'_>) -> Result<(), Unreadable>,
}

/// A file that has yet to be recognised.
pub(crate) struct Probe<'a> {
    pub(crate) path: &'a Path,
    /// Its extension in lower case; empty if it has none.
    pub(crate) extension: &'a str,
    /// Its first 64 KiB.
    pub(crate) head: &'a [u8],
    /// Whether the user named the file itself, and not a folder around it.
    pub(crate) named: bool,
    pub(crate) options: &'a Options,
}

/// What a file is to a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    /// Not this format's.
    No,
    /// A source of results.
    Source,
    /// An index, or a file that is read along with a source beside it.
    Companion,
}

impl Claim {
    pub(crate) fn source_if(is_source: bool) -> Self {
        if is_source { Self::Source } else { Self::No }
    }
}
