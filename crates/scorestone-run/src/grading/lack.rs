//! A program or a Python module that a verifier needs and does not have.
//!
//! Its output may say so, but a candidate's code can print the same. So the words count only where the verifier's
//! own scripts bear them out.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::process::{self, Stdio};

use crate::process::Finished;
use crate::scripts::{Scripts, file_name, has_word};
use crate::suite::Command;
use crate::syntax::Simple;
use crate::variables::{self, Variables};
use crate::{Suite, Task};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lack {
    Program(String),
    Module(String),
}

impl fmt::Display for Lack {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program(name) => write!(out, "the verifier could not start `{name}`"),
            Self::Module(name) => write!(out, "the verifier could not import `{name}`"),
        }
    }
}

/// What a verifier's author has written for one environment.
pub(super) struct Needs<'r> {
    suite: &'r Suite,
    task: &'r Task,
    pub(super) scripts: Scripts,
    commands: Vec<Simple>,
}

impl<'r> Needs<'r> {
    pub(super) fn of(command: &Command, suite: &'r Suite, task: &'r Task) -> Self {
        let scripts = Scripts::of(&command.text, &suite.project, task.folder.as_deref())
            .followed(suite.verifier.sources.paths().chain(task.verifier_files()));
        Self { suite, task, commands: scripts.commands(), scripts }
    }

    /// Whether the scripts use it, cannot do without it, and do not expect it of the candidate.
    pub(super) fn include(&self, lack: &Lack) -> bool {
        match lack {
            Lack::Program(name) => {
                self.scripts.mention(file_name(Path::new(name)))
                    && !self.is_optional(name)
                    && !(self.change_the_path() && self.is_asked_for(name))
            }
            Lack::Module(name) => {
                self.scripts.import(name)
                    && !self.mention_any(&["ImportError", "ModuleNotFoundError", "importorskip"])
                    && !self.is_asked_for(name)
            }
        }
    }

    /// Whether the scripts surely use it, and it is not where they look. No candidate can have caused that.
    pub(super) fn cannot_be_met(&self, lack: &Lack, command: &Command, usual: &Variables) -> bool {
        let mut variables = usual.clone();
        variables::pass(&mut variables, &command.env);
        let is_denied = |question: &str, words: &[&str]| {
            let mut shell = process::Command::new("/bin/sh");
            shell
                .args(["-c", question, "sh"])
                .args(words)
                .env_clear()
                .envs(variables.clone())
                .current_dir("/");
            let status = shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
            status.is_ok_and(|status| status.code() == Some(3))
        };
        let searches_the_world = variables
            .iter()
            .filter(|(name, _)| name == "PATH")
            .any(|(_, path)| std::env::split_paths(path).any(|folder| folder.is_relative()));
        if !self.include(lack) || self.change_the_path() || searches_the_world {
            return false;
        }
        match lack {
            Lack::Program(name) => {
                const QUESTION: &str = r#"command -v "$1" || bash -c 'command -v "$0"' "$1" || exit 3"#;
                let is_function = self.commands.iter().any(|it| it.words.contains(&format!("{name}()")))
                    || self.mention_any(&[&format!("function {name}"), &format!("alias {name}")]);
                let is_started = self.programs().any(|program| program == name) || self.spawn(name);
                is_started && !is_function && is_denied(QUESTION, &[name])
            }
            Lack::Module(name) => {
                const QUESTION: &str = r#""$1" -c 'import importlib.util as u, sys
sys.exit(0 if u.find_spec(sys.argv[1]) else 3)' "$2""#;
                let is_python = |program: &&str| file_name(Path::new(program)).starts_with("python");
                let pythons: BTreeSet<&str> = self.programs().filter(is_python).collect();
                !pythons.is_empty()
                    && !self.mention_any(&["sys.path", "PYTHONPATH", "uv", "poetry", "conda"])
                    && pythons.iter().all(|python| is_denied(QUESTION, &[python, name]))
            }
        }
    }

    fn programs(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().filter_map(|command| command.invocation().first()).map(String::as_str)
    }

