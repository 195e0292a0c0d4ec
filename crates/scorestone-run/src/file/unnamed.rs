//! Adds to a command's definition the project's files that it may read without naming them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};

use super::claims::Claims;
use super::listing;
use super::project::Project;
use super::reach::{Reach, searched_text};
use super::schema::ExperimentFile;
use crate::error::{at, refuse};
use crate::sources::{Source, Sources};
use crate::suite::Command;
use crate::{Result, Task};

const PROJECT: &str = "SCORESTONE_PROJECT";

pub(super) struct Unnamed<'a> {
    path: &'a Path,
    file: &'a ExperimentFile,
    ignored: GlobSet,
    /// Made when the first command can reach the project.
    reach: Option<Reach>,
    /// Each file that counts for any command, by its path in the project.
    read: BTreeMap<PathBuf, Source>,
}

impl<'a> Unnamed<'a> {
    /// `file` is the experiment file at `path`.
    pub(super) fn new(path: &'a Path, file: &'a ExperimentFile) -> Result<Self> {
        let globs =
            file.ignore.iter().map(|glob| Glob::new(glob.trim_start_matches("./").trim_end_matches('/')));
        let globs = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
        let ignored = globs.or_else(|error| refuse!("`ignore`: {error}"))?;
        Ok(Self { path, file, ignored, reach: None, read: BTreeMap::new() })
    }

    /// A candidate reaches the project only by way of its command or its `inputs`.
    pub(super) fn add_to_candidate(
        &mut self,
        project: &Project,
        command: &Command,
        sources: &mut Sources,
    ) -> Result<()> {
        if points_at(&project.folder, command) || sources.paths().any(|it| it.starts_with(&project.folder)) {
            self.add(project, command, &[], sources)?;
        }
        Ok(())
    }

    /// The verifier also runs what the environments hold, and can go up from their folders.
    pub(super) fn add_to_verifier(
        &mut self,
        project: &Project,
        command: &Command,
        tasks: &[Task],
        sources: &mut Sources,
    ) -> Result<()> {
        let names_the_project = |task: &Task| {
            task.row.as_ref().is_some_and(|row| row.contains(PROJECT))
                || task.sources.paths().any(|path| searched_text(path).contains(PROJECT))
        };
        let has_folders = tasks.iter().any(|task| task.folder.is_some());
        if points_at(&project.folder, command)
            || sources.paths().next().is_some()
            || has_folders && command.text.contains("SCORESTONE_ENVIRONMENT")
            || tasks.iter().any(names_the_project)
        {
            self.add(project, command, tasks, sources)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        project: &Project,
        command: &Command,
        tasks: &[Task],
        sources: &mut Sources,
    ) -> Result<()> {
        let reach = match self.reach.take() {
            Some(reach) => reach,
            None => self.survey(project)?,
        };
        let variables = command.env.iter().filter_map(|variable| variable.value.as_ref()?.to_str());
        let of_tasks = tasks.iter().flat_map(|task| [Some(&*task.name), task.row.as_deref()]).flatten();
        let texts = [&*command.text].into_iter().chain(variables).chain(of_tasks);
        let named = sources.paths().chain(tasks.iter().flat_map(Task::verifier_files));
        for name in self.reach.insert(reach).files(texts, named) {
            let path = project.folder.join(name);
            if !self.read.contains_key(name) && !listing::is_ledger(&path) {
                // What we cannot read, the command cannot either.
                self.read.extend(Source::read(&path).map(|source| (name.to_owned(), source)));
            }
            if let Some(source) = self.read.get(name) {
                sources.add_unnamed(name, source);
            }
        }
        Ok(())
    }

    /// Lists the project, in the light of this experiment file and of the others beside it.
    fn survey(&self, project: &Project) -> Result<Reach> {
        let folder = &project.folder;
        let mut claims = Claims::default();
        claims.add(self.file, &searched_text(self.path), folder);
        claims.left_out.insert(std::path::absolute(self.path).map_err(at(self.path))?);
        for entry in folder.read_dir().map_err(at(folder))?.flatten() {
            let path = entry.path();
            if path.extension().is_some_and(|extension| extension == "toml") {
                let text = searched_text(&path);
                if let Ok(other) = toml::from_str(&text) {
                    claims.add(&other, &text, folder);
                    claims.left_out.insert(path);
                }
            }
        }
        let resolve = |path: &PathBuf| project.locate(path).canonicalize().ok();
        let left_out: BTreeSet<_> = claims.left_out.iter().filter_map(resolve).collect();
        let inside = |path: PathBuf| path.strip_prefix(folder).map(Path::to_owned).ok();
        let claimed = claims.named.iter().filter_map(resolve).filter_map(inside).collect();
        Ok(Reach::new(folder, listing::list(folder, &left_out, &self.ignored)?, &claimed))
    }
}

fn points_at(project: &Path, command: &Command) -> bool {
    let project = project.to_string_lossy();
    let values = command.env.iter().filter_map(|variable| variable.value.as_ref()?.to_str());
    [&*command.text].into_iter().chain(values).any(|text| text.contains(PROJECT) || text.contains(&*project))
}
