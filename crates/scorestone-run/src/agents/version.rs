//! An agent's version, which is part of its candidate's definition and so is asked for before anything runs.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use scorestone::secrets::Redactor;

use super::launch::Launch;
use crate::process::{Ending, Finished, Job, Setting, Supervisor};
use crate::variables::{self, Passed, Variables};

const PATIENCE: Duration = Duration::from_secs(30);
const MAX_OUTPUT_BYTES: usize = 64 << 10;
const MAX_VERSION_BYTES: usize = 200;

#[derive(Clone)]
pub(crate) struct Version {
    /// As the agent prints it.
    pub(crate) text: String,
    /// The file that printed it, with its state at that time.
    program: Option<(PathBuf, Option<Stamp>)>,
}

type Stamp = (u64, u64, i64, i64);

fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().ok().map(|file| (file.ino(), file.len(), file.mtime(), file.mtime_nsec()))
}

impl Version {
    /// The agent's program, if it has been replaced since it was asked.
    pub(crate) fn replaced(&self) -> Option<&Path> {
        self.program.as_ref().filter(|(path, known)| stamp(path) != *known).map(|(path, _)| &**path)
    }
}

/// Asks for versions. Candidates that differ only in their arguments share an answer.
pub(crate) struct Versions {
    project: PathBuf,
    known: BTreeMap<(String, Variables), Result<Version, String>>,
}

impl Versions {
    pub(crate) fn new(project: &Path) -> Self {
        Self { project: project.into(), known: BTreeMap::new() }
    }

    /// What a candidate's own `version` command prints, or else what went wrong.
    pub(crate) fn by_command(&self, command: &str, env: &[Passed]) -> Result<Version, String> {
        let output = self.run(command, env)?;
        let text = output.split_whitespace().collect::<Vec<_>>().join(" ");
        if text.is_empty() || text.len() > MAX_VERSION_BYTES {
            return Err(format!("it must print 1 to {MAX_VERSION_BYTES} bytes"));
        }
        Ok(Version { text, program: None })
    }

    /// The version of the agent that `launch` starts, or else what went wrong.
    pub(crate) fn of_agent(&mut self, launch: &Launch, env: &[Passed]) -> Result<Version, String> {
        let key = (launch.question(), self.variables(env));
        if !self.known.contains_key(&key) {
            let answer = self.run(&key.0, env).and_then(|output| read_answer(&output));
            self.known.insert(key.clone(), answer);
        }
        self.known[&key].clone()
    }

    fn variables(&self, env: &[Passed]) -> Variables {
        let mut variables = variables::usual();
        variables.retain(|(name, _)| name != "HOME");
        variables::set(&mut variables, "SCORESTONE_PROJECT", &self.project);
        variables::pass(&mut variables, env);
        variables
    }

    /// Runs `script` in an empty folder, and returns its stdout.
    fn run(&self, script: &str, env: &[Passed]) -> Result<String, String> {
        let Finished { ending, stdout, stderr } =
            self.supervise(script, env).map_err(|error| error.to_string())?;
        match ending {
            Ending::Exit(0) => Ok(stdout.plain_text()),
            Ending::Timeout => Err(format!("no answer in {} seconds", PATIENCE.as_secs())),
            _ => Err(stderr.plain_text().trim().lines().next_back().unwrap_or("it gave no reason").into()),
        }
    }

    fn supervise(&self, script: &str, env: &[Passed]) -> io::Result<Finished> {
        let folder = tempfile::tempdir()?;
        let mut variables = self.variables(env);
        for name in ["HOME", "TMPDIR"] {
            if !variables.iter().any(|(known, _)| known == name) {
                variables::set(&mut variables, name, folder.path());
            }
        }
        let setting = Setting { folder: folder.path().into(), variables, rulesets: Vec::new() };
        let redactor = Redactor::with_literals(env.iter().filter_map(Passed::credential));
        Supervisor::start(&redactor, MAX_OUTPUT_BYTES)?.run(Job::new(script, &setting, PATIENCE), &|| false)
    }
}

fn read_answer(output: &str) -> Result<Version, String> {
    let mut lines = output.lines().map(str::trim);
    let path = PathBuf::from(lines.next().unwrap_or_default());
    let is_version = |line: &&str| {
        line.len() <= MAX_VERSION_BYTES
            && !line.starts_with('{')
            && line.contains(|it: char| it.is_ascii_digit())
    };
    let text = lines.find(is_version).ok_or("it printed no version")?.into();
    let stamp = stamp(&path);
    Ok(Version { text, program: Some((path, stamp)) })
}
