//! The folder of an experiment file: which of its files belong to a definition, and which are hidden.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::process::{self, Stdio};

use super::listing::is_ledger;
use super::words::{self, Mention};
use crate::agents::Versions;
use crate::error::{at, refuse};
use crate::sources::{Sources, is_installed};
use crate::suite::Command;
use crate::{Result, Task, variables};

const SCRIPTS: [&str; 8] = ["py", "sh", "bash", "js", "mjs", "ts", "rb", "pl"];

pub(super) struct Project {
    pub(super) folder: PathBuf,
    pub(super) hidden: BTreeSet<PathBuf>,
    pub(super) notes: Vec<String>,
    pub(super) versions: Versions,
    /// The environments' folders, each of which has a digest of its own.
    environments: BTreeSet<PathBuf>,
}

impl Project {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self {
            versions: Versions::new(&folder),
            folder,
            hidden: BTreeSet::new(),
            notes: Vec::new(),
            environments: BTreeSet::new(),
        }
    }

    /// A path of the experiment file, which starts at its folder or at `~`.
    pub(super) fn locate(&self, path: &Path) -> PathBuf {
        let in_home =
            path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        in_home.unwrap_or_else(|| self.folder.join(path.strip_prefix("$SCORESTONE_PROJECT").unwrap_or(path)))
    }

    /// The same without links. `key` is the key that names it.
    pub(super) fn existing(&self, key: &str, path: &Path) -> Result<PathBuf> {
        let path = self.locate(path);
        path.canonicalize().or_else(|error| refuse!("`{key}` names {}: {error}", path.display()))
    }

    pub(super) fn all_existing<'a>(
        &self,
        key: &str,
        paths: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Vec<PathBuf>> {
        paths.into_iter().map(|path| self.existing(key, path)).collect()
    }

    /// What an entry of `home` copies, and its path in the private HOME.
    pub(super) fn home_copy(&mut self, who: &str, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let source = self.locate(path);
        if !source.exists() {
            self.notes.push(format!("{} does not exist, so {who} gets no copy of it", source.display()));
            return None;
        }
        let in_home =
            std::env::home_dir().and_then(|home| path.strip_prefix("~").or(path.strip_prefix(home)).ok());
        let in_home = in_home.filter(|rest| !rest.components().any(|part| part == Component::ParentDir));
        let target = in_home.or(source.file_name().map(Path::new))?.to_owned();
        Some((source, target))
    }

    pub(super) fn hide_environments(&mut self, path: &Path, tasks: &[Task]) {
        self.environments.extend(tasks.iter().filter_map(|task| task.folder.clone()));
        let links = tasks.iter().flat_map(|task| &task.sources.links);
        let targets = links.filter(|(name, _)| !name.starts_with("workspace")).map(|(_, target)| target);
        // A repository's history has the answers too.
        let repositories = path.ancestors().flat_map(|folder| folder.join(".git").canonicalize());
        let paths = self.environments.iter().chain(targets).cloned().chain([path.into()]).chain(repositories);
        self.hidden.extend(paths.filter(|path| !self.folder.starts_with(path)));
    }

    /// Hides the verifier's own files: those of its `paths` that no candidate names too.
    pub(super) fn hide_verifier(&mut self, paths: Vec<PathBuf>, shared: &[PathBuf]) {
        let is_shared = |path: &Path| shared.iter().any(|other| other.starts_with(path));
        let is_own =
            |path: &PathBuf| !is_shared(path) && !is_installed(path) && !self.folder.starts_with(path);
        self.hidden.extend(paths.into_iter().filter(is_own));
    }

    /// The files of a command's definition, and the paths that it spells from the project's folder.
    pub(super) fn sources(
        &mut self,
        who: &str,
        command: &Command,
        cleanup: Option<&str>,
        inputs: &[PathBuf],
    ) -> Result<(Sources, Vec<PathBuf>)> {
        let mut sources = Sources::default();
        let mut named = Vec::new();
        let is_written = |path: &Path| command.writable.iter().any(|place| path.starts_with(place));
        let skips = |path: &Path| is_written(path) || self.environments.contains(path) || is_ledger(path);
        for input in inputs {
            let name =
                if input.is_absolute() { input.file_name().map_or(&**input, Path::new) } else { input };
            sources.add(name, &self.existing("inputs", input)?, &skips)?;
        }
        let knows_project = command.text.contains("SCORESTONE_PROJECT");
        let texts = [Some(&*command.text), cleanup].into_iter().flatten();
        for Mention { path: name, is_explicit } in
            texts.flat_map(|text| words::mentions(text, &self.folder).0)
        {
            let path = self.folder.join(&name);
            let is_script =
                name.extension().is_some_and(|ending| SCRIPTS.iter().any(|known| ending == *known));
            if is_written(&path) {
                continue;
            } else if is_explicit && path.exists() || knows_project && path.is_file() {
                sources.add(&name, &path, &skips)?;
                if is_explicit || is_script {
                    named.extend(path.canonicalize());
                }
            } else if is_explicit && is_script {
                refuse!("{who} names {}, which does not exist", path.display());
            } else if is_script && path.is_file() {
                let name = name.display();
                self.notes.push(format!(
                    "{who} looks for {name} in the world; the project's is $SCORESTONE_PROJECT/{name}"
                ));
            }
        }
        self.check_wording(who, command)?;
        Ok((sources, named))
    }

    /// Notes the variables that `command` will not get, and refuses a path that the shell would split.
    pub(super) fn check_wording(&mut self, who: &str, command: &Command) -> Result<()> {
        let unset = command.env.iter().filter(|variable| variable.value.is_none());
        self.notes
            .extend(unset.map(|variable| format!("{} is not set, so {who} does not get it", variable.name)));
        if self.folder.to_string_lossy().contains(char::is_whitespace)
            && command.text.contains(" $SCORESTONE_PROJECT")
            && !command.text.contains('"')
        {
            refuse!("the project's path has a space, so {who} must quote it: \"$SCORESTONE_PROJECT\"");
        }
        Ok(())
    }

    /// Refuses a command that the shell cannot parse, or whose first program it would not find.
    pub(super) fn check_programs(&self, who: &str, command: &Command) -> Result<()> {
        const CHECK: &str = r#"/bin/sh -n -c "$0" || exit
            for program; do
                case $program in */*) test -x "$program" ;; *) command -v "$program" >/dev/null ;; esac ||
                    { printf '%s is not installed, or not executable' "$program" >&2; exit 1; }
            done"#;
        let mut variables = variables::usual();
        variables::pass(&mut variables, &command.env);
        let mut shell = process::Command::new("/bin/sh");
        shell.args(["-c", CHECK, &command.text]).args(words::first_program(&command.text, &self.folder));
        shell.env_clear().envs(variables).stdin(Stdio::null());
        let checked = shell.output().map_err(at(Path::new("/bin/sh")))?;
        if !checked.status.success() {
            refuse!("{who} cannot run: {}", String::from_utf8_lossy(&checked.stderr).trim());
        }
        Ok(())
    }
}
