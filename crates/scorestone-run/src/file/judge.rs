//! A judge's command, with the files that define it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::Access;

use super::credentials::{Credentials, Handed};
use super::mentioned::Mentioned;
use super::project::Project;
use super::schema::Script;
use super::words;
use crate::Result;
use crate::error::{at, refuse};
use crate::scripts::Scripts;
use crate::sources::Sources;
use crate::suite::Command;
use crate::variables::Passed;

const WHO: &str = "the judge";

/// A judge that is a command for `/bin/sh`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JudgeCommand {
    /// The command.
    pub text: String,
    /// The folder that its files are named from; by default the current one.
    pub project: PathBuf,
    /// Its variables besides the usual ones: each a `NAME` to pass on, or `NAME=value`.
    pub env: Vec<String>,
    /// Files and folders that define it, besides those that it or its scripts name.
    pub inputs: Vec<PathBuf>,
    /// Where it may write, besides its world.
    pub writable: Vec<PathBuf>,
    /// Its time for one Attempt; by default ten minutes.
    pub timeout: Duration,
}

pub(crate) struct LoadedJudge {
    pub(crate) command: Command,
    pub(crate) project: PathBuf,
    pub(crate) timeout: Duration,
    pub(crate) sources: Sources,
    /// The entries of the project that it expects in the folder that it starts in.
    pub(crate) linked: BTreeSet<PathBuf>,
    pub(crate) notes: Vec<String>,
}

impl JudgeCommand {
    /// This command, with the defaults.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            project: ".".into(),
            env: Vec::new(),
            inputs: Vec::new(),
            writable: Vec::new(),
            timeout: Duration::from_secs(600),
        }
    }

    /// Reads its files. The `reserved` names are those of the world's own.
    pub(crate) fn load(self, reserved: &[&str]) -> Result<LoadedJudge> {
        let mut project = Project::new(self.project.canonicalize().map_err(at(&self.project))?);
        let variable = |entry: String| Passed::try_from(entry).or_else(|why| refuse!("`env`: {why}"));
        let mut command = Command {
            text: Script::try_from(self.text).or_else(|why| refuse!("{why}"))?.0,
            env: self.env.into_iter().map(variable).collect::<Result<_>>()?,
            confine: true,
            writable: project.all_existing("writable", &self.writable)?,
            ..Command::default()
        };
        project.check_wording(WHO, &command)?;
        project.check_programs(WHO, &command)?;
        let is_above = |word: &String| word.starts_with("../") && project.folder.join(word).exists();
        if let Some(path) = words::split(&command.text).into_iter().find(is_above) {
            refuse!("{WHO} starts in a world of its own; write {path} as \"$SCORESTONE_PROJECT\"/{path}");
        }
        if let Some(program) = words::split(&command.text).first().and_then(|word| word.strip_prefix("./"))
            && !program.contains(['$', ';', '<', '>', '|', '&'])
            && !reserved.iter().any(|name| program.starts_with(name))
            && rustix::fs::access(project.folder.join(program), Access::EXEC_OK).is_err()
        {
            refuse!("{WHO} cannot run: ./{program} does not exist, or is not executable");
        }
        let handed = project.all_existing("input", &self.inputs)?;
        let inputs: Vec<&Path> = self.inputs.iter().map(PathBuf::as_path).collect();
        let Mentioned { sources, linked, text } =
            Mentioned::by(&command, &inputs, &project.folder, reserved)?;
        let scripts = Scripts::of(&text, &project.folder, None);
        let credentials = Credentials::find(&project.folder, &project.hidden);
        credentials.withhold(
            WHO,
            &mut command,
            Handed { paths: handed, scripts: Some(&scripts), key: "input" },
        )?;
        let Project { folder, notes, .. } = project;
        Ok(LoadedJudge { command, project: folder, timeout: self.timeout, sources, linked, notes })
    }
}
