//! A folder of its own for each test, with an empty environment and a fixed width.

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use scorestone::record::{Candidate, Environment, Facts, Outcome, Spend, Usage};
use scorestone::{AttemptId, Draft, Ledger, OnConflict, Room};

pub(crate) struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// The binary in this folder, to be adjusted and given to [`Ran::of`], or spawned.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_scorestone"));
        command.args(arguments).current_dir(self.0.path()).env_clear().env("COLUMNS", "100").env("TZ", "UTC");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// The stdout of a command that must succeed.
    #[track_caller]
    pub(crate) fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).exits(0).stdout
    }

    /// What a command that must succeed prints with `--json`.
    #[track_caller]
    pub(crate) fn json(&self, arguments: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// The stderr of a command that must exit with `code` and print no result.
    #[track_caller]
    pub(crate) fn fails(&self, code: i32, arguments: &[&str]) -> String {
        let ran = self.run(arguments).exits(code);
        assert_eq!(ran.stdout, "");
        ran.stderr
    }

    /// The default Room of the default ledger, through the library.
    pub(crate) fn room(&self) -> Room {
        Ledger::open(self.path("scorestone.db")).unwrap().room("default").unwrap()
    }

    /// Records and publishes Attempts.
    pub(crate) fn publish(&self, name: &str, drafts: impl IntoIterator<Item = Draft>) -> Vec<AttemptId> {
        let experiment = self.room().experiment(name).unwrap();
        let ids = experiment.record(drafts).unwrap();
        experiment.publish(OnConflict::Refuse).unwrap();
        ids
    }
}

pub(crate) fn draft(candidate: &str, environment: &str, outcome: Outcome) -> Draft {
    Draft::new(Facts::new(Candidate::named(candidate), Environment::named(environment), outcome))
}

/// Three repetitions whose spend no Scorecard has room for.
pub(crate) fn over_a_ceiling() -> impl Iterator<Item = Draft> {
    (0..3).map(|_| {
        let mut draft = draft("agent", "task", Outcome::passed(true));
        draft.facts.spend =
            Spend::from_iter((0..400).map(|model| (format!("{model:04000}"), Usage::default())));
        draft
    })
}

/// A process that has ended.
#[derive(Debug)]
pub(crate) struct Ran {
    /// `None` if a signal ended it.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Self { code: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
