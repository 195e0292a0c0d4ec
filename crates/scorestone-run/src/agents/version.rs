//! An agent's version, which is part of its candidate's definition and so is asked for before anything runs.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use scorestone::secrets::Redactor;

use super::reader::Agent;
use crate::process::{Ending, Finished, Job, Setting, Supervisor};
use crate::variables::{self, Passed, Variables};

const PATIENCE: Duration = Duration::from_secs(30);
const MAX_OUTPUT_BYTES: usize = 64 << 10;
const MAX_VERSION_BYTES: usize = 200;

/// Words that may stand before the program of a command, as may variables, options and numbers.
const LAUNCHERS: [&str; 14] = [
    "exec", "env", "command", "time", "timeout", "nice", "nohup", "stdbuf", "if", "then", "else", "do", "{",
    "export",
];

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

    /// The version of the agent that one of the shell `scripts` starts, or else why it is not known.
    pub(crate) fn of_agent(
        &mut self,
        agent: Agent,
        mut scripts: impl Iterator<Item = String>,
        env: &[Passed],
    ) -> Result<Version, String> {
        let name = agent.program();
        let question = scripts.find_map(|script| question(&script, name));
        let question = question.ok_or(format!("its command does not start `{name}` in plain sight"))?;
        let key = (question, self.variables(env));
        if !self.known.contains_key(&key) {
            let answer = self.run(&key.0, env).and_then(|output| read_answer(&output));
            self.known.insert(key.clone(), answer.map_err(|why| format!("`{name} --version` failed: {why}")));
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

/// A script that prints the path and then the version of the program `name`, found as `script` would find it.
fn question(script: &str, name: &str) -> Option<String> {
    let mut paths = String::new();
    let script = script.replace("\\\n", " ");
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    for command in lines.flat_map(|line| line.split([';', '|', '&', '(', ')', '`'])) {
        // This stops at a quoted argument that was split above, but only the first words matter.
        for word in shlex::Shlex::new(command) {
            let is_plain = !word.contains(['"', '\\']) && !word.ends_with('$');
            if let Some(path) = word.strip_prefix("PATH=").filter(|_| is_plain) {
                paths += &format!("PATH=\"{path}\"; ");
            } else if is_plain && !word.contains('=') && word.rsplit('/').next() == Some(name) {
                let program = word.strip_prefix("~/").map_or(word.clone(), |rest| format!("$HOME/{rest}"));
                return Some(format!("{paths}command -v \"{program}\"; \"{program}\" --version"));
            } else if !(LAUNCHERS.contains(&&*word)
                || word.contains('=')
                || word.starts_with(|first: char| first == '-' || first.is_ascii_digit()))
            {
                break;
            }
        }
    }
    None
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_program_that_the_script_starts_is_asked() {
        let asks = |program: &str| Some(format!("command -v \"{program}\"; \"{program}\" --version"));
        for (script, expected) in [
            (r#"A="$B c" codex exec "$(cat); go""#, asks("codex")),
            ("cat | timeout -k 1 5m /opt/codex exec", asks("/opt/codex")),
            (
                "# codex\ncd x && exec \"$SCORESTONE_PROJECT\"/bin/codex \\\n exec",
                asks("$SCORESTONE_PROJECT/bin/codex"),
            ),
            ("export PATH=/x:$PATH; codex", asks("codex").map(|rest| format!("PATH=\"/x:$PATH\"; {rest}"))),
            ("docker run image codex exec", None),
            ("DIR=/a/codex cat logs/codex", None),
        ] {
            assert_eq!(question(script, "codex"), expected, "{script}");
        }
    }
}
