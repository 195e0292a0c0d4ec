//! What a command's author has written: the command, and the scripts that this names.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::syntax::{self, ENVIRONMENT, PROJECT, Simple};

const MAX_SCRIPT_BYTES: u64 = 1 << 20;

/// The command first, which has no path.
pub(crate) struct Scripts(Vec<(PathBuf, String)>);

impl Scripts {
    /// Reads the files that `command` spells from the `project`'s folder or from the `environment`'s.
    pub(crate) fn of(command: &str, project: &Path, environment: Option<&Path>) -> Self {
        let mut scripts = Self(vec![(PathBuf::new(), command.into())]);
        let words = syntax::split(command);
        // A quoted path may hold spaces, and a quoted script several paths.
        for word in words.iter().flat_map(|word| word.split(syntax::parts_paths).chain([&**word])) {
            let within = |variable: &str, folder: &Path| {
                Some(folder.join(word.strip_prefix(variable)?.strip_prefix('/')?))
            };
            let path = within(PROJECT, project)
                .or_else(|| within(ENVIRONMENT, environment?))
                .or_else(|| Path::new(word).starts_with(project).then(|| word.into()));
            if let Some(path) = path.filter(|path| path.is_file()) {
                scripts.add(&path);
            }
        }
        scripts
    }

    /// Adds the shell and Python scripts among `files` that these name or import, or whose tests they run.
    pub(crate) fn followed<'a>(mut self, files: impl Iterator<Item = &'a Path>) -> Self {
        let mut unread: Vec<&Path> = files.filter(|path| has_ending(path, &["sh", "bash", "py"])).collect();
        let mut next = 0;
        while let Some((script, text)) = self.0.get(next) {
            let is_used = |path: &mut &Path| {
                let name = file_name(path);
                let folder = path.parent().map_or("", file_name);
                has_word(text, name)
                    || path.parent() == script.parent() && imports(text, name.trim_end_matches(".py"))
                    || name.starts_with("test") && text.contains(&format!("/{folder}"))
            };
            let used: Vec<&Path> = unread.extract_if(.., is_used).collect();
            used.into_iter().for_each(|path| self.add(path));
            next += 1;
        }
        self
    }

    fn add(&mut self, path: &Path) {
        if self.0.iter().all(|(known, _)| known != path) {
            let mut text = String::new();
            // What is no text adds nothing.
            let _ = File::open(path).and_then(|file| file.take(MAX_SCRIPT_BYTES).read_to_string(&mut text));
            self.0.push((path.into(), text));
        }
    }

    pub(crate) fn has_file_called(&self, name: &str) -> bool {
        self.0.iter().any(|(path, _)| file_name(path) == name)
    }

    /// Without their comments.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.0.iter().flat_map(|(_, text)| text.lines());
        let lines = lines.map(|line| line.split_once(" # ").map_or(line, |(code, _)| code).trim());
        lines.filter(|line| !line.starts_with('#') && !line.starts_with("//"))
    }

    /// The commands of those that are for a shell.
    pub(crate) fn commands(&self) -> Vec<Simple> {
        let is_shell = |(path, text): &&(PathBuf, String)| {
            let first = text.lines().next().unwrap_or_default();
            path.as_os_str().is_empty()
                || has_ending(path, &["sh", "bash"])
                || first.starts_with("#!") && first.split_whitespace().any(|word| word.ends_with("sh"))
        };
        let mut all: Vec<Simple> =
            self.0.iter().filter(is_shell).flat_map(|(_, text)| syntax::commands(text)).collect();
        let inner: Vec<Simple> =
            all.iter().filter_map(Simple::inner_script).flat_map(syntax::commands).collect();
        all.extend(inner);
        all
    }

    /// Whether they exit with 75 on purpose, to ask for another try: by that number, or by a name for it.
    pub(crate) fn may_ask_for_retry(&self) -> bool {
        let is_letter = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
        let mut statuses = Vec::new();
        let mut names = vec!["75"];
        for line in self.lines().flat_map(|line| line.split([';', '&', '|'])) {
            let words: Vec<&str> = line.split(|it| !is_letter(it)).filter(|it| !it.is_empty()).collect();
            for pair in words.windows(2) {
                let verb = pair[0].to_ascii_lowercase();
                if ["exit", "exitcode", "return"].iter().any(|ending| verb.ends_with(ending)) {
                    statuses.push(pair[1]);
                } else if pair[1] == "75" && line.replace(' ', "").contains(&format!("{}=75", pair[0])) {
                    names.push(pair[0]);
                }
            }
        }
        statuses.iter().any(|status| names.contains(status))
            || self.lines().any(|it| it.contains("EX_TEMPFAIL"))
    }

    pub(crate) fn import(&self, module: &str) -> bool {
        self.lines().any(|line| imports(line, module))
    }

    /// Whether they have `word`, and not only as a part of a longer one.
    pub(crate) fn mention(&self, word: &str) -> bool {
        self.0.iter().any(|(_, text)| has_word(text, word))
    }
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(is_letter) && !text[start + word.len()..].starts_with(is_letter)
    })
}

/// Whether `text` has Python load `module`.
fn imports(text: &str, module: &str) -> bool {
    let is_listed = |statement: &str| {
        let Some((before, names)) = statement.split_once("import ") else { return false };
        match before.split_once("from ") {
            Some((_, package)) => package.trim().split('.').next() == Some(module),
            None => {
                names.split(',').any(|name| name.trim().split([' ', '.', '"', '\'']).next() == Some(module))
            }
        }
    };
    text.split(['\n', ';']).any(is_listed) || has_word(text, &format!("-m {module}"))
}

/// Empty if it has none, or one that no script could spell.
pub(crate) fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub(crate) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|known| own == *known))
}
