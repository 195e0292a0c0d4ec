//! The files that a judge's command names, and those that these name or import in turn.
//!
//! An experiment has a folder of its own, so all that is in it may count. A judge is started from any folder,
//! often beside the results and its own reports, and a file that counted for nothing would have every score paid
//! for again.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Component, Path, PathBuf};

use super::credentials::is_dotenv;
use super::listing::is_ledger;
use super::reach::searched_text;
use super::words::{self, PROJECT};
use crate::Result;
use crate::sources::{Sources, is_installed};
use crate::suite::Command;

/// What turns the name of a module into its path.
const MODULE_ENDINGS: [&str; 6] = [".py", ".js", ".mjs", ".cjs", ".ts", ".rb"];

/// Files whose text is searched for further names. A rubric or a table only talks about files.
const PROGRAMS: [&str; 12] =
    ["py", "sh", "bash", "js", "mjs", "cjs", "ts", "rb", "pl", "toml", "yaml", "yml"];

/// What is in these describes the machine.
const SYSTEM: [&str; 5] = ["/dev", "/etc", "/proc", "/sys", "/usr"];

#[derive(Default)]
pub(super) struct Mentioned {
    pub(super) sources: Sources,
    /// The project's own entries through which a relative path leads.
    pub(super) linked: BTreeSet<PathBuf>,
    /// The command and its scripts.
    pub(super) text: String,
}

struct Search<'a> {
    found: Mentioned,
    command: &'a Command,
    project: &'a Path,
    reserved: &'a [&'a str],
    seen: BTreeSet<PathBuf>,
    unsearched: VecDeque<PathBuf>,
}

impl Mentioned {
    pub(super) fn by(command: &Command, inputs: &[&Path], project: &Path, reserved: &[&str]) -> Result<Self> {
        let found = Self { text: command.text.clone(), ..Self::default() };
        let mut search =
            Search { found, command, project, reserved, seen: BTreeSet::new(), unsearched: VecDeque::new() };
        inputs.iter().try_for_each(|input| search.add(input))?;
        let mut written = command.writable.iter().flat_map(|place| place.strip_prefix(project));
        written.try_for_each(|place| search.add(place))?;
        search.command()?;
        while let Some(script) = search.unsearched.pop_front() {
            search.script(&script)?;
        }
        Ok(search.found)
    }
}

