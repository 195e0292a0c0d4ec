//! Globs of files in a world.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::error::refuse;
use crate::{Error, Result};

/// The globs of `capture` or `submit`. One that matches a folder takes all that is in it.
#[derive(Default)]
pub(crate) struct Patterns {
    /// The globs, sorted and without needless slashes.
    pub(crate) texts: Vec<String>,
    files: GlobSet,
    /// The folders that could hold a match.
    folders: GlobSet,
}

impl Patterns {
    /// `key` is the key that has them.
    pub(crate) fn new(key: &str, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let invalid = |error: globset::Error| Error::Invalid(format!("`{key}`: {error}"));
        let parse = |text: &str| GlobBuilder::new(text).literal_separator(true).build().map_err(invalid);
        let mut texts = Vec::new();
        let mut files = GlobSetBuilder::new();
        let mut folders = GlobSetBuilder::new();
        for text in globs {
            let text = text.as_ref();
            if text.starts_with(['/', '~', '$']) || text.split('/').any(|part| part == "..") {
                refuse!("`{key}` takes paths within the world, and `{text}` is not one");
            }
            let parts: Vec<&str> =
                text.split('/').filter(|part| !["", "."].contains(part)).chain(["**"]).collect();
            let own = parts[..parts.len() - 1].join("/");
            files.add(parse(&own)?).add(parse(&parts.join("/"))?);
            texts.push(own);
            for length in 1..=parts.len() {
                // A slash between braces leaves a start that is no glob.
                folders.add(parse(&parts[..length].join("/")).or_else(|_| parse("**"))?);
            }
        }
        texts.sort();
        Ok(Self { texts, files: files.build().map_err(invalid)?, folders: folders.build().map_err(invalid)? })
    }

    pub(crate) fn matches(&self, file: &Path) -> bool {
        self.files.is_match(file)
    }

    pub(crate) fn may_match_within(&self, folder: &Path) -> bool {
        self.folders.is_match(folder)
    }
}
