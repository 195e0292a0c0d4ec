//! The ways in which a verifier can end without having graded anything.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use scorestone::record::Fault;

use super::lack::Lack;
use crate::process::{Ending, Finished};
use crate::shell::TRY_AGAIN;
use crate::verdict::Unusable;

/// The signals that come from another process, or from the kernel when memory runs out.
const KILLS: [i32; 5] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGKILL, libc::SIGTERM];
const CRASHES: [i32; 5] = [libc::SIGILL, libc::SIGABRT, libc::SIGBUS, libc::SIGFPE, libc::SIGSEGV];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Breakdown {
    Killed(i32),
    Crashed(i32),
    /// The process that watches over it was lost.
    Unsupervised(String),
    /// It could not start a program, of this name if it said which.
    MissingProgram(Option<String>),
    /// It said that this was missing, and ended as if it had graded the work.
    Lacked(Lack),
    /// It failed after it was refused a credential.
    Denied(PathBuf),
    Malformed(Unusable),
    TryAgain,
}

impl Breakdown {
    /// What a verifier's end in `world` shows, if it is no ordinary pass or failure.
    pub(super) fn of(finished: &Finished, world: &Path, credentials: &BTreeSet<PathBuf>) -> Option<Self> {
        let code = match finished.ending {
            Ending::Signal(signal) => 128 + signal,
            Ending::Exit(code) if code != 0 => code,
            _ => return None,
        };
        let signal = code - 128;
        if KILLS.contains(&signal) {
            return Some(Self::Killed(signal));
        } else if CRASHES.contains(&signal) {
            return Some(Self::Crashed(signal));
        } else if finished.ending == TRY_AGAIN {
            return Some(Self::TryAgain);
        }
        let streams =
            [&finished.stderr, &finished.stdout].map(|stream| String::from_utf8_lossy(&stream.clean));
        let mut last_first = streams.iter().flat_map(|text| text.lines().rev());
        if code == 126 || code == 127 {
            return match last_first.find_map(|line| unstarted(line, world)) {
                Some(Unstarted::InWorld) => None,
                Some(Unstarted::Program(name)) => Some(Self::MissingProgram(Some(name))),
                None => Some(Self::MissingProgram(None)),
            };
        }
        last_first.find_map(|line| {
            // Python exits with 1 here, as pytest does when a test fails.
            if line.ends_with(": No module named pytest") {
                return Some(Self::MissingProgram(Some("pytest".into())));
            }
            let is_named = |path: &&PathBuf| line.contains(&*path.to_string_lossy());
            let refused = line.contains("Permission denied").then(|| credentials.iter().find(is_named));
            refused.flatten().cloned().map(Self::Denied)
        })
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        match self {
            Self::MissingProgram(None) | Self::Denied(_) => self == other,
            Self::MissingProgram(_) | Self::Lacked(_) => self.lack() == other.lack(),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    pub(super) fn lack(&self) -> Option<Lack> {
        match self {
            Self::MissingProgram(name) => name.clone().map(Lack::Program),
            Self::Lacked(lack) => Some(lack.clone()),
            _ => None,
        }
    }

    pub(super) fn fault(&self) -> Fault {
        match self {
            Self::TryAgain => Fault::Temporary,
            Self::Unsupervised(_) => Fault::Error,
            _ => Fault::Verifier,
        }
    }
}

impl fmt::Display for Breakdown {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Killed(signal) => write!(out, "the verifier was killed by signal {signal}"),
            Self::Crashed(signal) => write!(out, "the verifier crashed with signal {signal}"),
            Self::Unsupervised(why) => out.write_str(why),
            Self::MissingProgram(Some(name)) => write!(out, "the verifier could not start `{name}`"),
            Self::MissingProgram(None) => out.write_str("the verifier could not start a program"),
            Self::Denied(path) => {
                write!(
                    out,
                    "the verifier may not read {} unless `verifier_readable` names it",
                    path.display()
                )
            }
            Self::Lacked(lack) => lack.fmt(out),
            Self::Malformed(why) => why.fmt(out),
            Self::TryAgain => out.write_str("the verifier exited with 75"),
        }
    }
}

#[derive(Debug, PartialEq)]
enum Unstarted {
    /// A file that the candidate had to provide, or to leave alone.
    InWorld,
    Program(String),
}

/// What a line of a shell, or of a wrapper such as `env` or `timeout`, says could not be started.
fn unstarted(line: &str, world: &Path) -> Option<Unstarted> {
    const SEARCHED: [&str; 2] = [": not found", ": command not found"];
    const OPENED: [&str; 6] = [
        ": cannot execute",
        ": No such file",
        ": Permission denied",
        ": Is a directory",
        ": Exec format error",
        ": Text file busy",
    ];
    const QUOTES: [char; 3] = ['\'', '‘', '’'];
    let (complaint, start) = SEARCHED
        .iter()
        .chain(&OPENED)
        .find_map(|complaint| Some((complaint, line.split_once(complaint)?.0)))?;
    let is_quoted = start.ends_with(QUOTES);
    let name = if is_quoted { start.rsplit(QUOTES).nth(1)? } else { start.rsplit(": ").next()? };
    let name = name.trim_start_matches("cannot open ");
    let is_searched = !name.contains('/') && (is_quoted || SEARCHED.contains(complaint));
    let is_in_world = !is_searched && world.join(name).starts_with(world);
    Some(if is_in_world { Unstarted::InWorld } else { Unstarted::Program(name.into()) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_program_is_told_from_a_missing_solution() {
        let read = |line| unstarted(line, Path::new("/world"));
        for (line, name) in [
            ("sh: 1: pytest: not found", "pytest"),
            ("/p/check.sh: line 3: go: command not found", "go"),
            ("bash: line 1: /opt/x: No such file or directory", "/opt/x"),
            ("/usr/bin/env: 'node': No such file or directory", "node"),
            ("timeout: failed to run command ‘jest’: No such file or directory", "jest"),
        ] {
            assert_eq!(read(line), Some(Unstarted::Program(name.into())), "{line}");
        }
        for line in [
            "sh: 1: ./solve: not found",
            "sh: 1: /world/bin/solve: Permission denied",
            "bash: solve.sh: No such file or directory",
            "sh: 0: cannot open solve.sh: No such file",
            "timeout: failed to run command './a.out': No such file or directory",
        ] {
            assert_eq!(read(line), Some(Unstarted::InWorld), "{line}");
        }
    }
}