/// Its paths are absolute, or start at the project.
impl Search<'_> {
    fn command(&mut self) -> Result<()> {
        let Command { text, env, .. } = self.command;
        let values = env.iter().filter_map(|variable| variable.value.as_ref()?.to_str());
        // A quoted path may hold spaces, and a quoted script several paths.
        let whole = words::split(text);
        let pieces = whole.iter().flat_map(|word| paths_in(word));
        for word in whole.iter().map(String::as_str).chain(pieces).chain(values) {
            let spelt = word.strip_prefix(PROJECT).and_then(|rest| rest.strip_prefix('/'));
            let path = Path::new(spelt.unwrap_or(word));
            let is_own =
                !SYSTEM.iter().any(|folder| path.starts_with(folder)) || path.starts_with(self.project);
            let is_folder =
                path.is_relative() && (spelt.is_some() || word.starts_with("./") || is_continued(word, text));
            if is_own && (self.is_file(path) || is_folder) {
                self.add(path)?;
            }
        }
        for pair in whole.windows(2).filter(|pair| pair[0] == "-m") {
            self.import(Path::new(""), &pair[1])?;
        }
        Ok(())
    }

    fn script(&mut self, script: &Path) -> Result<()> {
        let text = searched_text(&self.project.join(script));
        if !is_program(script) && !text.starts_with("#!") {
            return Ok(());
        }
        let beside = script.parent().unwrap_or(script);
        for line in text.lines() {
            let imports = line.contains("import") || line.contains("require");
            // A path may be put together from a folder's name and a file's.
            let mut starts = vec![beside.to_owned(), PathBuf::new()];
            for word in paths_in(line) {
                let own = word.strip_prefix(PROJECT).or(word.strip_prefix(&*self.project.to_string_lossy()));
                // What follows a variable looks absolute.
                let rest = own.unwrap_or(word).trim_start_matches('/');
                for path in starts.iter().map(|start| start.join(rest)).collect::<Vec<_>>() {
                    if rest.is_empty() || !self.project.join(&path).exists() {
                        continue;
                    } else if self.is_file(&path) || is_continued(word, line) && rest != "./" {
                        self.add(&path)?;
                    } else if starts.len() < 8 {
                        starts.push(path);
                    }
                }
                if imports {
                    self.import(beside, word)?;
                    self.import(Path::new(""), word)?;
                }
            }
        }
        if text.contains("dotenv") && self.is_file(Path::new(".env")) {
            self.add(Path::new(".env"))?;
        }
        self.found.text.push('\n');
        self.found.text.push_str(&text);
        Ok(())
    }

    /// Adds the module or the Python package of this name, if it is in the folder `start`.
    fn import(&mut self, start: &Path, module: &str) -> Result<()> {
        let stem =
            if module.contains('/') { module.into() } else { module.trim_matches('.').replace('.', "/") };
        if stem.is_empty() || stem.starts_with('/') {
            return Ok(());
        }
        let package = start.join(stem.split('/').next().unwrap_or_default());
        if self.is_file(&package.join("__init__.py")) || self.is_file(&package.join("__main__.py")) {
            self.add(&package)?;
        }
        for path in MODULE_ENDINGS.map(|ending| start.join(format!("{stem}{ending}"))) {
            if self.is_file(&path) {
                self.add(&path)?;
            }
        }
        Ok(())
    }

    fn is_file(&self, path: &Path) -> bool {
        self.project.join(path).is_file()
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        let place = self.project.join(&path);
        let Ok(real) = place.canonicalize() else { return Ok(()) };
        if self.project.starts_with(&real) || self.reserved.iter().any(|name| path.starts_with(name)) {
            return Ok(());
        }
        if let Some(Component::Normal(entry)) = path.components().next() {
            self.found.linked.insert(entry.into());
        }
        let writable = &self.command.writable;
        let is_no_part = |path: &Path| {
            writable.iter().any(|place| path.starts_with(place)) && !(path == real && is_program(path))
                || is_ledger(path)
                || is_dotenv(&path.file_name().unwrap_or_default().to_string_lossy())
        };
        let is_a_tool = is_installed(&real) && !real.starts_with(self.project) && !is_script(&real);
        if is_a_tool || is_no_part(&real) || !self.seen.insert(real.clone()) {
            return Ok(());
        }
        // The texts say where each file is, so its place in the search names it, wherever the project lies.
        let before: BTreeSet<PathBuf> = self.found.sources.paths().map(Into::into).collect();
        self.found.sources.add(Path::new(&self.seen.len().to_string()), &real, &is_no_part)?;
        let new = self.found.sources.paths().filter(|file| !before.contains(*file));
        let spelt =
            |file: &Path| path.iter().chain(file.strip_prefix(&real).unwrap_or(file)).collect::<PathBuf>();
        self.unsearched.extend(new.map(spelt));
        Ok(())
    }
}

/// Whether `text` uses the folder `word` as the start of a path that it puts together. Any other folder's name may
/// be something that the judge looks for in transcripts.
fn is_continued(word: &str, text: &str) -> bool {
    word.ends_with('/')
        && ["$", "{", "*", "%s", "\" +", "' +"].iter().any(|next| text.contains(&format!("{word}{next}")))
}

fn is_program(path: &Path) -> bool {
    path.extension().is_some_and(|own| PROGRAMS.iter().any(|known| own == *known))
}

fn is_script(path: &Path) -> bool {
    searched_text(path).starts_with("#!")
}

/// The words of `text` that could be paths.
fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let is_in_path = |letter: char| letter.is_alphanumeric() || "/._-+$".contains(letter);
    text.split(move |letter| !is_in_path(letter)).flat_map(|word| {
        // Of a path with a variable, the folder before that and the names after it count.
        let (before, variable) = word.split_at(word.rfind('$').unwrap_or(word.len()));
        let after = if variable.starts_with(PROJECT) {
            Some(variable)
        } else {
            variable.split_once('/').map(|it| it.1)
        };
        [Some(before), after].into_iter().flatten().filter(|word| !word.is_empty())
    })
}
