//! Calls of the `git` program.

use std::env;
use std::io::{self, ErrorKind, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};

/// A repository, by its `.git` folder or the file that points at that.
#[derive(Clone, Copy)]
pub(super) struct Git<'a>(pub(super) &'a Path);

impl Git<'_> {
    /// A command that neither the user's settings nor their variables affect, and that fetches nothing.
    fn command(self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        git.envs(
            ["GIT_CONFIG_NOSYSTEM", "GIT_NO_REPLACE_OBJECTS", "GIT_NO_LAZY_FETCH"].map(|name| (name, "1")),
        );
        git.arg("--git-dir").arg(self.0).args(["-c", "core.fsmonitor=", "-c", "core.logAllRefUpdates=false"]);
        git.args(arguments).current_dir(self.0.parent().unwrap_or(self.0));
        git.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        git
    }

    /// What a command prints, without the last line's end.
    pub(super) fn run(self, arguments: &[&str]) -> io::Result<String> {
        printed(self.command(arguments).output().map_err(not_started)?)
    }

    /// Copies into `target` what the `commit` consists of, and nothing that came before it.
    pub(super) fn send_commit(self, commit: &str, target: Git) -> io::Result<()> {
        let objects = self.command(&["rev-list", "--objects", "--no-walk", commit]).output()?;
        if !objects.status.success() {
            return printed(objects).map(drop);
        }
        let mut packer = self.command(&["pack-objects", "-q", "--stdout"]).stdin(Stdio::piped()).spawn()?;
        // It reads the whole list before it writes. If it fails early, it says why below.
        let _ = packer.stdin.take().map(|mut list| list.write_all(&objects.stdout));
        let pack = packer.stdout.take().map_or_else(Stdio::null, Stdio::from);
        let indexed = target.command(&["index-pack", "--stdin"]).stdin(pack).output();
        printed(packer.wait_with_output()?)?;
        printed(indexed?).map(drop)
    }
}

fn not_started(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::NotFound => io::Error::new(ErrorKind::NotFound, "git is not installed"),
        _ => error,
    }
}

fn printed(output: Output) -> io::Result<String> {
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
    } else {
        Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
    }
}
