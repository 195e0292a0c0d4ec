//! Which of a project's files define a command, besides those that it names.
//!
//! What a script opens cannot be told from its text, so every file counts. Two kinds would then redo paid work
//! for nothing: documents, which results are saved as, and other commands' files. Those count once they are
//! hinted at, by the command or by a file that counts.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A larger file is data or a program, and is not searched for hints.
const MOST_SEARCHED_BYTES: u64 = 4 << 20;

const DOCUMENTS: [&str; 22] = [
    "csv", "db", "err", "eval", "gz", "html", "ipynb", "jpg", "json", "jsonl", "log", "md", "out", "parquet",
    "pdf", "png", "sqlite", "svg", "tsv", "txt", "xlsx", "zip",
];

/// Parts of the names of files that look like documents, and that tools load unasked.
const SETTINGS: [&str; 6] = ["config", "package", "CMakeLists", "requirements", "Makefile", "Dockerfile"];

/// How the names start of files that are there for people.
const PROSE: [&str; 5] = ["README", "LICENSE", "CHANGELOG", ".gitignore", ".gitattributes"];

/// Something in a text that points at files.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Hint {
    /// The name of a file or a folder.
    Name(String),
    Extension(String),
    /// A word on a line that imports something.
    Module(String),
}

/// A project's files, each with the hints that make it count.
#[derive(Default)]
pub(super) struct Reach {
    project: PathBuf,
    always: Vec<PathBuf>,
    by_hint: BTreeMap<Hint, Vec<PathBuf>>,
}

impl Reach {
    /// `claimed` has the files and folders that some command names. All paths are relative to `project`.
    pub(super) fn new(project: &Path, files: Vec<PathBuf>, claimed: &BTreeSet<PathBuf>) -> Self {
        let mut reach = Self { project: project.into(), ..Self::default() };
        for file in files {
            let hints = if is_incidental(project, &file) {
                name_hints(&file)
            } else if is_document(&file) {
                document_hints(&file)
            } else if file.ancestors().any(|path| claimed.contains(path)) {
                program_hints(&file)
            } else {
                reach.always.push(file);
                continue;
            };
            hints.into_iter().for_each(|hint| reach.by_hint.entry(hint).or_default().push(file.clone()));
        }
        reach
    }

    /// The files that count for a command, given its `texts` and the `named` files that count already.
    pub(super) fn files<'a>(
        &self,
        texts: impl Iterator<Item = &'a str>,
        named: impl Iterator<Item = &'a Path>,
    ) -> BTreeSet<&Path> {
        let mut counted: BTreeSet<&Path> = self.always.iter().map(PathBuf::as_path).collect();
        if self.by_hint.is_empty() {
            return counted;
        }
        let mut unsearched: Vec<PathBuf> = named.map(Path::to_owned).collect();
        unsearched.extend(self.always.iter().map(|file| self.project.join(file)));
        let mut texts = texts.map(String::from);
        let mut followed = HashSet::new();
        while let Some(text) = texts.next().or_else(|| unsearched.pop().map(|path| searched_text(&path))) {
            let exact = text.lines().flat_map(hints_in).filter_map(|hint| self.by_hint.get_key_value(&hint));
            for (hint, files) in exact.chain(starts_in(&text).flat_map(|start| self.names_from(start))) {
                if followed.insert(hint) {
                    let new = files.iter().filter(|file| counted.insert(file));
                    unsearched.extend(new.map(|file| self.project.join(file)));
                }
            }
        }
        counted
    }

    fn names_from(&self, start: &str) -> impl Iterator<Item = (&Hint, &Vec<PathBuf>)> {
        let later = self.by_hint.range(Hint::Name(start.into())..);
        later.take_while(move |(hint, _)| matches!(hint, Hint::Name(name) if name.starts_with(start)))
    }
}

/// A file's text; nothing if it is large or no text.
pub(super) fn searched_text(path: &Path) -> String {
    let is_small = path.metadata().is_ok_and(|file| file.len() <= MOST_SEARCHED_BYTES);
    let bytes = if is_small { fs::read(path).unwrap_or_default() } else { Vec::new() };
    if bytes.contains(&0) { String::new() } else { String::from_utf8_lossy(&bytes).into_owned() }
}

fn is_document(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let has_the_extension = file.extension().is_none_or(|own| DOCUMENTS.iter().any(|known| own == *known));
    has_the_extension && !name.starts_with('.') && !SETTINGS.iter().any(|part| name.contains(part))
}

/// A README, or a document that the shell has just emptied to pipe output to.
fn is_incidental(project: &Path, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    PROSE.iter().any(|start| name.starts_with(start))
        || is_document(file) && project.join(file).metadata().is_ok_and(|found| found.len() == 0)
}

/// Its own name, and that of its top folder.
fn name_hints(file: &Path) -> Vec<Hint> {
    let ends = [file.iter().next(), file.file_name()].map(|part| part.unwrap_or_default().to_string_lossy());
    ends.iter().filter_map(|part| words(part).last()).map(|word| Hint::Name(word.into())).collect()
}

/// A script may put a document's name together, so its extension is hint enough.
fn document_hints(file: &Path) -> Vec<Hint> {
    let extension = file.extension().map(|extension| Hint::Extension(extension.to_string_lossy().into()));
    extension.into_iter().chain(name_hints(file)).collect()
}

fn program_hints(file: &Path) -> Vec<Hint> {
    let stems = file.iter().filter_map(|part| Path::new(part).file_stem());
    let modules = stems.map(|stem| Hint::Module(stem.to_string_lossy().into()));
    modules.chain(name_hints(file)).collect()
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || "._-".contains(letter)
}

/// The starts of names that a wildcard or a variable completes, as in `answer*`.
fn starts_in(text: &str) -> impl Iterator<Item = &str> {
    let before = text.match_indices(['*', '$', '{']).map(|(at, _)| &text[..at]);
    before.map(|before| &before[before.trim_end_matches(is_in_word).len()..]).filter(|start| start.len() >= 3)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

fn hints_in(line: &str) -> Vec<Hint> {
    let imports = line.contains("import") || line.contains("require");
    let mut hints = Vec::new();
    for word in words(line) {
        hints.push(Hint::Name(word.into()));
        hints.extend(word.split('.').skip(1).map(|part| Hint::Extension(part.into())));
        if imports {
            hints.extend(word.split('.').map(|part| Hint::Module(part.into())));
        }
    }
    hints
}
