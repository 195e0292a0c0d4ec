//! Finding the sources in the paths that the user gave.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use scorestone::Room;

use super::submission::submission;
use crate::base::{Claim, Format, Place, Probe, entries, extension_of, read_head};
use crate::formats::{FORMATS, table};
use crate::{Error, Mode, Options, Problem};

/// The extensions of files that may hold results. Only these are opened in a folder.
const OF_RESULTS: &[&str] = &["csv", "eval", "json", "jsonl", "ndjson", "parquet", "tab", "tsv"];

/// Files that may hold results in a form that is not read, and so are worth a mention.
const OF_OTHER_DATA: &[&str] = &["gz", "ods", "xls", "xlsx", "zip", "zst"];

/// A file or folder, with the format that reads it.
pub(crate) struct Claimed {
    pub(crate) path: PathBuf,
    pub(crate) format: &'static Format,
}

impl Claimed {
    pub(crate) fn is_table(&self) -> bool {
        self.format.name == table::NAME
    }
}

/// What the paths hold: in the order given, and by name within a folder.
#[derive(Default)]
pub(crate) struct Search {
    pub(crate) sources: Vec<Claimed>,
    pub(crate) ignored: Vec<String>,
    pub(crate) unreadable: Vec<Problem>,
    seen: HashSet<PathBuf>,
}

impl Search {
    pub(crate) fn of(room: &Room, paths: &[impl AsRef<Path>], options: &Options) -> Result<Self, Error> {
        let mut search = Self::default();
        let mut pending: Vec<_> = paths.iter().rev().map(|path| (path.as_ref().to_owned(), true)).collect();
        while let Some((path, named)) = pending.pop() {
            room.check_interrupt()?;
            match search.visit(&path, named, options) {
                Ok(inside) => pending.extend(inside.into_iter().rev().map(|path| (path, false))),
                Err(error) => {
                    let problem = Problem { at: Place::Whole.within(&path), cause: error.to_string() };
                    if named {
                        return Err(Error::Path(problem));
                    }
                    search.unreadable.push(problem);
                }
            }
        }
        Ok(search)
    }

    /// Looks at one path, and returns those inside it that are still to be searched.
    fn visit(&mut self, path: &Path, named: bool, options: &Options) -> io::Result<Vec<PathBuf>> {
        let extension = extension_of(path);
        if path.is_dir() {
            return self.folder(path, options);
        }
        if !named && !OF_RESULTS.contains(&&*extension) && !is_named_by_time(path) {
            if OF_OTHER_DATA.contains(&&*extension) {
                self.ignored.push(path.display().to_string());
            }
            return Ok(Vec::new());
        }
        let head = read_head(path)?;
        let probe = Probe { path, extension: &extension, head: &head, named, options };
        let mut claims = formats(options).map(|format| (format, (format.claims_file)(&probe)));
        match claims.find(|(_, claim)| *claim != Claim::No) {
            // A table in a submission sums up its trials, and would count them twice.
            Some((format, Claim::Source))
                if format.name == table::NAME && !named && submission(path).is_some() =>
            {
                self.ignored.push(path.display().to_string());
            }
            Some((format, Claim::Source)) if self.seen.insert(path.canonicalize()?) => {
                self.sources.push(Claimed { path: path.into(), format });
            }
            Some((_, claim)) if claim == Claim::Source || !named => {}
            _ => self.ignored.push(path.display().to_string()),
        }
        Ok(Vec::new())
    }

    fn folder(&mut self, path: &Path, options: &Options) -> io::Result<Vec<PathBuf>> {
        // Links may lead to a folder twice, or in a circle.
        if !self.seen.insert(path.canonicalize()?) {
            return Ok(Vec::new());
        }
        if let Some(format) = formats(options).find(|format| (format.claims_folder)(path)) {
            self.sources.push(Claimed { path: path.into(), format });
            return Ok(Vec::new());
        }
        Ok(entries(path)?.into_iter().filter(|entry| entry.file_name().is_some_and(is_searched)).collect())
    }
}

/// Naming columns and appending ask for tables.
fn formats(options: &Options) -> impl Iterator<Item = &'static Format> {
    let wants_tables = options.mode == Mode::Append || !options.columns.is_empty();
    FORMATS.iter().filter(move |format| !(wants_tables && format.is_table_too))
}

/// Whether a file is called like `20250131_120000`, as DeepEval long saved its runs.
fn is_named_by_time(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    matches!(name, [b'2', _, _, _, _, _, _, _, b'_', time @ ..] if time.len() == 6 && time.iter().all(u8::is_ascii_digit))
}

/// DeepEval hides its latest run, but in a hidden folder, which only the user can have named.
fn is_searched(name: &OsStr) -> bool {
    let is_hidden = name.as_encoded_bytes().starts_with(b".");
    (!is_hidden && name != "node_modules")
        || name == ".latest_test_run.json"
        || name == ".latest_run_full.json"
}