    fn mention_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.scripts.mention(word))
    }

    /// Whether a script in another language starts `program`.
    fn spawn(&self, program: &str) -> bool {
        self.scripts.lines().any(|line| {
            let call =
                ["subprocess.", "os.system", "spawnSync"].iter().find_map(|call| line.split_once(call));
            let text = call.and_then(|(_, rest)| rest.split_once('(')).map_or("", |(_, arguments)| arguments);
            let quoted = text.trim_start_matches(['[', 'f']).strip_prefix(['"', '\'']);
            quoted.and_then(|text| text.split(['"', '\'', ' ']).next()) == Some(program)
        })
    }

    /// Whether they look for `program` first, or go on with another.
    fn is_optional(&self, program: &str) -> bool {
        const GIVING_UP: [&str; 7] = ["exit", "return", "false", "echo", "printf", "fail", "die"];
        let has_fallback = |pair: &[Simple]| {
            pair[0].invocation().first().is_some_and(|first| first == program)
                && pair[1].is_fallback
                && pair[1].invocation().first().is_some_and(|other| !GIVING_UP.contains(&&**other))
        };
        let probes = ["command -v ", "which ", "type ", "hash ", "which(\"", "which('"];
        self.commands.windows(2).any(has_fallback)
            || probes.iter().any(|probe| self.scripts.mention(&format!("{probe}{program}")))
    }

    /// Whether they may find programs, or functions, in places that are not known here.
    fn change_the_path(&self) -> bool {
        let reads_unknown = |command: &Simple| match command.invocation() {
            [verb, file, ..] if verb == "." || verb == "source" => {
                !self.scripts.has_file_called(file_name(Path::new(file)))
            }
            _ => false,
        };
        self.scripts.mention("PATH") || self.commands.iter().any(reads_unknown)
    }

    /// Whether `name` may be the candidate's to write, or is a file of the experiment.
    fn is_asked_for(&self, name: &str) -> bool {
        let Self { suite, task, .. } = self;
        let globs = suite.submit.iter().chain([&suite.capture]).flat_map(|patterns| &patterns.texts);
        let root = task.folder.as_deref().unwrap_or(&suite.project);
        let has_the_name = |path: &Path| {
            let own = path.strip_prefix(root).or(path.strip_prefix(&suite.project)).unwrap_or(path);
            own.iter().any(|part| Path::new(part).file_stem().is_some_and(|stem| stem == name))
        };
        let reference = suite.reference.iter().map(|reference| &reference.command.text);
        globs.chain(reference).chain([&task.prompt]).any(|text| has_word(text, name))
            || task.sources.paths().chain(suite.verifier.sources.paths()).any(has_the_name)
    }
}

/// What the output of a run in `world` says was missing, whoever printed that.
pub(super) fn complaints(finished: &Finished, world: &Path) -> BTreeSet<Lack> {
    let mut found = BTreeSet::new();
    for stream in [&finished.stderr, &finished.stdout] {
        // Python says the same of a file as of a program, but for the frame that it says it in.
        let mut is_spawning = false;
        for line in String::from_utf8_lossy(&stream.clean).lines() {
            is_spawning |= line.contains("_execute_child");
            let unopened = line.split_once("FileNotFoundError: [Errno 2] No such file or directory: ");
            let unspawned = unopened.filter(|_| std::mem::take(&mut is_spawning)).map(|(_, name)| name);
            let program = unspawned.or_else(|| unfound(line)).map(|name| name.trim_matches(['\'', '‘', '’']));
            let is_installable = |name: &&str| {
                !name.is_empty() && (!name.contains('/') || !world.join(name).starts_with(world))
            };
            found.extend(program.filter(is_installable).map(|name| Lack::Program(name.into())));
            let module = line.split_once(": No module named ").map(|(_, name)| name.trim_matches('\''));
            found
                .extend(module.and_then(|name| name.split('.').next()).map(|name| Lack::Module(name.into())));
        }
    }
    found
}

/// The program that `line` misses, in the very words of a shell, a wrapper or Node. A verifier's own
/// "answer: not found" is none.
fn unfound(line: &str) -> Option<&str> {
    if let Some(start) = line.strip_suffix(": not found") {
        let (place, name) = start.rsplit_once(": ")?;
        return place.split(": ").skip(1).any(|part| part.parse::<u32>().is_ok()).then_some(name);
    } else if let Some(start) = line.strip_suffix(": command not found") {
        return Some(start.rsplit_once(": ")?.1);
    } else if let Some(start) = line.strip_suffix(" ENOENT") {
        return Some(start.split_once("Error: spawn")?.1.split_once(' ')?.1);
    }
    let start = line.strip_suffix(": No such file or directory")?;
    ["env: ", "/usr/bin/env: ", "xargs: ", "timeout: failed to run command "]
        .iter()
        .find_map(|wrapper| start.strip_prefix(wrapper))
}
